// scontrol create NodeName=… and scontrol delete NodeName=…
import { type Node, type NodeIndex, separateAbsentNodes } from '../../model/cluster.ts';
import type { DynamicNodeCommand } from '../../model/command.ts';
import type { SlurmError } from '../../model/reason.ts';
import { isNodeIdle } from '../jobs/completion.ts';
import { isActive } from '../resources/reservations.ts';
import type { State } from '../state/state.ts';
import { replaceSetup } from './setup.ts';

function findDeletionError(state: State, node: NodeIndex): SlurmError | undefined {
  const { Dynamic, isAbsent } = state.cluster.setup.nodes[node];
  if (isAbsent) return { code: 'invalid-node-name' };
  if (!Dynamic) return { details: ['Invalid node state specified'] };
  const isReserved = state.reservations.some(
    (reservation) => reservation.nodes.has(node) && isActive(state, reservation),
  );
  return isReserved || !isNodeIdle(state, node) ? { details: ['Requested nodes are busy'] } : undefined;
}

function findCreationError({ cluster }: State, node: NodeIndex): SlurmError | undefined {
  return cluster.setup.nodes[node].isAbsent ? undefined : { details: ['Node already exists in the node table'] };
}

/** An error for one node does not stop the command; the first one is returned. */
export function executeDynamicNodeCommand(state: State, command: DynamicNodeCommand): SlurmError | undefined {
  const { setup } = state.cluster;
  const isCreation = command.kind === 'create-nodes';
  const errors = command.nodes.map((node) => (isCreation ? findCreationError : findDeletionError)(state, node));
  const changedNodes = new Set(command.nodes.filter((_, index) => errors[index] === undefined));
  const changes: Partial<Node> = isCreation
    ? { ...command.settings, isAbsent: false }
    : { State: 'DOWN', isAbsent: true };
  const nodes = setup.nodes.map((node, index) => (changedNodes.has(index) ? { ...node, ...changes } : node));
  replaceSetup(state, {
    ...setup,
    nodes,
    partitions: setup.partitions.map((partition) => separateAbsentNodes(partition, nodes)),
  });
  for (const node of changedNodes) {
    state.setNodeState(node, changes.State === 'CLOUD' ? 'UP' : 'DOWN');
    if (state.power === undefined) continue;
    const power = state.modifyPower();
    power.setState(node, changes.State === 'CLOUD' || !isCreation ? 'POWERED_DOWN' : undefined, state.now);
    power.flaggedNodes.delete(node);
    state.setNodeWithheld(node, false);
  }
  state.markUpdated();
  return errors.find((error) => error !== undefined);
}
