// Reads the `nodes` section. A later entry updates the settings of earlier ones, per node.

import type { Node } from '../../model/cluster.ts';
import { compareHostnames, expandHostlist } from '../../slurm/hostlist.ts';
import { completeNode, findRegistrationError, NODE_SETTINGS } from '../../slurm/settings/node.ts';
import { parseName } from '../../slurm/settings/values.ts';
import { checkSize } from '../../slurm/size-limits.ts';
import { BadValue, createUnknownNameError, quoteInput } from '../../util/bad-value.ts';
import { memoize } from '../../util/memoize.ts';
import { mergeMappings } from '../merge.ts';
import { isOverride } from '../override.ts';
import { DEFAULT } from '../section-table.ts';
import { createMapping, expectMapping, type Mapping, type MappingEntry } from '../tree.ts';
import { createSettingContext, type ParseContext, readSettings, recordSettingSources } from './settings.ts';

/** The merged settings of the nodes that are listed in the same set of entries. */
interface NodeGroup {
  /** The last of those entries. */
  readonly entry: MappingEntry;
  readonly record: Mapping;
}

/** `isRegistered` is true for the nodes of a snapshot, whose registration slurmctld has already validated. */
export function readNodes(records: Mapping, parseContext: ParseContext, isRegistered: boolean): Node[] {
  const { diagnostics } = parseContext;
  const groups = groupNodes(records, parseContext);
  const getHardware = memoize((group: NodeGroup) => {
    const node = readGroup(group, parseContext) ?? createPlaceholderNode();
    return isRegistered ? node : registerNode(node, `nodes.${group.entry.key}`, parseContext);
  });
  let cpuCount = 0;
  for (const group of groups.values()) cpuCount += getHardware(group).CPUs;
  diagnostics.readOrAbort(records, () => checkSize('cpus', cpuCount));
  const nodes = Array.from(groups, ([name, group], definitionIndex): Node => {
    diagnostics.recordSource(`nodes.${name}`, group.entry);
    return { name, definitionIndex, ...getHardware(group) };
  });
  return nodes.sort((a, b) => compareHostnames(a.name, b.name));
}

function registerNode(node: Omit<Node, 'name'>, path: string, parseContext: ParseContext): Omit<Node, 'name'> {
  const invalidReason = findRegistrationError(node, parseContext.clock.release);
  if (invalidReason === undefined) return node;
  createSettingContext(`${path}.GpuCores`, parseContext).reportNote(
    `Slurm sets the node INVAL and starts no job on it: ${invalidReason}`,
  );
  return { ...node, invalidReason, State: 'DRAIN', Reason: invalidReason };
}

/** Replaces an invalid node, so that references to it cause no further errors. */
function createPlaceholderNode(): Omit<Node, 'name'> {
  return completeNode(NODE_SETTINGS.applyDefaults(), () => {});
}

function groupNodes(records: Mapping, parseContext: ParseContext): Map<string, NodeGroup> {
  const { diagnostics } = parseContext;
  const groups = new Map<string, NodeGroup>();
  let defaults = createMapping(records);
  for (const [key, entry] of records.entries) {
    const record = expectMapping(entry.value, diagnostics, `nodes.${key}`);
    if (key === DEFAULT) {
      defaults = record;
      continue;
    }
    const updatedGroups = new Map<NodeGroup | undefined, NodeGroup>();
    const names = diagnostics.tryRead(entry, () => expandNodeNames(entry, groups)) ?? [];
    for (const name of names) {
      const previousGroup = groups.get(name);
      const updatedGroup = updatedGroups.get(previousGroup) ?? {
        entry,
        record: mergeMappings(previousGroup?.record ?? defaults, record),
      };
      updatedGroups.set(previousGroup, updatedGroup);
      if (entry.value.kind === 'null') groups.delete(name);
      else groups.set(name, updatedGroup);
    }
    diagnostics.readOrAbort(entry, () => checkSize('nodes', groups.size));
  }
  return groups;
}

function expandNodeNames(entry: MappingEntry, existingNodes: ReadonlyMap<string, NodeGroup>): string[] {
  const names = expandHostlist(entry.key);
  for (const name of names) parseName(name);
  if (names.length === 0)
    throw new BadValue(`nodes: expected a hostlist with at least one node, got ${quoteInput(entry.key)}`);
  // An override without CPUs cannot define a node, so it must refer to an existing one.
  const isUpdateOnly = isOverride(entry) && !(entry.value.kind === 'map' && entry.value.entries.has('CPUs'));
  const unknownName = isUpdateOnly ? names.find((name) => !existingNodes.has(name)) : undefined;
  if (unknownName !== undefined) throw createUnknownNameError('node', unknownName, existingNodes.keys());
  return names;
}

function readGroup({ entry, record }: NodeGroup, parseContext: ParseContext): Omit<Node, 'name'> | undefined {
  const { diagnostics } = parseContext;
  const path = `nodes.${entry.key}`;
  const initialErrorCount = diagnostics.errorCount;
  const line = NODE_SETTINGS.applyDefaults(readSettings(NODE_SETTINGS, record, path, parseContext));
  recordSettingSources(record, path, diagnostics);
  if (diagnostics.errorCount > initialErrorCount) return undefined;
  return diagnostics.tryRead(entry, () =>
    completeNode(line, (key, message) => createSettingContext(`${path}.${key}`, parseContext).reportNote(message)),
  );
}
