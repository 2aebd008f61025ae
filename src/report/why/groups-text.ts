// The text output for several jobs, grouped by their main blocker.

import { type Blocker, getCauseKey } from '../../explain/blocker.ts';
import { isConclusive } from '../../explain/certainty.ts';
import type { JobExplanation } from '../../explain/job-explanation.ts';
import type { Caveat } from '../../model/caveat.ts';
import type { Scenario } from '../../model/scenario.ts';
import { formatIndices } from '../../slurm/hostlist.ts';
import { formatJobRef } from '../../slurm/sbatch/dependency.ts';
import { renderCaveats } from '../caveats.ts';
import { formatCount, formatList, formatRoundedDuration, selectIsOrAre } from '../format.ts';
import { formatParagraph, joinSections, limitTextWidth } from '../layout.ts';
import type { Style } from '../style.ts';
import { createMessageContext, listExplanationCaveats, summarizeBlocker } from './explanation-data.ts';
import { renderExplanation } from './explanation-text.ts';
import { capitalize, type ScenarioFormatter } from './formatters.ts';
import type { MessageContext } from './message-context.ts';
import { formatVerdict } from './verdict.ts';
import { formatWorkVerdict, isWorkBlockedByJob } from './work-messages.ts';

const MAX_GROUPS = 8;
/** More jobs than this are shown in groups, even if their ids were given. */
export const MAX_JOBS_IN_FULL = 3;

/** `Jobs 3, 5 and 7_[1-20]`. */
function formatGroupIds(explanations: readonly JobExplanation[]): string {
  const tasksByJobId = Map.groupBy(explanations, ({ job }) => job.id);
  const ids = [...tasksByJobId].map(([id, tasks]) =>
    tasks.length === 1 ? formatJobRef(tasks[0].job) : `${id}_[${formatIndices(tasks.map(({ job }) => job.task ?? 0))}]`,
  );
  return `${explanations.length === 1 ? 'Job' : 'Jobs'} ${formatList(ids, 'and', 6)}`;
}

/** Returns the user or account that a limit applies to, or the partition of any other blocker. */
function getBlockerScope(blocker: Blocker, user: string): string | undefined {
  if (blocker.cause !== 'limit') return blocker.partition;
  return blocker.scope === 'user' ? user : blocker.account;
}

function computeGroupKey(explanation: JobExplanation, scenario: Scenario): string {
  const { verdict, blockers, spec } = explanation;
  const [mainBlocker] = blockers;
  if (mainBlocker === undefined) return `${verdict} ${isConclusive(explanation)}`;
  const isGroupedByScope = !mainBlocker.lasting && mainBlocker.cause !== 'reserved' && mainBlocker.cause !== 'reported';
  return [
    verdict,
    isConclusive(explanation),
    getCauseKey(mainBlocker),
    isGroupedByScope
      ? getBlockerScope(mainBlocker, spec.user)
      : summarizeBlocker(mainBlocker, createMessageContext(explanation, scenario)),
  ].join();
}

function formatGroupStarts(explanations: readonly JobExplanation[], scenario: Scenario): string {
  const isPast = explanations[0].periods !== undefined;
  const isForecast = explanations.every(
    ({ forecast, prediction }) => prediction.start === undefined || forecast?.pastJobs,
  );
  const delaysSec = explanations
    .flatMap(({ prediction, forecast, at, spec }) => {
      const start = isForecast ? forecast?.p50 : prediction.start;
      return start === undefined ? [] : [start - (isPast ? spec.at : at)];
    })
    .sort((a, b) => a - b);
  const { notBy } = explanations.find(({ prediction }) => prediction.notBy !== undefined)?.prediction ?? {};
  if (notBy !== undefined && explanations[0].verdict === 'waits')
    return ` Within ${formatRoundedDuration(notBy - explanations[0].at)}, ${delaysSec.length === 0 ? 'none starts' : `${delaysSec.length} of them start${delaysSec.length === 1 ? 's' : ''}`}.`;
  if (delaysSec.length === 0)
    return explanations[0].verdict === 'waits' && scenario.snapshot === undefined
      ? ` ${explanations.length === 1 ? 'It never starts' : 'None ever starts'}.`
      : '';
  const range = [...new Set([delaysSec[0], delaysSec[delaysSec.length - 1]].map(formatRoundedDuration))].join(' to ');
  const subject =
    delaysSec.length < explanations.length ? `${delaysSec.length} of them` : explanations.length === 1 ? 'It' : 'They';
  const isApproximate = explanations.some(({ prediction }) => prediction.isApproximate);
  if (isPast) return ` ${subject} started after ${range}.`;
  if (isForecast) return ` ${subject} should start in about ${range}, going by recent jobs.`;
  return ` ${subject} start${delaysSec.length === 1 ? 's' : ''} in ${isApproximate ? 'about ' : ''}${range}${scenario.snapshot ? ', going by time limits' : ''}.`;
}

/** Returns a summary that is true of all `jobCount` jobs of a group, although each may wait for different jobs. */
function summarizeGroupBlocker(mainBlocker: Blocker, context: MessageContext, jobCount: number): string {
  if (mainBlocker.cause === 'priority') return 'waits for a turn';
  if (mainBlocker.cause === 'promised') return 'waits for nodes that are kept for jobs ahead';
  if (mainBlocker.cause === 'dependency' && !mainBlocker.lasting && jobCount > 1)
    return 'waits for other jobs (--dependency)';
  return summarizeBlocker(mainBlocker, context);
}

function renderGroup(explanations: readonly JobExplanation[], scenario: Scenario, style: Style): string {
  const [first] = explanations;
  const [mainBlocker] = first.blockers;
  const context = createMessageContext(first, scenario);
  const users = formatList([...new Set(explanations.map(({ spec }) => spec.user))]);
  const title = `${formatGroupIds(explanations)} (${users})`;
  const uncertaintyPrefix =
    isConclusive(first) || mainBlocker?.cause === 'reported' ? '' : 'Not certain, and only simulated. ';
  if (mainBlocker === undefined) {
    const text =
      explanations.length === 1
        ? formatVerdict(first, context, { name: 'It' })
        : first.verdict === 'started'
          ? `${uncertaintyPrefix}They have started.`
          : `${uncertaintyPrefix}They ended without having run.`;
    return `${style.colors.bold(formatParagraph(title, style))}\n${formatParagraph(text, style, '  ')}`;
  }
  const verdictPrefix = {
    rejected: 'Refused: ',
    never: 'Stuck until someone acts: ',
    held: 'Held: ',
    waits: '',
    started: '',
  }[first.verdict];
  const summary = summarizeGroupBlocker(mainBlocker, context, explanations.length)
    .replace(/^waits/, first.periods ? 'waited' : 'waiting')
    .replace(/^you, or someone for you,/, 'its owner, or someone for them,')
    .replace(/^you may/, 'its owner may')
    .replace('your own', `${first.spec.user}'s own`);
  const partitionSuffix =
    !mainBlocker.lasting && mainBlocker.cause !== 'limit' && mainBlocker.partition
      ? `, in ${mainBlocker.partition}`
      : '';
  const location = context.formatter.formatSettingSource(mainBlocker.setting);
  const text = `${capitalize(verdictPrefix + summary)}${partitionSuffix}${location ? ` (${location})` : ''}.${formatGroupStarts(explanations, scenario)}`;
  return `${style.colors.bold(formatParagraph(title, style))}\n${formatParagraph(uncertaintyPrefix + text, style, '  ')}`;
}

/** One paragraph for each array or chain. */
function renderWorkEnds(explanations: readonly JobExplanation[], scenario: Scenario, style: Style): string[] {
  const byFirstId = Map.groupBy(explanations, ({ work }) => work?.specs[0].id);
  return [...byFirstId].flatMap(([id, [first]]) => {
    if (first.work === undefined || isWorkBlockedByJob(first)) return [];
    const text = formatWorkVerdict(first.work, createMessageContext(first, scenario)).replace(
      'your own',
      () => `${first.spec.user}'s own`,
    );
    return formatParagraph(`${first.work.specs.length > 1 ? 'From job' : 'Job'} ${id}: ${text}`, style);
  });
}

function mergeCaveats(explanations: readonly JobExplanation[]): Caveat[] {
  const caveats = explanations.flatMap(listExplanationCaveats);
  const byText = Map.groupBy(caveats, (caveat) => `${caveat.setting} ${caveat.message}`);
  return Array.from(byText.values(), (group) => {
    const jobs = [...new Set(group.flatMap((caveat) => caveat.jobs ?? []))];
    return { ...group[0], jobs };
  });
}

/** Prints `heading` before the groups, or up to `maxDetailedCount` explanations in full. No trailing newline. */
export function renderExplanations(
  explanations: readonly JobExplanation[],
  scenario: Scenario,
  terminalStyle: Style,
  maxDetailedCount: number,
  heading: string,
): string {
  const style = limitTextWidth(terminalStyle);
  if (explanations.length === 0) return formatParagraph(heading, style);
  if (explanations.length <= maxDetailedCount)
    return explanations.map((explanation) => renderExplanation(explanation, scenario, style)).join('\n\n\n');
  const groups = Map.groupBy(explanations, (explanation) => computeGroupKey(explanation, scenario));
  const rankedGroups = [...groups.values()].sort((a, b) => b.length - a.length);
  const omittedExplanations = rankedGroups.slice(MAX_GROUPS).flat();
  const exampleId = formatJobRef(rankedGroups[0][0].job);
  return joinSections(
    formatParagraph(heading, style),
    rankedGroups.slice(0, MAX_GROUPS).map((group) => renderGroup(group, scenario, style)),
    renderWorkEnds(explanations, scenario, style),
    omittedExplanations.length > 0
      ? formatParagraph(
          `${formatCount(omittedExplanations.length, 'more job')} with other causes: --format json lists them all.`,
          style,
        )
      : '',
    style.colors.dim(
      formatParagraph(
        `Add a job's id, such as ${exampleId}, for its full answer and what would start it sooner.`,
        style,
      ),
    ),
    renderCaveats(mergeCaveats(explanations), style),
  );
}

function formatOwnerSuffix(user: string | undefined): string {
  return user === undefined ? '' : ` of ${user}'s`;
}

export function formatPendingHeading(jobCount: number, formatter: ScenarioFormatter, user: string | undefined): string {
  const subject = `${jobCount === 0 ? 'no job' : formatCount(jobCount, 'job')}${formatOwnerSuffix(user)}`;
  return `At ${formatter.formatTime(formatter.now)}, ${subject} ${selectIsOrAre(jobCount || 1)} pending.`;
}

/** `omittedCount` jobs, which had shorter waits than the `jobCount` listed ones, are not listed. */
export function formatWaitsHeading(jobCount: number, omittedCount: number, user?: string): string {
  const owner = formatOwnerSuffix(user);
  if (jobCount === 0) return `No job${owner} had to wait.`;
  const listing =
    omittedCount > 0
      ? `The ${jobCount} that waited longest are listed under what held each`
      : 'Each is listed under what held it';
  return `${formatCount(jobCount + omittedCount, 'job')}${owner} did not start at once. ${listing} up longest.`;
}
