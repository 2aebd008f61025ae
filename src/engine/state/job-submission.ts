import type { JobSpec } from '../../model/scenario.ts';
import { type Instant, NEVER } from '../../model/units.ts';
import type { Job } from './job.ts';

/** One sbatch call: a job, or all tasks of an array. It exists until Slurm has purged the last of them. */
export class JobSubmission {
  readonly spec: JobSpec;
  /** The index of its first task in `State.records`. It also gives the order of submission. */
  readonly firstRecordIndex: number;
  /** Its pending and running jobs, in no particular order. */
  readonly members: readonly Job[] = [];
  /** Its ended jobs, which can still be requeued, oldest first. It may include purged ones. */
  readonly endedJobs: Job[] | undefined = undefined;
  /** These count tasks, not Job records. */
  readonly pendingCount: number;
  readonly runningCount: number = 0;
  readonly unsuccessfulCount: number = 0;
  readonly unpurgedCount: number;
  readonly lastStart: Instant = 0;
  /** Whether tasks were cancelled before they were split off. For `after`, they count as pending until the purge. */
  readonly hasEndedUnsplit: boolean = false;
  /** ArrayTaskThrottle, or NEVER. */
  readonly maxRunningCount: number;

  /** The site's rules or filter may have changed the throttle of `array`. */
  constructor(spec: JobSpec, firstRecordIndex: number, array = spec.request.array) {
    this.spec = spec;
    this.firstRecordIndex = firstRecordIndex;
    this.pendingCount = this.unpurgedCount = array?.tasks.length ?? 1;
    this.maxRunningCount = array?.throttle || NEVER;
  }
}
