// The cluster-wide settings of slurm.conf.

import type { Config, ResourceDefaults } from '../../model/config.ts';
import { DAY, MINUTE, UNLIMITED } from '../../model/units.ts';
import { MAX_ARRAY_SIZE } from '../sbatch/array.ts';
import { parseTresName } from '../tres.ts';
import { canRequeue, hasFailingJobs, hasLicenses, hasSharedGresPerTask } from './conditions.ts';
import { INERT_CONFIG } from './inert-config.ts';
import { createEnumType, createFlagsType, createSearchedFlagsType } from './keywords.ts';
import { NODE_LIFECYCLE_SETTINGS } from './node-lifecycle.ts';
import {
  CONF_COUNT_OR_UNLIMITED_TYPE,
  CONF_COUNT_TYPE,
  CONF_MEMORY_TYPE,
  clampRange,
  createConfIntegerType,
  UINT16_MAX,
} from './numbers.ts';
import { createParametersType } from './parameters.ts';
import { CLUSTER_PREEMPT_MODE_TYPE } from './preempt-mode.ts';
import { PREEMPT_PARAMETERS, SCHEDULER_PARAMETERS, TOPOLOGY_PARAMETERS } from './scheduler-parameters.ts';
import {
  type Setting,
  SettingTable,
  type TableDefinition,
  type UnmodelledFeature,
  type UnmodelledSetting,
} from './table.ts';
import * as value from './values.ts';

/** slurm.conf's default. A scenario has no limit unless it gives one. */
export const SLURM_MAX_JOB_COUNT = 10_000;

/** Their defaults depend on the release, so import and export keep a value even if it is the latest default. */
export const RELEASE_DEPENDENT_SETTINGS = ['PriorityType', 'SelectType'] as const;

const NOT_SET = /^(?:|0|unlimited|infinite)$/i;
const OPTIONAL_MEMORY_TYPE = value.createOptionalType(NOT_SET, CONF_MEMORY_TYPE);

export const RESOURCE_DEFAULTS: TableDefinition<ResourceDefaults>['settings'] = {
  DefCpuPerGPU: {
    type: value.createOptionalType(NOT_SET, CONF_COUNT_TYPE),
    description: 'CPUs for each GPU of a job that requests none',
  },
  DefMemPerCPU: { type: OPTIONAL_MEMORY_TYPE, description: 'MiB for each CPU of a job that requests none' },
  DefMemPerGPU: { type: OPTIONAL_MEMORY_TYPE, description: 'MiB for each GPU of a job that requests none' },
  DefMemPerNode: { type: OPTIONAL_MEMORY_TYPE, description: 'MiB on each node for a job that requests none' },
  MaxMemPerCPU: {
    type: OPTIONAL_MEMORY_TYPE,
    description: 'Maximum MiB for a CPU; a job that requests more gets more CPUs',
  },
  MaxMemPerNode: { type: OPTIONAL_MEMORY_TYPE, description: 'Maximum MiB for a job on a node' },
};

const WCKEY_ENFORCEMENT: UnmodelledFeature = {
  feature: 'rejecting a job without a valid wckey',
  affects: 'submission',
};

const REQUEUE_BY_EXIT_CODE: UnmodelledSetting = {
  feature: 'requeueing by exit code',
  affects: 'timing',
  appliesTo: hasFailingJobs,
};

export const SELECT_FLAGS_TYPE = createFlagsType(
  [
    'CR_CPU',
    'CR_CPU_Memory',
    'CR_Core',
    'CR_Core_Memory',
    'CR_Socket',
    'CR_Socket_Memory',
    'CR_Memory',
    'CR_LLN',
    'CR_ONE_TASK_PER_CORE',
    'CR_CORE_DEFAULT_DIST_BLOCK',
    'CR_Pack_Nodes',
    'LL_SHARED_GRES',
    'MULTIPLE_SHARING_GRES_PJ',
  ],
  {
    inert: {
      'no flag': 'NONE',
      'steps and launch inside an allocation that has been made': 'CR_NO_DIST_TOPO_BLOCK',
      'not read by the modelled releases': 'OTHER_CONS_RES OTHER_CONS_TRES',
    },
    unmodelled: {
      ENFORCE_BINDING_GRES: 'enforce-binding as the default',
      ONE_TASK_PER_SHARING_GRES: { feature: 'one-task-per-sharing as the default', appliesTo: hasSharedGresPerTask },
    },
  },
);

function createWeightSetting(factor: string): Setting<number> {
  return { type: CONF_COUNT_TYPE, default: 0, description: `The weight of ${factor} in a job's priority` };
}

export const CONFIG_SETTINGS = new SettingTable<Config>({
  displayName: 'slurm.conf',
  settings: {
    ClusterName: { type: value.ACCOUNTING_NAME_TYPE, default: 'sim', description: "The cluster's name" },
    AccountingStorageEnforce: {
      type: createFlagsType(['associations', 'limits', 'qos', 'safe', 'all'], {
        aliases: { 1: 'associations', 2: 'limits', wckeys: 'associations' },
        inert: { 'no enforcement': 'none 0', 'what slurmdbd records; slurmctld counts usage itself': 'nojobs nosteps' },
        unmodelled: { wckeys: WCKEY_ENFORCEMENT, all: WCKEY_ENFORCEMENT },
      }),
      default: ['associations', 'limits', 'qos'],
      description: 'Which of the rules in the accounting database apply',
    },
    AccountingStorageTRES: {
      type: {
        parse: (text, context) => value.createListType(parseTresName).parse(text, context) ?? [],
        format: String,
      },
      description: 'The GRES and licences that are tracked for limits and billing; every GRES by default',
    },
    AccountingStorageType: {
      type: createEnumType(['accounting_storage/slurmdbd', 'accounting_storage/none'], {
        aliases: { 'accounting_storage/filetxt': 'accounting_storage/none' },
      }),
      default: 'accounting_storage/slurmdbd',
      description: 'Whether there is an accounting database',
    },
    ...RESOURCE_DEFAULTS,
    DependencyParameters: {
      type: createSearchedFlagsType(['kill_invalid_depend'], {
        inert: {
          'used only in a federation': 'disable_remote_singleton',
          'bounds the search for a cycle, which a new job cannot close': 'max_depend_depth',
        },
      }),
      default: [],
      description: 'Whether a job whose dependency can never be met is cancelled',
    },
    DisableRootJobs: { type: value.BOOLEAN_TYPE, default: false, description: "Whether root's jobs are rejected" },
    EnforcePartLimits: {
      type: createEnumType(['NO', 'ANY', 'ALL'], {
        aliases: { YES: 'ANY', UP: 'ANY', TRUE: 'ANY', 1: 'ANY', DOWN: 'NO', FALSE: 'NO', 0: 'NO' },
      }),
      default: 'NO',
      description: "Whether a job over its partition's limits is rejected instead of left pending",
    },
    ExplicitGres: {
      type: value.NAME_LIST_TYPE,
      default: [],
      description: "The GRES that have gres.conf's Flags=explicit",
    },
    OneSharingGres: {
      type: value.NAME_LIST_TYPE,
      default: ['mps'],
      description: "The shared GRES that have gres.conf's Flags=one_sharing, and so use one GPU of a node at a time",
    },
    GresTypes: {
      type: value.NAME_LIST_TYPE,
      default: [],
      description: 'Valid GRES names, in addition to those of the nodes',
    },
    FairShareDampeningFactor: {
      type: createConfIntegerType(1, UINT16_MAX),
      default: 1,
      description: 'Dampens the effect of usage in classic fair-share',
    },
    JobRequeue: {
      type: {
        ...value.replaceBeforeParsing(/^0*[1-9]\d*$/, '1', value.BOOLEAN_TYPE),
        format: (requeue) => (requeue ? '1' : '0'),
        choices: ['1', '0'],
      },
      default: true,
      description: 'Whether batch jobs may be requeued by default',
    },
    KillWait: { type: CONF_COUNT_TYPE, default: 30, description: 'Seconds between SIGTERM and SIGKILL' },
    Licenses: {
      type: value.LICENSES_TYPE,
      default: new Map(),
      description: 'The licences that jobs can request, as name:count',
    },
    MaxArraySize: {
      type: clampRange(CONF_COUNT_TYPE, 0, MAX_ARRAY_SIZE),
      default: 1001,
      description: 'One more than the highest array index',
    },
    MaxBatchRequeue: { type: CONF_COUNT_TYPE, default: 5, description: 'Automatic requeues after which a job is held' },
    MaxJobCount: {
      type: CONF_COUNT_OR_UNLIMITED_TYPE,
      default: UNLIMITED,
      description: 'Maximum job records in slurmctld',
    },
    MessageTimeout: {
      type: CONF_COUNT_TYPE,
      default: 10,
      description: 'Seconds; with KillWait, how long a preemptor waits',
    },
    MinJobAge: {
      type: clampRange(CONF_COUNT_TYPE, 2),
      default: 300,
      description: 'Seconds for which the record of an ended job is kept',
    },
    OverTimeLimit: {
      type: CONF_COUNT_OR_UNLIMITED_TYPE,
      default: 0,
      description: 'Minutes that a job may run past its limit',
    },
    PreemptExemptTime: {
      type: value.createClearableType(value.SECONDS_TYPE),
      default: 0,
      description: 'How long a job runs before it can be preempted',
    },
    PreemptMode: { type: CLUSTER_PREEMPT_MODE_TYPE, default: 'OFF', description: 'What happens to a preempted job' },
    PreemptParameters: {
      type: createParametersType(PREEMPT_PARAMETERS),
      default: PREEMPT_PARAMETERS.applyDefaults(),
      description: 'How jobs are selected for preemption',
    },
    PreemptType: {
      type: createEnumType(['preempt/none', 'preempt/qos', 'preempt/partition_prio']),
      default: 'preempt/none',
      description: 'The plugin that determines which jobs may preempt others',
    },
    PriorityCalcPeriod: {
      type: value.createPeriodType(MINUTE),
      default: 5 * MINUTE,
      description: 'Time between updates of priority',
    },
    PriorityDecayHalfLife: {
      type: value.createPeriodType(0),
      default: 7 * DAY,
      description: 'Half-life of past usage; 0 for none',
    },
    PriorityFavorSmall: {
      type: value.BOOLEAN_TYPE,
      default: false,
      description: 'Whether the size factor favours small jobs',
    },
    PriorityFlags: {
      type: createSearchedFlagsType(
        [
          'ACCRUE_ALWAYS',
          'CALCULATE_RUNNING',
          'INCR_ONLY',
          'MAX_TRES',
          'MAX_TRES_GRES',
          'NO_FAIR_TREE',
          'NO_NORMAL_ALL',
          'NO_NORMAL_ASSOC',
          'NO_NORMAL_PART',
          'NO_NORMAL_QOS',
          'NO_NORMAL_TRES',
          'SMALL_RELATIVE_TO_TIME',
        ],
        {
          aliases: { DEPTH_OBLIVIOUS: 'NO_FAIR_TREE' },
          inert: { 'the default': 'FAIR_TREE' },
          unmodelled: { DEPTH_OBLIVIOUS: { feature: 'depth-oblivious fair-share', affects: 'order' } },
        },
      ),
      default: [],
      description: 'Variants of the priority factors',
    },
    PriorityMaxAge: {
      type: value.createPeriodType(0),
      default: 7 * DAY,
      description: 'The wait at which the age factor reaches its maximum',
    },
    PriorityType: {
      type: createEnumType(['priority/multifactor', 'priority/basic']),
      default: 'priority/multifactor',
      description: 'Weighted factors, or first come, first served',
    },
    PriorityUsageResetPeriod: {
      type: createEnumType(['NONE', 'NOW', 'DAILY', 'WEEKLY', 'MONTHLY', 'QUARTERLY', 'YEARLY']),
      default: 'NONE',
      description: 'When past usage is reset',
    },
    PriorityWeightAge: createWeightSetting('time waited'),
    PriorityWeightAssoc: createWeightSetting("the association's Priority"),
    PriorityWeightFairshare: createWeightSetting('fair-share'),
    PriorityWeightJobSize: createWeightSetting('size'),
    PriorityWeightPartition: createWeightSetting("the partition's PriorityJobFactor"),
    PriorityWeightQOS: createWeightSetting("the QOS's Priority"),
    PriorityWeightTRES: {
      type: value.TRES_WEIGHTS_TYPE,
      default: new Map(),
      description: 'The weight of each requested TRES',
    },
    ResvOverRun: {
      type: CONF_COUNT_OR_UNLIMITED_TYPE,
      default: 0,
      description: 'Minutes that a job may outlast its reservation',
    },
    SchedulerParameters: {
      type: createParametersType(SCHEDULER_PARAMETERS),
      default: SCHEDULER_PARAMETERS.applyDefaults(),
      description: 'Intervals, depths and other options of the schedulers',
    },
    SchedulerType: {
      type: createEnumType(['sched/backfill', 'sched/builtin']),
      default: 'sched/backfill',
      description: 'Whether there is backfill',
    },
    SelectType: {
      type: createEnumType(['select/cons_tres', 'select/linear'], {
        aliases: { 'select/cons_res': 'select/cons_tres' },
      }),
      default: 'select/cons_tres',
      description: 'Whether jobs get parts of nodes or whole ones',
    },
    SelectTypeParameters: {
      type: SELECT_FLAGS_TYPE,
      default: [],
      description: 'The unit of allocation, and whether memory counts',
    },
    ...NODE_LIFECYCLE_SETTINGS,
    TopologyParam: {
      type: createParametersType(TOPOLOGY_PARAMETERS),
      default: TOPOLOGY_PARAMETERS.applyDefaults(),
      description: 'How switches and blocks affect the order and the selection of nodes',
    },
  },
  inert: INERT_CONFIG,
  unmodelled: {
    AuthInfo: {
      feature: 'the requeue delay that follows from cred_expire',
      inactiveValues: { test: (text) => !/cred_expire=(?!120\b)/i.test(text) },
      redact: (text) => /cred_expire=\w*/i.exec(text)?.[0] ?? '',
      affects: 'timing',
      appliesTo: canRequeue,
    },
    BurstBufferType: { feature: 'staging through burst buffers', affects: 'timing' },
    CliFilterPlugins: { feature: "a cli_filter plugin's effect on requests", affects: 'submission' },
    FederationParameters: { feature: 'federation' },
    JobSubmitPlugins: {
      feature: "a job_submit plugin's effect on requests (`job_submit` or `rules` can state it)",
      affects: 'submission',
    },
    LicenseParameters: {
      feature: 'matching a remote licence by a partial name',
      affects: 'submission',
      appliesTo: hasLicenses,
    },
    MaxJobId: {
      feature: 'the limit that a small MaxJobId puts on MaxJobCount',
      inactiveValues: /^(?:\d{6,}|0x\w{5,})$/i,
      affects: 'submission',
    },
    MCSPlugin: { feature: 'separating jobs by MCS label', affects: 'timing' },
    NodeFeaturesPlugins: { feature: 'rebooting nodes to change their features' },
    PrioritySiteFactorPlugin: { feature: "a site's own priority factor", affects: 'order' },
    RequeueExit: REQUEUE_BY_EXIT_CODE,
    RequeueExitHold: REQUEUE_BY_EXIT_CODE,
    TopologyPlugin: {
      feature: 'a topology other than a tree or blocks',
      inactiveValues: /^(?:topology\/)?(?:tree|block|default|flat)$/i,
    },
  },
  unmodelledLists: {},
  derived: 'BOOT_TIME HASH_VAL MULTIPLE_SLURMD NEXT_JOB_ID SLURM_CONF SLURM_VERSION',
});
