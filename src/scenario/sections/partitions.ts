import type { Partition } from '../../model/cluster.ts';
import {
  expandLegacyPriority,
  KEYS_WITHOUT_DEFAULT,
  NOT_INHERITED_NOTE,
  PARTITION_SETTINGS,
} from '../../slurm/settings/partition.ts';
import { parseName } from '../../slurm/settings/values.ts';
import { quoteInput } from '../../util/bad-value.ts';
import { mergeMappings } from '../merge.ts';
import { isOverride } from '../override.ts';
import { DEFAULT } from '../section-table.ts';
import { createMapping, expectMapping, type Mapping } from '../tree.ts';
import { resolveConflicts } from './config.ts';
import type { NameRegistry } from './name-registry.ts';
import { createSettingContext, type ParseContext, readSettings, recordSettingSources } from './settings.ts';

/** As in slurm.conf, DEFAULT applies to the partitions after it, and the last with Default=YES is the default. */
export function readPartitions(records: Mapping, names: NameRegistry, parseContext: ParseContext): Partition[] {
  const { diagnostics } = parseContext;
  const partitions: Partition[] = [];
  let defaults = createMapping(records);
  let defaultPartition: { name: string; isFromOverride: boolean } | undefined;
  for (const [name, entry] of records.entries) {
    if (entry.value.kind === 'null') continue;
    const path = `partitions.${name}`;
    const record = mergeMappings(defaults, expectMapping(entry.value, diagnostics, path));
    const draft = expandLegacyPriority(
      resolveConflicts(readSettings(PARTITION_SETTINGS, record, path, parseContext), record, path, parseContext),
    );
    if (name === DEFAULT) {
      defaults = selectInheritedSettings(record, parseContext);
      if (name === [...records.entries.keys()].at(-1))
        createSettingContext(path, parseContext).reportNote(
          'DEFAULT applies to the partitions after it, and there are none',
        );
      continue;
    }
    diagnostics.tryRead(entry, () => parseName(name));
    diagnostics.recordSource(path, entry);
    recordSettingSources(record, path, diagnostics);
    names.checkSetting('QOS', draft.QOS, record, 'QOS');
    names.checkSetting('partition', draft.Alternate, record, 'Alternate');
    const isFromOverride = isOverride(record.entries.get('Default') ?? entry);
    if (draft.Default && (isFromOverride || !defaultPartition?.isFromOverride))
      defaultPartition = { name, isFromOverride };
    partitions.push({ name, ...PARTITION_SETTINGS.applyDefaults(draft) });
  }
  if (partitions.filter((partition) => partition.Default).length > 1) {
    const note = `several partitions have Default=YES, and ${quoteInput(defaultPartition?.name ?? '')} is the default`;
    // An override selects the default explicitly, so it needs no note.
    if (!defaultPartition?.isFromOverride)
      createSettingContext(`partitions.${defaultPartition?.name}.Default`, parseContext).reportNote(note);
  }
  return partitions.map((partition) => ({ ...partition, Default: partition.name === defaultPartition?.name }));
}

/** Removes KEYS_WITHOUT_DEFAULT, except those from an override, which is intended for every partition. */
function selectInheritedSettings(defaults: Mapping, parseContext: ParseContext): Mapping {
  const entries = new Map(defaults.entries);
  for (const key of KEYS_WITHOUT_DEFAULT) {
    const entry = entries.get(key);
    if (entry === undefined || isOverride(entry)) continue;
    entries.delete(key);
    createSettingContext(`partitions.${DEFAULT}.${key}`, parseContext).reportNote(NOT_INHERITED_NOTE);
  }
  return { ...defaults, entries };
}
