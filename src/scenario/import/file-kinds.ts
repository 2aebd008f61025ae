// Detects the kinds of a file from its content. One file may contain the output of several commands.

import { parseIncludePath, splitConfLines } from '../../slurm/files/conf.ts';
import { isCommandLine, splitLines } from '../../slurm/files/lines.ts';
import { isSacctTable } from '../../slurm/files/sacct.ts';
import { findTables } from '../../slurm/files/table.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { isPastEventTable } from '../job-log/past-events.ts';
import { Source } from '../source.ts';
import { isAssocMgr } from './assoc-mgr.ts';
import { isDumpLine } from './sacctmgr-dump.ts';
import { isScriptLine } from './sacctmgr-script.ts';
import { isSacctmgrTable } from './sacctmgr-table.ts';
import { getUncompressedFileName } from './slurm-conf.ts';
import { isTopologyYaml } from './topology-yaml.ts';

export type FileKind =
  | 'conf'
  | 'config'
  | 'records'
  | 'jobs'
  | 'assoc_mgr'
  | 'dump'
  | 'script'
  | 'table'
  | 'sacct'
  | 'past-events'
  | 'topology'
  | 'lua'
  | 'unneeded';

const UNNEEDED_FILE_NAME =
  /^(?:acct_gather|burst_buffer|cgroup|helpers|job_container|mpi|oci|plugstack|slurmdbd)\.conf$|^namespace\.yaml$/;

/** Each pattern matches text that scontrol prints and that is invalid in a configuration file. */
const SCONTROL_SIGNATURES: readonly (readonly [FileKind, RegExp])[] = [
  ['config', /^(?:Configuration data as of|SLURM_VERSION +=|BOOT_TIME +=)/m],
  [
    'records',
    /\s(?:CPUTot|TotalCPUs)=\d|^ *(?:SwitchName=\S+ Level|BlockName=\S+ BlockIndex)=|^ *(?:ReservationName|LicenseName)=/m,
  ],
  ['records', /^No (?:reservations in the system|licenses configured in Slurm)/m],
  ['jobs', /^ *JobId=\d|^No jobs in the system/m],
];

const UNSUPPORTED_CLIENTS: readonly (readonly [client: string, heading: RegExp, alternative: string])[] = [
  ['sprio', /\bJOBID\b.*\bPRIORITY\b.*\b(?:AGE|FAIRSHARE)\b/, 'scontrol show config'],
  ['squeue', /\bJOBID\b.*\b(?:ST|NODELIST\(REASON\))/, 'scontrol --details show job'],
  ['sinfo', /\bAVAIL\b.*\bTIMELIMIT\b/, 'scontrol show node and scontrol show partition'],
  ['sshare', /\bRawShares\b/, 'scontrol show assoc_mgr'],
];

/** sacctmgr tables that contain no settings, identified by their header. */
const UNSUPPORTED_TABLES: readonly (readonly [entity: string, heading: RegExp, help: string])[] = [
  ['transactions', /\bAction\b.*\bActor\b/i, 'write each change under `events`, as a sacctmgr command'],
  ['cluster', /\bControlHost\b.*\bControlPort\b/i, 'import `sacctmgr -P show assoc tree`'],
  ['tres', /^\s*Type\b.*\bName\b.*\bID\b/i, 'AccountingStorageTRES in slurm.conf has the same data'],
];

/** Splits the standard output of `export` into the configuration files, the script and the Lua files. */
export function splitExportOutput(source: Source): Source[] {
  if (!source.text.startsWith('# ==> slurm.conf <==')) return [source];
  const [otherText, ...luaSections] = source.text.split(/\r?\n# ==> (?=[\w.-]+\.lua <==)/);
  const luaSources = luaSections.map((text) => new Source(text.split(' ', 1)[0], text.slice(text.indexOf('\n') + 1)));
  return [...splitScript(new Source(source.file, otherText)), ...luaSources];
}

/** Preserves line numbers. */
function splitScript(source: Source): Source[] {
  const scriptOffset = source.text.indexOf('# ==> sacctmgr.sh <==');
  if (scriptOffset < 0) return [source];
  const confText = source.text.slice(0, scriptOffset);
  return [confText, confText.replace(/[^\n]+/g, '') + source.text.slice(scriptOffset)].map(
    (text) => new Source(source.file, text),
  );
}

/** Throws BadValue if the file is of no known kind. */
export function detectFileKinds({ file, text, head }: Source, columns: string | undefined): FileKind[] {
  if (UNNEEDED_FILE_NAME.test(getUncompressedFileName(file))) return ['unneeded'];
  if (file.endsWith('.lua')) return ['lua'];
  // Slurm accepts an empty file, and gres.conf is often empty.
  if (text.trim() === '' && /(?<!^slurm)\.conf$/.test(getUncompressedFileName(file))) return ['conf'];
  if (text.trim() === '') throw new BadValue('this file is empty');
  const lines = splitLines(head);
  const header = lines.find((line) => line.trim() !== '' && !isCommandLine(line)) ?? '';
  const [entity, , help] = UNSUPPORTED_TABLES.find(([, heading]) => !/[=#]/.test(header) && heading.test(header)) ?? [];
  if (entity !== undefined)
    throw new BadValue(`this is output of \`sacctmgr show ${entity}\`, which import does not read`, help);
  if (findTables(lines, isPastEventTable).length > 0) return ['past-events'];
  if (findTables(lines, isSacctTable).length > 0) return ['sacct'];
  const scontrolKinds = [
    ...new Set(SCONTROL_SIGNATURES.filter(([, pattern]) => pattern.test(text)).map(([kind]) => kind)),
  ];
  if (splitLines(text).some(isAssocMgr)) scontrolKinds.push('assoc_mgr');
  if (scontrolKinds.length > 0) return scontrolKinds;
  if (isTopologyYaml(head)) return ['topology'];
  const contentLines = splitConfLines(head).map((line) => line.text);
  if (contentLines.some(isDumpLine)) return ['dump'];
  if (contentLines.some(isScriptLine)) return ['script'];
  if (
    findTables(lines, (headings) => isSacctmgrTable(headings) && !headings.some((heading) => /[=#]/.test(heading)))
      .length > 0
  )
    return ['table'];
  const isConfLine = (line: string): boolean => /^\w+\s*[-+*/]?=/.test(line) || parseIncludePath(line) !== undefined;
  if (
    contentLines.filter(isConfLine).length * 2 > contentLines.length ||
    (contentLines.length === 0 && file.endsWith('.conf'))
  )
    return ['conf'];
  if (columns !== undefined) return ['sacct'];
  throw createUnknownKindError(head, contentLines);
}

function createUnknownKindError(head: string, lines: readonly string[]): BadValue {
  const [client, , alternative] = UNSUPPORTED_CLIENTS.find(([, heading]) => heading.test(head)) ?? [];
  if (client !== undefined)
    return new BadValue(
      `this is output of ${client}, which lacks the fields that a simulation requires`,
      `import the output of ${alternative}`,
    );
  if (/^[A-Za-z][A-Za-z ]*(?:\|[A-Za-z ]*){2,}$/.test(lines[0] ?? '') && /\|[A-Z]/.test(lines[0])) {
    return new BadValue(
      `expected the columns of sacct, or of sacctmgr show qos, assoc or user, got ${quoteInput(lines[0])}`,
      'sacct needs JobID and Submit; sacctmgr needs Name with a limit, or Account',
    );
  }
  if (/^\d\S*(?:\||.*\d\d:\d\d:\d\d)|^[^|\n]*\|[^|\n]*\|/.test(lines[0] ?? '')) {
    return new BadValue(
      `expected a header row, got ${quoteInput(lines[0])}`,
      'for sacct output, list its columns in order: --columns JobID,User,Submit,…',
    );
  }
  return new BadValue(
    'expected a Slurm configuration file or client output, got an unknown format',
    'import reads slurm.conf, gres.conf, topology.conf, topology.yaml and the output of sacctmgr, scontrol show and sacct, as UTF-8 text',
  );
}
