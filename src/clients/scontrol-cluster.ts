// The records of `scontrol show node`, `partition` and `reservation`.

import { computeBilling, type ReadonlyState, type Reservation, sumShareTres } from '../engine/query.ts';
import type { Partition } from '../model/cluster.ts';
import type { ReservationFlag } from '../model/command.ts';
import { countSpecializedCoresBySocket } from '../model/specialized-cores.ts';
import { BILLING, CPU, MEM, NODE } from '../model/tres.ts';
import { UNLIMITED } from '../model/units.ts';
import { formatDate } from '../slurm/calendar.ts';
import { formatDuration, formatMinutes } from '../slurm/duration.ts';
import { formatGres, formatLicenses } from '../slurm/gres.ts';
import { formatIndices } from '../slurm/hostlist.ts';
import { formatAllocatedTres } from '../slurm/tres.ts';
import { NULL } from './format.ts';
import { formatNodeIndices } from './job-view.ts';
import type { NodeView } from './node-view.ts';
import type { ScontrolRecord } from './scontrol-job.ts';

const formatYesNo = (value: boolean): string => (value ? 'YES' : 'NO');
const formatLimit = (value: number | undefined): string | number => (value && value < UNLIMITED ? value : 'UNLIMITED');

/** A node's billing TRES is the maximum over its `partitions`. */
function computeConfiguredTres(
  { cluster }: ReadonlyState,
  { index, node, effectiveCpuCount }: NodeView,
  partitions: readonly number[],
): number[] {
  const tres = cluster.tres.createZeros();
  [tres[CPU], tres[MEM]] = [effectiveCpuCount, node.RealMemory];
  for (const [model, count] of cluster.hardware.kindByNode[index].gresCounts.entries()) {
    for (const tresIndex of cluster.hardware.gresModels[model].tresIndices) tres[tresIndex] += count;
  }
  tres[BILLING] = Math.floor(Math.max(0, ...partitions.map((partition) => computeBilling(cluster, partition, tres))));
  return tres;
}

export function createNodeRecord(state: ReadonlyState, view: NodeView): ScontrolRecord {
  const { setup, hardware, tres } = state.cluster;
  const { node, index, reason, reasonAt } = view;
  const partitions = [...setup.partitions.keys()].filter((partitionIndex) =>
    hardware.partitionNodes[partitionIndex].has(index),
  );
  const allocatedTres = sumShareTres(state.cluster, view.shares);
  [allocatedTres[CPU], allocatedTres[NODE]] = [view.allocatedCpuCount, 0];
  const configuredTres = computeConfiguredTres(state, view, partitions);
  const reasonSuffix = reasonAt === undefined ? '' : ` [root@${formatDate(reasonAt, state.calendar)}]`;
  return [
    { NodeName: node.name, CoresPerSocket: node.CoresPerSocket },
    { CPUAlloc: view.allocatedCpuCount, CPUEfctv: view.effectiveCpuCount, CPUTot: node.CPUs },
    { AvailableFeatures: node.Features.join() || NULL },
    { ActiveFeatures: node.Features.join() || NULL },
    { Gres: formatGres(node.Gres) || NULL },
    { NodeHostName: node.name },
    { RealMemory: node.RealMemory, AllocMem: view.allocatedMemoryMiB, Sockets: node.Sockets },
    {
      CoreSpecCount: countSpecializedCoresBySocket(node).reduce((sum, count) => sum + count) || undefined,
      CPUSpecList: node.CpuSpecList && formatIndices(node.CpuSpecList),
      MemSpecLimit: node.MemSpecLimit || undefined,
    },
    {
      State: [view.baseState, ...view.flags].join('+'),
      ThreadsPerCore: node.ThreadsPerCore,
      TmpDisk: node.TmpDisk,
      Weight: node.Weight,
      MCS_label: 'N/A',
    },
    { Partitions: partitions.map((partitionIndex) => setup.partitions[partitionIndex].name).join() || undefined },
    { CfgTRES: formatAllocatedTres(tres.names, configuredTres) },
    {
      AllocTRES: formatAllocatedTres(
        tres.names,
        hardware.isLinear && view.shares.length > 0 ? configuredTres : allocatedTres,
      ),
    },
    { Reason: reason && reason + reasonSuffix },
    { ReservationName: view.reservation },
  ];
}

export function createPartitionRecord(state: ReadonlyState, index: number): ScontrolRecord {
  const { cluster } = state;
  const partition = cluster.setup.partitions[index];
  const { AllowAccounts, DenyAccounts, AllowQos, DenyQos, DefaultTime, OverTimeLimit, DefCpuPerGPU, DefMemPerGPU } =
    partition;
  const totals = cluster.hardware.partitionTres[index].slice();
  totals[BILLING] = Math.floor(computeBilling(cluster, index, totals));
  const perGpu = Object.entries({ DefCpuPerGPU, DefMemPerGPU }).flatMap((pair) => (pair[1] ? pair.join('=') : []));
  const getMemoryField = (setting: 'DefMemPer' | 'MaxMemPer'): ScontrolRecord[number] =>
    partition[`${setting}CPU`]
      ? { [`${setting}CPU`]: partition[`${setting}CPU`] }
      : { [`${setting}Node`]: formatLimit(partition[`${setting}Node`]) };
  return [
    { PartitionName: partition.name },
    {
      AllowGroups: partition.AllowGroups?.join() ?? 'ALL',
      ...(DenyAccounts && !AllowAccounts
        ? { DenyAccounts: DenyAccounts.join() }
        : { AllowAccounts: AllowAccounts?.join() ?? 'ALL' }),
      ...(DenyQos && !AllowQos ? { DenyQos: DenyQos.join() } : { AllowQos: AllowQos?.join() ?? 'ALL' }),
    },
    {
      AllocNodes: 'ALL',
      Alternate: partition.Alternate,
      Default: formatYesNo(index === cluster.defaultPartition),
      QoS: partition.QOS ?? 'N/A',
    },
    {
      DefaultTime: DefaultTime === undefined ? 'NONE' : formatMinutes(DefaultTime),
      ExclusiveUser: formatYesNo(partition.ExclusiveUser),
      GraceTime: partition.GraceTime,
      Hidden: formatYesNo(partition.Hidden),
    },
    {
      MaxNodes: formatLimit(partition.MaxNodes),
      MaxTime: formatMinutes(partition.MaxTime),
      MinNodes: partition.MinNodes,
      LLN: formatYesNo(partition.LLN),
      MaxCPUsPerNode: formatLimit(partition.MaxCPUsPerNode),
    },
    { Nodes: formatNodeIndices(state, partition.Nodes) || NULL },
    {
      PriorityJobFactor: partition.PriorityJobFactor,
      PriorityTier: partition.PriorityTier,
      RootOnly: formatYesNo(partition.RootOnly),
      ReqResv: formatYesNo(partition.ReqResv),
      OverSubscribe: partition.OverSubscribe,
    },
    {
      OverTimeLimit: OverTimeLimit === undefined ? 'NONE' : OverTimeLimit && formatLimit(OverTimeLimit),
      PreemptMode: partition.PreemptMode ?? cluster.config.PreemptMode,
    },
    {
      State: partition.State,
      TotalCPUs: partition.Nodes.reduce((sum, node) => sum + cluster.setup.nodes[node].CPUs, 0),
      TotalNodes: partition.Nodes.length,
      SelectTypeParameters: partition.SelectTypeParameters?.join().toUpperCase() || 'NONE',
    },
    { JobDefaults: perGpu.join() || NULL },
    { ...getMemoryField('DefMemPer'), ...getMemoryField('MaxMemPer') },
    { TRES: formatAllocatedTres(cluster.tres.names, totals) || NULL },
    ...(cluster.hasPowerSaving ? [createPowerFields(partition)] : []),
  ];
}

function createPowerFields(partition: Partition): ScontrolRecord[number] {
  const { ResumeTimeout = 'GLOBAL', SuspendTimeout = 'GLOBAL', SuspendTime = 'GLOBAL', PowerDownOnIdle } = partition;
  return {
    ResumeTimeout,
    SuspendTimeout,
    SuspendTime: SuspendTime === UNLIMITED ? 'INFINITE' : SuspendTime,
    PowerDownOnIdle: formatYesNo(PowerDownOnIdle),
  };
}

// biome-ignore format: in Slurm's order
const FLAGS: readonly ReservationFlag[] = [
  'MAINT', 'FLEX', 'OVERLAP', 'IGNORE_JOBS', 'DAILY', 'WEEKLY', 'SPEC_NODES', 'ALL_NODES', 'STATIC', 'PART_NODES', 'NO_HOLD_JOBS_AFTER_END', 'MAGNETIC',
];

export function createReservationRecord(state: ReadonlyState, reservation: Reservation): ScontrolRecord {
  const { start, end, Licenses } = reservation;
  const indices = reservation.nodes.toArray();
  const kinds = indices.map((node) => state.cluster.hardware.kindByNode[node]);
  return [
    {
      ReservationName: reservation.name,
      StartTime: formatDate(start, state.calendar),
      EndTime: formatDate(end, state.calendar),
      Duration: formatDuration(end - start),
    },
    {
      Nodes: formatNodeIndices(state, indices) || NULL,
      NodeCnt: indices.length,
      CoreCnt: kinds.reduce((sum, { node }) => sum + node.Sockets * node.CoresPerSocket, 0),
      Features: NULL,
      PartitionName: reservation.PartitionName ?? NULL,
      Flags: FLAGS.filter((flag) => reservation.flags.includes(flag)).join(),
    },
    { TRES: `cpu=${kinds.reduce((sum, { node }) => sum + node.CPUs, 0)}` },
    {
      Users: reservation.Users?.join() || NULL,
      Groups: reservation.Groups?.join() || NULL,
      Accounts: reservation.Accounts?.join() || NULL,
      Licenses: Licenses ? formatLicenses(Licenses) : NULL,
      State: start <= state.now && state.now <= end ? 'ACTIVE' : 'INACTIVE',
    },
  ];
}
