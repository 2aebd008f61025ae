import type { TargetCheck } from './report.ts';

/** A slurmsim command and its performance targets; one row of the result table. */
export interface BenchmarkCase {
  readonly name: string;
  /** Writes any input files into `directory`, which is not timed, and returns the arguments of `slurmsim`. */
  readonly prepareArgs: (directory: string) => readonly string[];
  /** A script that receives the arguments instead of `slurmsim`. */
  readonly program?: string;
  /** Returns additional environment variables for the command. */
  readonly getEnv?: (directory: string) => Readonly<Record<string, string>>;
  /** For the jobs/CPU-s column. Not needed for `run`, whose text output includes the job count. */
  readonly jobCount?: number;
  /** The time limit on a machine where the calibration takes `REFERENCE_CALIBRATION_SEC`. */
  readonly maxSec?: number;
  readonly maxMiB?: number;
  /** The time limit as `factor` times the time of the earlier case named `baseline`. */
  readonly maxRatio?: { readonly baseline: string; readonly factor: number };
  /** The clock that the targets refer to; CPU time by default. */
  readonly clock?: 'wall';
  /** Pins the command to this many cores. */
  readonly coreCount?: number;
  /** Checks the files that the command wrote into `directory`. */
  readonly checkOutput?: (directory: string) => readonly TargetCheck[];
  /** Takes about 10 seconds or more: it runs once, and `--quick` skips it. */
  readonly isHeavy?: boolean;
}
