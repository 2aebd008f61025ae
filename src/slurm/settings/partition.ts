// PartitionName lines.

import type { Partition } from '../../model/cluster.ts';
import type { Scenario } from '../../model/scenario.ts';
import { UNLIMITED } from '../../model/units.ts';
import { expandHostlist, foldHostlist } from '../hostlist.ts';
import { hasOversubscribingJobs } from './conditions.ts';
import { RESOURCE_DEFAULTS, SELECT_FLAGS_TYPE } from './config.ts';
import { createEnumType } from './keywords.ts';
import { POWER_TIMEOUT_TYPE, SUSPEND_TIME_TYPE } from './node-lifecycle.ts';
import {
  CONF_COUNT_OR_UNLIMITED_TYPE,
  CONF_COUNT_TYPE,
  createConfIntegerType,
  parseLeadingInteger,
  UINT16_MAX,
} from './numbers.ts';
import { PARTITION_PREEMPT_MODE_TYPE } from './preempt-mode.ts';
import { reportUnmodelled, type Setting, type SettingsDraft, SettingTable, type ValueType } from './table.ts';
import * as value from './values.ts';

export interface PartitionLine extends Omit<Partition, 'name' | 'absentNodes'> {
  readonly Priority?: number;
}

function createAllowListSetting(listType: ValueType<readonly string[]>, subjects: string): Setting<readonly string[]> {
  return { type: value.createOptionalType(/^all$/i, listType), description: `The only ${subjects} that may use it` };
}

function createBooleanSetting(description: string): Setting<boolean> {
  return { type: value.BOOLEAN_TYPE, default: false, description: description };
}

const SHARING_MODE_TYPE = createEnumType(['NO', 'EXCLUSIVE', 'YES', 'FORCE']);

const DEFAULT_JOBS_PER_RESOURCE = 4;

/** Slurm reads a job count that is too low as NO. */
const OVERSUBSCRIBE_TYPE: ValueType<Partition['OverSubscribe']> = {
  parse(text, context) {
    const [modeText, countText] = text.split(':');
    const mode = SHARING_MODE_TYPE.parse(modeText, context);
    if (mode !== 'YES' && mode !== 'FORCE') return mode;
    const jobCount = countText === undefined ? DEFAULT_JOBS_PER_RESOURCE : parseLeadingInteger(countText, context);
    if (jobCount < (mode === 'YES' ? 2 : 1)) return 'NO';
    const appliesTo = (scenario: Scenario): boolean =>
      scenario.config.SelectType === 'select/linear' && (mode === 'FORCE' || hasOversubscribingJobs(scenario));
    if (jobCount > 1)
      reportUnmodelled(
        { feature: 'oversubscription under select/linear', affects: 'timing', appliesTo },
        `${mode}:${jobCount}`,
        context,
      );
    return `${mode}:${jobCount}`;
  },
  format: String,
  choices: ['NO', 'EXCLUSIVE', 'YES', 'FORCE'],
};

/** Unlike the cluster-wide OverTimeLimit, Slurm parses this one with strtol. */
const OVER_TIME_LIMIT_TYPE: ValueType<number> = {
  ...CONF_COUNT_OR_UNLIMITED_TYPE,
  parse(text, context) {
    if (!/^\d/.test(text)) return CONF_COUNT_OR_UNLIMITED_TYPE.parse(text, context);
    const minutes = parseLeadingInteger(text, context);
    return minutes >= UINT16_MAX ? UNLIMITED : minutes;
  },
};

/** Seconds. slurmsim also takes HH:MM:SS, which Slurm does not. */
const GRACE_TIME_TYPE: ValueType<number> = {
  parse: (text, context) => (text.includes(':') ? value.SECONDS_TYPE : CONF_COUNT_TYPE).parse(text, context),
  format: String,
};

const SUBMIT_HOSTS_TYPE = value.createOptionalType<readonly string[]>(/^(?:|all|\(null\))$/i, {
  parse(text, context) {
    context.reportCaveat(
      'the submit host is unknown; it is assumed to be in AllocNodes of the default partition and no other',
    );
    return expandHostlist(text);
  },
  format: foldHostlist,
});

const PRIORITY_TYPE = createConfIntegerType(0, UINT16_MAX);

export const PARTITION_SETTINGS = new SettingTable<PartitionLine>({
  displayName: 'a partition',
  settings: {
    Nodes: { type: value.NODE_LIST_TYPE, default: [], description: 'Its nodes, or ALL' },
    Default: createBooleanSetting('Whether jobs that specify no partition use it'),
    State: {
      type: value.replaceBeforeParsing(
        /^(up|down|drain|inactive).+/i,
        '$1',
        createEnumType(['UP', 'DOWN', 'DRAIN', 'INACTIVE']),
      ),
      default: 'UP',
      description: 'Whether it accepts and starts jobs',
    },
    Alternate: { type: value.NAME_TYPE, description: 'Where new jobs go while it is drained or inactive' },
    AllocNodes: { type: SUBMIT_HOSTS_TYPE, description: 'The only hosts from which jobs may be submitted to it' },
    AllowAccounts: createAllowListSetting(value.ACCOUNTING_NAME_LIST_TYPE, 'accounts'),
    AllowGroups: createAllowListSetting(value.NAME_LIST_TYPE, 'Unix groups'),
    AllowQos: createAllowListSetting(value.ACCOUNTING_NAME_LIST_TYPE, 'QOSs'),
    DenyAccounts: { type: value.ACCOUNTING_NAME_LIST_TYPE, description: 'Accounts that may not use it' },
    DenyQos: { type: value.ACCOUNTING_NAME_LIST_TYPE, description: 'QOSs that may not use it' },
    DefaultTime: {
      type: value.createOptionalType(/^(?:|none)$/i, value.MINUTES_TYPE),
      description: 'The time limit of a job that specifies none',
    },
    MaxTime: { type: value.MINUTES_TYPE, default: UNLIMITED, description: 'Maximum time limit' },
    MaxCPUsPerNode: {
      type: CONF_COUNT_OR_UNLIMITED_TYPE,
      default: UNLIMITED,
      description: 'Maximum CPUs of a node for all its jobs',
    },
    MaxNodes: { type: CONF_COUNT_OR_UNLIMITED_TYPE, default: UNLIMITED, description: 'Maximum nodes for a job' },
    MinNodes: { type: CONF_COUNT_TYPE, default: 0, description: 'Minimum nodes for a job' },
    ...RESOURCE_DEFAULTS,
    DisableRootJobs: {
      type: value.BOOLEAN_TYPE,
      description: "Whether it rejects root's jobs, if not as the cluster does",
    },
    ExclusiveUser: createBooleanSetting("Whether a node runs only one user's jobs at a time"),
    GraceTime: { type: GRACE_TIME_TYPE, default: 0, description: 'Seconds that a preempted job may continue to run' },
    Hidden: createBooleanSetting('Whether sinfo and squeue hide it'),
    LLN: createBooleanSetting('Whether jobs go to the least loaded nodes'),
    OverSubscribe: {
      type: OVERSUBSCRIBE_TYPE,
      default: 'NO',
      aliases: ['Shared'],
      description: 'EXCLUSIVE gives jobs whole nodes',
    },
    OverTimeLimit: {
      type: value.createOptionalType(/^none$/i, OVER_TIME_LIMIT_TYPE),
      description: 'Minutes that a job may run past its limit',
    },
    PowerDownOnIdle: createBooleanSetting('Whether a node is powered down as soon as its jobs have ended'),
    PreemptMode: { type: PARTITION_PREEMPT_MODE_TYPE, description: 'What happens to its jobs when they are preempted' },
    Priority: { type: PRIORITY_TYPE, description: 'Sets both PriorityJobFactor and PriorityTier' },
    PriorityJobFactor: { type: PRIORITY_TYPE, default: 1, description: "Its factor in a job's priority" },
    PriorityTier: { type: PRIORITY_TYPE, default: 1, description: 'Jobs of a higher tier are tried first' },
    QOS: { type: value.ACCOUNTING_NAME_TYPE, description: 'A QOS whose limits apply to all its jobs' },
    ReqResv: createBooleanSetting('Whether jobs need a reservation'),
    ResumeTimeout: { type: POWER_TIMEOUT_TYPE, description: 'Seconds after which a booting node is DOWN' },
    RootOnly: createBooleanSetting('Whether only root may submit to it'),
    SelectTypeParameters: {
      type: value.createOptionalType(/^(?:|none)$/i, SELECT_FLAGS_TYPE),
      description: "Its unit of allocation, if not the cluster's",
    },
    SuspendTime: { type: SUSPEND_TIME_TYPE, description: 'Idle seconds after which a node is powered down' },
    SuspendTimeout: { type: POWER_TIMEOUT_TYPE, description: 'Seconds that a node takes to power down' },
    Topology: {
      type: value.createOptionalType(/^(?:|\(null\))$/, value.NAME_TYPE),
      description: "Its entry in `topologies`, if it does not have the cluster's default topology",
    },
    TRESBillingWeights: {
      type: value.TRES_WEIGHTS_TYPE,
      description: 'What each TRES costs, for fair-share and billing limits',
    },
  },
  inert: {
    'binding of tasks inside an allocation that has been made': 'CpuBind',
  },
  unmodelled: {
    Exclusive: { feature: 'Exclusive (OverSubscribe=EXCLUSIVE and ExclusiveUser are)' },
    ExclusiveTopo: { feature: 'exclusive use of a topology block', affects: 'timing' },
    MaxCPUsPerSocket: { feature: 'a limit on CPUs in each socket', inactiveValues: /^(?:unlimited|infinite|-1)$/i },
  },
  derived: 'NodeSets PartitionName TotalCPUs TotalNodes TRES',
});

/** slurmctld ignores these keys in PartitionName=DEFAULT. */
export const KEYS_WITHOUT_DEFAULT = [
  'DisableRootJobs',
  'ExclusiveTopo',
  'ExclusiveUser',
  'SelectTypeParameters',
  'SuspendTime',
];

export const NOT_INHERITED_NOTE = 'Slurm ignores it in PartitionName=DEFAULT; set it on each partition';

/** Replaces the legacy `Priority` with `PriorityJobFactor` and `PriorityTier`, unless those are set. */
export function expandLegacyPriority({
  Priority,
  ...draft
}: SettingsDraft<PartitionLine>): SettingsDraft<Omit<Partition, 'name'>> {
  return Priority === undefined ? draft : { PriorityJobFactor: Priority, PriorityTier: Priority, ...draft };
}
