// What an accounting log records of each job, for a replay that is pinned to it.
import type { NodeIndex } from './cluster.ts';
import type { JobRef, Request } from './request.ts';
import type { Instant, TresMap } from './units.ts';

/** The times of one stay in the queue, and of the run that followed it. */
interface RecordedTimes {
  readonly submit: Instant;
  /** NEVER if the job did not become eligible. */
  readonly eligible: Instant;
  /** Absent if the job did not start. */
  readonly start: Instant | undefined;
  /** Absent if the job was still pending or running. */
  readonly end: Instant | undefined;
}

/** A row of sacct's output. Most commands do not need its text columns, so they are not parsed yet. */
export interface JobLogRow extends RecordedTimes {
  /** Such as `5`, `5_2` or `5_[3-9%2]`. Empty if the log has no IDs. */
  readonly jobId: string;
  readonly rawJobId: string;
  readonly user: string;
  /** The sbatch options that follow from the columns. Rows with equal columns share the list. */
  readonly options: readonly string[];
  /** The last time at which the row shows the job's state. */
  readonly lastSeen: Instant;
  readonly state: string;
  readonly requestedTres: string;
  readonly reservation: string;
  /** Absent if the log has no such column. */
  readonly reason: string | undefined;
  readonly nodeList: string;
  readonly submitLine: string;
}

/** The possible requests of a job. A log has the amounts that a job requested, but seldom all of its options. */
export interface RecordedRequest {
  /** From the columns. If the job ran, it has the size of the allocation. */
  readonly inferred: Request;
  /** From the command line, which lacks the directives in the script. It is complete if it gives `requestedTres`. */
  readonly submitted?: Request;
  readonly requestedTres?: TresMap;
  /** The option on the command line that delays eligibility. The requests have no such option. */
  readonly eligibilityCause?: EligibilityCause;
}

/** One attempt of a job or an array task. Each requeue begins another. */
export interface RecordedAttempt extends RecordedTimes {
  readonly job: JobRef;
  /** The ID that Slurm gave to an array task. */
  readonly rawId?: number;
  readonly request: RecordedRequest;
  readonly state: string;
  readonly nodes?: readonly NodeIndex[];
  /** The last Reason that accounting received. It never receives `Priority` or `Resources`. */
  readonly reason?: string;
  /** The attempt that ended in the requeue. */
  readonly previous?: RecordedAttempt;
}

/** What keeps a job from becoming eligible. */
export type EligibilityCause = 'hold' | 'dependency' | 'begin-time' | 'throttle';

/** One sbatch call: a job, or an array. */
export interface RecordedSubmission {
  readonly id: number;
  readonly user: string;
  readonly throttle?: number;
  /** In order of submit time. */
  readonly attempts: readonly RecordedAttempt[];
}

export interface JobLog {
  /** In order of submit time. */
  readonly submissions: readonly RecordedSubmission[];
  /** The last time in the log. The waits of the jobs that are still pending are counted up to it. */
  readonly end: Instant;
}

/** When `attempt` left the queue, or Infinity if it has not. */
export function getWaitEnd({ start, end }: RecordedTimes): Instant {
  return start ?? end ?? Infinity;
}

/** Whether a recorded Reason is that of a limit of a QOS or an association. */
export function isLimitReason(reason: string): boolean {
  return /^(?:(?:QOS|Assoc)(?:Grp|Max|Min)|Max\w+Per(?:Account|User))/.test(reason);
}

/** From the first submission to the end of the log. */
export function getLogRange({ submissions, end }: JobLog): { from: Instant; to: Instant } {
  return { from: submissions[0]?.attempts[0].submit ?? end, to: end };
}
