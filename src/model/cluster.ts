// Hardware and partitions. Fields keep slurm.conf's names.

import type { PreemptMode, ResourceDefaults, SelectFlag } from './config.ts';
import type { InitialPowerState, PowerTimes } from './node-lifecycle.ts';
import type { Instant, TresMap } from './units.ts';

/** An index into `Scenario.nodes`, which is in Slurm's node order. */
export type NodeIndex = number;

/** `gpu:a100:4`. In a request, `count` is per node, per task or per job, depending on the option. */
export interface GresCount {
  readonly name: string;
  readonly type?: string;
  readonly count: number;
}

/** CPUs, Sockets, CoresPerSocket and ThreadsPerCore are derived from one another as in slurmctld. */
export interface Node {
  readonly name: string;
  /** The index in order of definition, which orders node types of equal Weight. Defaults to node order. */
  readonly definitionIndex?: number;
  readonly CPUs: number;
  /** The total over all boards. */
  readonly Sockets: number;
  readonly CoresPerSocket: number;
  readonly ThreadsPerCore: number;
  /** MiB. */
  readonly RealMemory: number;
  readonly CoreSpecCount: number;
  /** The indices of the CPUs whose cores are reserved for the system. If it is set, CoreSpecCount is 0. */
  readonly CpuSpecList?: readonly number[];
  /** MiB. */
  readonly MemSpecLimit: number;
  /** MiB. */
  readonly TmpDisk: number;
  readonly Weight: number;
  readonly Features: readonly string[];
  /** In device order: GPU indices continue from one entry to the next. */
  readonly Gres: readonly GresCount[];
  /** For each GPU, its link count to every GPU of the node; -1 for itself. */
  readonly GpuLinks?: readonly (readonly number[])[];
  /** For each GPU, the cores that it has affinity to; empty if it has no affinity. */
  readonly GpuCores?: readonly (readonly number[])[];
  /** For each GPU, its shard or MPS units. If unset, the count in `Gres` is divided evenly. */
  readonly GpuShares?: readonly number[];
  /** With power saving, a CLOUD node is powered down at the start. Without it, it is assumed to have registered. */
  readonly State: 'IDLE' | 'DRAIN' | 'DOWN' | 'CLOUD';
  /** Seconds. These take precedence over the values of its partitions and of the cluster. */
  readonly BootDuration?: number;
  readonly SuspendTime?: number;
  /** At the start, as scontrol shows them. */
  readonly PowerState?: InitialPowerState;
  readonly LastBusyTime?: Instant;
  readonly Reason?: string;
  /** Whether `scontrol delete` may remove it. */
  readonly Dynamic?: boolean;
  /** Set for a dynamic node that is not created yet, or has been deleted. It keeps its index, and is DOWN. */
  readonly isAbsent?: boolean;
  /** Why slurmctld rejects its registration (INVALID_REG). It is then drained, and its GPUs are unusable. */
  readonly invalidReason?: string;
}

/** A line of topology.conf: a leaf switch lists nodes, and any other switch lists switches. */
export interface Switch {
  readonly name: string;
  readonly Nodes: readonly NodeIndex[];
  readonly Switches: readonly string[];
}

/** A BlockName line of topology.conf: a base block, such as one NVLink domain. */
export interface Block {
  readonly name: string;
  readonly Nodes: readonly NodeIndex[];
}

export interface BlockTopology {
  /** At least one, in order of definition, which determines the blocks of the larger sizes. */
  readonly blocks: readonly Block[];
  /** BlockSizes, in nodes; empty if it is not set. */
  readonly sizes: readonly number[];
}

/** A topology with neither switches nor blocks is flat. */
export interface Topology {
  /** Empty without topology/tree. */
  readonly switches: readonly Switch[];
  /** Absent without topology/block. */
  readonly blockTopology?: BlockTopology;
}

/** An unset `Allow…` list allows everyone. */
export interface Partition extends ResourceDefaults, Partial<PowerTimes> {
  readonly name: string;
  /** In ascending order. */
  readonly Nodes: readonly NodeIndex[];
  /** The absent nodes that are added to `Nodes` when they are created. */
  readonly absentNodes?: readonly NodeIndex[];
  readonly Default: boolean;
  readonly State: 'UP' | 'DOWN' | 'DRAIN' | 'INACTIVE';
  readonly Alternate?: string;
  /** The hosts from which jobs may be submitted to the partition. */
  readonly AllocNodes?: readonly string[];
  readonly AllowAccounts?: readonly string[];
  readonly AllowGroups?: readonly string[];
  readonly AllowQos?: readonly string[];
  readonly DenyAccounts?: readonly string[];
  readonly DenyQos?: readonly string[];
  /** Minutes. */
  readonly DefaultTime?: number;
  /** Minutes. */
  readonly MaxTime: number;
  readonly MaxCPUsPerNode: number;
  readonly MaxNodes: number;
  readonly MinNodes: number;
  readonly DisableRootJobs?: boolean;
  readonly ExclusiveUser: boolean;
  /** Seconds. */
  readonly GraceTime: number;
  readonly Hidden: boolean;
  readonly LLN: boolean;
  /** Up to n jobs share a core: with `YES:n` those that request `--oversubscribe`, and with `FORCE:n` all. */
  readonly OverSubscribe: 'NO' | 'EXCLUSIVE' | `YES:${number}` | `FORCE:${number}`;
  /** Minutes. */
  readonly OverTimeLimit?: number;
  readonly PowerDownOnIdle: boolean;
  readonly PreemptMode?: PreemptMode;
  readonly PriorityJobFactor: number;
  readonly PriorityTier: number;
  readonly QOS?: string;
  readonly ReqResv: boolean;
  readonly RootOnly: boolean;
  readonly SelectTypeParameters?: readonly SelectFlag[];
  /** A key of `Setup.topologies`. With any other name, the partition has the default topology. */
  readonly Topology?: string;
  /** The weight of memory is per MiB. */
  readonly TRESBillingWeights?: TresMap;
}

/** The count of `OverSubscribe`; 1 if it has none. */
export function getJobsPerCore({ OverSubscribe }: Partition): number {
  return Number(OverSubscribe.split(':')[1] ?? 1);
}

export function forcesOversubscription({ OverSubscribe }: Partition): boolean {
  return OverSubscribe.startsWith('FORCE');
}

/** Moves the nodes of `partition` between `Nodes` and `absentNodes`, to agree with `nodes`. */
export function separateAbsentNodes(partition: Partition, nodes: readonly Node[]): Partition {
  const { Nodes, absentNodes = [] } = partition;
  const isAbsent = (node: NodeIndex): boolean => nodes[node].isAbsent === true;
  if (absentNodes.length === 0 && !Nodes.some(isAbsent)) return partition;
  const members = [...new Set([...Nodes, ...absentNodes])].sort((a, b) => a - b);
  return { ...partition, Nodes: members.filter((node) => !isAbsent(node)), absentNodes: members.filter(isAbsent) };
}

/** Returns '' if there is no default partition. */
export function getDefaultPartitionName(partitions: readonly Partition[]): string {
  return partitions.find(({ Default }) => Default)?.name ?? '';
}

/**
 * A scenario has no submit host. It is assumed to be the first of the default partition's AllocNodes, or else a host
 * that no partition lists.
 */
export function isSubmitHostAllowed({ AllocNodes }: Partition, partitions: readonly Partition[]): boolean {
  if (AllocNodes === undefined) return true;
  const submitHost = (partitions.find(({ Default }) => Default) ?? partitions[0]).AllocNodes?.[0];
  return submitHost !== undefined && AllocNodes.includes(submitHost);
}

/** Whether jobs can start on `node` at the start of a scenario, if necessary after it has booted. */
export function isInService({ State }: Node): boolean {
  return State !== 'DOWN' && State !== 'DRAIN';
}
