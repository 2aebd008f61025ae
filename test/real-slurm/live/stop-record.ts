// The evidence that one stop of the live test collects. Times are Unix times unless a comment says otherwise.

/** The fields of slurmsim's JSON that are judged. Its times are on the snapshot's clock, where the present is `at`. */
export interface Result {
  id: string;
  at: number;
  verdict: 'waits' | 'never' | 'held' | 'rejected' | 'started';
  conclusive: boolean;
  start?: number;
  notBy?: number;
  forecast?: { byLimits?: number };
  staleReason?: boolean;
  errors?: string[];
  caveats?: { setting: string; message: string }[];
  blockers: Blocker[];
  fixes: Fix[];
}

export type PartitionRow = { partition: string } & Pick<
  Result,
  'verdict' | 'conclusive' | 'start' | 'notBy' | 'errors'
>;

export interface Blocker {
  kind: string;
  reason?: string;
  partition?: string;
  setting?: string;
  heldBy?: string[];
}

export interface Fix {
  by: 'user' | 'admin';
  summary: string;
  command: string;
  start: number;
  notBefore?: number;
  deadline?: number;
}

/** A job or an array task, as root sees it in squeue. */
export interface QueuedJob {
  id: string;
  user: string;
  state: string;
  reason: string;
  partitions: string[];
  dependency: string;
  isHeld: boolean;
  /** The fields that `scontrol update` can change, as one string. */
  request: string;
}

export interface ClusterState {
  /** Pending, running and suspended jobs. */
  jobs: QueuedJob[];
  /** Own settings by `cluster|account|user|partition`, on every cluster of the database. */
  associations: Record<string, string>;
  /** Settings by QOS name. */
  qos: Record<string, string>;
}

export interface CommandResult {
  command: string;
  status: number | null;
  stdout: string;
  stderr: string;
}

/** One run of `slurmsim why` or `slurmsim check`. */
export interface Query extends Omit<CommandResult, 'stdout'> {
  time: number;
  /** Undefined if the command printed no JSON. */
  results?: Result[];
  /** `check`'s table. */
  partitions?: PartitionRow[];
  jobs: QueuedJob[];
  /** The ids that `results` must include. */
  expectedIds: string[];
  /** When the test next changed the cluster, which voids the predictions. Undefined if it did not. */
  validUntil?: number;
}

/** The real sbatch of the script that `check` was given. */
export interface Submission extends CommandResult {
  /** Set if the command line overrode the script's partition. */
  partition?: string;
  /** The job, or the tasks of the array. Empty if sbatch rejected it. */
  jobIds: string[];
}

export interface AppliedFix extends CommandResult {
  fix: Fix;
  /** The result that suggested `fix`, and the time of its query. */
  result: Result;
  queryTime: number;
  time: number;
  /** How long after the first whole minute that `fix` allows the command ran. */
  delaySec: number;
  /** Read with the schedulers blocked, so that every difference is an effect of `command`. */
  before: ClusterState;
  after: ClusterState;
}

export interface Run {
  start: number;
  end?: number;
  isRequeued?: boolean;
}

export interface StopRecord {
  user: string;
  /** The features that hide data from slurmsim or that it does not model. */
  unknowns: string[];
  /** A shell pattern of the client calls that were made to fail. */
  failingCall?: string;
  hasPreemption: boolean;
  toleranceSec: number;
  whyQueries: Query[];
  checkQuery: Query;
  submission?: Submission;
  appliedFix?: AppliedFix;
  /** By job id, from the stop until `endTime`. */
  runs: Record<string, Run[]>;
  endTime: number;
}

export interface Fault {
  kind: 'error' | 'missing job' | 'invented rejection' | 'verdict' | 'blocker' | 'start' | 'fix' | 'side effect';
  message: string;
}

/** The id of the cluster under test in the accounting database. */
export const CLUSTER_NAME = 'sim';

/** The id of a task's array, or the id of a plain job. */
export const getArrayId = (id: string): string => id.split('_')[0];

/** Converts a time in `result` to a Unix time. */
export const toUnixTime = (time: number, result: Result, queryTime: number): number => queryTime + time - result.at;

/** The start if every job uses its whole time limit. With a forecast, `start` is its median instead. */
export const getStartByLimits = ({ forecast, start }: Result): number | undefined =>
  forecast ? forecast.byLimits : start;

export const formatTime = (unixTime: number): string => new Date(unixTime * 1000).toISOString().slice(0, 19);
