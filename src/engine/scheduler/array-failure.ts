import type { QueueEntry } from '../admission/queue-entry.ts';
import { NONE, replaceReasonCode } from '../common/reasons.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';

/**
 * After one task of an array has failed, a pass assumes that the next would fail too, whatever that task requests
 * (recording: queue-array-unlike-tasks).
 */
export class ArrayFailure {
  #entry: QueueEntry | undefined = undefined;
  readonly #comparesQos: boolean;

  constructor(scheduler: 'main' | 'backfill') {
    this.#comparesQos = scheduler === 'backfill';
  }

  /** The last array entry that was tried, unless a job has been started or planned since. */
  get entry(): QueueEntry | undefined {
    return this.#entry;
  }

  /** To be called before `entry` is tried. */
  record(entry: QueueEntry): void {
    if (entry.job.request.array !== undefined) this.#entry = entry;
  }

  clear(): void {
    this.#entry = undefined;
  }

  /** Whether `entry` is of the array that failed last, in the same partition and reservation. */
  matches({ job, partitionRequest, reservation }: QueueEntry): boolean {
    const failed = this.#entry;
    return (
      failed?.job.submission === job.submission &&
      failed.reservation === reservation &&
      failed.partitionRequest.partition === partitionRequest.partition &&
      failed.partitionRequest.isPreferred === partitionRequest.isPreferred &&
      (!this.#comparesQos || failed.partitionRequest.limits.qos === partitionRequest.limits.qos)
    );
  }

  /** A task that is not tried gets the Reason code of its array's last failure, without the description. */
  copyReason(state: State, job: Job): void {
    const failedJob = this.#entry?.job;
    if (failedJob?.submission !== job.submission || job.reason.code === failedJob.reason.code) return;
    state.setReason(job, replaceReasonCode(NONE, failedJob.reason));
    state.markUpdated();
  }
}
