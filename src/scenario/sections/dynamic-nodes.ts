// Finds the nodes that events create. The engine's node indices are fixed, so they are absent nodes from the start.
import type { Node } from '../../model/cluster.ts';
import { listCreatedNodes } from '../../slurm/commands/scontrol.ts';
import { splitShellArgs } from '../../slurm/getopt.ts';
import { checkSize } from '../../slurm/size-limits.ts';
import { catchBadValue } from '../../util/bad-value.ts';
import { getValue, type Mapping } from '../tree.ts';
import type { ParseContext } from './settings.ts';

/** As in Slurm, dynamic nodes follow the others. `readEvents` reports the errors of their commands. */
export function appendCreatedNodes(
  nodes: Node[],
  root: Mapping,
  { nodes: names, clock, diagnostics }: ParseContext,
): Node[] {
  const events = getValue(root, 'events');
  if (events?.kind !== 'list') return nodes;
  const context = { nodes: names, clock, reportCaveat: () => {}, reportNote: () => {} };
  const createdNodes = events.items.flatMap((event) => {
    const command = event.kind === 'map' ? getValue(event, 'command') : undefined;
    if (command?.kind !== 'text' || !/^\s*scontrol\s.*node/is.test(command.text)) return [];
    return catchBadValue(() => listCreatedNodes(splitShellArgs(command.text).slice(1), context)) ?? [];
  });
  if (createdNodes.length === 0) return nodes;
  const nodesByName = new Map(nodes.map((node) => [node.name, node]));
  for (const node of createdNodes)
    nodesByName.getOrInsert(node.name, { ...node, definitionIndex: nodesByName.size, State: 'DOWN', isAbsent: true });
  diagnostics.readOrAbort(events, () => checkSize('nodes', nodesByName.size));
  return [...nodesByName.values()];
}
