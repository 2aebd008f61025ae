// Adds the site's job_submit.lua to an imported cluster.
import { loadFilter } from '../../lua/filter-instance.ts';
import { FILTER_FILE_NAME, formatFilterLine, type JobSubmitFilter, listFilterFiles } from '../../model/job-submit.ts';
import { createUnixCalendar } from '../../slurm/calendar.ts';
import { getBaseName, resolveRelativePath } from '../../slurm/files/paths.ts';
import { splitList } from '../../slurm/lists.ts';
import { catchBadValue } from '../../util/bad-value.ts';
import type { FileAccess } from '../document.ts';
import { isLuaPlugin, readFilterFiles } from '../sections/job-submit.ts';
import type { Source } from '../source.ts';
import type { ImportedCluster } from './imported-cluster.ts';

/** A scenario is self-contained only with the filter's code in it, and the filter under its standard name. */
function addFilter(cluster: ImportedCluster, filter: JobSubmitFilter): void {
  const environment = { release: '24.11', nodes: [], partitions: [], qos: [], config: { ClusterName: '' } } as const;
  const loaded = loadFilter(filter, { ...environment, ...createUnixCalendar() });
  if ('message' in loaded) {
    const location = loaded.location === undefined ? filter.fileName : formatFilterLine(loaded.location);
    cluster.notes.add(`left out the submit filter, which does not load: ${location}: ${loaded.message}`);
    return;
  }
  cluster.filterFiles = new Map(listFilterFiles(filter).map(([name, text]) => [name, text.replaceAll('\r\n', '\n')]));
}

/**
 * Uses `namedSources`, the Lua files that the user named, or else the filter beside the file at `confPath` if
 * JobSubmitPlugins enables it.
 */
export function importFilter(
  cluster: ImportedCluster,
  namedSources: readonly Source[],
  confPath: string | undefined,
  { read }: FileAccess,
): void {
  const findNamedSource = (path: string): Source | undefined =>
    namedSources.find(({ file }) => getBaseName(file) === getBaseName(path));
  const access: FileAccess = { read: (path, limit) => findNamedSource(path)?.text ?? read(path, limit) };
  const isEnabled = splitList(cluster.config?.get('JobSubmitPlugins') ?? '').some(isLuaPlugin);
  const namedPath = (findNamedSource(FILTER_FILE_NAME) ?? namedSources[0])?.file;
  const path = namedPath ?? (isEnabled && confPath ? resolveRelativePath(confPath, FILTER_FILE_NAME) : undefined);
  if (path === undefined) return;
  if (cluster.config !== undefined && !isEnabled) {
    cluster.notes.add(`skipped ${path}, because JobSubmitPlugins does not list lua`);
    return;
  }
  const filter = catchBadValue(() => readFilterFiles(path, access));
  if (filter !== undefined) addFilter(cluster, filter);
}
