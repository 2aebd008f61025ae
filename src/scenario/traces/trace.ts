// Reads the `trace` section: files of additional jobs. The format is detected from the content, never the file name.

import type { Setup } from '../../model/scenario.ts';
import { countLines } from '../../slurm/files/lines.ts';
import { checkSize } from '../../slurm/size-limits.ts';
import { BadValue } from '../../util/bad-value.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import { type FileAccess, readFile } from '../document.ts';
import type { JobList } from '../job-list.ts';
import { createArgumentLocation, Source } from '../source.ts';
import {
  checkKeys,
  createText,
  expectJoinedText,
  expectText,
  getValue,
  type Mapping,
  type TreeValue,
  toValueList,
} from '../tree.ts';
import { JOB_CSV_FORMAT } from './csv.ts';
import { createSacctFormat } from './sacct.ts';
import { createSwfFormat } from './swf.ts';

export interface TraceFormat {
  /** `head` is the start of the file. */
  canRead(head: string): boolean;
  read(source: Source, jobs: JobList, diagnostics: DiagnosticCollector): void;
}

export type TraceSetup = Pick<Setup, 'config' | 'nodes' | 'partitions' | 'qos' | 'accounts'>;

/** `options.trace` replaces the scenario's `trace`. */
export function readTraces(
  root: Mapping,
  options: FileAccess & { readonly trace?: string },
  setup: TraceSetup,
  jobs: JobList,
  diagnostics: DiagnosticCollector,
): void {
  const traceValue =
    options.trace === undefined
      ? getValue(root, 'trace')
      : createText(createArgumentLocation('--trace', options.trace), options.trace);
  readTraceEntries(traceValue, options, setup, jobs, diagnostics);
}

/** An entry is a path, or `{file, columns}` for sacct output without a header. */
export function readTraceEntries(
  traceValue: TreeValue | undefined,
  files: FileAccess,
  setup: TraceSetup,
  jobs: JobList,
  diagnostics: DiagnosticCollector,
): void {
  for (const value of toValueList(traceValue)) {
    if (value.kind === 'map' && !checkKeys(value, 'a trace', ['file', 'columns'], diagnostics)) continue;
    diagnostics.tryRead(value, () => {
      const [file, columns] = value.kind === 'map' ? [getValue(value, 'file'), getValue(value, 'columns')] : [value];
      if (file === undefined) throw new BadValue("missing required key 'file' in a trace");
      const path = file.source.resolvePath(expectText(file));
      const sacctFormat = createSacctFormat(setup, columns && expectJoinedText(columns));
      const source = new Source(path, readFile(path, files, 'traceLines'));
      readTrace(
        source,
        columns ? [sacctFormat] : [sacctFormat, createSwfFormat(setup), JOB_CSV_FORMAT],
        jobs,
        diagnostics,
      );
    });
  }
}

function readTrace(
  source: Source,
  formats: readonly TraceFormat[],
  jobs: JobList,
  diagnostics: DiagnosticCollector,
): void {
  checkSize('traceLines', countLines(source.text));
  const format = formats.find((candidate) => candidate.canRead(source.head));
  if (format === undefined) {
    const cause = source.text.trim() === '' ? 'is empty' : 'is not in a supported trace format';
    throw new BadValue(
      `${source.file} ${cause}`,
      'a trace is UTF-8 text: SWF, CSV with the header at,user,runtime,sbatch, or sacct output (without a header: {file, columns})',
    );
  }
  format.read(source, jobs, diagnostics);
}
