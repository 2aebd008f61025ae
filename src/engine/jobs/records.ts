// The output for a job: its records, the history of its Reason, and its entries in the journal.

import type { JobRecord, JobState, ReasonChange, Run, TransientState } from '../../model/outcome.ts';
import type { Instant } from '../../model/units.ts';
import type { NodeShare } from '../placement/nodes/allocation.ts';
import type { Hardware } from '../placement/nodes/hardware.ts';
import { getPriority } from '../priority/priority.ts';
import { type CurrentRun, findInactiveState, type Job, type ReasonHistory } from '../state/job.ts';
import type { EndedRun } from '../state/journal.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';
import { findJobCompletion } from './completion.ts';

export function createRunRecord(state: ReadonlyState, job: Job, run: CurrentRun, end: Instant | undefined): Run {
  const { partitionRequest, allocatedAt, suspensions } = run;
  const { shares, tres } = run.lastResize?.from ?? run.allocation;
  // Consecutive runs of a request share one array if their TRES are equal, which saves memory in long traces.
  if (tres.some((amount, index) => amount !== partitionRequest.recordedTres[index]))
    partitionRequest.recordedTres = tres;
  const record = {
    start: run.start,
    end,
    partition: state.cluster.setup.partitions[partitionRequest.partition].name,
    timeLimitMin: job.timeLimitMin as number,
    shares: job.request.array === undefined ? shares : internShares(state, shares),
    tres: partitionRequest.recordedTres,
    backfilled: run.backfilled,
  };
  return allocatedAt === undefined && suspensions === undefined ? record : { ...record, allocatedAt, suspensions };
}

/** By node, the last recorded shares of a job on that node alone. */
const lastSharesByHardware = new WeakMap<Hardware, (readonly NodeShare[] | undefined)[]>();

/** The tasks of a large array mostly repeat a few allocations, whose records would take half of the memory. */
function internShares({ cluster: { hardware } }: ReadonlyState, shares: readonly NodeShare[]): readonly NodeShare[] {
  if (shares.length > 1) return shares;
  const [{ node, cpus, memoryMiB, gpusLow, gpusHigh, countedGres }] = shares;
  const lastShares = lastSharesByHardware.getOrInsertComputed(hardware, () => new Array(hardware.nodeCount));
  const last = lastShares[node]?.[0];
  const isEqual =
    last?.cpus === cpus && last.memoryMiB === memoryMiB && last.gpusLow === gpusLow && last.gpusHigh === gpusHigh;
  if (!isEqual || countedGres.length + last.countedGres.length > 0) lastShares[node] = shares;
  return lastShares[node] as readonly NodeShare[];
}

function listReasonChanges(history: ReasonHistory | undefined): ReasonChange[] {
  const changes: ReasonChange[] = [];
  for (let change = history; change !== undefined; change = change.previous) {
    changes.push({ at: change.at, reason: change.reason });
  }
  return changes.reverse();
}

/** Writes to `records` one record for each task that `job` represents. */
export function writeRecords(
  state: ReadonlyState,
  job: Job,
  jobState: JobState,
  records: (JobRecord | undefined)[],
): void {
  const { submission, run, unsplitTaskIndices } = job;
  const { association, qos } = (run?.partitionRequest ?? job.partitionRequests[0]).limits;
  const end = job.hasEnded ? state.now : undefined;
  const reasons = state.options.reasons ? listReasonChanges(job.reasonHistory) : undefined;
  for (let index = 0; index < job.taskCount; index++) {
    const taskIndex = unsplitTaskIndices === undefined ? job.taskIndex : unsplitTaskIndices[job.unsplitOffset + index];
    records[submission.firstRecordIndex + taskIndex] = {
      spec: submission.spec,
      task: submission.spec.request.array?.tasks[taskIndex],
      state: jobState,
      account: association?.account,
      qos: qos.name,
      eligible: job.beginTime,
      end,
      run: run && createRunRecord(state, job, run, end),
      requeuedRuns: job.requeuedRuns,
      restarts: job.restartCount,
      refusal: undefined,
      failedDependencies: job.failedDependencies.length > 0 ? job.failedDependencies : undefined,
      reason: jobState === 'PENDING' ? job.reason : undefined,
      reasons,
    };
  }
}

/** Marks the records of the jobs that are CONFIGURING, SUSPENDED or COMPLETING now. */
export function addTransientStates(state: ReadonlyState, records: (JobRecord | undefined)[]): void {
  const markRecord = (id: number, taskIndex: number, transientState: TransientState): void => {
    const submission = state.submissions.get(id);
    if (submission === undefined) return;
    const index = submission.firstRecordIndex + taskIndex;
    records[index] = { ...(records[index] as JobRecord), transientState };
  };
  for (const job of state.runningJobs.jobs) {
    const inactiveState = findInactiveState(job);
    if (inactiveState !== undefined) markRecord(job.submission.spec.id, job.taskIndex, inactiveState);
  }
  for (const { id, taskIndex } of state.completions) markRecord(id, taskIndex, 'COMPLETING');
}

/** Adds to each history the Reason that squeue would show after the passes of the current second. */
export function updateReasonHistories(state: State): void {
  for (const job of state.jobsWithNewReason) {
    if (findJobCompletion(state, job) !== undefined) continue;
    if (job.isPending && job.reasonHistory?.reason.displayKey !== job.reason.displayKey) {
      job.reasonHistory = { at: state.now, reason: job.reason, previous: job.reasonHistory };
    }
  }
  state.jobsWithNewReason = [];
}

export function recordEndInJournal(state: State, job: Job, endState: EndedRun['state']): void {
  state.journal?.addEndedRun({
    job: job.copy(),
    state: endState,
    at: state.now,
    priority: job.run?.priority ?? getPriority(state, job, job.partitionRequests[0]),
  });
}
