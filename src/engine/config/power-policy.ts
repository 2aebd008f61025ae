// The settings of power saving, resolved for each node.

import type { NodeIndex } from '../../model/cluster.ts';
import { hasSuspendTime, type PowerTimes } from '../../model/node-lifecycle.ts';
import type { Setup } from '../../model/scenario.ts';
import { UNLIMITED } from '../../model/units.ts';
import type { Hardware } from '../placement/nodes/hardware.ts';

/** The arrays are in seconds, by node. */
export interface PowerPolicy {
  /** UNLIMITED for a node that SuspendExcNodes or SuspendExcParts always excludes. */
  readonly suspendTimes: readonly number[];
  readonly suspendTimeouts: readonly number[];
  readonly resumeTimeouts: readonly number[];
  readonly bootDurations: readonly number[];
  /** The items of SuspendExcNodes that exclude only some of their nodes. */
  readonly partialExclusions: readonly { readonly nodes: readonly NodeIndex[]; readonly count: number }[];
}

export function isPowerSavingEnabled(setup: Setup): boolean {
  return hasSuspendTime(setup) || setup.nodes.some(({ PowerState }) => PowerState !== undefined);
}

function listTimesByNode({ config, partitions, nodes }: Setup, setting: keyof PowerTimes): number[] {
  const times = new Array<number | undefined>(nodes.length);
  for (const { Nodes, [setting]: seconds } of partitions)
    if (seconds !== undefined) for (const node of Nodes) times[node] = Math.max(times[node] ?? 0, seconds);
  return nodes.map((_, node) => times[node] ?? config[setting]);
}

export function createPowerPolicy(hardware: Hardware): PowerPolicy {
  const { setup } = hardware;
  const { config, partitions, nodes } = setup;
  const suspendTimes = listTimesByNode(setup, 'SuspendTime').map((seconds, node) => nodes[node].SuspendTime ?? seconds);
  const exclusions = config.SuspendExcNodes.map(({ nodes: names, count = UNLIMITED }) => ({
    nodes: names.flatMap((name) => hardware.findNodeIndex(name) ?? []),
    count,
  }));
  const isPartial = (exclusion: (typeof exclusions)[number]): boolean => exclusion.count < exclusion.nodes.length;
  const excludedNodes = [
    ...exclusions.flatMap((exclusion) => (isPartial(exclusion) ? [] : exclusion.nodes)),
    ...partitions.flatMap(({ name, Nodes }) => (config.SuspendExcParts.includes(name) ? Nodes : [])),
  ];
  for (const node of excludedNodes) suspendTimes[node] = UNLIMITED;
  return {
    suspendTimes,
    suspendTimeouts: listTimesByNode(setup, 'SuspendTimeout'),
    resumeTimeouts: listTimesByNode(setup, 'ResumeTimeout'),
    bootDurations: nodes.map(({ BootDuration }) => BootDuration ?? config.BootDuration),
    partialExclusions: exclusions.filter(isPartial),
  };
}
