// Locates the errors that `check` finds in the lines of the job script.

import { findUnblockedVariants } from '../explain/failure-causes.ts';
import type { IgnoredDirective, Request } from '../model/request.ts';
import { createMessageContext, summarizeBlocker } from '../report/why/explanation-data.ts';
import { splitShellArgs } from '../slurm/getopt.ts';
import { getClusterContext } from '../slurm/sbatch/request-builder.ts';
import { findDirectives } from '../slurm/sbatch/script.ts';
import { readSubmission, UNNAMED_SCRIPT } from '../slurm/sbatch/submission.ts';
import { findPartitionPoint } from '../util/search.ts';
import type { CheckResult } from './check.ts';

export interface ScriptDiagnostic {
  /** 1-based. */
  readonly line: number;
  readonly severity: 'error' | 'warning';
  readonly message: string;
}

/** Each directive costs one simulated submission. */
const MAX_TESTED_DIRECTIVES = 40;

const IGNORED_MESSAGES: Readonly<Record<IgnoredDirective['cause'], string>> = {
  'after-command': 'sbatch ignores this directive, because it follows the first command',
  misspelt: 'sbatch ignores this line, because it does not start with exactly #SBATCH',
};

/** `result` is that of `script` with the command-line options `sbatch`. Sorted by line. */
export function listScriptDiagnostics(result: CheckResult, script: string, sbatch: string): ScriptDiagnostic[] {
  const { scenario, explanation } = result;
  const { spec, verdict, blockers } = explanation;
  const lines = script.split('\n');
  const readRequest = (scriptLines: readonly string[] | undefined): Request =>
    readSubmission(splitShellArgs(sbatch), scriptLines && { path: UNNAMED_SCRIPT, text: scriptLines.join('\n') }, {
      calendar: scenario,
      ...getClusterContext(scenario),
      now: () => spec.at,
    }).request;
  const { linesByComponent, ignored } = findDirectives(script);
  const findErrorLines = (): number[] => {
    const { sbatchErrors } = spec.request;
    if (sbatchErrors !== undefined) {
      if (!script.startsWith('#!')) return [1];
      // sbatch stops at its first error, which is therefore in the last line of the shortest prefix that has it.
      const hasError = (request: Request): boolean => request.sbatchErrors?.join() === sbatchErrors.join();
      if (hasError(readRequest(undefined))) return [];
      return [findPartitionPoint(lines.length, (index) => hasError(readRequest(lines.slice(0, index + 1)))) + 1];
    }
    if (verdict !== 'rejected' && verdict !== 'never') return [];
    const tested = linesByComponent.flat().slice(0, MAX_TESTED_DIRECTIVES);
    const variants = tested.map(({ line }) => readRequest(lines.with(line - 1, '')));
    return findUnblockedVariants(scenario, explanation, variants).map((index) => tested[index].line);
  };
  const formatError = (): string =>
    spec.request.parseErrors?.sbatch?.message ??
    `${blockers[0].lasting ? '' : 'it '}${summarizeBlocker(blockers[0], createMessageContext(explanation, scenario))}`;
  return [
    ...findErrorLines().map((line) => ({ line, severity: 'error' as const, message: formatError() })),
    ...ignored.map(({ line, cause }) => ({ line, severity: 'warning' as const, message: IGNORED_MESSAGES[cause] })),
  ].sort((a, b) => a.line - b.line);
}
