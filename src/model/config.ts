// slurm.conf. Fields keep Slurm's names; a comment gives the unit where the name does not.
import type { NodeLifecycleConfig } from './node-lifecycle.ts';
import type { TresMap } from './units.ts';

/** The lifetime of a job's credential. */
export const DEFAULT_REQUEUE_DELAY_SEC = 120;

/** Options of SchedulerParameters, in Slurm's units. A count of 0 means no limit. */
export interface SchedulerParameters {
  readonly allow_zero_lic: boolean;
  readonly assoc_limit_stop: boolean;
  readonly bf_busy_nodes: boolean;
  readonly bf_hetjob_immediate: boolean;
  readonly bf_hetjob_prio?: 'min' | 'avg' | 'max';
  /** Seconds; -1 disables backfill. */
  readonly bf_interval: number;
  readonly bf_job_part_count_reserve: number;
  readonly bf_licenses: boolean;
  readonly bf_max_job_array_resv: number;
  readonly bf_max_job_assoc: number;
  readonly bf_max_job_part: number;
  readonly bf_max_job_start: number;
  readonly bf_max_job_test: number;
  readonly bf_max_job_user: number;
  readonly bf_max_job_user_part: number;
  /** Seconds. */
  readonly bf_min_age_reserve: number;
  readonly bf_min_prio_reserve: number;
  /** If unset, it is derived from bf_max_job_test. */
  readonly bf_node_space_size?: number;
  readonly bf_one_resv_per_job: boolean;
  /** Seconds. */
  readonly bf_resolution: number;
  readonly bf_running_job_reserve: boolean;
  /** Minutes. */
  readonly bf_window: number;
  /** Seconds; 0 doubles the window instead. */
  readonly bf_window_linear: number;
  readonly correspond_after_task_cnt: number;
  readonly default_queue_depth: number;
  readonly defer: boolean;
  readonly defer_batch: boolean;
  readonly disable_job_shrink: boolean;
  readonly extra_constraints: boolean;
  readonly ignore_prefer_validation: boolean;
  /** If unset, it is derived from MaxArraySize. */
  readonly max_array_tasks?: number;
  /** Seconds. */
  readonly max_switch_wait: number;
  readonly pack_serial_at_end: boolean;
  readonly partition_job_depth: number;
  /** Old names of PreemptParameters. The loader merges them into it, and the engine reads only that. */
  readonly preempt_reorder_count?: number;
  readonly preempt_strict_order: boolean;
  readonly preempt_youngest_first: boolean;
  readonly reduce_completing_frag: boolean;
  /** Seconds. */
  readonly requeue_delay: number;
  /** Seconds; -1 disables the main scheduler. */
  readonly sched_interval: number;
  readonly sched_max_job_start: number;
  readonly spec_cores_first: boolean;
  readonly time_min_as_soft_limit: boolean;
  readonly whole_hetjob: boolean;
}

export type SelectFlag =
  | 'CR_CPU'
  | 'CR_CPU_Memory'
  | 'CR_Core'
  | 'CR_Core_Memory'
  | 'CR_Socket'
  | 'CR_Socket_Memory'
  | 'CR_Memory'
  | 'CR_LLN'
  | 'CR_ONE_TASK_PER_CORE'
  | 'CR_CORE_DEFAULT_DIST_BLOCK'
  | 'LL_SHARED_GRES'
  | 'MULTIPLE_SHARING_GRES_PJ'
  | 'CR_Pack_Nodes';

export type PriorityFlag =
  | 'ACCRUE_ALWAYS'
  | 'CALCULATE_RUNNING'
  | 'INCR_ONLY'
  | 'MAX_TRES'
  | 'MAX_TRES_GRES'
  | 'NO_FAIR_TREE'
  | 'NO_NORMAL_ALL'
  | 'NO_NORMAL_ASSOC'
  | 'NO_NORMAL_PART'
  | 'NO_NORMAL_QOS'
  | 'NO_NORMAL_TRES'
  | 'SMALL_RELATIVE_TO_TIME';

/** As configured: the engine adds the implied flags. */
export type EnforceFlag = 'associations' | 'limits' | 'qos' | 'safe' | 'all';

export type PreemptMode = 'OFF' | 'CANCEL' | 'REQUEUE' | 'SUSPEND';

/** Only the cluster's PreemptMode can have GANG. */
export type ClusterPreemptMode = PreemptMode | 'GANG' | `GANG,${Exclude<PreemptMode, 'OFF'>}`;

/** Default and maximum resources of a job, for the cluster or for one partition. Memory is in MiB. */
export interface ResourceDefaults {
  readonly DefCpuPerGPU?: number;
  readonly DefMemPerCPU?: number;
  readonly DefMemPerGPU?: number;
  readonly DefMemPerNode?: number;
  readonly MaxMemPerCPU?: number;
  readonly MaxMemPerNode?: number;
}

export interface Config extends ResourceDefaults, NodeLifecycleConfig {
  readonly ClusterName: string;
  readonly AccountingStorageEnforce: readonly EnforceFlag[];
  /** The TRES tracked in addition to cpu, mem, node and billing. If unset, every GRES, in order of first use. */
  readonly AccountingStorageTRES?: readonly string[];
  /** `accounting_storage/none` is a cluster without slurmdbd: no associations, no age, no fair-share. */
  readonly AccountingStorageType: 'accounting_storage/slurmdbd' | 'accounting_storage/none';
  readonly DependencyParameters: readonly 'kill_invalid_depend'[];
  readonly DisableRootJobs: boolean;
  readonly EnforcePartLimits: 'NO' | 'ANY' | 'ALL';
  /** The GRES names that have gres.conf's `Flags=explicit`: a whole-node job gets them only if it requests them. */
  readonly ExplicitGres: readonly string[];
  /** The shared GRES that can use only one GPU of a node at a time: gres.conf's `Flags=one_sharing`. */
  readonly OneSharingGres: readonly string[];
  readonly FairShareDampeningFactor: number;
  /** GRES names that are valid in a request, in addition to those that the nodes have. */
  readonly GresTypes: readonly string[];
  readonly JobRequeue: boolean;
  /** Seconds. */
  readonly KillWait: number;
  readonly Licenses: ReadonlyMap<string, number>;
  readonly MaxArraySize: number;
  readonly MaxBatchRequeue: number;
  readonly MaxJobCount: number;
  /** Seconds. */
  readonly MessageTimeout: number;
  /** Seconds, at least 2: slurmctld raises a lower value, although its manual says that 0 disables purging. */
  readonly MinJobAge: number;
  /** Minutes. */
  readonly OverTimeLimit: number;
  /** Seconds. */
  readonly PreemptExemptTime: number;
  readonly PreemptMode: ClusterPreemptMode;
  readonly PreemptParameters: {
    readonly reclaim_licenses: boolean;
    readonly reorder_count: number;
    readonly strict_order: boolean;
    readonly youngest_first: boolean;
  };
  readonly PreemptType: 'preempt/none' | 'preempt/qos' | 'preempt/partition_prio';
  /** Seconds. */
  readonly PriorityCalcPeriod: number;
  /** Seconds; 0 disables decay. */
  readonly PriorityDecayHalfLife: number;
  readonly PriorityFavorSmall: boolean;
  readonly PriorityFlags: readonly PriorityFlag[];
  /** Seconds. */
  readonly PriorityMaxAge: number;
  readonly PriorityType: 'priority/multifactor' | 'priority/basic';
  readonly PriorityUsageResetPeriod: 'NONE' | 'NOW' | 'DAILY' | 'WEEKLY' | 'MONTHLY' | 'QUARTERLY' | 'YEARLY';
  readonly PriorityWeightAge: number;
  readonly PriorityWeightAssoc: number;
  readonly PriorityWeightFairshare: number;
  readonly PriorityWeightJobSize: number;
  readonly PriorityWeightPartition: number;
  readonly PriorityWeightQOS: number;
  readonly PriorityWeightTRES: TresMap;
  /** Minutes. */
  readonly ResvOverRun: number;
  readonly SchedulerParameters: SchedulerParameters;
  readonly SchedulerType: 'sched/backfill' | 'sched/builtin';
  /** `select/cons_res` is read as `select/cons_tres`. */
  readonly SelectType: 'select/cons_tres' | 'select/linear';
  /** Empty means the plugin's default. */
  readonly SelectTypeParameters: readonly SelectFlag[];
  readonly TopologyParam: Readonly<
    Record<'BlockAsNodeRank' | 'Dragonfly' | 'SwitchAsNodeRank' | 'TopoOptional', boolean>
  >;
}

export function isBackfillEnabled({ SchedulerType, SchedulerParameters }: Config): boolean {
  return SchedulerType === 'sched/backfill' && SchedulerParameters.bf_interval >= 0;
}

/** The time within which each scheduler has evaluated the whole queue. */
export function getMaxSchedulerIntervalSec({ SchedulerParameters: { sched_interval, bf_interval } }: Config): number {
  return Math.max(0, sched_interval, bf_interval);
}

export function isPreemptionEnabled(config: Config): boolean {
  return config.PreemptType !== 'preempt/none';
}

export function isGangEnabled({ PreemptMode }: Config): boolean {
  return PreemptMode.startsWith('GANG');
}

/** The cluster's PreemptMode without GANG. */
export function getClusterPreemptMode({ PreemptMode }: Config): PreemptMode {
  return (PreemptMode.replace(/^GANG,?/, '') || 'OFF') as PreemptMode;
}

export function hasDatabase(config: Config): boolean {
  return config.AccountingStorageType === 'accounting_storage/slurmdbd';
}
