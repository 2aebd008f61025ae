import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ASPECTS, type Aspect, type Difference, findDifferences } from './agreement.ts';
import { generateSmall } from './generator/generate.ts';
import { generateProduction } from './generator/production/generate.ts';
import { type RecordOptions, record } from './recorder/record.ts';
import { selectRelease } from './recorder/releases.ts';
import { formatRecording, type Recording } from './recording.ts';

/** The scenario generators, each with the prefix of its file names. */
const SHAPES = {
  small: { generateScenario: generateSmall, filePrefix: 'seed' },
  production: { generateScenario: generateProduction, filePrefix: 'production' },
};

export interface HuntOptions {
  /** The default is `small`. */
  shape?: keyof typeof SHAPES;
  /** The names of the extensions to apply to each scenario. */
  with?: string[];
  from: number;
  count: number;
  /** As in `RecordOptions`. By default every fourth seed runs on the newest release. */
  slurm?: string;
  /** Scenarios and recordings are kept here, and a recording is used again while its scenario stays the same. */
  folder: string;
}

interface SeedResult {
  jobs: number;
  differences: Difference[];
}

function reportSkipped(file: string, reason: string): undefined {
  console.log(`${file}: skipped, because ${reason}`);
}

/** The recording, or the first line of the recorder's error. */
function tryToRecord(file: string, options: RecordOptions): Recording | string {
  try {
    return record(file, options);
  } catch (error) {
    return (error as Error).message.split('\n')[0];
  }
}

/** Undefined if the seed has no reproducible recording. */
function testSeed(
  seed: number,
  { slurm, folder, shape = 'small', with: extensions = [] }: HuntOptions,
): SeedResult | undefined {
  const { generateScenario, filePrefix } = SHAPES[shape];
  const { text, until } = generateScenario(seed, selectRelease(seed, slurm), extensions);
  const [file, json] = ['yaml', 'json'].map((extension) =>
    join(folder, `${[filePrefix, ...extensions, seed, ...(slurm ? [basename(slurm)] : [])].join('-')}.${extension}`),
  );
  const isRecorded = existsSync(json) && readFileSync(file, 'utf8') === text;
  writeFileSync(file, text);
  if (!isRecorded) rmSync(json, { force: true });
  const recording = isRecorded ? JSON.parse(readFileSync(json, 'utf8')) : tryToRecord(file, { slurm, until });
  if (typeof recording === 'string') return reportSkipped(file, `Slurm could not run it: ${recording}`);
  writeFileSync(json, formatRecording(recording));
  const differences = findDifferences(file, recording);
  // If the second recording fails, the first is still used.
  const secondRecording = differences.length ? tryToRecord(file, { slurm, until }) : recording;
  if (typeof secondRecording !== 'string' && !isDeepStrictEqual(secondRecording.jobs, recording.jobs)) {
    return reportSkipped(file, 'two recordings of it differ');
  }
  console.log(
    `${file}: ${differences.length ? `differs from second ${differences[0].at}: ${differences[0].text}` : 'agrees'}`,
  );
  return { jobs: recording.jobs.length, differences };
}

function formatAgreement(results: SeedResult[], aspects: string[]): string {
  const countDifferingJobs = ({ differences }: SeedResult): number =>
    new Set(differences.filter(({ aspect }) => aspects.includes(aspect)).map(({ id }) => id)).size;
  const jobCount = results.reduce((sum, { jobs }) => sum + jobs, 0);
  const agreeingCount = results.reduce((remaining, result) => remaining - countDifferingJobs(result), jobCount);
  return `${agreeingCount}/${jobCount} jobs (${((100 * agreeingCount) / jobCount).toFixed(2)}%)`;
}

function computeLongestStreak(results: SeedResult[]): number {
  let streak = 0;
  let longest = 0;
  for (const { differences } of results) {
    streak = differences.length ? 0 : streak + 1;
    longest = Math.max(longest, streak);
  }
  return longest;
}

/** The random differential test. Returns whether it compared any scenario and found no difference. */
export function runDifferentialTest(options: HuntOptions): boolean {
  mkdirSync(options.folder, { recursive: true });
  const results = Array.from({ length: options.count }, (_, index) => testSeed(options.from + index, options)).filter(
    (result) => result !== undefined,
  );
  const exactCount = results.filter(({ differences }) => differences.length === 0).length;
  const skippedCount = options.count - results.length;
  console.log(
    `\n${exactCount}/${results.length} scenarios agree, ${computeLongestStreak(results)} in a row; ${skippedCount} skipped`,
  );
  const aspects = Object.keys(ASPECTS) as Aspect[];
  for (const aspect of aspects) console.log(`${aspect.padEnd(10)} ${formatAgreement(results, [aspect])}`);
  console.log(`${'all three'.padEnd(10)} ${formatAgreement(results, aspects)}`);
  return exactCount > 0 && exactCount === results.length;
}
