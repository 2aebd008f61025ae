// Job lookup by reference, and what slurmctld reports of a job.

import { isBackfillEnabled } from '../../model/config.ts';
import { isNamedBy } from '../../model/het-job.ts';
import type { JobRecord } from '../../model/outcome.ts';
import type { JobRef } from '../../model/request.ts';
import type { Instant } from '../../model/units.ts';
import { computeDurationSec } from '../admission/candidate-nodes.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { findTaskIndex } from '../jobs/arrays.ts';
import { findSubmission } from '../jobs/dependencies.ts';
import { computePurgeTime } from '../jobs/lifecycle.ts';
import { writeRecords } from '../jobs/records.ts';
import type { Job } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';

/** Tasks that are not yet split from their array record are referenced by the array's id. */
export function getJobRef({ submission: { spec }, taskIndex, unsplitTaskIndices }: Job): JobRef {
  const task = unsplitTaskIndices === undefined ? spec.request.array?.tasks[taskIndex] : undefined;
  return task === undefined ? { id: spec.id } : { id: spec.id, task };
}

/** One reference for each task that the job record represents. */
export function listTaskRefs({ submission: { spec }, taskIndices }: Job): JobRef[] {
  const tasks = spec.request.array?.tasks;
  return taskIndices.map((taskIndex) =>
    tasks === undefined ? { id: spec.id } : { id: spec.id, task: tasks[taskIndex] },
  );
}

/** The pending or running job record that represents `ref`. */
export function findLiveJob(state: ReadonlyState, ref: JobRef): Job | undefined {
  const submission = findSubmission(state, ref);
  if (submission === undefined || ref.task === undefined) return submission?.members[0];
  const taskIndex = findTaskIndex(submission, ref.task);
  if (state.records[submission.firstRecordIndex + taskIndex] !== undefined) return undefined;
  return (
    submission.members.find((job) => job.taskIndex === taskIndex) ??
    submission.members.find((job) => job.unsplitTaskIndices)
  );
}

/** The index in `state.records`, which stays valid after the purge. Undefined if the job is not in slurmctld's memory. */
export function findRecordIndex(state: ReadonlyState, ref: JobRef): number | undefined {
  const submission = findSubmission(state, ref);
  return submission && submission.firstRecordIndex + (ref.task === undefined ? 0 : findTaskIndex(submission, ref.task));
}

/** The current record of a job or a task; undefined before its submission. `recordIndex` saves the search for a purged one. */
export function findJobRecord(
  state: ReadonlyState,
  ref: JobRef,
  recordIndex = findRecordIndex(state, ref),
): JobRecord | undefined {
  if (recordIndex === undefined)
    return state.records.findLast(
      (record) => record !== undefined && isNamedBy(record.spec.id, ref.id) && (record.task ?? ref.task) === ref.task,
    );
  const job = findLiveJob(state, ref);
  if (job === undefined) return state.records[recordIndex];
  const records: JobRecord[] = [];
  writeRecords(state, job, job.isPending ? 'PENDING' : 'RUNNING', records);
  return records[recordIndex];
}

/** One for each partition. A request for the features of `--prefer` is only a first attempt, and is omitted. */
export function listPartitionRequests({ partitionRequests }: Job): PartitionRequest[] {
  return [...new Set(partitionRequests)].filter(({ isPreferred }) => !isPreferred);
}

/** The shortest time limit with which the job can start. Only backfill uses `--time-min`. */
export function getShortestLimitMin(cluster: CompiledConfig, { timeMinMin, timeLimitMin }: Job): number | undefined {
  return isBackfillEnabled(cluster.config) ? (timeMinMin ?? timeLimitMin) : timeLimitMin;
}

/** The run time that reservations and backfill assume for the shortest time limit of `job`. */
export function computeShortestDurationSec(cluster: CompiledConfig, job: Job, request: PartitionRequest): number {
  return computeDurationSec(cluster, request, getShortestLimitMin(cluster, job));
}

/** Whether slurmctld has purged the record of a job that ended at `end`. */
export function isPurged(state: ReadonlyState, end: Instant): boolean {
  return computePurgeTime(state, end) <= state.now;
}
