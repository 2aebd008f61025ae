// Compares the Reason that a cluster reported with the model. The Reason is accepted unless the data proves it stale.

import {
  type CompiledConfig,
  computeReactionSec,
  type Job,
  type LimitCheck,
  QueryContext,
  Simulation,
} from '../engine/query.ts';
import type { Caveat } from '../model/caveat.ts';
import { type Reason, type ReasonCode, SCHEDULER_CODES } from '../model/reason.ts';
import { findSnapshotJob, type Snapshot, type SnapshotJob } from '../model/snapshot.ts';
import type { Blocker, BlockerOf } from './blocker.ts';
import { hasTrait } from './blocker-descriptors.ts';
import { getFirstTask } from './jobs.ts';
import { getLimitSettingPath } from './limit-owner.ts';
import { findPlanCaveats } from './reported-starts.ts';

/**
 * - `confirmed`: a blocker gives the same Reason.
 * - `compatible`: the Reason is less specific than the blockers, and does not contradict them.
 * - `stale`: all that it depends on was observed, and no longer blocks the job.
 * - `unexplained`: the model cannot account for it, so it overrides the model.
 */
export type ReasonStatus = 'confirmed' | 'compatible' | 'stale' | 'unexplained';

interface ReportedReason extends Reason {
  readonly text: string;
  readonly snapshotJob: SnapshotJob;
}

/** Slurm's Reasons for a lack of nodes replace one another, by the order in which it tested things. */
export const NODE_REASONS: readonly ReasonCode[] = ['Priority', 'Resources', 'ReqNodeNotAvail', 'Reservation'];

/** Like a limit's Reason, these remain until a scheduler reaches the job again. Every pass renews the others. */
const PERSISTENT_REASONS: readonly ReasonCode[] = [
  ...NODE_REASONS,
  ...(['None', 'Licenses', 'Dependency', 'BeginTime', 'JobArrayTaskLimit'] as const),
];

/** squeue shows this sentence in place of the code, even after another partition of the job has given another code. */
const NOT_PERMITTED_PATTERN = /permitted to use this partition/;

const REASON_SETTING = 'Reason';

/** Undefined unless `context` is at the time of a snapshot that has the job's Reason. */
function getReportedReason({ simulation, state }: QueryContext, job: Job): ReportedReason | undefined {
  const { snapshot } = simulation.scenario;
  if (snapshot?.at !== state.now) return undefined;
  const snapshotJob = findSnapshotJob(snapshot, job.submission.spec.id, getFirstTask(job));
  return snapshotJob?.reason === undefined
    ? undefined
    : { code: 'None', ...snapshotJob.storedReason, text: snapshotJob.reason, snapshotJob };
}

export function isLimitCode(code: ReasonCode): boolean {
  return !SCHEDULER_CODES.some((schedulerCode) => schedulerCode === code);
}

function findLimitCheck({ partitionRequests }: Job, code: ReasonCode): LimitCheck | undefined {
  return partitionRequests
    .flatMap(({ limits }) => [...limits.preSelectChecks, ...limits.postSelectChecks])
    .find(({ reason }) => reason.code === code);
}

/** False for a Reason that is not modelled, and for a limit that none of the job's known settings has. */
function hasModelledCause({ setup }: CompiledConfig, job: Job, { code, text }: ReportedReason): boolean {
  // These limits take a job without --time as unlimited, and scontrol prints its partition's MaxTime for it.
  const mayLackTimeLimit = job.partitionRequests.some(
    ({ partition }) => setup.partitions[partition].MaxTime === job.timeLimitMin,
  );
  if (code.includes('RunMinsPer') && mayLackTimeLimit) return false;
  if (NOT_PERMITTED_PATTERN.test(text))
    return job.partitionRequests.some(({ accessDenial }) => accessDenial !== undefined);
  return code === 'None' ? text === 'None' : !isLimitCode(code) || findLimitCheck(job, code) !== undefined;
}

function hasSameReason({ cause, reason }: Blocker, { code, note, text }: ReportedReason): boolean {
  if (NOT_PERMITTED_PATTERN.test(text)) return reason?.code === 'QOSNotAllowed' || reason?.code === 'AccountNotAllowed';
  if (code === 'PartitionConfig' && cause === 'partition-rule') return true;
  return reason?.code === code || (note !== undefined && note.kind === reason?.note?.kind);
}

/** Whether the job became eligible, or another ended, too recently for both schedulers to have reacted. */
function isPassDue(
  { simulation, state }: QueryContext,
  job: Job,
  { eligible = job.submittedAt }: SnapshotJob,
): boolean {
  const { at, lastBackfill, lastJobEnd = -Infinity } = simulation.scenario.snapshot as Snapshot;
  const changedAt = Math.max(eligible, lastJobEnd);
  return changedAt >= Math.min(lastBackfill ?? Infinity, at - computeReactionSec(state) / 2);
}

/** `isFullyObserved` is set if no caveat is relevant to the job. Undefined if no Reason was reported. */
export function assessReason(
  context: QueryContext,
  job: Job,
  blockers: readonly Blocker[],
  isFullyObserved: boolean,
): ReasonStatus | undefined {
  const reported = getReportedReason(context, job);
  if (reported === undefined) return undefined;
  const { code, note, snapshotJob } = reported;
  if (blockers.some((blocker) => hasSameReason(blocker, reported))) return 'confirmed';
  if (job.isHeld) return 'compatible';
  const isStartable = blockers[0].cause === 'next-pass';
  const isModelled = hasModelledCause(context.state.cluster, job, reported);
  const isWhatIf = (context.simulation.scenario.snapshot?.changedSettings?.length ?? 0) > 0;
  if (!isModelled) return isWhatIf && isFullyObserved && code !== 'None' ? 'stale' : 'unexplained';
  if (isStartable && !isWhatIf && !isPassDue(context, job, snapshotJob)) return 'unexplained';
  // Backfill gives an expected start only to a job that it can place.
  if (!isWhatIf && snapshotJob.expectedStart !== undefined && isExcludedEverywhere(job, blockers, isUnplaceable))
    return 'unexplained';
  if (code === 'None' || code === 'Priority') return 'compatible';
  // Slurm looks for nodes only once a job has passed its partition's rules and its per-job limits.
  if (code === 'Resources' && note === undefined && !isWhatIf && isExcludedEverywhere(job, blockers, isWaivable))
    return 'unexplained';
  const isShortOfNodes = blockers.some(
    ({ cause, reason }) => cause === 'skipped' || (reason !== undefined && NODE_REASONS.includes(reason.code)),
  );
  if (isShortOfNodes && NODE_REASONS.includes(code) && code !== 'Reservation' && note?.kind !== 'maintenance')
    return 'compatible';
  const canPersist = isWhatIf || isLimitCode(code) || PERSISTENT_REASONS.includes(code);
  return isFullyObserved && canPersist ? 'stale' : 'unexplained';
}

/** An administrator's update exempts a job from such a blocker, and no client shows the exemption. */
function isWaivable(blocker: Blocker): boolean {
  return blocker.lasting && hasTrait(blocker, 'policy');
}

function isUnplaceable({ lasting, cause }: Blocker): boolean {
  return lasting && cause === 'node-mismatch';
}

/** Whether each of the job's partitions has a blocker for which `isExcluding` is true. */
function isExcludedEverywhere(
  { partitionRequests }: Job,
  blockers: readonly Blocker[],
  isExcluding: (blocker: Blocker) => boolean,
): boolean {
  const excluded = new Set(blockers.filter(isExcluding).map(({ partition }) => partition));
  return excluded.size === new Set(partitionRequests.map(({ partition }) => partition)).size;
}

/** The blocker that represents an `unexplained` Reason, with the limit that gives this Reason if one is known. */
export function createReportedBlocker(context: QueryContext, job: Job): BlockerOf<'reported'> {
  const { code, text } = getReportedReason(context, job) as ReportedReason;
  const check = findLimitCheck(job, code);
  return {
    cause: 'reported',
    source: 'squeue',
    text,
    lasting: false,
    reason: code === 'None' ? undefined : { code },
    ...(check && {
      setting: getLimitSettingPath(check),
      resource: context.state.cluster.tres.names[check.tres],
      limit: check.max,
    }),
  };
}

export function createReasonCaveat(text: string, jobs?: readonly number[]): Caveat {
  const message = `Slurm reports ${text}, and nothing that slurmsim can see accounts for it`;
  return { setting: REASON_SETTING, message, affects: 'timing', jobs };
}

const caveatsBySite = new WeakMap<CompiledConfig, readonly Caveat[]>();

/** The pending jobs of the snapshot whose Reason or expected start the model contradicts. */
export function findReasonCaveats(context: QueryContext): readonly Caveat[] {
  const { scenario } = context.simulation;
  const { snapshot } = scenario;
  if (!snapshot?.jobs.some(({ reason }) => reason !== undefined)) return [];
  return caveatsBySite.getOrInsertComputed(context.state.cluster, () => {
    const snapshotContext = context.state.now === snapshot.at ? context : new QueryContext(new Simulation(scenario));
    const startable = new Set(snapshotContext.dryRun.starts.map(({ job }) => job));
    const unexplained = snapshotContext.state.listLiveJobs((job) => {
      const reported = job.isPending ? getReportedReason(snapshotContext, job) : undefined;
      if (
        reported === undefined ||
        (hasModelledCause(snapshotContext.state.cluster, job, reported) && !startable.has(job))
      )
        return false;
      return assessReason(snapshotContext, job, [{ cause: 'next-pass', lasting: false }], true) === 'unexplained';
    });
    const byReason = Map.groupBy(
      unexplained,
      (job) => (getReportedReason(snapshotContext, job) as ReportedReason).text,
    );
    const reasonCaveats = Array.from(byReason, ([text, jobs]) =>
      createReasonCaveat(
        text,
        jobs.map(({ submission }) => submission.spec.id),
      ),
    );
    return [...reasonCaveats, ...findPlanCaveats(snapshotContext)];
  });
}
