// A node as slurmctld would send it to a client.

import { type Journal, listNodeReservations, type NodeShare, type Simulation } from '../engine/query.ts';
import type { Node, NodeIndex } from '../model/cluster.ts';
import type { Instant } from '../model/units.ts';

export interface NodeView {
  readonly index: NodeIndex;
  readonly node: Node;
  readonly baseState: 'DOWN' | 'IDLE' | 'ALLOCATED' | 'MIXED';
  /** In the order that scontrol lists them. */
  readonly flags: readonly NodeFlag[];
  /** Excludes specialized cores. */
  readonly effectiveCpuCount: number;
  readonly allocatedCpuCount: number;
  readonly allocatedMemoryMiB: number;
  readonly shares: readonly NodeShare[];
  readonly reservation: string | undefined;
  readonly reason: string | undefined;
  /** When a command set `reason`. */
  readonly reasonAt: Instant | undefined;
}

/** The bit of each flag in Slurm's numeric node state. */
// biome-ignore format: a table
const BIT_BY_FLAG = {
  RESERVED: 5, CLOUD: 7, DRAIN: 9, COMPLETING: 10, NOT_RESPONDING: 11, POWERED_DOWN: 12, POWERING_UP: 14,
  MAINTENANCE: 15, POWERING_DOWN: 18, PLANNED: 21, POWER_DOWN: 23, DYNAMIC_NORM: 26,
};

type NodeFlag = keyof typeof BIT_BY_FLAG;

/** sinfo prints the first of these that applies. */
const SUFFIX_BY_FLAG = { MAINTENANCE: '$', POWERING_UP: '#', POWERING_DOWN: '%', POWERED_DOWN: '~', POWER_DOWN: '!' };

export function createNodeViews({ state, scenario }: Simulation): NodeView[] {
  const { setup, hardware } = state.cluster;
  const journal = state.journal as Journal;
  const sharesByNode = setup.nodes.map((): NodeShare[] => []);
  for (const { run } of state.runningJobs.jobs)
    for (const share of run.allocation.shares) sharesByNode[share.node].push(share);
  // In Slurm a DOWN node keeps its DRAIN flag. The engine does not track that, so it is rebuilt from the journal.
  const drained = new Set(scenario.nodes.flatMap(({ State }, index) => (State === 'DRAIN' ? index : [])));
  const reasonTimes = new Map<NodeIndex, Instant>();
  for (const {
    at,
    event: { command },
  } of journal.commands) {
    if (command.kind !== 'update-nodes') continue;
    for (const index of command.nodes) {
      if (command.changes.Reason) reasonTimes.set(index, at);
      if (command.state === 'DRAIN') drained.add(index);
      if (command.state === 'RESUME' || command.state === 'UNDRAIN') drained.delete(index);
    }
  }

  return setup.nodes.map((node, index) => {
    const effectiveCpuCount = hardware.kindByNode[index].cpuCount;
    const shares = sharesByNode[index];
    const allocatedCpuCount = shares.length === 0 ? 0 : effectiveCpuCount - state.nodeUsage.countFreeCpus(index);
    const allocationState =
      shares.length === 0 ? 'IDLE' : allocatedCpuCount < effectiveCpuCount ? 'MIXED' : 'ALLOCATED';
    const nodeReservations = listNodeReservations(state, index);
    const powerState = state.power?.states[index];
    const isFlagSet: Record<NodeFlag, boolean> = {
      CLOUD: node.State === 'CLOUD',
      COMPLETING: state.completions.length > 0 && state.completingNodes.has(index),
      DRAIN: state.drainedNodes.has(index) || (state.downNodes.has(index) && drained.has(index)),
      DYNAMIC_NORM: node.Dynamic === true,
      MAINTENANCE: nodeReservations.some(({ flags }) => flags.includes('MAINT')),
      POWER_DOWN: state.power?.flaggedNodes.has(index) === true,
      POWERED_DOWN: powerState === 'POWERED_DOWN',
      RESERVED: nodeReservations.length > 0,
      NOT_RESPONDING: powerState === 'POWERING_UP',
      PLANNED: journal.plannedNodes.has(index) && allocationState !== 'ALLOCATED',
      POWERING_UP: powerState === 'POWERING_UP',
      POWERING_DOWN: powerState === 'POWERING_DOWN',
    };
    return {
      index,
      node,
      baseState: state.downNodes.has(index) ? 'DOWN' : allocationState,
      flags: (Object.keys(isFlagSet) as NodeFlag[]).filter((flag) => isFlagSet[flag]),
      effectiveCpuCount,
      allocatedCpuCount,
      allocatedMemoryMiB: shares.reduce((sum, { memoryMiB }) => sum + memoryMiB, 0),
      shares,
      reservation: nodeReservations.at(-1)?.name,
      reason: state.nodeReasons.get(index),
      reasonAt: reasonTimes.get(index),
    };
  });
}

export function hasAllocation({ baseState }: NodeView): boolean {
  return baseState === 'ALLOCATED' || baseState === 'MIXED';
}

const ABBREVIATIONS: Readonly<Record<string, string>> = {
  allocated: 'alloc',
  mixed: 'mix',
  completing: 'comp',
  draining: 'drng',
  drained: 'drain',
  reserved: 'resv',
  planned: 'plnd',
};

function getStateName(view: NodeView): string {
  const { baseState, flags } = view;
  const isCompleting = flags.includes('COMPLETING');
  if (flags.includes('DRAIN')) return hasAllocation(view) || isCompleting ? 'draining' : 'drained';
  return isCompleting && (baseState === 'IDLE' || baseState === 'MIXED') ? 'completing' : baseState.toLowerCase();
}

/** The state as sinfo prints it. The suffix `-` means PLANNED, and `+` COMPLETING. */
export function formatNodeState(view: NodeView): string {
  const hasFlag = (flag: NodeFlag): boolean => view.flags.includes(flag);
  const stateName = getStateName(view);
  if (hasFlag('MAINTENANCE') && view.baseState === 'IDLE' && !hasFlag('DRAIN')) return 'maint';
  const suffix = Object.entries(SUFFIX_BY_FLAG).find(([flag]) => hasFlag(flag as NodeFlag))?.[1];
  if (suffix !== undefined) return stateName + suffix;
  if (stateName === 'allocated' && hasFlag('COMPLETING')) return 'allocated+';
  if (stateName === 'idle' && hasFlag('RESERVED')) return 'reserved';
  if (!hasFlag('PLANNED')) return stateName;
  return { idle: 'planned', mixed: 'mixed-' }[stateName] ?? stateName;
}

export function formatCompactNodeState(view: NodeView): string {
  return formatNodeState(view).replace(/\w+/, (stateName) => ABBREVIATIONS[stateName] ?? stateName);
}

/** A sort key with the same order as Slurm's numeric node states. */
export function computeStateRank({ baseState, flags }: NodeView): number {
  return flags.reduce(
    (sum, flag) => sum + 2 ** BIT_BY_FLAG[flag],
    ['DOWN', 'IDLE', 'ALLOCATED', 'MIXED'].indexOf(baseState),
  );
}
