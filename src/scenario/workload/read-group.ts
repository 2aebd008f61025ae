// Reads one group of a workload.
import type { Request } from '../../model/request.ts';
import { MINUTE, UNLIMITED } from '../../model/units.ts';
import type {
  BatchDistribution,
  ResampledGroup,
  SyntheticGroup,
  WeightedChoice,
  WorkloadGroup,
} from '../../model/workload.ts';
import { countHostlist, expandHostlist } from '../../slurm/hostlist.ts';
import { parseScenarioDuration } from '../../slurm/scenario-time.ts';
import { parseInteger } from '../../slurm/settings/values.ts';
import { type LimitCounter, SIZE_LIMITS } from '../../slurm/size-limits.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { DiagnosticCollector } from '../diagnostic-collector.ts';
import type { FileAccess } from '../document.ts';
import { JobList } from '../job-list.ts';
import type { NameRegistry } from '../sections/name-registry.ts';
import type { ParseContext } from '../sections/settings.ts';
import { readTraceEntries, type TraceSetup } from '../traces/trace.ts';
import {
  checkKeys,
  expectJoinedText,
  expectMapping,
  expectText,
  getValue,
  type Mapping,
  readField,
  readValue,
  type TreeValue,
} from '../tree.ts';
import {
  createConstantDistribution,
  parseAmount,
  parseShare,
  readChoices,
  readDistribution,
  readPeriodicWeights,
} from './read-values.ts';

export interface WorkloadParseContext extends ParseContext {
  readonly setup: TraceSetup;
  readonly seed: number;
  readonly jobs: JobList;
  readonly names: NameRegistry;
  readonly files: FileAccess;
  readonly userCounter: LimitCounter;
}

/** The keys of a group, with their descriptions for the JSON Schema. */
export const GROUP_KEYS = {
  users: 'The number of users in the group, or their names',
  skew: 'The k-th user submits 1/k^skew as often as the first',
  load: "The share of the cluster's GPU time that the group requests, or of its CPU time",
  jobs_per_day: 'The job rate, instead of load',
  scale: "Multiplies the group's rate",
  daily: 'Weights for equal intervals of the day, from midnight',
  weekly: 'Weights for the days of the week, from Monday',
  sbatch: 'Options of sbatch: one line, a list, or a map from each to its weight',
  gpus: 'GPUs per node: one count, a list, or a map from each to its weight',
  runtime: 'The distribution of run times',
  overstate: 'The distribution of the ratio of time limit to run time',
  no_time: 'The share of submissions without --time',
  max_time: 'The upper bound of run times and time limits',
  time_step: 'Time limits are rounded up to a multiple of this',
  bursts: 'The share of submissions that are batches of equivalent jobs, and their size',
  chains: 'The share of submissions that are singleton chains, and their size',
  resample: 'A trace to sample jobs from, instead of the distributions',
} as const;

type GroupKey = keyof typeof GROUP_KEYS;

export const BATCH_KEYS = ['share', 'size'];

const DAILY_WEIGHT_COUNTS = [24, 12, 8, 6, 4, 3, 2, 1];
const NO_BATCHES: BatchDistribution = { share: 0, size: createConstantDistribution(1) };
const MAX_BATCH_SIZE = 100_000;
const MAX_OVERSTATE_FACTOR = 1e6;
const DEFAULT_OVERSTATE_FACTOR = 2;

function readUsers(
  text: string,
  group: string,
  skew: number,
  { jobs, userCounter }: WorkloadParseContext,
): WeightedChoice<string>[] {
  const count = /^\d+$/.test(text) ? parseInteger(text, 1) : undefined;
  userCounter.add(count ?? countHostlist(text));
  const formatUserName = (_: unknown, index: number): string => group + String(index + 1).padStart(text.length, '0');
  const names = count === undefined ? expandHostlist(text) : Array.from({ length: count }, formatUserName);
  if (names.length === 0) throw new BadValue(`expected at least one user, got ${quoteInput(text)}`);
  return names.map((name, index) => ({
    value: jobs.registerUser(name),
    weight: Math.exp(-skew * Math.log(index + 1)),
  }));
}

function readGpuOptions(value: TreeValue): WeightedChoice<string>[] {
  return readChoices(value).map(({ value: text, weight }) => {
    const count = parseInteger(text, 0, SIZE_LIMITS.gpusPerNode.max);
    return { value: count === 0 ? '' : ` --gres=gpu:${count}`, weight };
  });
}

function readRequest(options: string, group: string, { jobs, diagnostics }: WorkloadParseContext): Request {
  const { request, caveats } = jobs.requests.readSubmission(`-J '${group}' ${options}`, 0);
  for (const caveat of caveats) diagnostics.addCaveat(caveat);
  return request;
}

function readBatches(value: TreeValue, key: GroupKey, diagnostics: DiagnosticCollector): BatchDistribution {
  const record = expectMapping(value, diagnostics, key);
  checkKeys(record, 'a burst or chain', BATCH_KEYS, diagnostics);
  const [share, size] = BATCH_KEYS.map((batchKey) => getValue(record, batchKey));
  if (!share || !size)
    throw new BadValue(`missing required key '${share ? 'size' : 'share'}'`, 'for example, {share: 10%, size: 4}');
  return {
    share: parseShare(expectText(share)),
    size: readDistribution(size, parseAmount, MAX_BATCH_SIZE, diagnostics),
  };
}

function parseTimeLimitMin(text: string): number {
  return Math.max(1, Math.ceil(parseScenarioDuration(text) / MINUTE));
}

function readSyntheticGroup(
  name: string,
  record: Mapping,
  scale: number,
  parseContext: WorkloadParseContext,
): SyntheticGroup {
  const { diagnostics } = parseContext;
  const readGroupField = <Result>(key: GroupKey, parse: (text: string) => Result): Result | undefined =>
    readField(record, key, diagnostics, parse);
  const readGroupValue = <Result>(key: GroupKey, read: (value: TreeValue) => Result): Result | undefined =>
    readValue(record, key, diagnostics, read);
  const hasKey = (key: GroupKey): boolean => getValue(record, key) !== undefined;
  if (hasKey('load') === hasKey('jobs_per_day'))
    diagnostics.addError(
      record,
      `workload.groups.${name}: expected exactly one of load and jobs_per_day, got ${hasKey('load') ? 'both' : 'neither'}`,
    );
  if (!hasKey('runtime'))
    diagnostics.addError(
      record,
      `workload.groups.${name}: missing required key 'runtime'`,
      'for example, 2h or {median: 1h, p95: 1d}',
    );

  const skew = readGroupField('skew', parseAmount) ?? 0;
  const gpuOptions = readGroupValue('gpus', readGpuOptions) ?? [{ value: '', weight: 1 }];
  const readRequests = (lines: readonly WeightedChoice<string>[]): WeightedChoice<Request>[] =>
    lines.flatMap((line) =>
      gpuOptions.map(({ value, weight }) => ({
        value: readRequest(line.value + value, name, parseContext),
        weight: line.weight * weight,
      })),
    );
  const [bursts, chains] = (['bursts', 'chains'] as const).map(
    (key) => readGroupValue(key, (value) => readBatches(value, key, diagnostics)) ?? NO_BATCHES,
  );
  if (bursts.share + chains.share > 1)
    diagnostics.addError(
      record,
      `workload.groups.${name}: expected the shares of bursts and chains to total at most 1, got ${bursts.share} + ${chains.share}`,
    );
  const readGroupDistribution = (
    key: GroupKey,
    parse: (text: string) => number,
    maxValue: number,
  ): BatchDistribution['size'] | undefined =>
    readGroupValue(key, (value) => readDistribution(value, parse, maxValue, diagnostics));
  return {
    kind: 'synthetic',
    name,
    users:
      readGroupValue('users', (value) => readUsers(expectJoinedText(value), name, skew, parseContext)) ??
      readUsers(name, name, skew, parseContext),
    rate: hasKey('load')
      ? { load: readGroupField('load', parseLoad) ?? 0 }
      : { jobsPerDay: readGroupField('jobs_per_day', parseAmount) ?? 0 },
    scale,
    daily: readGroupValue('daily', (value) => readPeriodicWeights(value, DAILY_WEIGHT_COUNTS)) ?? [1],
    weekly: readGroupValue('weekly', (value) => readPeriodicWeights(value, [7])) ?? new Array(7).fill(1),
    requests:
      readGroupValue('sbatch', (value) => readRequests(readChoices(value))) ?? readRequests([{ value: '', weight: 1 }]),
    runtimeSec:
      readGroupDistribution('runtime', parseScenarioDuration, SIZE_LIMITS.durationSec.max) ??
      createConstantDistribution(1),
    overstate:
      readGroupDistribution('overstate', parseAmount, MAX_OVERSTATE_FACTOR) ??
      createConstantDistribution(DEFAULT_OVERSTATE_FACTOR),
    noTimeShare: readGroupField('no_time', parseShare) ?? 0,
    maxTimeMin: readGroupField('max_time', parseTimeLimitMin) ?? UNLIMITED,
    timeStepMin: readGroupField('time_step', parseTimeLimitMin) ?? 1,
    bursts,
    chains,
  };
}

/** Rejects a plain number above 2: `load: 80` almost certainly means 80%, and would overload the cluster. */
function parseLoad(text: string): number {
  const load = parseAmount(text);
  if (load <= 2 || text.endsWith('%')) return load;
  throw new BadValue(
    `expected a percentage or a number up to 2, got ${text}, which is ${text} times the cluster's capacity`,
    `write ${text}% or ${load * 100}%`,
  );
}

function readTraceJobs(value: TreeValue, parseContext: WorkloadParseContext): ResampledGroup['jobs'] {
  const { names, files, diagnostics } = parseContext;
  // The trace's job IDs do not apply to resampled jobs, so its caveats are collected separately and then copied.
  const traceDiagnostics = new DiagnosticCollector();
  const trace = new JobList({ ...parseContext, diagnostics: traceDiagnostics }, files, names, true);
  readTraceEntries(value, files, parseContext.setup, trace, traceDiagnostics);
  traceDiagnostics.throwIfErrors();
  for (const caveat of traceDiagnostics.caveats) diagnostics.addCaveat(caveat);
  for (const note of traceDiagnostics.notes) diagnostics.addNote(note);
  if (trace.getSortedJobs().length === 0) throw new BadValue('expected a trace with at least one job, got none');
  return trace.getSortedJobs();
}

export function readGroup(
  name: string,
  record: Mapping,
  workloadScale: number,
  parseContext: WorkloadParseContext,
): WorkloadGroup {
  const scale = workloadScale * (readField(record, 'scale', parseContext.diagnostics, parseAmount) ?? 1);
  const trace = getValue(record, 'resample');
  if (trace === undefined) return readSyntheticGroup(name, record, scale, parseContext);
  return {
    kind: 'resampled',
    name,
    scale,
    jobs: parseContext.diagnostics.tryRead(trace, () => readTraceJobs(trace, parseContext), 'resample') ?? [],
  };
}
