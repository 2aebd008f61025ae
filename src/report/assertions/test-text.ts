import { joinShellArgs } from '../../slurm/getopt.ts';
import { escapeUnprintable } from '../../util/escape.ts';
import { formatCaveat, renderCaveats } from '../caveats.ts';
import { formatCsvWithCaveats } from '../csv.ts';
import { formatCount, formatInteger, formatList } from '../format.ts';
import { formatJson } from '../json.ts';
import { formatParagraph, INDENT, joinSections, limitTextWidth, renderRow } from '../layout.ts';
import { formatExampleJob } from '../lint/lint-text.ts';
import type { Style } from '../style.ts';
import { capitalize } from '../why/formatters.ts';
import type { AssertionData, AssertionFix, Counterexample, SearchData, TestData } from './test-data.ts';

/** JSON has all jobs of a counterexample. */
const MAX_LISTED_JOBS = 12;

function formatCounterexample({ jobs, events }: Counterexample): string[] {
  const omittedCount = jobs.length - MAX_LISTED_JOBS;
  const eventLines = (events ?? []).map(
    ({ at, user, command }) => `${INDENT}- {at: ${at}, user: ${formatJson(user)}, command: ${formatJson(command)}}`,
  );
  return [
    `${INDENT}jobs:`,
    ...jobs.slice(0, MAX_LISTED_JOBS).map(formatExampleJob),
    ...(omittedCount > 0 ? [`${INDENT}# and ${formatInteger(omittedCount)} more, which --format json lists`] : []),
    ...(eventLines.length > 0 ? [`${INDENT}events:`, ...eventLines.slice(0, 2 * MAX_LISTED_JOBS)] : []),
  ];
}

function renderFix({ set, isComplete, weakened, breaks }: AssertionFix, style: Style): string[] {
  const settings = set.length === 1 ? 'this setting' : 'these settings';
  const effect = isComplete
    ? `With ${settings}, the search finds no counterexample`
    : `With ${settings}, this example is stopped, but the search finds another`;
  const sideEffects = [
    weakened.length > 0 && `It weakens ${formatList(weakened)}.`,
    breaks.length > 0 && `It breaks the assertion${breaks.length > 1 ? 's' : ''} ${formatList(breaks)}.`,
  ].filter(Boolean);
  return [
    renderRow({ label: 'To fix it', text: `${effect}:` }, style),
    ...set.map((assignment) => INDENT + escapeUnprintable(joinShellArgs(['--set', assignment]))),
    ...(sideEffects.length > 0 ? [renderRow({ label: 'Side effect', text: sideEffects.join(' ') }, style)] : []),
  ];
}

function renderFailure(result: AssertionData, style: Style): string[] {
  const { name, file, line, claim, summary, counterexample, fix, setting } = result;
  const location = file === undefined ? '' : style.colors.dim(`  (${escapeUnprintable(file)}:${line})`);
  return [
    `${style.colors.red('FAIL')}  ${style.colors.bold(escapeUnprintable(name))}${location}`,
    renderRow({ label: 'Asserted', text: `${capitalize(claim)}.`.replace(/^Sbatch/, 'sbatch') }, style),
    renderRow({ label: 'Found', text: summary }, style),
    ...(counterexample === undefined ? [] : formatCounterexample(counterexample)),
    ...(fix === undefined ? [] : renderFix(fix, style)),
    ...(fix === undefined && setting !== undefined ? [renderRow({ label: 'Setting', text: setting }, style)] : []),
  ];
}

function renderPass({ name, summary, notes }: AssertionData, nameWidth: number, style: Style): string[] {
  return [
    `${style.colors.green('pass')}  ${escapeUnprintable(name).padEnd(nameWidth)}  ${escapeUnprintable(summary)}`,
    ...notes.map((note) => formatParagraph(note, style, ' '.repeat('pass  '.length))),
  ];
}

function formatCoverage(searches: readonly SearchData[], seed: number): string {
  if (searches.length === 0) return '';
  const countDistinct = (field: 'partitions' | 'qos' | 'accounts'): number =>
    new Set(searches.flatMap((search) => search[field])).size;
  const sampledSearch = searches.find(
    (search) => search.triedSubjectCount < search.subjectCount || search.triedVariantCount < search.variantCount,
  );
  return [
    `A pass of a maximum is not a proof. The search (seed ${seed}) tried ${formatCount(countDistinct('partitions'), 'partition')},`,
    `${formatCount(countDistinct('qos'), 'QOS')} and ${formatCount(countDistinct('accounts'), 'account')}, with each form of request,`,
    'typed and untyped, --exclusive, arrays, partition lists and scontrol update, on an empty cluster with the initial',
    `configuration.${sampledSearch ? ' It sampled the users and forms; --budget makes it try more.' : ''}`,
  ].join(' ');
}

export function renderTest({ assertions, seed, caveats }: TestData, fullStyle: Style): string {
  const style = limitTextWidth(fullStyle);
  const { true: passes = [], false: failures = [] } = Object.groupBy(assertions, ({ passed }) => `${passed}`);
  const total = formatCount(assertions.length, 'assertion');
  const nameWidth = Math.max(...passes.map(({ name }) => name.length));
  const maximumSearches = passes.flatMap(({ searches = [], kind }) => (kind === 'max' ? searches : []));
  return `${joinSections(
    failures.length === 0 ? `${total} passed.` : `${formatInteger(failures.length)} of ${total} failed.`,
    ...failures.map((result) => renderFailure(result, style)),
    passes.flatMap((result) => renderPass(result, nameWidth, style)),
    formatParagraph(formatCoverage(maximumSearches, seed), style),
    renderCaveats(caveats, style),
  )}\n`;
}

/** Only JSON includes the counterexamples. */
export function formatTestCsv({ assertions, caveats }: TestData): Iterable<string> {
  return formatCsvWithCaveats(
    ['name', 'passed', 'claim', 'summary', 'setting', 'fix'],
    assertions.map(({ name, passed, claim, summary, setting, fix }) => [
      name,
      passed,
      claim,
      summary,
      setting,
      fix?.set.join(' '),
    ]),
    caveats.map(formatCaveat),
  );
}
