// The result table, printed line by line because cases are slow.
import { formatInteger } from '../src/report/format.ts';
import type { Measurement } from './measure.ts';

export interface BenchmarkResult extends Measurement {
  readonly jobCount?: number;
}

/** The description of a target, and whether it was met. */
export type TargetCheck = readonly [target: string, isMet: boolean];

const HEADER = ['jobs', 'CPU s', 'wall s', 'jobs/CPU-s', 'MiB', 'main run/skipped', 'backfill run/skipped'];
const WIDTHS = [9, 7, 7, 10, 5, 19, 20];
const NAME_WIDTH = 29;

function printLine(name: string, cells: readonly string[], suffix: string): void {
  const paddedCells = WIDTHS.map((width, index) => (cells[index] ?? '').padStart(width));
  console.log(`${name.padEnd(NAME_WIDTH)} ${paddedCells.join(' ')}  ${suffix}`.trimEnd());
}

export function printHeader(): void {
  printLine('row', HEADER, 'target');
}

export function printResult(name: string, result: BenchmarkResult, checks: readonly TargetCheck[] = []): void {
  const { jobCount, cpuSec, wallSec, peakMiB, stderr } = result;
  const formatCount = (value: number | undefined): string => (value ? formatInteger(value) : '');
  const passes = [...stderr.matchAll(/(\S+) run and (\S+) skipped/g)].map(([, run, skipped]) => `${run}/${skipped}`);
  const cells = [
    formatCount(jobCount),
    cpuSec.toFixed(3),
    wallSec.toFixed(3),
    formatCount(jobCount && jobCount / cpuSec),
    formatCount(peakMiB),
    ...passes,
  ];
  printLine(name, cells, checks.map(([target, isMet]) => `${isMet ? 'met' : 'MISSED'} ${target}`).join('; '));
  if (checks.some(([, isMet]) => !isMet)) process.exitCode = 1;
}

export function printFailure(name: string, error: unknown): void {
  console.log(`${name.padEnd(NAME_WIDTH)} FAILED, ${(error as Error).message}`);
  process.exitCode = 1;
}
