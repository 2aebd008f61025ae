// Merges `extends` and `--set` into a scenario that has a snapshot.
import { mergeMappings } from '../merge.ts';
import { isOverride } from '../override.ts';
import { SCENARIO_SECTIONS } from '../section-table.ts';
import type { SourceSpan } from '../source.ts';
import { getValue, type Mapping, type TreeValue, toValueList } from '../tree.ts';

function hasJobLists(snapshot: TreeValue | undefined): boolean {
  return snapshot?.kind === 'map' && ['running', 'pending', 'ended'].some((key) => snapshot.entries.has(key));
}

function getId(job: TreeValue): string | undefined {
  const id = job.kind === 'map' ? getValue(job, 'id') : undefined;
  return id?.kind === 'text' ? id.text : undefined;
}

/**
 * Returns `overlay` with the jobs of `base` prepended to its own, since `snapshot` refers to them. A job with the id of
 * one of those is merged into it. If `overlay` removes the snapshot or lists its own queue, it is returned unchanged.
 */
export function includeSnapshotJobs(base: Mapping, overlay: Mapping): Mapping {
  const [baseJobs, entry] = [getValue(base, 'jobs'), overlay.entries.get('jobs')];
  const overlaySnapshot = overlay.entries.get('snapshot')?.value;
  if (baseJobs?.kind !== 'list' || entry?.value.kind !== 'list' || !hasJobLists(getValue(base, 'snapshot')))
    return overlay;
  if (overlaySnapshot?.kind === 'null' || hasJobLists(overlaySnapshot)) return overlay;
  const items = [...baseJobs.items];
  const indexById = new Map(items.map((job, index) => [getId(job), index]));
  indexById.delete(undefined);
  for (const job of entry.value.items) {
    const index = indexById.get(getId(job));
    indexById.delete(getId(job));
    if (index === undefined) items.push(job);
    else
      items[index] = {
        ...items[index],
        entries: mergeMappings(items[index] as Mapping, job as Mapping).entries,
      } as Mapping;
  }
  return { ...overlay, entries: new Map(overlay.entries).set('jobs', { ...entry, value: { ...entry.value, items } }) };
}

/** Whether `span` is in an override, or in a scenario that extends the file with the snapshot of `root`. */
export function isSnapshotOverride(root: Mapping, span: SourceSpan): boolean {
  const source = root.entries.get('snapshot')?.source;
  const isExtended = (root.entries.get('extends')?.source ?? source) !== source;
  return source !== undefined && (isOverride(span) || (isExtended && span.source !== source));
}

/** The names of the settings, such as `MaxWall`, for which `isSnapshotOverride` is true. */
export function findChangedSettings(root: Mapping): string[] {
  const records = Object.entries(SCENARIO_SECTIONS).flatMap(([key, { table, nameCase }]) => {
    const section = getValue(root, key);
    if (table === undefined || section?.kind !== 'map') return [];
    return nameCase === undefined
      ? [section]
      : [...section.entries.values()].flatMap(({ value }) => toValueList(value));
  });
  const entries = records.flatMap((record) => (record.kind === 'map' ? [...record.entries] : []));
  return [...new Set(entries.filter(([, { value }]) => isSnapshotOverride(root, value)).map(([name]) => name))];
}
