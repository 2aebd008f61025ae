// scontrol create NodeName=…
import type { Node } from '../../model/cluster.ts';
import { BadValue } from '../../util/bad-value.ts';
import { completeNode, NODE_SETTINGS } from '../settings/node.ts';
import type { ReadContext } from '../settings/table.ts';
import { type Assignment, readAssignments } from './context.ts';

/** `assignments` are those other than NodeName. */
export function readNodeDefinition(assignments: readonly Assignment[], context: ReadContext): Omit<Node, 'name'> {
  const state = assignments.findLast(({ key }) => key.toLowerCase() === 'state')?.value ?? '';
  if (!/^(?:cloud|future)$/i.test(state)) {
    throw new BadValue(
      'scontrol create NodeName: expected State=CLOUD or State=FUTURE',
      'for a node that registers by itself, create it with State=FUTURE, and then set State=RESUME',
    );
  }
  const line = NODE_SETTINGS.applyDefaults(readAssignments(NODE_SETTINGS, assignments, context).draft);
  return { ...completeNode(line, (key, message) => context.reportNote(`${key}: ${message}`)), Dynamic: true };
}
