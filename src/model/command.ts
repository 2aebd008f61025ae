// The requests that scontrol, scancel and sacctmgr send to the controller.

import type { Account, AssociationSettings, Qos, UserAssociation } from './accounting.ts';
import type { Node, NodeIndex, Partition } from './cluster.ts';
import type { Config } from './config.ts';
import type { PowerCommand } from './node-lifecycle.ts';
import type { JobRef, Request, Resources } from './request.ts';
import type { Instant, TimeSpec } from './units.ts';

/**
 * New values for some fields. `null` unsets a field. A TRES map is merged into the current one, as in sacctmgr, and a
 * value of UNLIMITED removes that TRES.
 */
export type Changes<T> = { readonly [Field in keyof T]?: T[Field] | null };

/** `QOS+=high` or `Flags-=MAINT`: an edit of the current list, applied after the command's `changes`. */
export interface ListEdit {
  readonly field: string;
  readonly add: readonly string[];
  readonly remove: readonly string[];
}

export type ReservationFlag =
  | 'ALL_NODES'
  | 'FLEX'
  | 'IGNORE_JOBS'
  | 'MAGNETIC'
  | 'MAINT'
  | 'NO_HOLD_JOBS_AFTER_END'
  | 'OVERLAP'
  | 'PART_NODES'
  | 'SPEC_NODES'
  | 'STATIC'
  | 'DAILY'
  | 'WEEKLY';

/** A name in Users, Accounts or Groups with a `-` prefix is denied, and all others are allowed. */
export interface ReservationSpec {
  readonly name: string;
  readonly StartTime: TimeSpec;
  /** Either EndTime or Duration (minutes) is set. */
  readonly EndTime?: TimeSpec;
  readonly Duration?: number;
  /** `ALL` is every node, or every node of PartitionName. If absent, Slurm selects NodeCnt nodes. */
  readonly Nodes?: readonly NodeIndex[] | 'ALL';
  readonly NodeCnt?: number;
  readonly PartitionName?: string;
  readonly Users?: readonly string[];
  readonly Accounts?: readonly string[];
  readonly Groups?: readonly string[];
  readonly Licenses?: ReadonlyMap<string, number>;
  readonly Flags: readonly ReservationFlag[];
}

/** `scontrol update JobId=…`, expressed as fields of `Request`. */
export interface JobChanges {
  readonly request?: Changes<Omit<Request, 'resources'>>;
  readonly resources?: Changes<Resources>;
  /** `TimeLimit+=` and `TimeLimit-=`. */
  readonly addTimeMin?: number;
  readonly priority?: number;
  readonly arrayThrottle?: number;
  /** The keys that only a job_submit.lua can react to, by the name of sbatch's option. */
  readonly optionValues?: ReadonlyMap<string, string>;
}

/** A job must match every field that is set. */
export interface JobFilter {
  readonly jobs?: readonly JobRef[];
  readonly user?: string;
  readonly account?: string;
  readonly name?: string;
  readonly partition?: string;
  readonly qos?: string;
  readonly state?: 'PENDING' | 'RUNNING' | 'SUSPENDED';
}

export type NodeStateChange = 'DOWN' | 'DRAIN' | 'RESUME' | 'UNDRAIN' | PowerCommand;

export type JobCommand =
  | {
      readonly kind: 'cancel' | 'hold' | 'uhold' | 'release' | 'requeue' | 'requeuehold' | 'suspend' | 'resume';
      readonly filter: JobFilter;
    }
  | { readonly kind: 'update-job'; readonly filter: JobFilter; readonly changes: JobChanges };

export type ReservationCommand =
  | { readonly kind: 'create-reservation'; readonly reservation: ReservationSpec }
  | {
      readonly kind: 'update-reservation';
      readonly name: string;
      readonly changes: Changes<ReservationSpec>;
      readonly amendments?: readonly ListEdit[];
    }
  | { readonly kind: 'delete-reservation'; readonly name: string };

/** Commands that change the cluster's configuration or accounting records. */
export type SetupCommand =
  | {
      readonly kind: 'update-nodes';
      readonly nodes: readonly NodeIndex[];
      readonly state?: NodeStateChange;
      readonly changes: Changes<Node>;
    }
  | { readonly kind: 'create-partition'; readonly partition: Partition }
  | {
      readonly kind: 'update-partition';
      readonly name: string;
      readonly changes: Changes<Partition>;
      /** True if the change is an edit of slurm.conf and a reconfigure, rather than `scontrol update`. */
      readonly isReconfigure?: boolean;
    }
  | { readonly kind: 'add-qos'; readonly qos: Qos }
  | {
      readonly kind: 'modify-qos';
      readonly names: readonly string[];
      readonly changes: Changes<Qos>;
      readonly amendments?: readonly ListEdit[];
    }
  | { readonly kind: 'add-account'; readonly account: Account }
  | {
      readonly kind: 'modify-account';
      readonly names: readonly string[];
      readonly changes: Changes<Account>;
      readonly amendments?: readonly ListEdit[];
    }
  | { readonly kind: 'add-association'; readonly user: string; readonly association: UserAssociation }
  | {
      readonly kind: 'modify-association';
      /** If absent, all users. */
      readonly users?: readonly string[];
      readonly account?: string;
      readonly partition?: string;
      readonly changes: Changes<AssociationSettings>;
      readonly amendments?: readonly ListEdit[];
      readonly defaultAccount?: string;
    }
  /** An edit of slurm.conf and `scontrol reconfigure`. */
  | { readonly kind: 'reconfigure'; readonly changes: Changes<Config> };

export type DynamicNodeCommand =
  | { readonly kind: 'create-nodes'; readonly nodes: readonly NodeIndex[]; readonly settings: Omit<Node, 'name'> }
  | { readonly kind: 'delete-nodes'; readonly nodes: readonly NodeIndex[] };

export type Command = JobCommand | ReservationCommand | SetupCommand | DynamicNodeCommand;

/** A command at one time, or at every time that a cron expression matches in the scenario's time zone. */
export type Event = ({ readonly at: Instant } | { readonly cron: string }) & {
  readonly command: Command;
  /** The user who runs the command; root if absent. */
  readonly user?: string;
  /** The command line, for messages. */
  readonly text: string;
};
