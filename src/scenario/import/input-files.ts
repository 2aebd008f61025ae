// Reads the files and directories that are passed to `import`, and detects the kinds of each file.
import { BadValue, catchBadValue } from '../../util/bad-value.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import { type FileAccess, readFile } from '../document.ts';
import { createArgumentLocation, Source } from '../source.ts';
import { detectFileKinds, type FileKind, splitExportOutput } from './file-kinds.ts';
import { getUncompressedFileName } from './slurm-conf.ts';

export interface InputOptions extends Pick<FileAccess, 'read'> {
  /** The names of the regular files in a directory, or undefined if `path` is not a directory. */
  readonly listDirectory?: (path: string) => readonly string[] | undefined;
  /** sacct's `--format` list, for output without a header. */
  readonly columns?: string;
}

export interface InputFile {
  readonly source: Source;
  readonly kinds: readonly FileKind[];
}

/** The files that slurmctld opens by name. It reads others only through Include. */
const SLURM_FILE_NAME = /^(?:(?:slurm|gres|topology)\.conf|topology\.yaml)$/;

/** Other files are not opened, since Slurm's directory also holds keys, scripts and backups. */
const SAVED_OUTPUT_NAME = /\.(?:txt|cfg|csv|tsv|psv|out)$|^sacctmgr\.sh$/;

/** A file whose name matches is intended as input, so a failure to read it is an error. */
const CLIENT_OR_ENTITY_NAME = /sacct|scontrol|qos|assoc|dump|account|user|reserv/i;

export function readInputFiles(
  paths: readonly string[],
  options: InputOptions,
  diagnostics: DiagnosticCollector,
): { files: InputFile[]; skippedPaths: string[] } {
  const files: InputFile[] = [];
  const skippedPaths: string[] = [];
  const readInput = (path: string): InputFile[] =>
    splitExportOutput(new Source(path, readFile(path, options))).map((source) => ({
      source,
      kinds: detectFileKinds(source, options.columns),
    }));
  const addRequiredFile = (path: string): void => {
    files.push(...(diagnostics.tryRead(createArgumentLocation(path, ''), () => readInput(path)) ?? []));
  };
  for (const path of paths) {
    const fileNames = diagnostics.tryRead(createArgumentLocation(path, ''), () => options.listDirectory?.(path));
    if (fileNames === undefined) addRequiredFile(path);
    const hasSlurmConf = fileNames?.some((fileName) => getUncompressedFileName(fileName) === 'slurm.conf');
    for (const fileName of fileNames ?? []) {
      const [name, filePath] = [getUncompressedFileName(fileName), `${path.replace(/\/+$/, '')}/${fileName}`];
      if (SLURM_FILE_NAME.test(name) || (SAVED_OUTPUT_NAME.test(name) && CLIENT_OR_ENTITY_NAME.test(name)))
        addRequiredFile(filePath);
      else {
        const isCandidate = SAVED_OUTPUT_NAME.test(name) || (!hasSlurmConf && name.endsWith('.conf'));
        const candidateFiles = isCandidate ? catchBadValue(() => readInput(filePath)) : undefined;
        // A copy such as old-nodes.txt is not part of the configuration unless slurm.conf includes it.
        const isUnreferencedConf = hasSlurmConf && candidateFiles?.some(({ kinds }) => kinds.includes('conf'));
        if (candidateFiles === undefined || isUnreferencedConf) skippedPaths.push(filePath);
        else files.push(...candidateFiles);
      }
    }
  }
  if (files.length === 0 && diagnostics.errorCount === 0) {
    const error = new BadValue(
      'expected Slurm configuration files or saved client output in this directory, found none',
      'pass the directory that contains slurm.conf',
    );
    diagnostics.addThrownError(createArgumentLocation(paths[0], ''), error);
  }
  return { files, skippedPaths };
}
