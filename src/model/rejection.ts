// The cause of a rejected submission, as data. The check that rejects the job creates it, and report/ formats it.
import type { LimitName } from './accounting.ts';
import type { FilterLine } from './job-submit.ts';
import type { JobState } from './outcome.ts';
import type { ReasonCode, SlurmError } from './reason.ts';
import type { DependencyTerm, JobRef, MalformedOption, Resources } from './request.ts';
import type { Condition } from './rule.ts';
import type { Instant } from './units.ts';

/** The origin of a value: the job's options, or the setting at the path `setting`. */
export type ValueSource = { readonly options: Resources } | { readonly setting: string; readonly value: number };

export type AllocationUnit = 'core' | 'socket' | 'node';

/** The cause of a whole-node allocation: `--exclusive`, or a setting. */
export type WholeNodeSource = 'option' | 'OverSubscribe' | 'SelectType';

/** The arithmetic from the options and defaults to a requested amount. */
export type Derivation =
  /** `roundedTo` is set if `count` exceeds the request because Slurm allocates whole cores, sockets or nodes. */
  | {
      readonly kind: 'product';
      readonly source: ValueSource;
      readonly unit: string;
      readonly count: number;
      readonly roundedTo?: AllocationUnit;
    }
  | { readonly kind: 'tasks-to-nodes'; readonly taskCount: number; readonly tasksPerNode: number }
  /** MaxMemPerCPU is satisfied by adding CPUs: `cpuCount` is `memory` divided by `maxPerCpu`, rounded up. */
  | {
      readonly kind: 'memory-to-cpus';
      readonly memory: ValueSource | undefined;
      readonly memoryMiB: number;
      readonly maxPerCpu: ValueSource;
      readonly cpuCount: number;
      readonly unit: 'node' | 'cpu';
    }
  | { readonly kind: 'all-memory'; readonly isExplicit: boolean }
  | { readonly kind: 'whole-nodes'; readonly source: WholeNodeSource }
  | { readonly kind: 'default-time'; readonly setting: string; readonly minutes: number };

/** The values that every cause may have. Memory is in MiB, and times are in minutes. */
export interface CauseValues {
  readonly partition?: string;
  /** A path such as `qos.ga-1gpu.MaxTRESPerUser`. */
  readonly setting?: string;
  /** A TRES name. */
  readonly resource?: string;
  readonly limit?: number;
  readonly used?: number;
  readonly requested?: number;
  readonly derivation?: Derivation;
}

interface Comparison {
  readonly limit: number;
  readonly requested: number;
}

/** A partition's limits, in the order in which Slurm tests them. */
export type PartitionLimit =
  | 'ReqResv'
  | 'RootOnly'
  | 'DisableRootJobs'
  | 'AllocNodes'
  | 'cpus'
  | 'nodes'
  | 'nodeList'
  | 'MinNodes'
  | 'MaxNodes'
  | 'MaxTime';

export type PartitionRule = PartitionLimit | 'State' | 'QOS' | 'account' | 'group' | 'MaxMemPerNode';

export interface PartitionViolation extends CauseValues {
  readonly partition: string;
  readonly rule: PartitionRule;
  /** The job's QOS or account, or the partition's state. */
  readonly value?: string;
  /** The value of AllowQos, AllowAccounts or AllowGroups. */
  readonly allowed?: readonly string[];
  /** The nodes of `--nodelist` that are not in the partition. */
  readonly nodeNames?: readonly string[];
  /** For the rule `QOS`: the user's QOSs that the partition allows, and whether the job's QOS is their default. */
  readonly grantedQos?: readonly string[];
  readonly isDefaultQos?: boolean;
}

/** A request field that restricts a job to a subset of a partition's nodes. */
export type NodeFilter = 'reservation' | 'excludedNodes' | 'nodeList' | 'constraint';

/** Under one top-level switch, in one block, matching one term of `[a|b]`, or consecutive. */
export type NodeGrouping = 'topology' | 'block' | 'constraint' | 'contiguous';

/** What `--segment` conflicts with: the size of a base block, the job's node count or GRES total, or `--nodelist`. */
export type SegmentFault = 'block-size' | 'node-count' | 'gres-total' | 'node-list';

/** The factor that limits the amount of a resource that a job can have on a node. */
export type CapacityBound =
  | 'CPUs'
  | 'RealMemory'
  | 'Gres'
  | 'Sockets'
  | 'CoresPerSocket'
  | 'ThreadsPerCore'
  | 'TmpDisk'
  | 'CoreSpecCount'
  | 'CpuSpecList'
  | 'MemSpecLimit'
  | 'MaxCPUsPerNode'
  | 'threads-in-use'
  | 'gpu-sockets'
  | 'one-gpu'
  | 'whole-tasks'
  | 'cpus-per-gpu'
  | 'cpus-within-memory'
  | 'gpus-within-memory'
  | 'gpus-within-cpus';

export interface CapacityShortage extends Comparison {
  readonly resource: string;
  readonly bound: CapacityBound;
  /** The value of the setting that `bound` refers to, if any. */
  readonly boundValue?: number;
  /** The filters, and the resources tested earlier, that have removed nodes. */
  readonly filters: readonly NodeFilter[];
  readonly testedResources: readonly string[];
}

/** Why a job would not fit the nodes of a partition if all were idle. */
export type NodeMismatch = CauseValues &
  (
    | /** Fewer nodes pass `filter` than the job needs. Without a filter, the partition is too small. */
    ({ readonly kind: 'node-count'; readonly filter?: NodeFilter } & Comparison)
    | { readonly kind: 'required-node'; readonly filter?: NodeFilter; readonly node: string }
    /** The tasks need more nodes than `limit`, the job's maximum. */
    | ({ readonly kind: 'node-range' } & Comparison)
    /** `limit` is the maximum over the nodes that fail. `node` is set if `--nodelist` requires it. */
    | ({
        readonly kind: 'per-node';
        readonly node?: string;
        readonly passingNodeCount: number;
        readonly requiredNodeCount: number;
      } & CapacityShortage)
    /** `limit` is the sum over the `nodeCount` largest nodes. `maxNodesSource` is set if more nodes would suffice. */
    | ({
        readonly kind: 'total';
        readonly nodeCount: number;
        readonly maxNodesSource?: 'request' | 'partition' | 'limit';
      } & CapacityShortage)
    /** The job's nodes must all be in one group, and none suffices. The amounts are absent if `--nodelist` spans groups. */
    | { readonly kind: 'node-group'; readonly grouping: NodeGrouping }
    /** `requested` is `--segment`, and `limit` the size of a base block. */
    | ({ readonly kind: 'segment'; readonly fault: SegmentFault; readonly nodeCount: number } & Comparison)
    /**
     * The amounts suffice. If `options` is set, the job would fit without them, or with `fittingOptions` if they state an
     * amount. `requested` and `limit` are then the amounts of the two.
     */
    | {
        readonly kind: 'layout';
        readonly options?: Resources;
        readonly fittingOptions?: Resources;
        readonly nodeCount: number;
      }
  );

/** An amount that the options state or imply. `gpus` is the total of `--gpus`. */
export interface OptionAmount {
  readonly name: 'gpus' | 'gpusPerNode' | 'gpusPerTask' | 'nodes' | 'tasks' | 'tasksPerNode' | 'tasksPerGpu';
  readonly amount: number;
}

export type NamedEntity = 'partition' | 'account' | 'qos' | 'reservation' | 'node' | 'feature' | 'gres' | 'license';

/** A condition of a site rule, with the request's value for it. */
export interface EvaluatedCondition {
  readonly condition: Condition;
  readonly amount?: number;
  readonly names?: readonly string[];
}

type NoValues = Record<never, never>;

export interface RejectionCauses {
  /** The request's `parseErrors` has the details under `option`. */
  'parse-error': { readonly option: MalformedOption | 'sbatch' };
  /** `unmetExemption` is the first condition of `unless` that is false. */
  'site-rule': {
    readonly rule: string;
    readonly conditions: readonly EvaluatedCondition[];
    readonly unmetExemption?: EvaluatedCondition;
  };
  /** `caller` is the line of the filter's entry point that led to `location`, if that is in another function. */
  filter: { readonly messages: readonly string[]; readonly location?: FilterLine; readonly caller?: FilterLine };
  'filter-error': { readonly error: string };
  'unknown-name': {
    readonly entity: NamedEntity;
    readonly names: readonly string[];
    /** The option's long name. */
    readonly option: string;
  };

  'gpu-and-shared-gres': { readonly name: string };
  'gres-typed-and-untyped': { readonly name: string; readonly type: string };
  'amount-exceeds-amount': { readonly amount: OptionAmount; readonly maximum: OptionAmount };
  'amount-not-multiple': { readonly dividend: OptionAmount; readonly divisor: OptionAmount };
  'quotient-mismatch': {
    readonly dividend: OptionAmount;
    readonly divisor: OptionAmount;
    readonly stated: OptionAmount;
  };
  'missing-count': { readonly options: Resources; readonly missing: 'gpus' | 'tasks' };
  'option-needs-cons-tres': { readonly options: Resources };
  'fewer-tasks-than-nodes': Comparison;
  'node-required-and-excluded': { readonly nodeNames: readonly string[] };
  'negative-nice': Comparison;
  'array-index': Comparison;
  'array-step': Comparison;
  'array-task-count': Comparison;
  /** `capacity` is the maximum number of job records that this release allows under `limit`. */
  'max-job-count': Comparison & { readonly used: number; readonly capacity: number };
  'license-count': Comparison & { readonly resource: string };

  'het-job': { readonly rule: 'array' | 'backfill' | 'licenses' };
  'no-default-partition': NoValues;
  'partition-closed': { readonly partition: string; readonly state: string };
  'partition-rule': PartitionViolation;

  'no-association': NoValues;
  'account-not-granted': { readonly account: string; readonly isDefault: boolean };
  'account-not-in-partition': {
    readonly account: string;
    readonly partition: string;
    readonly partitions: readonly string[];
  };
  /** The association is only for `partition`, and the job also lists other partitions. */
  'partition-association': { readonly account: string; readonly partition: string };
  'qos-not-granted': {
    readonly qos: string;
    readonly account: string;
    readonly isDefault: boolean;
    readonly allowed: readonly string[];
  };
  'qos-requires-reservation': { readonly qos: string };
  /** `checkIndex` is the index among the limits that are tested at submission in `partition`. */
  'accounting-limit': Comparison & {
    readonly partition: string;
    readonly name: LimitName;
    readonly reason: ReasonCode;
    readonly checkIndex: number;
  };

  'zero-time-limit': NoValues;
  'time-min-exceeds-time': Comparison;
  'time-min-exceeds-max-time': Comparison & { readonly partition: string };
  'deadline-before-start': { readonly deadline: Instant; readonly earliestStart: Instant };
  /** `limit` is the minutes from `earliestStart` to `deadline`. */
  'deadline-too-early': Comparison & {
    readonly deadline: Instant;
    readonly earliestStart: Instant;
    readonly option: 'time' | 'time-min';
  };

  'dependency-on-itself': { readonly term: JobTerm };
  'dependency-unknown-job': { readonly term: JobTerm };
  'dependency-unknown-task': { readonly term: JobTerm };
  /** `state` and `endedAt` are of the job that MinJobAge has purged. */
  'dependency-purged': { readonly term: JobTerm; readonly state: JobState; readonly endedAt: Instant };

  'reservation-access': {
    readonly reservation: string;
    readonly list: 'Users' | 'Accounts' | 'Groups';
    readonly entries: readonly string[];
    readonly account: string | undefined;
  };
  'reservation-ended': { readonly reservation: string; readonly end: Instant };
  'node-mismatch': { readonly partition: string; readonly mismatch: NodeMismatch };
}

export type JobTerm = Extract<DependencyTerm, { job: JobRef }>;

export type RejectionKind = keyof RejectionCauses;
export type RejectionCauseOf<Kind extends RejectionKind> = { readonly kind: Kind } & CauseValues &
  RejectionCauses[Kind];
export type RejectionCause = { [Kind in RejectionKind]: RejectionCauseOf<Kind> }[RejectionKind];

/** The error for a submission, which always has a `cause`. */
export interface Rejection extends SlurmError {
  readonly cause: RejectionCause;
}
