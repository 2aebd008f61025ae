// Creates a scenario from Slurm's configuration files and saved client output. File kinds are detected from content.

import type { Caveat } from '../../model/caveat.ts';
import type { JobLogRow } from '../../model/job-log.ts';
import { createUnixCalendar, formatDate, parseDate } from '../../slurm/calendar.ts';
import { splitLines } from '../../slurm/files/lines.ts';
import { readSacct } from '../../slurm/files/sacct.ts';
import { isColumnMissing } from '../../slurm/files/sacct-columns.ts';
import { splitRecords } from '../../slurm/files/scontrol-records.ts';
import { findTables } from '../../slurm/files/table.ts';
import { BadValue } from '../../util/bad-value.ts';
import { DiagnosticCollector } from '../diagnostic-collector.ts';
import { PastEventReader } from '../job-log/past-events.ts';
import { loadScenario } from '../load.ts';
import { IMPORT_HEADER } from '../sections/unknown-names.ts';
import { createArgumentLocation, type Source } from '../source.ts';
import { findSacctTables } from '../traces/sacct.ts';
import type { PlainMap, PlainValue } from '../tree.ts';
import { readAssocMgr } from './assoc-mgr.ts';
import { createScenarioDocument } from './document.ts';
import type { FileKind } from './file-kinds.ts';
import { applyGresConf } from './gres-conf.ts';
import { addCaveat, ImportedCluster, listCaveats } from './imported-cluster.ts';
import { type InputOptions, readInputFiles } from './input-files.ts';
import { importFilter } from './job-submit.ts';
import { collectLineErrors } from './line-errors.ts';
import { computeNodeCpuCounts } from './node-cpu-counts.ts';
import { createPlainMap, formatDocument } from './plain.ts';
import { ensureAssociation, ensurePartitionAccess } from './references.ts';
import { readSacctmgrDump } from './sacctmgr-dump.ts';
import { readSacctmgrScript } from './sacctmgr-script.ts';
import { isSacctmgrTable, readSacctmgrTable } from './sacctmgr-table.ts';
import { inferMissingState, readSavedJobs } from './saved-state.ts';
import { readScontrolConfig, readScontrolRecord } from './scontrol.ts';
import { completeSetup } from './setup.ts';
import { ConfReader, getUncompressedFileName } from './slurm-conf.ts';
import { createStateSections, inferSnapshotTime } from './state.ts';
import { readTopologyYaml } from './topology-yaml.ts';

export interface ImportOptions extends InputOptions {
  /** The IANA time zone of the dates in the files. The default is UTC. */
  readonly timezone?: string;
  /** The cluster whose associations are imported, if the input has those of several. */
  readonly cluster?: string;
  /** Maps the path of a sacct file to the path to write under `trace`. The file is not copied. */
  readonly tracePath?: (path: string) => string;
}

export interface Imported {
  /** The scenario, as YAML. */
  readonly text: string;
  readonly notes: readonly string[];
}

/** Throws one ScenarioError with all the errors in the files. */
export function importScenario(paths: readonly string[], options: ImportOptions): Imported {
  const diagnostics = new DiagnosticCollector();
  const { files, skippedPaths } = readInputFiles(paths, options, diagnostics);
  const filterSources = (kind: FileKind): Source[] =>
    files.filter(({ kinds }) => kinds.includes(kind)).map(({ source }) => source);
  const cluster = new ImportedCluster();
  cluster.name = options.cluster;
  for (const { file } of filterSources('unneeded'))
    cluster.notes.add(`skipped ${file}, which does not affect scheduling`);
  const confReader = new ConfReader(cluster, diagnostics, options.read);
  readSetup(cluster, confReader, filterSources, diagnostics);
  importFilter(cluster, filterSources('lua'), filterSources('conf')[0]?.file, options);
  const unreadFileNames = skippedPaths
    .filter((path) => !confReader.readPaths.has(path))
    .map(getUncompressedFileName)
    .filter((name) => !cluster.filterFiles?.has(name));
  if (unreadFileNames.length > 0)
    cluster.notes.add(`did not read ${unreadFileNames.join(', ')}; name a file to import it`);
  for (const source of filterSources('jobs')) readSavedJobs(cluster, source, diagnostics);
  const history = readHistory(cluster, filterSources('sacct'), filterSources('past-events'), diagnostics, options);
  diagnostics.throwIfErrors();
  const hasState = cluster.jobs.length + cluster.reservations.size + cluster.usage.length > 0;
  const document = diagnostics.readOrAbort(createArgumentLocation('import', paths.join(' ')), () => {
    if (history.trace === undefined)
      inferMissingState(
        cluster,
        files.map(({ source }) => source.text),
      );
    completeSetup(cluster);
    if (hasState && history.trace !== undefined) {
      const message = 'the present jobs, reservations and usage are left out, since the history starts before them';
      addCaveat(cluster, { setting: 'trace', message, affects: 'timing' });
    }
    return createScenarioDocument(
      cluster,
      hasState && history.trace === undefined
        ? createStateSections(cluster, inferSnapshotTime(cluster, options.timezone ?? 'UTC'))
        : history,
    );
  });
  const comment = `${IMPORT_HEADER} ${[...new Set(files.map(({ source }) => getUncompressedFileName(source.file)))].join(', ')}.`;
  return {
    text: formatDocument(document, comment),
    notes: [...cluster.notes, ...loadImported(cluster, document, comment)],
  };
}

/** The order matters: each kind of file depends on the kinds that are read before it. */
function readSetup(
  cluster: ImportedCluster,
  confReader: ConfReader,
  filterSources: (kind: FileKind) => Source[],
  diagnostics: DiagnosticCollector,
): void {
  const readEachSource = (kind: FileKind, read: (source: Source) => void): void => {
    for (const source of filterSources(kind)) collectLineErrors(diagnostics, source, 1, () => read(source));
  };
  confReader.readAll(filterSources('conf'), () => {
    readEachSource('topology', (source) => readTopologyYaml(cluster, source, diagnostics));
    readEachSource('config', ({ text }) => readScontrolConfig(cluster, splitLines(text)));
    readEachSource('records', (source) => {
      for (const record of splitRecords(splitLines(source.text)).filter(({ kind }) => kind !== 'JobId')) {
        collectLineErrors(diagnostics, source, record.line, () => readScontrolRecord(cluster, record));
      }
    });
  });
  for (const source of filterSources('conf').slice(0, 1))
    collectLineErrors(diagnostics, source, 1, () => applyGresConf(cluster));
  readEachSource('dump', (source) => readSacctmgrDump(cluster, source, diagnostics));
  readEachSource('table', ({ text }) => {
    for (const table of findTables(splitLines(text), isSacctmgrTable)) readSacctmgrTable(cluster, table);
  });
  readEachSource('script', (source) => readSacctmgrScript(cluster, source, diagnostics));
  readEachSource('assoc_mgr', ({ text }) => readAssocMgr(cluster, splitLines(text)));
}

/**
 * Returns `trace`, which refers to the files, and `start`, the day of the first submission. Adds the jobs' users to
 * `cluster`.
 */
function readHistory(
  cluster: ImportedCluster,
  sources: readonly Source[],
  eventSources: readonly Source[],
  diagnostics: DiagnosticCollector,
  options: ImportOptions,
): Record<string, PlainValue | undefined> {
  const calendar = createUnixCalendar(options.timezone);
  let firstSubmitSec = Number.POSITIVE_INFINITY;
  const traces: PlainValue[] = [];
  const rowLists: (readonly JobLogRow[])[] = [];
  for (const source of sources) {
    collectLineErrors(diagnostics, source, 1, () => {
      const tables = findSacctTables(source.text, options.columns);
      const { jobs, rows, notes } = readSacct(tables, calendar, () => true);
      rowLists.push(rows);
      if (jobs.length === 0) throw new BadValue('expected at least one started job to replay, got none');
      for (const note of notes) cluster.notes.add(`${source.file}: ${note}`);
      const hasGpus = cluster.nodes.values().some((node) => /\bgpu\b/.test(node.get('Gres') ?? ''));
      // These notes are repeated as caveats whenever the trace is loaded.
      if (hasGpus && isColumnMissing(tables, ['alloctres', 'reqtres', 'allocgres', 'reqgres']))
        cluster.notes.add(`${source.file}: there is no column AllocTRES, so no job requests a GPU`);
      const usersByRequest = new Map<object, Set<string>>();
      for (const { submit, user, request } of jobs) {
        firstSubmitSec = Math.min(firstSubmitSec, submit);
        const users = usersByRequest.get(request) ?? new Set();
        if (users.has(user)) continue;
        usersByRequest.set(request, users.add(user));
        ensureAssociation(cluster, user, request.account?.toLowerCase(), request.qos?.toLowerCase());
        ensurePartitionAccess(cluster, user, request.partition);
      }
      const file = options.tracePath?.(source.file) ?? source.file;
      traces.push(tables[0].line === 0 ? createPlainMap({ file, columns: options.columns }) : file);
    });
  }
  for (const source of sources.length === 0 ? eventSources : []) {
    collectLineErrors(diagnostics, source, 1, () => {
      throw new BadValue(
        'these are past events or reservations, and there are no jobs to replay with them',
        "import sacct's output for the same period too",
      );
    });
  }
  if (traces.length === 0) return {};
  const rows = rowLists.flat();
  const start = `${
    formatDate(
      rows.reduce((min, { submit }) => Math.min(min, submit), firstSubmitSec),
      calendar,
    ).split('T')[0]
  }T00:00:00`;
  const reader = new PastEventReader({
    calendar,
    start: parseDate(start, calendar),
    rows,
    cpuCountByNode: new Map(
      Array.from(eventSources.length > 0 ? cluster.nodes : [], ([name, node]) => [
        name,
        computeNodeCpuCounts(node).cpuCount,
      ]),
    ),
    clusterName: cluster.name ?? cluster.config?.get('ClusterName'),
  });
  for (const source of eventSources) collectLineErrors(diagnostics, source, 1, () => reader.readText(source.text));
  for (const message of reader.caveats) addCaveat(cluster, { setting: 'events', message, affects: 'timing' });
  if (eventSources.length > 0 && cluster.nodes.size === 0)
    cluster.notes.add('the past events are left out, since there are no nodes to apply them to');
  return {
    start,
    events: reader.listEvents(),
    timezone: calendar.timezone === 'UTC' ? undefined : calendar.timezone,
    trace: traces.length === 1 ? traces[0] : traces,
  };
}

/**
 * Loads `document` to report errors at import time, and returns notes. A document without nodes or partitions is not
 * loaded: it is still usable with `extends`.
 */
function loadImported(cluster: ImportedCluster, document: PlainMap, comment: string): string[] {
  const formatCaveat = ({ setting, message }: Caveat): string => `${setting}: ${message}`;
  const missingSections = ['nodes', 'partitions'].filter((key) => !document.has(key));
  if (missingSections.length > 0) {
    const commands = missingSections.map((key) => `\`scontrol show ${key.slice(0, -1)}\``).join(' and ');
    const advice =
      cluster.config === undefined
        ? 'import slurm.conf too, or add `extends` with a scenario that has them'
        : `slurm.conf defines none (dynamic nodes are not in it), so import the output of ${commands} too`;
    return [...listCaveats(cluster).map(formatCaveat), `there are no ${missingSections.join(' or ')} yet: ${advice}`];
  }
  const text = formatDocument(new Map([...document].filter(([key]) => key !== 'trace')), comment);
  const { scenario, notes } = loadScenario('the imported scenario', { read: () => text });
  return [...notes, ...scenario.caveats.map(formatCaveat)];
}
