import { type Config, DEFAULT_REQUEUE_DELAY_SEC, type SchedulerParameters } from '../../model/config.ts';
import { listTopologies } from '../../model/scenario.ts';
import { canPreempt, hasReservations, usesUserRights } from './conditions.ts';
import { createEnumType } from './keywords.ts';
import { createParameterType } from './numbers.ts';
import { ALWAYS_ACTIVE, type Setting, SettingTable, type UnmodelledSetting } from './table.ts';
import { BOOLEAN_TYPE, INT_MAX, MAX_SLURM_UINT32 } from './values.ts';

function createFlagSetting(description: string): Setting<boolean> {
  return { type: BOOLEAN_TYPE, default: false, description: description };
}

/** A limit that is disabled at 0, its default. */
function createLimitSetting(description: string, max = INT_MAX): Setting<number> {
  return { type: createParameterType(0, max), default: 0, description: description };
}

/** A pass takes no time in the simulation, so shorter delays are not reported. */
const MAX_IGNORED_DELAY_SEC = 30;

/** Smaller limits, in bytes, can reject an ordinary job script or command line. */
const MIN_IGNORED_SIZE_LIMIT = 65_536;

const createShortDelayMatcher = (unitsPerSec: number): UnmodelledSetting['inactiveValues'] => ({
  test: (text) => !(Number.parseInt(text, 10) > MAX_IGNORED_DELAY_SEC * unitsPerSec),
});

const POWER_SAVE_DELAY: UnmodelledSetting = {
  feature: 'a delay before nodes are powered up or down',
  inactiveValues: createShortDelayMatcher(1),
  affects: 'timing',
};

const LARGE_SIZE: UnmodelledSetting['inactiveValues'] = {
  test: (text) => Number.parseInt(text, 10) >= MIN_IGNORED_SIZE_LIMIT,
};

export const SCHEDULER_PARAMETERS = new SettingTable<SchedulerParameters>({
  displayName: 'SchedulerParameters',
  settings: {
    allow_zero_lic: createFlagSetting('Accept a job that requests more licences than exist'),
    assoc_limit_stop: createFlagSetting('A job that waits on a limit blocks lower-priority jobs in its partition'),
    bf_busy_nodes: createFlagSetting('Plan on nodes that are in use, to leave idle ones free'),
    bf_hetjob_immediate: createFlagSetting('Start a heterogeneous job within the cycle, and not at its end'),
    bf_hetjob_prio: {
      type: createEnumType(['min', 'avg', 'max']),
      description: 'Which priority of its components a heterogeneous job has in the queue',
    },
    bf_interval: {
      type: createParameterType(1, 10_800, -1),
      default: 30,
      description: 'Seconds between backfill cycles; -1 for none',
    },
    bf_job_part_count_reserve: createLimitSetting('Maximum jobs of a partition that get a plan', 100_000),
    bf_licenses: createFlagSetting('Plan licences as well as nodes'),
    bf_max_job_array_resv: {
      type: createParameterType(0, 1000),
      default: 20,
      description: 'Maximum tasks of an array that get a plan',
    },
    bf_max_job_assoc: createLimitSetting('Maximum jobs of an association tested in a cycle'),
    bf_max_job_part: createLimitSetting('Maximum jobs of a partition tested in a cycle'),
    bf_max_job_start: createLimitSetting('Maximum jobs started in a cycle', 10_000),
    bf_max_job_test: {
      type: createParameterType(1, 1_000_000),
      default: 500,
      aliases: ['max_job_bf'],
      description: 'Maximum jobs tested in a cycle',
    },
    bf_max_job_user: createLimitSetting('Maximum jobs of a user tested in a cycle'),
    bf_max_job_user_part: createLimitSetting('Maximum jobs of a user in one partition tested in a cycle'),
    bf_min_age_reserve: createLimitSetting('Seconds that a job must have waited to get a plan', 30 * 86_400),
    bf_min_prio_reserve: createLimitSetting('Minimum priority that gets a plan', MAX_SLURM_UINT32),
    bf_node_space_size: { type: createParameterType(2, 2_000_000), description: 'Maximum slots in the backfill map' },
    bf_one_resv_per_job: createFlagSetting('A job in several partitions gets one plan only'),
    bf_resolution: {
      type: createParameterType(1, 3600),
      default: 60,
      description: 'Seconds that planned times are rounded to',
    },
    bf_running_job_reserve: createFlagSetting('Enter running jobs on whole nodes in the backfill map'),
    bf_window: {
      type: createParameterType(1, 43_200),
      default: 1440,
      description: 'Minutes that backfill looks ahead',
    },
    bf_window_linear: createLimitSetting('Seconds by which the search for a start widens; 0 doubles it'),
    correspond_after_task_cnt: {
      type: createParameterType(10, INT_MAX),
      default: 10,
      description: 'Array tasks split off to test aftercorr',
    },
    default_queue_depth: {
      type: createParameterType(0, INT_MAX),
      default: 100,
      description: 'Jobs tried in a pass that an event starts',
    },
    defer: createFlagSetting('Do not try to start a job as it is submitted'),
    defer_batch: createFlagSetting('Do not try to start a batch job as it is submitted'),
    disable_job_shrink: createFlagSetting('Reject requests to shrink a running job'),
    extra_constraints: createFlagSetting('Select nodes by --extra, which is then a caveat of the job'),
    ignore_prefer_validation: createFlagSetting('Accept a job although no node has the features of its --prefer'),
    max_array_tasks: { type: createParameterType(0, INT_MAX), description: 'Maximum tasks in an array' },
    max_switch_wait: {
      type: createParameterType(0, INT_MAX),
      default: 300,
      description: 'Maximum seconds that a job waits for --switches',
    },
    pack_serial_at_end: createFlagSetting('Put one-CPU jobs on the last nodes'),
    partition_job_depth: createLimitSetting('Jobs of a partition tried in a pass'),
    preempt_reorder_count: {
      type: createParameterType(0, INT_MAX),
      description: "The legacy name of PreemptParameters' reorder_count",
    },
    preempt_strict_order: createFlagSetting("The legacy name of PreemptParameters' strict_order"),
    preempt_youngest_first: createFlagSetting("The legacy name of PreemptParameters' youngest_first"),
    reduce_completing_frag: createFlagSetting('Under CompleteWait, only partitions with a COMPLETING job wait'),
    requeue_delay: {
      type: createParameterType(0, INT_MAX),
      default: DEFAULT_REQUEUE_DELAY_SEC,
      description: 'Seconds that a requeued job waits, from Slurm 25.11',
    },
    sched_interval: {
      type: createParameterType(0, INT_MAX, -1),
      default: 60,
      description: 'Seconds between full passes; -1 for none',
    },
    sched_max_job_start: createLimitSetting('Maximum jobs started in a pass'),
    spec_cores_first: createFlagSetting('CoreSpecCount reserves the first cores of a node, and not the last'),
    time_min_as_soft_limit: createFlagSetting('Plan with --time-min, and leave the time limit as it is'),
    whole_hetjob: {
      ...createFlagSetting('Cancel, hold and release all components of a heterogeneous job if one is named'),
      aliases: ['whole_pack'],
    },
  },
  inert: {
    'bounds or paces the real time of a pass, which takes none in the simulation': `bf_continue bf_max_time
      bf_yield_interval bf_yield_rpc_cnt bf_yield_rpc_count bf_yield_sleep build_queue_timeout enable_job_state_cache
      max_rpc_cnt max_rpc_count max_sched_time`,
    'used only by a request, a command or a setting that is a caveat itself': `bb_array_stage_cnt
      bf_topopt_iterations delay_boot disable_user_top enable_user_top jobs_per_user_per_hour permit_job_expansion`,
    'steps and launch inside an allocation that has been made': `Ignore_NUMA no_env_cache salloc_wait_nodes
      sbatch_wait_nodes step_retry_count step_retry_time disable_hetero_steps disable_hetjob_steps enable_hetero_steps
      enable_hetjob_steps`,
    'failures of a prolog, of a launch or of slurmctld, which do not occur in a scenario': `no_backup_scheduling
      nohold_on_prolog_fail requeue_on_resume_failure requeue_setup_env_fail`,
    'bounds the search for a cycle, which a new job cannot close': 'max_depend_depth',
  },
  obsolete: { kill_invalid_depend: 'Slurm reads it only in DependencyParameters' },
  unmodelled: {
    batch_sched_delay: {
      feature: 'a delay before new batch jobs are scheduled',
      inactiveValues: createShortDelayMatcher(1),
      affects: 'timing',
    },
    bf_allow_magnetic_slot: {
      feature: 'planning inside magnetic reservations',
      inactiveValues: ALWAYS_ACTIVE,
      affects: 'timing',
      appliesTo: hasReservations,
    },
    bf_topopt_enable: {
      feature: "backfill's search for a better topology",
      inactiveValues: ALWAYS_ACTIVE,
      affects: 'timing',
    },
    ignore_constraint_validation: {
      feature: 'accepting features that no node has',
      inactiveValues: ALWAYS_ACTIVE,
      affects: 'submission',
    },
    max_script_size: { feature: 'rejecting a large script', inactiveValues: LARGE_SIZE, affects: 'submission' },
    max_submit_line_size: {
      feature: 'rejecting a long command line',
      inactiveValues: LARGE_SIZE,
      affects: 'submission',
    },
    sched_min_interval: {
      feature: 'a minimum interval between passes',
      inactiveValues: createShortDelayMatcher(1_000_000),
      affects: 'timing',
    },
  },
});

export const PREEMPT_PARAMETERS = new SettingTable<Config['PreemptParameters']>({
  displayName: 'PreemptParameters',
  settings: {
    reclaim_licenses: createFlagSetting('Preempt jobs for their licenses too'),
    reorder_count: {
      type: createParameterType(0, INT_MAX),
      default: 1,
      description: 'Number of times that preemption candidates are reordered to preempt fewer jobs',
    },
    strict_order: createFlagSetting('Keep preemption candidates in order of priority'),
    youngest_first: createFlagSetting('Preempt the jobs that started last'),
  },
  inert: {
    "how a job reacts to a signal is the scenario's `runtime`": 'send_user_signal suspend_grace_time',
  },
  unmodelled: {
    min_exempt_priority: {
      feature: 'exemption from preemption by priority',
      inactiveValues: ALWAYS_ACTIVE,
      affects: 'timing',
      appliesTo: canPreempt,
    },
  },
});

/** Merges PreemptParameters with the legacy names that Slurm still reads in SchedulerParameters. */
export function mergePreemptParameters({
  PreemptParameters: current,
  SchedulerParameters: old,
}: Config): Config['PreemptParameters'] {
  const isDefaultCount = current.reorder_count === PREEMPT_PARAMETERS.applyDefaults().reorder_count;
  return {
    ...current,
    reorder_count: (isDefaultCount ? old.preempt_reorder_count : undefined) ?? current.reorder_count,
    strict_order: current.strict_order || old.preempt_strict_order,
    youngest_first: current.youngest_first || old.preempt_youngest_first,
  };
}

export const SLURMCTLD_PARAMETERS = new SettingTable<Config['SlurmctldParameters']>({
  displayName: 'SlurmctldParameters',
  settings: { idle_on_node_suspend: createFlagSetting('Powering a node down clears DOWN and DRAIN') },
  inert: {
    'connections, messages and restarts of the daemon': `cloud_dns cloud_reg_addrs conmgr_connect_timeout
      conmgr_max_connections conmgr_quiesce_timeout conmgr_read_timeout conmgr_threads conmgr_use_poll
      conmgr_wait_write_delay conmgr_write_timeout dynamic_node_dns enable_async_reply enable_configless
      enable_rpc_queue max_dbd_msg_action no_quick_restart reconfig_on_restart threadpool_preallocate
      threadpool_preserve validate_nodeaddr_threads workerpool_threads`,
    'rate limits, after which a client retries':
      'rl_bucket_size rl_enable rl_log_freq rl_refill_period rl_refill_rate rl_table_size',
    'triggers, steps and signals': 'allow_user_triggers disable_triggers enable_stepmgr preempt_send_user_signal',
    "health of nodes; only the scenario's events change a node's state":
      'health_check_report node_reg_mem_percent reboot_from_controller',
    'used only by an expedited requeue, which is a caveat itself': 'enable_expedited_requeue',
  },
  unmodelled: {
    max_powered_nodes: { feature: 'a limit on the nodes that are powered up', inactiveValues: ALWAYS_ACTIVE },
    power_save_interval: POWER_SAVE_DELAY,
    power_save_min_interval: POWER_SAVE_DELAY,
    user_resv_delete: {
      feature: 'deletion of a reservation by its user',
      inactiveValues: ALWAYS_ACTIVE,
      affects: 'timing',
      appliesTo: usesUserRights,
    },
  },
});

export const TOPOLOGY_PARAMETERS = new SettingTable<Config['TopologyParam']>({
  displayName: 'TopologyParam',
  settings: {
    BlockAsNodeRank: createFlagSetting('Order the nodes by block, and not by name'),
    Dragonfly: createFlagSetting('Put a job on one leaf switch, or else spread it over all of them'),
    SwitchAsNodeRank: createFlagSetting('Order the nodes by leaf switch, and not by name'),
    TopoOptional: createFlagSetting('Use the switches only for jobs with --switches'),
  },
  inert: {
    'routing of messages': 'NoCtldInAddrAny NoInAddrAny RoutePart RouteTree',
  },
  unmodelled: {
    TopoMaxSizeUnroll: {
      feature: 'trying further sizes for a job with a range of nodes',
      affects: 'timing',
      appliesTo: (scenario) => listTopologies(scenario).some(({ blockTopology }) => blockTopology !== undefined),
    },
  },
});
