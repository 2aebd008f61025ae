// Compares simulated start times with those recorded in a trace.
import type { Outcome } from '../model/outcome.ts';
import { HOUR, MINUTE } from '../model/units.ts';
import { computeWaitStatistics, type WaitStatistics } from './run-summary.ts';

export interface Replay {
  /** The number of jobs with both a recorded and a simulated start. The statistics cover these jobs. */
  readonly compared: number;
  /**
   * The number of jobs with a recorded start in the simulated period but no simulated start: rejected, cancelled or
   * still pending.
   */
  readonly unstarted: number;
  readonly recordedWait: WaitStatistics;
  readonly simulatedWait: WaitStatistics;
  /** The absolute difference between the simulated and the recorded start. */
  readonly error: WaitStatistics;
  /** `withinMinute` and `withinHour` are fractions of `compared`. */
  readonly withinMinute: number;
  readonly withinHour: number;
}

/** Undefined if no job has both a recorded start and a simulated one. */
export function compareWithRecorded({ jobs, settled, until }: Outcome): Replay | undefined {
  const [recorded, simulated, errors]: number[][] = [[], [], []];
  let unstarted = 0;
  for (const { spec, run } of jobs) {
    const { at, recordedStart } = spec;
    if (recordedStart === undefined) continue;
    if (run === undefined) {
      if (settled || recordedStart <= until) unstarted++;
      continue;
    }
    recorded.push(Math.max(0, recordedStart - at));
    simulated.push(run.start - at);
    errors.push(Math.abs(run.start - recordedStart));
  }
  if (errors.length === 0) return undefined;
  const computeShareWithin = (seconds: number): number =>
    errors.filter((error) => error <= seconds).length / errors.length;
  return {
    compared: errors.length,
    unstarted,
    recordedWait: computeWaitStatistics(new Float64Array(recorded)),
    simulatedWait: computeWaitStatistics(new Float64Array(simulated)),
    error: computeWaitStatistics(new Float64Array(errors)),
    withinMinute: computeShareWithin(MINUTE),
    withinHour: computeShareWithin(HOUR),
  };
}
