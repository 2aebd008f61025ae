// The result of a simulation.

import type { Caveat } from './caveat.ts';
import type { NodeIndex } from './cluster.ts';
import type { Event } from './command.ts';
import type { Reason, SlurmError } from './reason.ts';
import type { DependencyTerm } from './request.ts';
import type { JobSpec } from './scenario.ts';
import type { Instant } from './units.ts';

export type JobState =
  | 'PENDING'
  | 'RUNNING'
  | 'COMPLETED'
  | 'FAILED'
  | 'TIMEOUT'
  | 'CANCELLED'
  | 'NODE_FAIL'
  | 'PREEMPTED'
  | 'DEADLINE'
  | 'REJECTED';

/** What squeue shows in place of a JobState, while the job is suspended, or its nodes boot or run its epilog. */
export type TransientState = 'CONFIGURING' | 'COMPLETING' | 'SUSPENDED';

/** The resources allocated to a job on one node. */
export interface NodeAllocation {
  readonly node: NodeIndex;
  readonly cpus: number;
  readonly memoryMiB: number;
  /** GPU indices, in ascending order. */
  readonly gpus: readonly number[];
  /** By GPU index, the fraction of its shard or MPS units that the job holds. Undefined if it holds none. */
  readonly gpuFractions?: readonly number[];
}

export interface Suspension {
  readonly from: Instant;
  readonly until?: Instant;
}

/** The seconds from `from` to `until` in which `run` was suspended. */
export function computeSuspendedSec({ suspensions }: Pick<Run, 'suspensions'>, from: Instant, until: Instant): number {
  if (suspensions === undefined) return 0;
  return suspensions.reduce(
    (sum, suspension) =>
      sum + Math.max(0, Math.min(until, suspension.until ?? until) - Math.max(from, suspension.from)),
    0,
  );
}

/** The seconds from `from` to `until`, without those in which `run` was suspended. */
export function computeActiveSec(run: Pick<Run, 'suspensions'>, from: Instant, until: Instant): number {
  return Math.max(0, until - from) - computeSuspendedSec(run, from, until);
}

/** Slurm dates the end of a job that ends while suspended back to its suspension (recording: suspend-commands). */
export function getReportedEnd(
  run: Pick<Run, 'suspensions'> | undefined,
  end: Instant | undefined,
): Instant | undefined {
  const suspension = run?.suspensions?.at(-1);
  return end !== undefined && suspension !== undefined && suspension.until === undefined ? suspension.from : end;
}

/** One execution of a job. A requeued job has several. */
export interface Run {
  readonly start: Instant;
  /** Set if its nodes had to boot between their allocation and `start`. */
  readonly allocatedAt?: Instant;
  /** Oldest first. The last has no `until` while the job is suspended. */
  readonly suspensions?: readonly Suspension[];
  /** Absent while the job is running. */
  readonly end?: Instant;
  readonly partition: string;
  readonly timeLimitMin: number;
  /** In node order. */
  readonly shares: readonly NodeAllocation[];
  /** An amount for each of `Outcome.tresNames`. */
  readonly tres: readonly number[];
  readonly backfilled: boolean;
}

export interface ReasonChange {
  readonly at: Instant;
  readonly reason: Reason;
}

/** A job, or one task of an array. */
export interface JobRecord {
  readonly spec: JobSpec;
  readonly task?: number;
  readonly state: JobState;
  readonly transientState?: TransientState;
  /** The account and QOS that Slurm assigned; absent for a rejected job. */
  readonly account?: string;
  readonly qos?: string;
  /** When the job last became eligible: no hold, dependency or begin time remained. */
  readonly eligible?: Instant;
  /** Also set for a job that ended without having run. */
  readonly end?: Instant;
  /** The current or last run; absent while the job is pending. */
  readonly run?: Run;
  /** Runs that were ended by a requeue, oldest first. */
  readonly requeuedRuns: readonly Run[];
  /** The number of requeues. A job can be requeued without having run. */
  readonly restarts: number;
  readonly refusal?: SlurmError;
  /** The dependency terms that can never be satisfied. */
  readonly failedDependencies?: readonly DependencyTerm[];
  /** Set only for a pending job. */
  readonly reason?: Reason;
  /** Each change of Reason while pending; set only with the simulation option `reasons`. */
  readonly reasons?: readonly ReasonChange[];
}

export interface PassCounts {
  readonly mainRun: number;
  readonly mainSkipped: number;
  readonly backfillRun: number;
  readonly backfillSkipped: number;
}

export interface Outcome {
  /** The last simulated second. */
  readonly until: Instant;
  /** True if no further event can occur, so a job that is still pending never starts. */
  readonly settled: boolean;
  /** The jobs submitted so far, sorted by ID and then by task. */
  readonly jobs: readonly JobRecord[];
  /** In Slurm's order: cpu, mem, node, billing, then the rest. */
  readonly tresNames: readonly string[];
  /** The events whose commands Slurm would have rejected. */
  readonly refusedEvents: readonly { readonly at: Instant; readonly event: Event; readonly refusal: SlurmError }[];
  /** The caveats that arose during the run, beside those of the scenario. */
  readonly caveats: readonly Caveat[];
  readonly passes: PassCounts;
}
