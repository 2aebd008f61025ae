// Times the benchmark cases and checks their targets.
import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import type { BenchmarkCase } from './benchmark-case.ts';
import {
  CALIBRATION_COMMAND,
  createSlurmsimCommand,
  type Measurement,
  type MeasureOptions,
  measureCommand,
  REFERENCE_CALIBRATION_SEC,
  SLURMSIM_PATH,
} from './measure.ts';
import { type BenchmarkResult, printFailure, printHeader, printResult, type TargetCheck } from './report.ts';

export interface BenchmarkPlan {
  readonly benchmarkCases: readonly BenchmarkCase[];
  readonly includesStartUp: boolean;
  /** Shell commands. */
  readonly peers: readonly string[];
  readonly runCount: number;
}

const MAX_START_UP_RATIO = 2.5;
const START_UP_RUN_COUNT = 21;

export function timeAllCases(
  { benchmarkCases, includesStartUp, peers, runCount }: BenchmarkPlan,
  directory: string,
): void {
  const options = { runCount, outputPath: join(directory, 'output') };
  const calibrationSec = measureCommand(CALIBRATION_COMMAND, { ...options, runCount: 1 }).cpuSec;
  const scale = calibrationSec / REFERENCE_CALIBRATION_SEC;
  console.log(
    `${cpus()[0]?.model.trim()}, Node ${process.versions.node}. Medians of ${runCount}; heavy rows run once.`,
  );
  console.log(
    `The calibration loop took ${calibrationSec.toFixed(2)} s, so targets in seconds are scaled by ${scale.toFixed(2)}.\n`,
  );
  printHeader();
  if (includesStartUp) runAndReportFailure('start-up', () => timeStartUp(options));
  const results = new Map<string, BenchmarkResult>();
  for (const benchmarkCase of benchmarkCases) {
    runAndReportFailure(benchmarkCase.name, () => {
      const result = timeCase(benchmarkCase, directory, options);
      results.set(benchmarkCase.name, result);
      const baseline = benchmarkCase.maxRatio && results.get(benchmarkCase.maxRatio.baseline);
      printResult(benchmarkCase.name, { ...result, jobCount: result.jobCount ?? baseline?.jobCount }, [
        ...checkTargets(benchmarkCase, result, baseline, scale),
        ...(benchmarkCase.checkOutput?.(directory) ?? []),
      ]);
    });
  }
  for (const [index, peer] of peers.entries()) {
    runAndReportFailure(`peer ${index + 1}`, () =>
      printResult(`peer ${index + 1}`, measureCommand(['bash', '-c', peer], options)),
    );
  }
}

export function runAndReportFailure(name: string, action: () => void): void {
  try {
    action();
  } catch (error) {
    printFailure(name, error);
  }
}

function timeStartUp(options: MeasureOptions): void {
  const startUpOptions = { ...options, runCount: START_UP_RUN_COUNT };
  const bare = measureCommand([process.execPath, '-e', '0'], startUpOptions);
  const example = measureCommand([process.execPath, SLURMSIM_PATH, 'run', 'cfca/example-1'], startUpOptions);
  printResult('node -e 0', bare);
  printResult('start-up', example, [checkRatio(example.wallSec / bare.wallSec, MAX_START_UP_RATIO, 'node -e 0')]);
}

/** `args` is the result of `benchmarkCase.prepareArgs(directory)`. */
export function measureCase(
  benchmarkCase: BenchmarkCase,
  args: readonly string[],
  directory: string,
  options: MeasureOptions,
  checkout = '.',
): Measurement {
  const program = join(checkout, benchmarkCase.program ?? SLURMSIM_PATH);
  const command = createSlurmsimCommand(
    args[0] === 'run' && !benchmarkCase.program ? [...args, '--passes'] : args,
    program,
  );
  return measureCommand(
    benchmarkCase.coreCount ? ['taskset', '--cpu-list', `0-${benchmarkCase.coreCount - 1}`, ...command] : command,
    {
      ...options,
      runCount: benchmarkCase.isHeavy ? 1 : options.runCount,
      env: benchmarkCase.getEnv?.(directory),
    },
  );
}

export function getClockSec({ clock }: BenchmarkCase, { wallSec, cpuSec }: Measurement): number {
  return clock === 'wall' ? wallSec : cpuSec;
}

function timeCase(benchmarkCase: BenchmarkCase, directory: string, options: MeasureOptions): BenchmarkResult {
  const measurement = measureCase(benchmarkCase, benchmarkCase.prepareArgs(directory), directory, options);
  const headline = readFileSync(options.outputPath).toString('utf8', 0, 80);
  const jobCountText = /^([\d,]+) jobs? on/.exec(headline)?.[1].replaceAll(',', '');
  return { ...measurement, jobCount: benchmarkCase.jobCount ?? (jobCountText ? Number(jobCountText) : undefined) };
}

function checkTargets(
  benchmarkCase: BenchmarkCase,
  result: BenchmarkResult,
  baseline: BenchmarkResult | undefined,
  scale: number,
): TargetCheck[] {
  const { maxSec, maxMiB, maxRatio, clock } = benchmarkCase;
  const getSeconds = (measurement: BenchmarkResult): number => getClockSec(benchmarkCase, measurement);
  const checks: TargetCheck[] = [];
  if (maxSec)
    checks.push([
      `${(maxSec * scale).toFixed(2)} s${clock ? ' of wall time' : ''}`,
      getSeconds(result) <= maxSec * scale,
    ]);
  if (maxMiB) checks.push([`${maxMiB} MiB`, (result.peakMiB ?? Number.NaN) <= maxMiB]);
  if (maxRatio && baseline)
    checks.push(checkRatio(getSeconds(result) / getSeconds(baseline), maxRatio.factor, maxRatio.baseline));
  return checks;
}

export function checkRatio(ratio: number, maxRatio: number, baseline: string): TargetCheck {
  return [`${maxRatio.toPrecision(2)}x ${baseline} (${ratio.toFixed(2)}x)`, ratio <= maxRatio];
}
