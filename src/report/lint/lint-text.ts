import type { CaveatData } from '../../model/caveat.ts';
import { escapeUnprintable } from '../../util/escape.ts';
import { renderCaveats } from '../caveats.ts';
import { formatCount, formatList } from '../format.ts';
import { formatJson } from '../json.ts';
import { formatParagraph, INDENT, joinSections, limitTextWidth, renderRow } from '../layout.ts';
import { formatSettingName } from '../setting-names.ts';
import type { Style } from '../style.ts';
import type { ExampleJob, Fault, SettingLocation } from './lint-data.ts';

/** Applies to text output only: JSON lists all related settings. */
const MAX_RELATED_SETTINGS = 2;

function formatLocation({ file, line }: SettingLocation): string | undefined {
  return file === undefined ? undefined : `${file}:${line}`;
}

export function formatExampleJob({ at, user, runtime, sbatch }: ExampleJob): string {
  const name = /^[a-z]\w*$/.test(user) ? user : formatJson(user);
  return `${INDENT}- {at: ${at}, user: ${name}, runtime: ${runtime}, sbatch: ${formatJson(sbatch)}}`;
}

function renderFinding(finding: Fault, style: Style): string[] {
  const { code, summary, shows, advice, related, example } = finding;
  const relatedSettings = related.map(
    (location) =>
      formatSettingName(location.setting) +
      (location.line
        ? ` (${location.file === finding.file ? `line ${location.line}` : formatLocation(location)})`
        : ''),
  );
  return [
    `${style.colors.bold(escapeUnprintable(formatLocation(finding) ?? finding.setting))}: ${style.colors.red(code)}`,
    formatParagraph(summary, style),
    ...(relatedSettings.length > 0
      ? [renderRow({ label: 'See also', text: formatList(relatedSettings, 'and', MAX_RELATED_SETTINGS) }, style)]
      : []),
    ...(shows === '' ? [] : [renderRow({ label: 'Example', text: shows }, style)]),
    ...example.jobs.map(formatExampleJob),
    renderRow({ label: 'To fix it', text: advice }, style),
  ];
}

export function renderLint(allFindings: readonly Fault[], caveats: readonly CaveatData[], fullStyle: Style): string {
  const style = limitTextWidth(fullStyle);
  const findings = allFindings.filter(({ accepted }) => !accepted);
  const acceptedCodes = [...new Set(allFindings.flatMap(({ accepted, code }) => (accepted ? code : [])))];
  const acceptedNote =
    acceptedCodes.length === 0
      ? ''
      : `The scenario accepts its findings of ${formatList(acceptedCodes)}; --set lint=null shows them.`;
  const summary =
    findings.length === 0
      ? `No ${acceptedCodes.length > 0 ? 'new ' : ''}fault found${caveats.length > 0 ? ' in what is modelled. What the caveats name was not checked' : ''}.`
      : `${formatCount(findings.length, 'fault')}.${findings.some(({ shows }) => shows) ? ' Each example was simulated on this cluster, with no other jobs.' : ''}`;
  return `${joinSections(
    ...findings.map((finding) => renderFinding(finding, style)),
    [summary, acceptedNote].filter(Boolean).map((text) => formatParagraph(text, style)),
    renderCaveats(caveats, style),
  )}\n`;
}
