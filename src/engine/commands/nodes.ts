// scontrol update NodeName=…

import type { NodeIndex } from '../../model/cluster.ts';
import type { NodeStateChange, SetupCommand } from '../../model/command.ts';
import type { PowerCommand } from '../../model/node-lifecycle.ts';
import type { SlurmError } from '../../model/reason.ts';
import { NodeSet } from '../common/node-set.ts';
import { evictJobs } from '../jobs/node-failure.ts';
import { isInService } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';
import { replaceUnavailableNodes } from '../timers/reservation-timers.ts';
import { applyChanges } from './changes.ts';
import { executePowerCommand, resetIdleNode } from './power.ts';
import { replaceSetup } from './setup.ts';

export function updateNodes(
  state: State,
  command: Extract<SetupCommand, { kind: 'update-nodes' }>,
): SlurmError | undefined {
  if (command.nodes.some((node) => state.cluster.setup.nodes[node].isAbsent)) return { code: 'invalid-node-name' };
  if (command.nodes.every((node) => !isValidChange(state, node, command.state)))
    return { details: ['Invalid node state specified'] };
  const { Reason, ...changes } = command.changes;
  const { setup, hardware } = state.cluster;
  const targetNodes = NodeSet.of(hardware.nodeCount, command.nodes);
  if (Object.keys(changes).length > 0) {
    replaceSetup(state, {
      ...setup,
      nodes: setup.nodes.map((node, index) => (targetNodes.has(index) ? applyChanges(node, changes) : node)),
    });
  }
  const reasons = new Map(state.nodeReasons);
  for (const node of command.nodes) {
    if (command.state !== undefined) changeNodeState(state, node, command.state);
    if (isInService(state, node)) reasons.delete(node);
    else if (typeof Reason === 'string') reasons.set(node, Reason);
  }
  state.setNodeReasons(reasons);
  for (const node of command.nodes) if (endsJobs(state, node, command.state)) evictJobs(state, node);
  state.power?.scheduleScan(state.now);
  for (const reservation of state.reservations) replaceUnavailableNodes(state, reservation);
  state.isPassRequested = true;
  state.markUpdated();
  return undefined;
}

function isPowerCommand(change: NodeStateChange | undefined): change is PowerCommand {
  return change?.startsWith('POWER_') === true;
}

function isValidChange(state: State, node: NodeIndex, change: NodeStateChange | undefined): boolean {
  if (isPowerCommand(change)) return state.cluster.hasPowerSaving;
  if (change !== 'RESUME' && change !== 'UNDRAIN') return true;
  return !isInService(state, node) || state.power?.states[node] === 'POWERING_DOWN';
}

/** Draining a node that has not booted also ends its jobs. */
function endsJobs({ power }: State, node: NodeIndex, change: NodeStateChange | undefined): boolean {
  return (
    change === 'DOWN' || change === 'POWER_DOWN_FORCE' || (change === 'DRAIN' && power?.states[node] !== undefined)
  );
}

function changeNodeState(state: State, node: NodeIndex, change: NodeStateChange): void {
  if (isPowerCommand(change)) {
    executePowerCommand(state, node, change);
    return;
  }
  if (change !== 'DOWN' && change !== 'DRAIN' && isValidChange(state, node, change))
    resetIdleNode(state, node, change === 'RESUME');
  if (change === 'DOWN' || (change !== 'RESUME' && state.downNodes.has(node))) state.setNodeState(node, 'DOWN');
  // A node with an invalid registration is drained again when it next registers.
  else if (change === 'DRAIN' || state.cluster.setup.nodes[node].invalidReason !== undefined)
    state.setNodeState(node, 'DRAIN');
  else state.setNodeState(node, 'UP');
}
