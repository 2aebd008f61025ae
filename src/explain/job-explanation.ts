// Explains why one job is pending at one simulated time.

import {
  createHypotheticalJob,
  findLiveJob,
  type Job,
  listFilterCaveats,
  listPartitionRequests,
  previewSubmission,
  type QueryContext,
  type RunningJob,
} from '../engine/query.ts';
import type { Caveat } from '../model/caveat.ts';
import type { Event } from '../model/command.ts';
import type { JobRecord, JobState } from '../model/outcome.ts';
import type { Reason, SlurmError } from '../model/reason.ts';
import type { FilterReport, JobRef } from '../model/request.ts';
import type { SbatchTestResult } from '../model/sbatch-test.ts';
import type { JobSpec } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import { copyWith } from '../util/copy-with.ts';
import { type Blocker, isLasting } from './blocker.ts';
import { findFailedDependencies } from './blockers/dependencies.ts';
import { findBootBlockers } from './blockers/node-lifecycle.ts';
import { reconcileExplanation } from './certainty.ts';
import type { RunOutlook } from './check-outlook.ts';
import {
  computeEffectiveRequest,
  computePartitionCapacity,
  type EffectiveRequest,
  listRequestAdjustments,
  type PartitionCapacity,
  type RequestAdjustment,
} from './effective-request.ts';
import type { FixSearchResult } from './fixes/fix.ts';
import type { Forecast } from './forecast/add-forecasts.ts';
import { findJobBlockers, type JobBlockers } from './job-blockers.ts';
import { type JobPrediction, OutcomeIndex } from './lookahead.ts';
import { findRejectionBlockers } from './rejection.ts';
import type { ReasonStatus } from './reported-reason.ts';
import { findSuspensionCause, type SuspensionCause } from './suspension.ts';
import type { WorkEstimate } from './work/work-estimate.ts';

export type Verdict = 'waits' | 'never' | 'held' | 'rejected' | 'started';

/** An interval of a wait that has one main cause. */
export interface WaitPeriod {
  readonly from: Instant;
  /** Absent if the period never ends. */
  readonly to?: Instant;
  /** The blockers at `from`. Empty while the job ran before a requeue. */
  readonly blockers: readonly Blocker[];
  /** Every Reason that Slurm showed during the period. */
  readonly reasons: readonly Reason[];
}

export interface JobExplanation {
  readonly job: JobRef;
  readonly spec: JobSpec;
  readonly at: Instant;
  readonly state: JobState;
  readonly reason?: Reason;
  /** Set where `reason` is one that a real cluster reported. */
  readonly reasonStatus?: ReasonStatus;
  readonly refusal?: SlurmError;
  /** Like `blockers`, computed from the state at `at` alone. */
  readonly verdict: Verdict;
  readonly blockers: readonly Blocker[];
  readonly prediction: JobPrediction;
  /** Set if run times are unknown, in which case `prediction` assumes that every job runs to its time limit. */
  readonly forecast?: Forecast;
  /** The scenario's events between `at` and the predicted start. */
  readonly interveningEvents: readonly Event[];
  readonly effectiveRequest?: EffectiveRequest;
  readonly filterReport?: FilterReport;
  readonly adjustments: readonly RequestAdjustment[];
  /** One for each of the job's partitions. */
  readonly capacities: readonly PartitionCapacity[];
  /** The caveats that can change this result. */
  readonly caveats: readonly Caveat[];
  /** Set while the job is suspended. Its `verdict` is then `started`. */
  readonly suspension?: SuspensionCause;
  /** Set where `sbatch --test-only` has accepted or rejected the job. */
  readonly sbatchTest?: SbatchTestResult;
  /** Set only for a job that is not submitted yet. */
  readonly outlook?: RunOutlook;
  /** The end of the array or the chain that the job belongs to. */
  readonly work?: WorkEstimate;
  /** Absent if no fix search was run. */
  readonly fixSearch?: FixSearchResult;
  /** The periods of the whole wait, if they were requested. */
  readonly periods?: readonly WaitPeriod[];
  /** Whether `periods` is based on a sample of the times at which the state changed, and not on all of them. */
  readonly isSampled?: boolean;
}

/**
 * `record` is the job's record after its wait has ended. For a rejected job, `context` must be at the submission time.
 */
export function explainJob(context: QueryContext, record: JobRecord, outcomes = new OutcomeIndex()): JobExplanation {
  const { spec, task, refusal } = record;
  const ref = task === undefined ? { id: spec.id } : { id: spec.id, task };
  const job = refusal === undefined ? findLiveJob(context.state, ref) : createHypotheticalJob(context.state, spec);
  const prediction = outcomes.getPrediction(record, context.state.now);
  const explanation = createModelExplanation(context, record, ref, job, prediction);
  return reconcileExplanation(context, job, explanation, outcomes.caveats ?? listFilterCaveats(context.state));
}

/** For a request that has no job, because the filter may have given it a name that Slurm does not know. */
function findFilterReport({ state }: QueryContext, { user, request }: JobSpec): FilterReport | undefined {
  if (state.filter === undefined || request.sbatchErrors !== undefined) return undefined;
  const result = previewSubmission(state, user, request);
  return 'resources' in result ? result.filterReport : undefined;
}

function createModelExplanation(
  context: QueryContext,
  record: JobRecord,
  ref: JobRef,
  job: Job | undefined,
  prediction: JobPrediction,
): JobExplanation {
  const { simulation } = context;
  const { now } = context.state;
  const { spec, refusal } = record;
  const isIntervening = (event: Event): boolean =>
    !('at' in event) ||
    (event.at > now && event.at <= (prediction.start ?? prediction.interruptedStart ?? prediction.dropped?.at ?? -1));
  const interveningEvents = simulation.scenario.events.filter(isIntervening);
  const commonFields = {
    job: ref,
    spec,
    at: now,
    prediction,
    interveningEvents,
    filterReport: job?.request.filterReport,
    caveats: [],
    blockers: [],
    adjustments: [],
    capacities: [],
  };
  if (refusal !== undefined) {
    const blockers = findRejectionBlockers(context, spec, refusal);
    return {
      ...commonFields,
      state: 'REJECTED',
      verdict: 'rejected',
      refusal,
      blockers,
      filterReport: commonFields.filterReport ?? findFilterReport(context, spec),
      ...(job && computeRequestDetails(context, job, blockers)),
    };
  }
  if (job === undefined) {
    const verdict = record.run === undefined ? 'never' : 'started';
    return { ...commonFields, state: record.state, verdict, blockers: findFailedDependencies(context, record) };
  }
  if (job.run !== undefined) {
    const { start, partitionRequest, allocatedAt } = job.run;
    const blockers = findBootBlockers(context, job as RunningJob);
    if (blockers.length > 0)
      return {
        ...commonFields,
        state: 'RUNNING',
        verdict: 'waits',
        blockers,
        ...computeRequestDetails(context, job, blockers),
      };
    return {
      ...commonFields,
      state: 'RUNNING',
      verdict: 'started',
      prediction: { start, allocatedAt, partition: context.getPartitionName(partitionRequest.partition) },
      suspension: findSuspensionCause(context.state, job as RunningJob),
      ...(start === now && computeRequestDetails(context, job, [])),
    };
  }
  const { verdict, blockers } = reconcileWithPrediction(
    findJobBlockers(context, job),
    listPartitionRequests(job).length,
    commonFields,
  );
  return copyWith(commonFields, {
    state: 'PENDING' as const,
    reason: job.reason,
    verdict,
    blockers,
    ...computeRequestDetails(context, job, blockers),
  });
}

/**
 * Corrects the verdict by `prediction`: the current state does not always determine whether some placement will satisfy
 * a limit.
 */
function reconcileWithPrediction(
  { verdict, blockers }: JobBlockers,
  partitionCount: number,
  { prediction, interveningEvents }: Pick<JobExplanation, 'prediction' | 'interveningEvents'>,
): JobBlockers {
  const willStart = (prediction.interruptedStart ?? prediction.start) !== undefined;
  if (verdict === 'held') return { verdict, blockers };
  if (verdict === 'never') {
    const isStillBlocked = blockers.some(isLasting) && (!willStart || interveningEvents.length > 0);
    return { verdict: isStillBlocked ? 'never' : 'waits', blockers };
  }
  const lastingBlockers = blockers.filter((blocker) => blocker.lasting || blocker.blocksWhenIdle);
  if (
    !willStart &&
    (prediction.dropped ?? prediction.notBy) === undefined &&
    (new Set(lastingBlockers.map(({ partition }) => partition)).size === partitionCount ||
      lastingBlockers.some(({ cause }) => cause === 'component-nodes'))
  ) {
    const others = blockers.filter((blocker) => !lastingBlockers.includes(blocker));
    return {
      verdict: 'never',
      blockers: [...lastingBlockers.map((blocker) => ({ ...blocker, lasting: true })), ...others],
    };
  }
  // The blockers in the partition in which the job will start come first.
  const getPartitionRank = ({ partition = prediction.partition }: Blocker): number =>
    Number(partition !== prediction.partition);
  return { verdict, blockers: blockers.toSorted((a, b) => getPartitionRank(a) - getPartitionRank(b)) };
}

export function computeRequestDetails(
  context: QueryContext,
  job: Job,
  [mainBlocker]: readonly Blocker[],
): Pick<JobExplanation, 'effectiveRequest' | 'adjustments' | 'capacities'> {
  const partitionRequests = listPartitionRequests(job);
  const partitionRequest =
    partitionRequests.find(({ partition }) => context.getPartitionName(partition) === mainBlocker?.partition) ??
    job.run?.partitionRequest ??
    partitionRequests[0];
  return {
    effectiveRequest: computeEffectiveRequest(context, job, partitionRequest),
    adjustments: listRequestAdjustments(context, job, partitionRequest),
    capacities: partitionRequests.map((request) => computePartitionCapacity(context, job, request)),
  };
}
