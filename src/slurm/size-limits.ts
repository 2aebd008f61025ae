// Limits on the size of input. Each exceeds the largest real clusters and logs.
import { DAY } from '../model/units.ts';
import { BadValue } from '../util/bad-value.ts';

export const SIZE_LIMITS = {
  nodes: { max: 200_000, unit: 'nodes' },
  nodeNameLength: { max: 255, unit: "characters in a node's name" },
  cpusPerNode: { max: 16_384, unit: 'CPUs in a node' },
  cpus: { max: 50_000_000, unit: 'CPUs in a cluster' },
  gpusPerNode: { max: 64, unit: 'GPUs in a node' },
  gpuCores: { max: 32_768, unit: 'cores listed for all the GPUs of a node' },
  listedNodeNames: { max: 2_000_000, unit: 'node names in all the lists of a scenario', isCumulative: true },
  accountDepth: { max: 100, unit: 'levels of accounts' },
  associations: { max: 1_000_000, unit: 'associations' },
  jobs: { max: 10_000_000, unit: 'jobs, counting the tasks of arrays', isCumulative: true },
  traceLines: { max: 10_000_000, unit: 'lines in a trace' },
  firstLineLength: { max: 32_000_000, unit: 'bytes in the first line from a pipe' },
  listedJobs: { max: 1_000_000, unit: 'jobs and tasks that events list', isCumulative: true },
  generatedJobs: { max: 5_000_000, unit: 'jobs that a workload is expected to give' },
  generatedUsers: { max: 100_000, unit: 'users in all the groups of a workload', isCumulative: true },
  durationSec: { max: 100 * 366 * DAY, unit: 'seconds (100 years)' },
  // The engine's clock is a 30-bit integer.
  submitSec: { max: 34 * 365 * DAY, unit: "seconds (34 years) from `start` to a job's submission" },
  constraintDepth: { max: 32, unit: 'levels of brackets in a constraint' },
  yamlLength: { max: 32_000_000, unit: 'characters in a scenario file' },
  yamlTokens: { max: 4_000_000, unit: 'lines, commas and opening brackets in a scenario file' },
  yamlDepth: { max: 32, unit: 'levels of nesting' },
  aliasedValues: { max: 1_000_000, unit: 'values repeated through YAML aliases' },
  extendsDepth: { max: 32, unit: 'scenarios in a chain of extends' },
  includeDepth: { max: 32, unit: 'files in a chain of Includes' },
  includes: { max: 10_000, unit: 'Include lines' },
  scriptLength: { max: 4 * 1024 * 1024, unit: 'characters in a job script' },
  chainLength: { max: 200_000, unit: 'characters in a list of sbatch commands' },
  chainStatements: { max: 20_000, unit: 'statements in a list of sbatch commands, counting those in loops' },
  loopDepth: { max: 8, unit: 'levels of loops in a list of sbatch commands' },
  chainJobs: { max: 1000, unit: 'jobs in a chain' },
  ticketLength: { max: 200_000, unit: 'characters in the text of a ticket' },
  filterLength: { max: 4 * 1024 * 1024, unit: 'characters in the files of a Lua filter' },
  filterNames: { max: 20_000, unit: 'strings in a Lua filter that may name another file' },
} as const;

export type SizeLimit = keyof typeof SIZE_LIMITS;

/** The limits on each kind of file, which let a reader stop before the end of an oversized one. */
export type FileLimit = Extract<SizeLimit, 'yamlLength' | 'scriptLength' | 'ticketLength' | 'traceLines'>;

/** Thrown when a cumulative limit is exceeded. Parsing must stop, because further input can only increase the total. */
export class TotalLimitError extends BadValue {}

export function checkSize(name: SizeLimit, size: number): void {
  const limit = SIZE_LIMITS[name];
  if (!(size > limit.max)) return;
  const message = `the input exceeds slurmsim's limit of ${limit.max} ${limit.unit}`;
  throw 'isCumulative' in limit ? new TotalLimitError(message) : new BadValue(message);
}

/** A running total that throws when it exceeds a limit. */
export class LimitCounter {
  readonly #limit: SizeLimit;
  #total = 0;

  constructor(limit: SizeLimit) {
    this.#limit = limit;
  }

  add(amount: number): void {
    this.#total += amount;
    checkSize(this.#limit, this.#total);
  }
}
