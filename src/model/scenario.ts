// A cluster with its policy, jobs and events. Plain data that structuredClone can copy.
import type { Account, Qos, User } from './accounting.ts';
import type { Assertion } from './assertion.ts';
import type { Caveat } from './caveat.ts';
import type { Node, Partition, Topology } from './cluster.ts';
import type { Event } from './command.ts';
import { type Config, DEFAULT_REQUEUE_DELAY_SEC } from './config.ts';
import type { JobLogRow } from './job-log.ts';
import type { JobSubmitFilter } from './job-submit.ts';
import type { LintCode } from './lint-code.ts';
import { RELEASES, type Release } from './release.ts';
import type { Request } from './request.ts';
import type { Rule } from './rule.ts';
import type { Snapshot } from './snapshot.ts';
import type { Instant } from './units.ts';
import type { Workload } from './workload.ts';

/** Everything that an administrator configures. Its own switches or blocks are the cluster's default topology. */
export interface Setup extends Topology {
  readonly release: Release;
  readonly config: Config;
  /** In Slurm's node order: the natural order of their names, unless TopologyParam ranks them. */
  readonly nodes: readonly Node[];
  /** Whether an event runs `scontrol resume`, which needs to know the cores of every job. */
  readonly hasResumeEvents?: boolean;
  /** The further topologies of topology.yaml, which a partition can name. */
  readonly topologies?: ReadonlyMap<string, Topology>;
  /** In order of definition. */
  readonly partitions: readonly Partition[];
  /** `normal` first. */
  readonly qos: readonly Qos[];
  /** `root` first, and every account after its parent. */
  readonly accounts: readonly Account[];
  /** `root` first, then every user that the scenario references, sorted by name. */
  readonly users: readonly User[];
  readonly rules: readonly Rule[];
  /** It runs after `rules`. */
  readonly jobSubmit?: JobSubmitFilter;
}

export interface JobSpec {
  readonly id: number;
  readonly at: Instant;
  readonly user: string;
  /** At least 1. UNLIMITED if unknown: the job then runs to its time limit. */
  readonly runtimeSec: number;
  readonly exitCode: number;
  /** Jobs with identical options share one `Request` object; the engine's performance depends on that. */
  readonly request: Request;
  /** The name of the workload group that generated the job. */
  readonly group?: string;
  /** Set if `request` is one that the site's job_submit.lua has already accepted, so that it is not run again. */
  readonly isFiltered?: boolean;
  /** Set if a program submitted the job after the scheduler had run in second `at`. Another pass then follows. */
  readonly followsPasses?: boolean;
  /** The start time that a trace records, if any. */
  readonly recordedStart?: Instant;
}

export interface SourcePosition {
  readonly file: string;
  readonly line: number;
}

export interface Scenario extends Setup {
  /** Unix time of second 0. */
  readonly epochSec: number;
  /** An IANA time zone name. */
  readonly timezone: string;
  readonly seed: number;
  /** Sorted by submit time, then in order of definition. */
  readonly jobs: readonly JobSpec[];
  /** The rows of the sacct traces, including those that `jobs` omits. */
  readonly logRows?: readonly JobLogRow[];
  /** The workload that generated the jobs with IDs from `workload.firstId`. It can be rerun with another seed. */
  readonly workload?: Workload;
  /** In order of definition. */
  readonly events: readonly Event[];
  /** The template for a user that the scenario does not reference; no associations if such users are denied. */
  readonly newcomer: Omit<User, 'name' | 'uid'>;
  readonly caveats: readonly Caveat[];
  readonly assertions?: readonly Assertion[];
  /** The kinds of finding that the site knows of, and for which `lint` does not fail. */
  readonly acceptedFindings?: readonly LintCode[];
  /** The initial state, in a scenario captured from a live cluster. */
  readonly snapshot?: Snapshot;
  /** The source position of each setting, by a path such as `qos.ga-1gpu.MaxTRESPerUser`. */
  readonly sources: ReadonlyMap<string, SourcePosition>;
}

/** The default topology first. */
export function listTopologies(setup: Setup): Topology[] {
  return [setup, ...(setup.topologies?.values() ?? [])];
}

export function getRequeueDelaySec({ release, config }: Setup): number {
  return RELEASES[release].hasRequeueDelay ? config.SchedulerParameters.requeue_delay : DEFAULT_REQUEUE_DELAY_SEC;
}
