// Classifies every field that `scontrol show` prints for a job, node, licence or reservation as read, inert or
// unmodelled. An unclassified field is reported as if unmodelled. Partitions use PARTITION_SETTINGS instead.
import { formatNotModelled } from '../settings/table.ts';
import { dropPlaceholder } from './scontrol-records.ts';

export interface FieldClasses {
  readonly read: readonly string[];
  /** Maps the reason why fields cannot change a result to their whitespace-separated names. */
  readonly inert: Readonly<Record<string, string>>;
  /** Maps a field to its feature, and to the values that disable it (default: 0 and No). An empty value always does. */
  readonly unmodelled: Readonly<Record<string, readonly [feature: string, inactiveValues?: RegExp]>>;
}

export interface UnreadField {
  readonly key: string;
  /** Never includes the field's value, which may contain a private name. */
  readonly message: string;
}

/** Finds the fields of a record that can change a result and are not read. */
export type FieldAudit = (fields: ReadonlyMap<string, string>) => UnreadField[];

function createFieldAudit({ read, inert, unmodelled }: FieldClasses): FieldAudit {
  const ignoredKeys = new Set([...read, ...Object.values(inert).flatMap((keys) => keys.split(/\s+/))]);
  return (fields) => {
    const unread: UnreadField[] = [];
    for (const [key, text] of fields) {
      // A key that does not start with a capital letter is part of the preceding value.
      if (ignoredKeys.has(key) || !/^[A-Z][\w:/]*$/.test(key) || dropPlaceholder(text) === undefined) continue;
      const [feature, inactiveValues] = Object.hasOwn(unmodelled, key) ? unmodelled[key] : [];
      if ((inactiveValues ?? /^(?:0|no)$/i).test(text)) continue;
      unread.push({
        key,
        message: feature ? formatNotModelled(feature) : 'scontrol prints this field, and it is not read',
      });
    }
    return unread;
  };
}

// biome-ignore format: keeps several field names on each line
export const JOB_FIELDS = [
  'Account', 'AccrueTime', 'AllocTRES', 'ArrayJobId', 'ArrayTaskId', 'ArrayTaskThrottle', 'CPUs/Task', 'Contiguous',
  'CoreSpec', 'CpusPerTres', 'Deadline', 'Dependency', 'EligibleTime', 'EndTime', 'ExcNodeList', 'Exclusive',
  'ExitCode', 'Extra', 'Features', 'Gres', 'GresEnforceBind', 'GroupId', 'JobId', 'JobState', 'KillOInInvalidDependent',
  'KillOnInvalidDependent', 'LastSchedEval', 'Licenses', 'LicensesAlloc', 'MemPerTres', 'MinCPUsNode', 'MinMemoryCPU',
  'MinMemoryNode', 'MinTmpDiskNode', 'Nice', 'NodeList', 'NtasksPerN:B:S:C', 'NtasksPerTRES', 'NumCPUs', 'NumNodes',
  'NumTasks', 'OverSubscribe', 'Partition', 'PreemptTime', 'Prefer', 'Priority', 'QOS', 'ReqB:S:C:T', 'ReqNodeList',
  'ReqTRES', 'Requeue', 'Reservation', 'Restarts', 'RunTime', 'Shared', 'Socks/Node', 'SpreadJob', 'StartTime',
  'SubmitTime', 'Switches', 'TRES', 'ThreadSpec', 'TimeLimit', 'TimeMin', 'TresPerJob', 'TresPerNode',
  'TresPerSocket', 'TresPerTask', 'ConsolidateSegments', 'SegmentSize', 'SpreadSegments',
  'HetJobId', 'HetJobOffset',
] as const;

export const auditJobFields = createFieldAudit({
  read: [...JOB_FIELDS, 'UserId', 'Reason', 'Nodes', 'CPU_IDs', 'Mem', 'GRES', 'GRES_IDX'],
  inert: {
    'is free text that no scheduler reads': 'AdminComment Comment KV SystemComment',
    'identifies the job or its origin': 'AllocNode:Sid BatchHost FedOrigin HetJobIdSet SLUID WCKey',
    'is used only when the job is launched': `Command Container ContainerID ContainerType GresAllowTaskSharing Layout
      MailType MailUser MaxPids Network OOMKillStep RelayIO ResvPorts Runtime SELinuxContext StdErr StdIn StdOut
      StepMgrEnabled SubmitLine TresBind TresFreq WorkDir`,
    'records the past': 'DerivedExitCode FailedNode ResizeTime Scheduler SlurmRC',
    'is included in RunTime and EndTime': 'SecsPreSuspend SuspendTime',
    'repeats what other fields say': 'JOB_GRES MinMemoryTRES PreemptEligibleTime',
    "is backfill's plan, which each cycle makes again": 'SchedNodeList',
    'is covered by Requeue, which is 0 for an interactive job': 'BatchFlag',
    'is covered by EligibleTime, for the run that is queued': 'CronJob CrontabSpec',
    'selects the siblings in FedViableSiblings': 'ClusterFeatures FedActiveSiblings',
    'matters only for nodes whose features can change, which have a caveat': 'DelayBoot',
    'matters only under a setting that has a caveat (MCSPlugin)': 'MCS_label',
    'belongs to a plugin that Slurm has removed': 'Power SICP',
  },
  unmodelled: {
    BatchFeatures: ['choosing the first node by feature'],
    BurstBuffer: ['staging through burst buffers'],
    BurstBufferState: ['staging through burst buffers'],
    ExpeditedRequeue: ['an expedited requeue'],
    FedViableSiblings: ['starting on another cluster of a federation', /^[^,]*$/],
    GresEnforceLinks: ['enforcing the links between GPUs'],
    GresIgnoreLinks: ['ignoring the links between GPUs'],
    GresOneTaskPerSharing: ['one-task-per-sharing'],
    MemUpdate: ["changing a job's memory as it runs"],
    Reboot: ['rebooting nodes'],
  },
});

/** The fields of a node that are settings under the same name. */
export const NODE_SETTING_FIELDS = [
  'Sockets',
  'CoresPerSocket',
  'ThreadsPerCore',
  'RealMemory',
  'CoreSpecCount',
  'MemSpecLimit',
  'TmpDisk',
  'Weight',
  'Gres',
];

export const auditNodeFields = createFieldAudit({
  read: [
    ...NODE_SETTING_FIELDS,
    ...'NodeName CPUTot CPUSpecList Features AvailableFeatures ActiveFeatures State LastBusyTime SuspendTime CPUAlloc AllocMem GresUsed'.split(
      ' ',
    ),
  ],
  inert: {
    'identifies the machine or its software': `Arch BcastAddr InstanceId InstanceType NodeAddr NodeHostName OS Port
      TLSCertLastRenewal TLSCertTokenSet Version`,
    'is a measurement that no scheduler reads': `AveWatts BootTime CPUErr CPULoad CapWatts ConsumedJoules CurrentWatts
      ExtSensorsJoules ExtSensorsTemp ExtSensorsWatts FreeMem LowestJoules SlurmdStartTime`,
    'repeats what other fields say': 'AllocTRES Boards CPUEfctv CfgTRES',
    'repeats what jobs, partitions, reservations or switches say': 'Owner Partitions ReservationName Topology',
    'is used only by slurmd': 'CpuBind Parameters',
    'matters only once State shows it': 'MaxDrainedTres NextState',
  },
  unmodelled: {
    DrainedTRES: ['draining part of a node'],
    GresDrain: ['draining part of a node'],
    MCS_label: ['keeping a node for one MCS label'],
    RestrictedCoresPerGPU: ['keeping cores for GPU jobs'],
    ResumeAfterTime: ['resuming a node at a set time'],
  },
});

export const auditLicenseFields = createFieldAudit({
  read: ['LicenseName', 'Total', 'Used', 'LastDeficit'],
  inert: {
    'is Total less Used and LastDeficit': 'Free',
    'repeats what reservations say': 'Reserved',
    'describes how LastDeficit was computed': 'LastConsumed LastUpdate Remote',
  },
  unmodelled: { Mode: ['a hierarchical resource'] },
});

/** The fields of a reservation that are settings under the same name. */
export const RESERVATION_SETTING_FIELDS = [
  'PartitionName',
  'Users',
  'Accounts',
  'Groups',
  'Licenses',
  'Flags',
  'MaxStartDelay',
];

export const auditReservationFields = createFieldAudit({
  read: [...RESERVATION_SETTING_FIELDS, 'ReservationName', 'StartTime', 'EndTime', 'Nodes'],
  inert: {
    'repeats what other fields say': 'CoreCnt Duration NodeCnt NodeName State TRES',
    'was used to choose Nodes': 'Features',
    'belongs to a plugin that Slurm has removed': 'Watts',
    'matters only to jobs with a burst buffer, which have a caveat': 'BurstBuffer',
  },
  unmodelled: {
    AllowedPartitions: ['access to a reservation by partition'],
    CoreIDs: ['reserving part of a node', /^$/],
    QOS: ['access to a reservation by QOS'],
  },
});
