// Messages for the end of an array or a chain.

import { hasTrait } from '../../explain/blocker-descriptors.ts';
import type { JobExplanation } from '../../explain/job-explanation.ts';
import { countEndsBy, type EndForecast, getEndQuantile, MIN_FUTURE_COUNT } from '../../explain/work/end-forecast.ts';
import type { WorkEstimate, WorkFailure } from '../../explain/work/work-estimate.ts';
import { countTasks, type WorkBlocker } from '../../explain/work/work-run.ts';
import { isNamedBy } from '../../model/het-job.ts';
import type { Scenario } from '../../model/scenario.ts';
import { DAY, HOUR, type Instant, MINUTE } from '../../model/units.ts';
import { formatScenarioDuration } from '../../slurm/scenario-time.ts';
import { formatCount, formatInteger, formatList, formatPercent, formatRoundedDuration } from '../format.ts';
import type { LabeledRow } from '../layout.ts';
import { describeBlocker } from './blocker-messages.ts';
import { capitalize, formatJobName, formatTimeLimitMin, ScenarioFormatter } from './formatters.ts';
import type { BlockerMessage, MessageContext } from './message-context.ts';
import { computeDeadlineProbability } from './work-data.ts';

export interface WorkContext {
  readonly formatter: ScenarioFormatter;
  /** Set for the work of `check`. */
  readonly isUnsubmitted?: boolean;
}

export function createWorkBlockerContext({ spec, at }: WorkBlocker, scenario: Scenario): MessageContext {
  return { spec, effectiveRequest: undefined, capacities: [], formatter: new ScenarioFormatter(scenario, at) };
}

function describeWorkBlocker(cause: WorkBlocker, { formatter }: WorkContext): BlockerMessage {
  return describeBlocker(cause.blocker, createWorkBlockerContext(cause, formatter.scenario));
}

/** A singular noun phrase. */
function formatWorkName({ specs, segmentSec }: WorkEstimate): string {
  const { request } = specs[0];
  if (segmentSec !== undefined) {
    const length = `${specs.length === 1 ? '' : 'up to '}${formatScenarioDuration(segmentSec)}`;
    return `the work, as ${formatCount(specs.length, 'segment')} of ${length} in ${request.partitions?.[0]},`;
  }
  if (specs.length > 1) return `the chain of ${formatCount(specs.length, 'job')}`;
  return request.array === undefined ? 'this job' : `the array of ${formatCount(countTasks(specs), 'task')}`;
}

function formatTaskName(
  { specs }: WorkEstimate,
  { record: { spec, task } }: WorkFailure,
  context: WorkContext,
): string {
  if (!context.isUnsubmitted) return formatJobName({ id: spec.id, task });
  const position = specs.findIndex(({ id }) => isNamedBy(spec.id, id)) + 1;
  const names = [task === undefined ? [] : `task ${task}`, specs.length > 1 ? `its job ${position}` : []].flat();
  return names.join(' of ') || 'it';
}

/** Follows the name of the task. */
export function describeFailure({ record, cause, isCertain }: WorkFailure, context: WorkContext): string {
  const { spec, state, run, end = 0 } = record;
  const message = cause && describeWorkBlocker(cause, context);
  const will = context.isUnsubmitted ? 'would' : 'will';
  if (message !== undefined && !isCertain) return `waits for ${message.awaited}, and time limits give it no start`;
  if (message !== undefined)
    return `${will} ${state === 'REJECTED' ? 'be rejected' : 'never start unless someone acts'}: ${message.because ?? `it waits for ${message.awaited}`}`;
  if (state === 'RUNNING') return `has no time limit, and its run time is not known`;
  if (run === undefined) return `${will} end as ${state}, without having run`;
  const runtime = formatScenarioDuration(spec.runtimeSec);
  return state === 'TIMEOUT' && end - run.start >= run.timeLimitMin * MINUTE
    ? `needs ${runtime}, and ${will} be killed at its time limit of ${formatTimeLimitMin(run.timeLimitMin)}`
    : `${will} be stopped (${state}) after ${formatRoundedDuration(end - run.start)} of its ${runtime}`;
}

/** `12d to 14d3h`; '' if all futures agree. */
export function formatEndRange(forecast: EndForecast, formatter: ScenarioFormatter): string {
  const [earliest, latest] = [0.1, 0.9].map((quantile) => getEndQuantile(forecast, quantile));
  if (latest === Infinity) return `${formatter.formatTimeUntil(earliest)} or more`;
  const [from, to] = [earliest, latest].map((time) => formatter.formatTimeUntil(time));
  return from === to ? '' : `${from} to ${to}`;
}

/** The duration until `end`, rounded to `unitSec` if it is over an hour. */
export function formatTimeToEnd(end: Instant, unitSec: number, { now }: ScenarioFormatter): string {
  return formatScenarioDuration(end - now > HOUR ? Math.round((end - now) / unitSec) * unitSec : end - now);
}

/** `2d, at 9d`. */
function formatEndTime(end: Instant, unitSec: number, formatter: ScenarioFormatter): string {
  const { now, scenario } = formatter;
  const duration = formatTimeToEnd(end, unitSec, formatter);
  if (now === 0 && scenario.snapshot === undefined) return duration;
  return `${duration}, at ${formatter.formatTime(end - now > HOUR ? Math.round(end / unitSec) * unitSec : end)}`;
}

/** Where all futures agree, their number bounds the probability. */
export function formatProbability(probability: number, { ends }: EndForecast): string {
  const resolution = 1 / (ends.length + 1);
  if (probability === 0) return `under ${formatPercent(Math.max(0.01, resolution))}`;
  return probability === 1 ? `over ${formatPercent(Math.min(0.99, 1 - resolution))}` : formatPercent(probability);
}

/** A sentence without its first capital. */
function formatEnd(work: WorkEstimate, context: WorkContext): string {
  const { formatter, isUnsubmitted } = context;
  const { end, notBy, failure, forecast } = work;
  const name = formatWorkName(work);
  const ends = isUnsubmitted ? 'would end' : 'ends';
  if (failure !== undefined) {
    const outcome = !failure.isCertain ? 'has no end to foresee' : `${isUnsubmitted ? 'would' : 'will'} not finish`;
    return `${name} ${outcome}: ${formatTaskName(work, failure, context)} ${describeFailure(failure, context)}.`;
  }
  if (end === undefined)
    return `${name} does not end within ${formatter.formatTimeUntil(notBy ?? 0)}, and so long a queue was simulated no further.`;
  if (end <= formatter.now) return `${name} ended at ${formatter.formatTime(end)}.`;
  const { snapshot, seed } = formatter.scenario;
  if (forecast === undefined) {
    const condition = snapshot
      ? 'if every job uses its whole time limit and nobody else submits, '
      : `with the workload's seed ${seed}, `;
    return `${work.isUncertain ? condition : ''}${name} ${ends} in ${formatEndTime(end, MINUTE, formatter)}.`;
  }
  const medianEnd = getEndQuantile(forecast, 0.5);
  const range = formatEndRange(forecast, formatter);
  const median = `${name} ${ends} in about ${formatEndTime(medianEnd, medianEnd - formatter.now > DAY ? HOUR : MINUTE, formatter)}`;
  if (forecast.pastJobCount === 0)
    return `with no past run times to go by, a rough guess is that ${median}${range && ` (in ${range})`}.`;
  const basis =
    forecast.kind === 'seeds'
      ? `over ${formatCount(forecast.ends.length, 'seed')} of the workload`
      : 'going by recent jobs';
  return `${basis}, ${median}${range && ` (${forecast.ends.length < MIN_FUTURE_COUNT ? '' : '8 times in 10, '}in ${range})`}.`;
}

function formatDeadline(work: WorkEstimate, deadline: Instant, { formatter }: WorkContext): string {
  const probability = computeDeadlineProbability(work, deadline);
  const time = formatter.formatTime(deadline);
  if (work.failure !== undefined) return '';
  if (probability === undefined) return `The probability of ending by ${time} cannot be estimated.`;
  if (work.forecast === undefined) return `It ${probability === 1 ? 'meets' : 'misses'} the deadline of ${time}.`;
  const counts = `${countEndsBy(work.forecast, deadline)} of ${formatCount(work.forecast.ends.length, 'future')}`;
  return `The probability of ending by ${time} is ${formatProbability(probability, work.forecast)} (${counts}).`;
}

/** The job ahead differs from one wait to the next, so it is not named. */
function formatPaceCause(cause: WorkBlocker, context: WorkContext): string {
  if (cause.blocker.cause === 'promised') return 'nodes that are kept for jobs ahead';
  return cause.blocker.cause === 'priority' ? 'jobs ahead' : describeWorkBlocker(cause, context).awaited;
}

/** A short form of `describePace`, for a cell of the partition table. */
export function summarizePace({ pace }: WorkEstimate, context: WorkContext): string {
  const { cause, maxRunningCount = 0 } = pace ?? {};
  const concurrency = maxRunningCount > 1 && `${formatInteger(maxRunningCount)} at a time`;
  const awaited = cause && `${hasTrait(cause.blocker, 'quota') ? '' : 'waits for '}${formatPaceCause(cause, context)}`;
  return [concurrency, awaited].filter(Boolean).join(': ');
}

/** A clause; '' if the work has no pace to speak of. */
function describePace({ pace, specs, isUncertain }: WorkEstimate, context: WorkContext): string {
  if (pace === undefined || (countTasks(specs) === 1 && pace.cause === undefined)) return '';
  const { cause, maxRunningCount, waitSec } = pace;
  const unit = specs.some(({ request }) => request.array !== undefined) ? 'task' : 'job';
  const concurrency = `up to ${formatCount(maxRunningCount, unit)} at a time`;
  if (cause === undefined) {
    // Other futures may have waits.
    if (isUncertain) return '';
    if (maxRunningCount === 1) return `each ${unit} starts when the previous one ends`;
    return maxRunningCount === countTasks(specs) ? `all ${unit}s run at once` : concurrency;
  }
  const awaited = formatPaceCause(cause, context);
  if (unit === 'job' && maxRunningCount === 1)
    return `it waits ${isUncertain ? '' : `${formatRoundedDuration(waitSec)} in all, `}mostly for ${awaited}`;
  return hasTrait(cause.blocker, 'quota')
    ? `the pace is set by ${awaited}: ${concurrency}`
    : `${concurrency}, and the others wait mostly for ${awaited}`;
}

/** Whether the job's own verdict already says that its array or chain does not finish. */
export function isWorkBlockedByJob({ verdict, work }: JobExplanation): boolean {
  return work?.failure !== undefined && (verdict === 'never' || verdict === 'held');
}

/** When the work ends, whether it meets `deadline`, and what sets its pace. */
export function formatWorkVerdict(work: WorkEstimate, context: WorkContext, deadline?: Instant): string {
  const settings = formatList([...new Set(work.caveats.map(({ setting }) => setting))], 'and', 2);
  const end = formatEnd(work, context);
  const pace = work.failure === undefined && (work.end ?? 0) > context.formatter.now ? describePace(work, context) : '';
  return [
    work.caveats.length === 0
      ? capitalize(end)
      : `The end cannot be determined: see the caveat${work.caveats.length > 1 ? 's' : ''} on ${settings}. In the simulation, ${end}`,
    deadline !== undefined && formatDeadline(work, deadline, context),
    pace && `${capitalize(pace)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** The limit behind the failure or the pace, with its source. */
export function createWorkRows({ failure, pace }: WorkEstimate, context: WorkContext): LabeledRow[] {
  const cause = failure === undefined ? pace?.cause : failure.cause;
  return cause !== undefined && (cause.blocker.lasting || hasTrait(cause.blocker, 'quota'))
    ? describeWorkBlocker(cause, context).rows.slice(0, 1)
    : [];
}

/** `singleton` orders only jobs of one name, and the default name is the script's. */
export function listChainNotes({ specs }: WorkEstimate): string[] {
  const index = specs.findIndex(
    ({ request }, jobIndex) =>
      jobIndex > 0 &&
      request.dependency?.terms.every(({ kind }) => kind === 'singleton') &&
      !specs.slice(0, jobIndex).some((earlier) => earlier.request.name === request.name),
  );
  if (index < 0) return [];
  return [
    `Job ${formatInteger(index + 1)} of the chain does not wait for the earlier ones: singleton orders only jobs of one name, and its name is ${specs[index].request.name}. Give all the same --job-name.`,
  ];
}
