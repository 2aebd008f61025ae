// Times whole processes, start-up and output included.
import { spawnSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { median } from 'simple-statistics';

export interface Measurement {
  /** User and system time of the process and all that it started. */
  readonly cpuSec: number;
  readonly wallSec: number;
  /** Measured only for slurmsim. */
  readonly peakMiB?: number;
  readonly stderr: string;
}

export interface MeasureOptions {
  readonly runCount: number;
  /** The file that receives standard output. */
  readonly outputPath: string;
  readonly env?: Readonly<Record<string, string>>;
}

export const SLURMSIM_PATH = 'dist/slurmsim.cjs';

/** The CPU time of `CALIBRATION_COMMAND` on the machine for which the targets were set. */
export const REFERENCE_CALIBRATION_SEC = 4.14;
export const CALIBRATION_COMMAND = [
  process.execPath,
  '-e',
  'let x=1;const a=new Int32Array(1<<16);for(let i=0;i<1e9;i++){x=(Math.imul(x,1103515245)+12345)|0;a[x>>>16]++}',
];

export function createSlurmsimCommand(args: readonly string[], program = SLURMSIM_PATH): string[] {
  return [process.execPath, '--require', './bench/peak-memory.cjs', program, ...args];
}

/** Returns the medians of `options.runCount` runs. */
export function measureCommand(command: readonly string[], options: MeasureOptions): Measurement {
  return computeMedians(Array.from({ length: options.runCount }, () => measureOnce(command, options)));
}

export function computeMedians(measurements: readonly Measurement[]): Measurement {
  return {
    cpuSec: median(measurements.map(({ cpuSec }) => cpuSec)),
    wallSec: median(measurements.map(({ wallSec }) => wallSec)),
    peakMiB: measurements[0].peakMiB && median(measurements.map(({ peakMiB = 0 }) => peakMiB)),
    stderr: measurements[0].stderr,
  };
}

function measureOnce(command: readonly string[], { outputPath, env }: MeasureOptions): Measurement {
  const output = openSync(outputPath, 'w');
  // Node has no API for the CPU time of a child process, so bash's `time` measures it.
  const script = `TIMEFORMAT='time %3R %3U %3S'; { time "$@" 2>&4; } 4>&2 2>&3`;
  const result = spawnSync('bash', ['-c', script, 'bench', ...command], {
    stdio: ['ignore', output, 'pipe', 'pipe'],
    env: { ...process.env, LC_NUMERIC: 'C', ...env },
    encoding: 'utf8',
  });
  closeSync(output);
  // Exit status 1 from slurmsim means that `check` or `lint` reported a finding.
  if (result.status !== 0 && (result.status !== 1 || !command.some((arg) => arg.endsWith(SLURMSIM_PATH)))) {
    throw new Error(`exit status ${result.status}: ${result.error?.message ?? result.stderr.trim()}`);
  }
  const report = result.output[3] ?? '';
  const [wallSec, userSec, systemSec] = (/time (\S+) (\S+) (\S+)/.exec(report) ?? []).slice(1).map(Number);
  const peakKiB = /peak (\d+)/.exec(report)?.[1];
  return {
    cpuSec: userSec + systemSec,
    wallSec,
    peakMiB: peakKiB ? Number(peakKiB) / 1024 : undefined,
    stderr: result.stderr,
  };
}
