import type { Switch } from '../../model/cluster.ts';
import { SWITCH_SETTINGS } from '../../slurm/settings/node.ts';
import { createUnknownNameError, quoteInput } from '../../util/bad-value.ts';
import { expectMapping, listNonNullEntries, type Mapping } from '../tree.ts';
import { type ParseContext, readSettings } from './settings.ts';

export function readSwitches(records: Mapping, parseContext: ParseContext): Switch[] {
  const { diagnostics } = parseContext;
  const entries = listNonNullEntries(records);
  const switchNames = new Set(entries.map(({ key }) => key));
  const initialErrorCount = diagnostics.errorCount;
  const switches = entries.map((entry): Switch => {
    const path = `switches.${entry.key}`;
    const record = expectMapping(entry.value, diagnostics, path);
    const settings = SWITCH_SETTINGS.applyDefaults(readSettings(SWITCH_SETTINGS, record, path, parseContext));
    if (record.entries.has('Nodes') === record.entries.has('Switches'))
      diagnostics.addError(
        entry,
        `${path}: expected exactly one of Nodes and Switches, got ${record.entries.has('Nodes') ? 'both' : 'neither'}`,
      );
    const unknownName = settings.Switches.find((name) => !switchNames.has(name));
    if (unknownName !== undefined)
      diagnostics.addThrownError(
        record.entries.get('Switches')?.value ?? entry,
        createUnknownNameError('switch', unknownName, switchNames),
      );
    diagnostics.recordSource(path, entry);
    return { name: entry.key, ...settings };
  });
  const cycleIndex = diagnostics.errorCount > initialErrorCount ? -1 : findCycleIndex(switches);
  if (cycleIndex >= 0)
    diagnostics.addError(entries[cycleIndex], `the switches below ${quoteInput(entries[cycleIndex].key)} form a cycle`);
  return switches;
}

/** Sorts topologically from the leaves. Returns the index of the first switch in or above a cycle, or -1. */
function findCycleIndex(switches: readonly Switch[]): number {
  const unvisitedChildCounts = new Map(switches.map(({ name, Switches }) => [name, Switches.length]));
  const parentsByName = new Map<string, string[]>(switches.map(({ name }) => [name, []]));
  for (const { name, Switches } of switches) for (const child of Switches) parentsByName.get(child)?.push(name);
  const visitedNames = switches.filter(({ Switches }) => Switches.length === 0).map(({ name }) => name);
  for (const name of visitedNames) {
    for (const parent of parentsByName.get(name) ?? []) {
      const remainingCount = (unvisitedChildCounts.get(parent) ?? 0) - 1;
      unvisitedChildCounts.set(parent, remainingCount);
      if (remainingCount === 0) visitedNames.push(parent);
    }
  }
  return switches.findIndex(({ name }) => unvisitedChildCounts.get(name) !== 0);
}
