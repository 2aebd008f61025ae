// Parses a record of `scontrol --details show job`.
import { BadValue, catchBadValue, quoteInput } from '../../util/bad-value.ts';
import { parseDuration, parseMinutes } from '../duration.ts';
import { countHostlist, parseIndices } from '../hostlist.ts';
import { parseArray } from '../sbatch/array.ts';
import { parseMemory } from '../size.ts';
import { parseTres } from '../tres.ts';
import { auditJobFields, JOB_FIELDS, type UnreadField } from './scontrol-fields.ts';
import { dropPlaceholder, parseRecordFields, type ScontrolRecord, stripNumericId } from './scontrol-records.ts';

/** The resources allocated to a running job on each of `nodes`, as scontrol prints them. */
export interface ScontrolAllocation {
  readonly nodes: string;
  readonly cpuIds: string;
  readonly memoryMiB: string;
  readonly gpus: readonly number[];
  /** By GPU index, the shard or MPS units. */
  readonly gpuShares?: readonly number[];
}

export interface ScontrolJob {
  readonly name: string;
  readonly user: string;
  readonly state: string;
  /** As squeue prints it. */
  readonly reason: string;
  readonly fields: Map<string, string>;
  /** The fields that can change a result and are unmodelled, unknown or invalid. */
  readonly unreadFields: readonly UnreadField[];
  /** Empty without `--details`. */
  readonly allocations: readonly ScontrolAllocation[];
}

export type JobField = (typeof JOB_FIELDS)[number];

function checkDate(text: string): string {
  if (/^\d{4}-\d\d-\d\dT\d\d:\d\d/.test(text)) return text;
  throw new BadValue(
    `expected an ISO 8601 date, got ${quoteInput(text)}`,
    'unset SLURM_TIME_FORMAT, and run scontrol again',
  );
}

/** Validators for the fields that slurmsim interprets itself. The sbatch option parser validates the others. */
const PARSERS: Partial<Record<JobField, (text: string) => unknown>> = {
  AccrueTime: checkDate,
  AllocTRES: parseTres,
  Deadline: checkDate,
  EligibleTime: checkDate,
  EndTime: checkDate,
  LastSchedEval: checkDate,
  MinMemoryCPU: parseMemory,
  MinMemoryNode: parseMemory,
  NodeList: countHostlist,
  PreemptTime: checkDate,
  ReqTRES: parseTres,
  // scontrol prints INVALID when its own clock is behind the controller's.
  RunTime: (text) => text === 'INVALID' || parseDuration(text),
  StartTime: checkDate,
  TimeLimit: (text) => text === 'Partition_Limit' || parseMinutes(text),
  TRES: parseTres,
};

/** Keeps only JOB_FIELDS. Keeping all fields would double the memory use for a long queue. */
function selectFields(printedFields: ReadonlyMap<string, string>): Pick<ScontrolJob, 'fields' | 'unreadFields'> {
  const fields = new Map<string, string>();
  const unreadFields = auditJobFields(printedFields);
  for (const key of JOB_FIELDS) {
    const text = printedFields.get(key);
    const parse = PARSERS[key];
    if (text === undefined) continue;
    // An unset AccrueTime still shows that the release has this field.
    if (dropPlaceholder(text) === undefined) {
      if (key === 'AccrueTime') fields.set(key, text);
    } else if (parse === undefined || catchBadValue(() => parse(text)) !== undefined) fields.set(key, text);
    else unreadFields.push({ key, message: 'the value of this field could not be read' });
  }
  return { fields, unreadFields };
}

/** Returns an empty array if `job` is not a job array. Throws BadValue if ArrayTaskId is truncated. */
export function parseScontrolTasks(job: ScontrolJob): readonly number[] {
  const tasks = getJobField(job, 'ArrayTaskId');
  if (tasks?.includes('...'))
    throw new BadValue(`the ArrayTaskId of job ${getJobField(job, 'JobId')} is truncated`, 'set SLURM_BITSTR_LEN=0');
  return tasks === undefined ? [] : parseArray(tasks).tasks;
}

/** Returns undefined if the field is absent or unset. */
export function getJobField({ fields }: ScontrolJob, key: JobField): string | undefined {
  return dropPlaceholder(fields.get(key));
}

/** Matches a field whose value is user-supplied text that extends to the end of the line. */
const FREE_TEXT_FIELD =
  /(?:^|\s)(?:Command|SubmitLine|WorkDir|Std(?:Err|In|Out)|\w*Comment|Extra|KV|Mail\w+|Container|Runtime|CrontabSpec|BurstBuffer\w*)=/;

/** With `--oneliner`, the only fields after the free text that can be distinguished from it. */
const TRAILING_FIELD =
  /\s(?:(?:Cpus|Mem|Ntasks)PerT\w+|TresPer\w+|Switches|KillO\w+|Spread\w+|Gres[A-Z]\w+|Segment\w+|BurstBuffer)=\S+/g;

/** A continuation line of a multi-line comment is recognized by lacking the indentation of the fields. */
function removeFreeText(lines: readonly string[]): string[] {
  const isIndented = lines.some((line) => line.startsWith('   UserId='));
  const isOneLine = !lines.some((line) => /^\s*JobState=/.test(line));
  return lines.map((line, index) => {
    if (isIndented && index > 0 && !line.startsWith('   ')) return '';
    const match = FREE_TEXT_FIELD.exec(line);
    if (match === null) return line;
    const trailing = isOneLine ? (line.slice(match.index).match(TRAILING_FIELD) ?? []) : [];
    return line.slice(0, match.index) + [/^\s*\w+=\S*/.exec(line.slice(match.index))?.[0], ...trailing].join('');
  });
}

const ALLOCATION_PATTERN = /\sNodes=(\S+) CPU_IDs=([\d,-]+) Mem=(\d+)(?: GRES(?:_IDX)?=(\S*))?/g;

/** Throws BadValue if the record lacks JobName, UserId or JobState. */
export function parseScontrolJob({ lines }: ScontrolRecord): ScontrolJob {
  const [, head, rest = ''] = /^(.*?) (?:Job)?Name=(.*)/s.exec(lines[0]) ?? [];
  // With `--oneliner`, all other fields follow the name on the same line.
  const nameEnd = lines.some((line) => /^\s+UserId=/.test(line)) ? rest.length : rest.lastIndexOf(' UserId=');
  const text = removeFreeText([rest.slice(nameEnd), ...lines.slice(1)]).join('\n');
  // Some releases separate several flags with commas instead of spaces.
  const fields = parseRecordFields([head ?? '', ...text.replace(/(=(?:Yes|No)),(?=\w+=)/g, '$1 ').split('\n')]);
  const user = /\sUserId=(.*?) GroupId=/.exec(text)?.[1];
  const state = fields.get('JobState');
  if (head === undefined || user === undefined || state === undefined) {
    throw new BadValue(
      'the job record lacks JobName, UserId or JobState',
      'the output is truncated, or a name in it contains a line break; `slurmsim snapshot` handles such names',
    );
  }
  checkDate(fields.get('SubmitTime') ?? '');
  return {
    name: rest.slice(0, nameEnd),
    user: stripNumericId(user),
    state,
    reason: (fields.get('Reason') ?? 'None').replaceAll('_', ' '),
    ...selectFields(fields),
    allocations: Array.from(text.matchAll(ALLOCATION_PATTERN), ([, nodes, cpuIds, memoryMiB, gres = '']) => ({
      nodes,
      cpuIds,
      memoryMiB,
      gpus: parseGpuIndices(gres),
      // The entry of each type lists all GPUs of the node.
      gpuShares: parseGpuShares(gres)
        .map((entry) => entry.map(({ used }) => used))
        .reduce<number[] | undefined>(
          (sums, counts) => counts.map((count, gpu) => count + (sums?.[gpu] ?? 0)),
          undefined,
        ),
    })),
  };
}

/** The units on each GPU, for each shard or MPS entry of a value such as `gpu:0(IDX:N/A),shard:5(0/4,5/5)`. */
export function parseGpuShares(gres: string): { used: number; total: number }[][] {
  const entries = gres.matchAll(/(?:^|,)(?:shard|mps):(?:\(null\)|[^(,])*\((\d+\/\d+(?:,\d+\/\d+)*)\)/g);
  return Array.from(entries, ([, list]) =>
    list.split(',').map((item) => {
      const [used, total] = item.split('/').map(Number);
      return { used, total };
    }),
  );
}

/** Returns the sorted indices in a value such as `gpu:a100:2(IDX:0-1),gpu:v100:1(IDX:3)`. */
export function parseGpuIndices(gres: string): number[] {
  const lists = gres.matchAll(/(?:^|\),|\d,)gpu(?::(?:\(null\)|[^(,])*)?\(IDX:([\d,-]+)(?=\))/g);
  return [...lists].flatMap(([, list]) => parseIndices(list)).sort((a, b) => a - b);
}
