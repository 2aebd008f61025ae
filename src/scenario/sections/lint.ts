// Reads the `lint` section.
import { LINT_CODES, type LintCode } from '../../model/lint-code.ts';
import { splitList } from '../../slurm/lists.ts';
import { parseChoice } from '../../util/bad-value.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import { checkKeys, expectJoinedText, getSection, type Mapping, readValue } from '../tree.ts';

export const LINT_KEYS = ['accept'];

/** `text` is a comma-separated list. Throws BadValue for an unknown code. */
export function parseLintCodes(text: string): LintCode[] {
  return splitList(text).map((code) => parseChoice('lint code', code, LINT_CODES));
}

export function readAcceptedFindings(root: Mapping, diagnostics: DiagnosticCollector): LintCode[] | undefined {
  const section = getSection(root, 'lint', diagnostics);
  checkKeys(section, '`lint`', LINT_KEYS, diagnostics);
  return readValue(section, 'accept', diagnostics, (value) => parseLintCodes(expectJoinedText(value)));
}
