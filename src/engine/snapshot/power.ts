// The power state of the nodes at the start of a scenario, or at the time of its snapshot.
import type { NodeIndex } from '../../model/cluster.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import type { Instant } from '../../model/units.ts';
import { NodePower } from '../state/node-power.ts';
import type { State } from '../state/state.ts';

/** To be called before the jobs of `snapshot` are restored. */
export function restorePower(state: State, snapshot: Snapshot | undefined): void {
  const { setup, powerPolicy } = state.cluster;
  const now = Math.max(0, snapshot?.at ?? 0);
  const power = new NodePower(setup.nodes.length, now);
  state.power = power;
  const busyNodes = new Set<NodeIndex>();
  const bootStarts = new Map<NodeIndex, Instant>();
  for (const { run, state: jobState } of snapshot?.jobs ?? []) {
    for (const { node } of run?.shares ?? []) {
      if (jobState === 'CONFIGURING') bootStarts.set(node, run?.start ?? now);
      else busyNodes.add(node);
    }
  }
  for (const [node, { State, PowerState, LastBusyTime = now }] of setup.nodes.entries()) {
    const initialState = PowerState ?? (State === 'CLOUD' ? 'POWERED_DOWN' : undefined);
    if (initialState === 'POWER_DOWN') power.flaggedNodes.add(node);
    // The clients run one after another, so a job can be shown on a node that had not booted yet.
    if (initialState === undefined || initialState === 'POWER_DOWN' || busyNodes.has(node))
      power.changeTimes[node] = Math.min(now, LastBusyTime);
    else if (initialState === 'POWERING_DOWN' && !bootStarts.has(node)) {
      power.setState(node, initialState, Math.min(now, LastBusyTime + powerPolicy.suspendTimes[node] + 1));
      state.setNodeWithheld(node, true);
    } else
      power.setState(node, initialState === 'POWERING_UP' ? initialState : 'POWERED_DOWN', bootStarts.get(node) ?? now);
  }
}
