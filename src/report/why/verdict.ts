// The first sentences of an explanation: what the job waits for, and when it starts.

import type { Blocker, ResourceHolder } from '../../explain/blocker.ts';
import { hasTrait } from '../../explain/blocker-descriptors.ts';
import { isConclusive } from '../../explain/certainty.ts';
import type { Forecast } from '../../explain/forecast/add-forecasts.ts';
import type { JobExplanation, WaitPeriod } from '../../explain/job-explanation.ts';
import type { SuspensionCause } from '../../explain/suspension.ts';
import { getMaxSchedulerIntervalSec } from '../../model/config.ts';
import { findSnapshotJob } from '../../model/snapshot.ts';
import type { Instant } from '../../model/units.ts';
import { formatJobRef } from '../../slurm/sbatch/dependency.ts';
import { formatRoundedDuration } from '../format.ts';
import { describeBlocker } from './blocker-messages.ts';
import { STATE_PHRASES } from './eligibility-messages.ts';
import { formatJobNames, type ScenarioFormatter } from './formatters.ts';
import { formatHolders, type MessageContext } from './message-context.ts';
import { formatBootNote } from './node-lifecycle-messages.ts';
import { describeOutlook } from './outlook-messages.ts';
import { describeUncertainty } from './uncertainty-messages.ts';

export interface Subject {
  /** `Job 3`. */
  readonly name: string;
  /** Set for the hypothetical job of `check`. */
  readonly isUnsubmitted?: boolean;
}

export function createSubject({ job }: JobExplanation): Subject {
  return { name: `Job ${formatJobRef(job)}` };
}

function getHolders(blocker: Blocker): readonly Pick<ResourceHolder, 'job' | 'endsAt'>[] {
  if (blocker.cause === 'component') return getHolders(blocker.blocker);
  return 'holders' in blocker ? blocker.holders : blocker.cause === 'dependency' ? blocker.chain.slice(0, 1) : [];
}

/** Formats the job ends or the event that immediately precede the job's start, or returns ''. */
function formatStartTrigger(
  { prediction: { start = 0, predecessors = [] }, interveningEvents }: JobExplanation,
  blockers: readonly Blocker[],
  { formatter }: MessageContext,
): string {
  const isJustBefore = (time: Instant | undefined): boolean =>
    time !== undefined && time <= start && start - time <= getMaxSchedulerIntervalSec(formatter.scenario.config);
  const event = interveningEvents.findLast((candidate) => 'at' in candidate && isJustBefore(candidate.at));
  const holders = blockers.flatMap((blocker) => getHolders(blocker).filter(({ endsAt }) => isJustBefore(endsAt)));
  const holderJobs = new Map(holders.map(({ job }) => [formatJobRef(job), job]));
  const isHeldUntilStart =
    event !== undefined || predecessors.length === 0 || holders.some(({ endsAt }) => endsAt === start);
  const endingJobs = isHeldUntilStart ? [...holderJobs.values()] : predecessors;
  if (endingJobs.length > 0) return `, when ${formatJobNames(endingJobs)} end${endingJobs.length === 1 ? 's' : ''}`;
  return event === undefined ? '' : `, after \`${event.text}\``;
}

function formatForecast(
  { p10, p50, p90, pastJobs }: Forecast,
  formatter: ScenarioFormatter,
  isUnsubmitted = false,
): string {
  const [earliest, median, latest] = [p10, p50, p90].map((time) => formatter.formatTimeUntil(time));
  const range = earliest === latest ? '' : ` (8 times in 10, in ${earliest} to ${latest})`;
  return pastJobs === 0
    ? `With no past run times to go by, a rough guess is that it ${isUnsubmitted ? 'would start' : 'starts'} in ${median}.`
    : `Going by recent jobs, it ${isUnsubmitted ? 'would' : 'should'} start in about ${median}${range}.`;
}

/** Returns a sentence with a leading space, or '' if Slurm has no future start estimate. */
function formatSlurmEstimate({ job, sbatchTest }: JobExplanation, { formatter }: MessageContext): string {
  const { snapshot } = formatter.scenario;
  const expected =
    sbatchTest?.status === 'accepted'
      ? sbatchTest.start
      : snapshot && findSnapshotJob(snapshot, job.id, job.task)?.expectedStart;
  if (expected === undefined || expected <= formatter.now) return '';
  return ` Slurm itself expects it to start in ${formatter.formatTimeUntil(expected)}.`;
}

function formatStartLowerBound(explanation: JobExplanation, notBy: Instant, context: MessageContext): string {
  const { formatter } = context;
  const followUp = formatter.scenario.snapshot
    ? formatSlurmEstimate(explanation, context)
    : ' With --format json it is simulated to the end.';
  return `It ${explanation.prediction.isApproximate ? 'is not expected to' : 'does not'} start within ${formatter.formatTimeUntil(notBy)}, and so long a queue was simulated no further.${followUp}`;
}

function formatPrediction(explanation: JobExplanation, context: MessageContext, { isUnsubmitted }: Subject): string {
  const { formatter } = context;
  const { prediction, verdict, blockers, capacities } = explanation;
  const { start, interruptedStart, dropped } = prediction;
  const [startVerb, beVerb] = isUnsubmitted ? ['would start', 'would be'] : ['starts', 'is'];
  if (dropped !== undefined) {
    const end = dropped.state === 'DEADLINE' ? 'dropped, as it can no longer meet its deadline' : 'cancelled';
    return `In ${formatter.formatTimeUntil(dropped.at)} it ${beVerb} ${end}, without having run.`;
  }
  const interruptionText =
    interruptedStart === undefined
      ? ''
      : `It ${startVerb} in ${formatter.formatTimeUntil(interruptedStart)}, but ${beVerb} stopped and put back in the queue. `;
  if (prediction.notBy !== undefined && verdict === 'waits')
    return `${interruptionText}${formatStartLowerBound(explanation, prediction.notBy, context)}`;
  const noStartText = formatter.scenario.snapshot
    ? 'Going by time limits alone, no start can be foreseen.'
    : 'As things turn out, it never starts.';
  if (start === undefined) return verdict === 'waits' ? `${interruptionText}${noStartText}` : '';
  const partitionSuffix = capacities.length > 1 ? `, in ${prediction.partition}` : '';
  const timing = prediction.isApproximate
    ? `about ${formatter.formatTimeUntil(start)}${partitionSuffix} (approximate, because the queue is very long)`
    : `${formatter.formatTimeUntil(start)}${partitionSuffix}${formatStartTrigger(explanation, blockers, context)}`;
  const startClause = `${startVerb} ${interruptionText ? 'again ' : ''}in ${timing}`;
  if (verdict !== 'waits') return `${interruptionText}In this scenario someone steps in, and it ${startClause}.`;
  if (explanation.forecast !== undefined) {
    return `${interruptionText}${formatForecast(explanation.forecast, formatter, isUnsubmitted)} If every job uses its whole time limit and nobody else submits, it ${startClause}.`;
  }
  if (formatter.scenario.snapshot !== undefined)
    return `${interruptionText}If every job uses its whole time limit, it ${startClause}.`;
  return `${interruptionText}${isConclusive(explanation) ? 'It' : 'If so, it'} ${startClause}.`;
}

function formatSuspension({ holders }: SuspensionCause, jobId: string, context: MessageContext): string {
  if (holders === undefined)
    return `An administrator suspended it, and it continues only after \`scontrol resume ${jobId}\`.`;
  const holderText = holders.length === 0 ? 'a job in state COMPLETING' : formatHolders(holders, context);
  return `It continues when its cores are no longer used from a partition with a higher PriorityTier: by ${holderText}.`;
}

function formatNonPendingVerdict(
  explanation: JobExplanation,
  context: MessageContext,
  { name, isUnsubmitted }: Subject,
): string {
  const { state, prediction, spec } = explanation;
  const { formatter } = context;
  const { start, dropped, partition } = prediction;
  if (isUnsubmitted) {
    const exceptions = describeOutlook(explanation, context);
    const bootNote = formatBootNote(prediction, context);
    const continuation = exceptions
      ? `, but ${exceptions}.`
      : isConclusive(explanation) && bootNote === ''
        ? '. Nothing is in its way.'
        : '.';
    return `${name} would start at once, in ${partition}${continuation}${bootNote}`;
  }
  if (start === undefined) {
    const cause =
      explanation.blockers.length === 0 ? '' : `, because ${describeBlocker(explanation.blockers[0], context).because}`;
    return `${name} never ran: at ${formatter.formatTime(dropped?.at ?? spec.at)} it ${STATE_PHRASES[state]}${cause}.`;
  }
  const startText =
    start === spec.at
      ? `started as soon as it was submitted, at ${formatter.formatTime(start)}`
      : `started at ${formatter.formatTime(start)}, after waiting ${formatRoundedDuration(start - spec.at)}`;
  if (explanation.suspension !== undefined)
    return `${name} ${startText}, and is suspended. ${formatSuspension(explanation.suspension, formatJobRef(explanation.job), context)}`;
  return `${name} ${startText}${state === 'RUNNING' ? ', and is running' : `, and ${STATE_PHRASES[state]}`}. It is not waiting for anything.`;
}

function formatCurrentVerdict(explanation: JobExplanation, context: MessageContext, subject: Subject): string {
  const { verdict, blockers, capacities } = explanation;
  const { name, isUnsubmitted } = subject;
  const [mainBlocker] = blockers;
  if (mainBlocker === undefined || explanation.state === 'CANCELLED')
    return formatNonPendingVerdict(explanation, context, subject);
  const { awaited, because = awaited } = describeBlocker(mainBlocker, context);
  if (verdict === 'rejected') return `${name} ${isUnsubmitted ? 'would be' : 'was'} refused: ${because}.`;
  const hasFreeCapacity =
    hasTrait(mainBlocker, 'quota') && blockers.length === 1 && capacities.every(({ fitsNow }) => fitsNow);
  const firstSentence = {
    waits: mainBlocker.lasting
      ? `${name} seems unable to start: ${because}.`
      : `${name} ${isUnsubmitted ? 'would wait' : 'waits'} for ${awaited}${hasFreeCapacity ? ', not for hardware' : mainBlocker.cause === 'next-pass' && isConclusive(explanation) ? ', and nothing is wrong' : ''}.`,
    never: `${name} ${isUnsubmitted ? 'would be accepted, but would' : 'will'} never start unless someone acts: ${because}.`,
    held: `${name} ${isUnsubmitted ? 'would be' : 'is'} held: ${because}.`,
  }[verdict as 'waits' | 'never' | 'held'];
  const exceptions = describeOutlook(explanation, context);
  return [
    firstSentence,
    formatPrediction(explanation, context, subject) + formatBootNote(explanation.prediction, context),
    exceptions && `But ${exceptions}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Formats the verdict on a completed wait that ended with the job's start. */
function formatPastVerdict(
  explanation: JobExplanation,
  periods: readonly WaitPeriod[],
  start: Instant,
  context: MessageContext,
  { name }: Subject,
): string {
  const [mainBlocker] = explanation.blockers;
  const { awaited, because = awaited } = describeBlocker(mainBlocker, context);
  const waits = periods.filter(({ blockers }) => blockers.length > 0);
  const waitSec = waits.reduce((sum, { from, to = from }) => sum + to - from, 0);
  const extent = waits.length > 1 ? ', longest' : '';
  const cause = mainBlocker.lasting ? `${extent} while stuck: ${because}` : `${extent} for ${awaited}`;
  const trigger = formatStartTrigger(
    explanation,
    waits.flatMap(({ blockers }) => blockers),
    context,
  ).replace(/ ends?$/, ' ended');
  // An inconclusive verdict is one sentence, so that "In the simulation" also qualifies the start.
  const conjunction = isConclusive(explanation) ? '. It' : ', and';
  return `${name} waited ${formatRoundedDuration(waitSec)}${cause}${conjunction} started at ${context.formatter.formatTime(start)}${trigger}.`;
}

function formatSimulatedVerdict(explanation: JobExplanation, context: MessageContext, subject: Subject): string {
  const { periods, prediction, blockers, spec } = explanation;
  if (periods?.length === 0 && prediction.start === spec.at)
    return `${subject.name} did not wait: it started as soon as it was submitted, at ${context.formatter.formatTime(spec.at)}.`;
  return periods !== undefined && prediction.start !== undefined && blockers.length > 0
    ? formatPastVerdict(explanation, periods, prediction.start, context, subject)
    : formatCurrentVerdict(explanation, context, subject);
}

export function formatVerdict(explanation: JobExplanation, context: MessageContext, subject: Subject): string {
  if (isConclusive(explanation)) return formatSimulatedVerdict(explanation, context, subject);
  const { predicate, connective } = describeUncertainty(explanation, context);
  const continuation =
    connective === undefined
      ? formatSlurmEstimate(explanation, context)
      : ` ${connective} ${formatSimulatedVerdict(explanation, context, { ...subject, name: 'it' })}`;
  return `${subject.name} ${predicate}.${continuation}`;
}
