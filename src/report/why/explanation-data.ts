// An explanation as plain data, as `--format json` prints it and the library returns it.

import type { Blocker, BlockerBase } from '../../explain/blocker.ts';
import { BLOCKER_DESCRIPTORS, type BlockerKind } from '../../explain/blocker-descriptors.ts';
import { isConclusive } from '../../explain/certainty.ts';
import type { Forecast } from '../../explain/forecast/add-forecasts.ts';
import type { JobExplanation, Verdict } from '../../explain/job-explanation.ts';
import { mergeCaveats, type WorkEstimate } from '../../explain/work/work-estimate.ts';
import { type Caveat, type CaveatData, toCaveatData } from '../../model/caveat.ts';
import type { JobState } from '../../model/outcome.ts';
import type { ReasonCode } from '../../model/reason.ts';
import type { Scenario } from '../../model/scenario.ts';
import { type Instant, UNLIMITED } from '../../model/units.ts';
import { formatSbatchErrorLines } from '../../slurm/error-messages.ts';
import { formatSqueueReason, type SqueueReason } from '../../slurm/reasons.ts';
import { formatJobRef } from '../../slurm/sbatch/dependency.ts';
import { describeBlocker } from './blocker-messages.ts';
import { createFixData, type FixData } from './fix-data.ts';
import { capitalize, ScenarioFormatter } from './formatters.ts';
import type { MessageContext } from './message-context.ts';
import { formatDisplayedReason } from './reason-messages.ts';
import { getReportedKind } from './reported-messages.ts';
import { listRequestNotes } from './request-messages.ts';
import { getUnusualState } from './uncertainty-messages.ts';
import { createSubject, formatVerdict, type Subject } from './verdict.ts';
import { createWorkData, type WorkData } from './work-data.ts';
import { createWorkBlockerContext } from './work-messages.ts';

/** Memory is in MiB, and times are in minutes. An unlimited amount is omitted. */
export interface BlockerData
  extends Pick<BlockerBase, 'partition' | 'setting' | 'resource' | 'limit' | 'used' | 'requested' | 'lasting'> {
  readonly kind: BlockerKind;
  readonly reason?: ReasonCode;
  readonly heldBy?: readonly string[];
  readonly summary: string;
}

export interface PeriodData {
  readonly from: Instant;
  readonly to?: Instant;
  readonly reasons: readonly SqueueReason[];
  readonly blockers: readonly BlockerData[];
  /** Set for a period of a recorded wait in which the model would have started the job. */
  readonly unexplained?: true;
}

export interface AnswerData extends WorkData<BlockerData> {
  readonly id: string;
  readonly at: Instant;
  /** On a real cluster, may also be a state that is not simulated, such as `COMPLETING`. */
  readonly state: JobState | (string & {});
  /** On a real cluster, may also be a Reason that is not simulated, such as `Prolog`. */
  readonly reason?: SqueueReason | (string & {});
  /** Set if a real cluster's `reason` is out of date. The first blocker has the current Reason. */
  readonly staleReason?: true;
  readonly errors?: readonly string[];
  readonly verdict: Verdict;
  /** False if something in `caveats` could change the result. */
  readonly conclusive: boolean;
  readonly summary: string;
  /** For a requeued job, the start of its last run. */
  readonly start?: Instant;
  /** Set if the wait is the one that a job log records. `start` is then the recorded start. */
  readonly recorded?: true;
  /** The real start, if a job log records it. */
  readonly recordedStart?: Instant;
  /** Set if run times are unknown. `start` is then the median of the forecast. */
  readonly forecast?: Forecast;
  /** Replaces `start` if the queue is very long and the simulation stopped at this time. */
  readonly notBy?: Instant;
  /** Set if `start`, `forecast.byLimits` or `notBy` is from an approximate simulation of a very long queue. */
  readonly approximate?: true;
  readonly caveats: readonly CaveatData[];
  readonly blockers: readonly BlockerData[];
  /** Differences between the request as written and as Slurm interprets it. */
  readonly notes: readonly string[];
  readonly fixes: readonly FixData[];
  readonly periods?: readonly PeriodData[];
}

export function createMessageContext(
  { spec, effectiveRequest, capacities, at }: JobExplanation,
  scenario: Scenario,
  now = at,
): MessageContext {
  return {
    spec,
    effectiveRequest,
    capacities,
    formatter: new ScenarioFormatter(scenario, now),
  };
}

/** Returns one clause: `because` for a lasting blocker, else "waits for …". */
export function summarizeBlocker(blocker: Blocker, context: MessageContext): string {
  const { awaited, because } = describeBlocker(blocker, context);
  return blocker.lasting && because !== undefined ? because : `waits for ${awaited}`;
}

export function createBlockerData(blocker: Blocker, context: MessageContext): BlockerData {
  // The blocker of another component is reported with its own kind and partition.
  const ownBlocker = blocker.cause === 'component' ? blocker.blocker : blocker;
  const { cause, reason, partition, setting, resource, limit, used, requested, heldBy, lasting } = ownBlocker;
  return {
    kind: blocker.cause === 'reported' ? getReportedKind(blocker) : BLOCKER_DESCRIPTORS[cause].kind,
    reason: reason?.code,
    partition,
    setting,
    resource,
    limit,
    used,
    requested: requested === UNLIMITED ? undefined : requested,
    heldBy: heldBy?.map(formatJobRef),
    lasting,
    summary: `${capitalize(summarizeBlocker(blocker, context))}.`,
  };
}

/** Every task of an array has the same data. */
const workDataCache = new WeakMap<WorkEstimate, WorkData<BlockerData>>();

export function createExplanationWorkData(work: WorkEstimate, scenario: Scenario): WorkData<BlockerData> {
  return workDataCache.getOrInsertComputed(work, () =>
    createWorkData(work, (cause) => createBlockerData(cause.blocker, createWorkBlockerContext(cause, scenario))),
  );
}

/** The caveats of the job's start, then any further ones of its array's or chain's end. */
export function listExplanationCaveats({ caveats, work }: JobExplanation): readonly Caveat[] {
  return work === undefined ? caveats : mergeCaveats(caveats, work.caveats);
}

export function createExplanationData(
  explanation: JobExplanation,
  scenario: Scenario,
  subject: Subject = createSubject(explanation),
): AnswerData {
  const { job, at, refusal, verdict, prediction, blockers, periods, work } = explanation;
  const context = createMessageContext(explanation, scenario);
  return {
    id: subject.isUnsubmitted ? 'new' : formatJobRef(job),
    at,
    state: getUnusualState(explanation, scenario) ?? getSimulatedState(explanation),
    reason: formatDisplayedReason(explanation, scenario),
    staleReason: explanation.reasonStatus === 'stale' || undefined,
    errors: refusal && formatSbatchErrorLines(refusal),
    verdict,
    conclusive: isConclusive(explanation),
    summary: formatVerdict(explanation, context, subject),
    start: explanation.forecast?.p50 ?? prediction.start,
    forecast: explanation.forecast,
    notBy: verdict === 'waits' ? prediction.notBy : undefined,
    approximate: (verdict === 'waits' && prediction.isApproximate) || undefined,
    ...(work && createExplanationWorkData(work, scenario)),
    caveats: explanation.caveats.map(toCaveatData),
    blockers: blockers.map((blocker) => createBlockerData(blocker, context)),
    notes: listRequestNotes(explanation, scenario),
    fixes: createFixData(explanation, scenario),
    periods: periods?.map(({ from, to, reasons, blockers: periodBlockers }) => ({
      from,
      to,
      reasons: reasons.map((reason) => formatSqueueReason(reason, scenario.nodes)),
      blockers: periodBlockers.map((blocker) =>
        createBlockerData(blocker, createMessageContext(explanation, scenario, from)),
      ),
    })),
  };
}

/** Above `explanationCount` jobs, `heldBy` is truncated to `maxHolders`, or the output would grow quadratically. */
const TRUNCATION_LIMITS = { explanationCount: 1000, maxHolders: 20 };

/** Converts `explanations` lazily. */
export function* generateExplanationData(
  explanations: readonly JobExplanation[],
  scenario: Scenario,
): Generator<AnswerData> {
  const truncateHolders = (blocker: Blocker): Blocker => ({
    ...blocker,
    heldBy: blocker.heldBy?.slice(0, TRUNCATION_LIMITS.maxHolders),
  });
  const isLongList = explanations.length > TRUNCATION_LIMITS.explanationCount;
  for (const explanation of explanations)
    yield createExplanationData(
      isLongList ? { ...explanation, blockers: explanation.blockers.map(truncateHolders) } : explanation,
      scenario,
    );
}

function getSimulatedState({ state, blockers, suspension }: JobExplanation): string {
  if (suspension !== undefined) return 'SUSPENDED';
  return blockers[0]?.cause === 'booting' ? 'CONFIGURING' : state;
}
