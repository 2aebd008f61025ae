// Merges an overlay into a scenario, a record or a setting.
import { splitList, splitPair } from '../slurm/lists.ts';
import {
  createEntry,
  createMapping,
  createText,
  isBlank,
  type Mapping,
  type MappingEntry,
  type TreeValue,
  toValueList,
} from './tree.ts';

/** `extends` replaces a list of records. `--set users.alice.MaxJobs=1` updates each of alice's records. */
export type ListMergeMode = 'replace' | 'amend';

/** Merges mappings by key; any other value replaces. A `key=value` list in `base` merges as a mapping. */
export function mergeMappings(base: Mapping, overlay: Mapping, listMode: ListMergeMode = 'replace'): Mapping {
  const entries = new Map(base.entries);
  for (const [key, entry] of overlay.entries) {
    const baseEntry = entries.get(key);
    entries.set(key, baseEntry === undefined ? entry : mergeEntries(baseEntry, entry, listMode));
  }
  return { ...overlay, entries };
}

function mergeEntries(baseEntry: MappingEntry, entry: MappingEntry, listMode: ListMergeMode): MappingEntry {
  const [base, overlay] = [baseEntry.value, entry.value];
  if (base.kind === 'map' && isBlank(overlay)) return baseEntry;
  if (overlay.kind !== 'map') return entry;
  // A record keeps the location of its first definition; each of its settings has its own location.
  if (base.kind === 'map') return { ...baseEntry, value: mergeMappings(base, overlay, listMode) };
  if (isBlank(base)) return { ...baseEntry, value: overlay };
  if (base.kind === 'list' && listMode === 'amend' && base.items.some(({ kind }) => kind === 'map')) {
    const items = base.items.map((item) => (item.kind === 'map' ? mergeMappings(item, overlay, listMode) : item));
    return { ...baseEntry, value: { ...base, items } };
  }
  return { ...entry, value: mergeMappings(parsePairsAsMapping(base), overlay, listMode) };
}

interface SplitEntry extends MappingEntry {
  readonly isFromText: true;
}

/** Whether `parsePairsAsMapping` created `entry` from a list in Slurm's syntax. */
export function isFromText(entry: MappingEntry): boolean {
  return 'isFromText' in entry;
}

/** Converts `cpu=4,gres/gpu=2`, `bf_continue,bf_window=60` or `matlab:10` to a mapping. */
export function parsePairsAsMapping(value: TreeValue): Mapping {
  const entries = new Map<string, MappingEntry>();
  for (const listValue of toValueList(value)) {
    for (const item of listValue.kind === 'text' ? splitList(listValue.text) : []) {
      const [key, text = ''] = splitPair(item.includes('=') ? item : item.replace(':', '='));
      const entry: SplitEntry = { ...createEntry(listValue, key, createText(listValue, text)), isFromText: true };
      entries.set(key.toLowerCase(), entry);
    }
  }
  return { ...createMapping(value), entries };
}
