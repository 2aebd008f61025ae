// What determines how fast a piece of work advances.

import { computeReactionSec, type Simulation } from '../../engine/query.ts';
import { getComponentOffset } from '../../model/het-job.ts';
import type { JobRecord } from '../../model/outcome.ts';
import type { JobSpec } from '../../model/scenario.ts';
import type { Instant } from '../../model/units.ts';
import { getCauseKey } from '../blocker.ts';
import { hasTrait } from '../blocker-descriptors.ts';
import { findWorkBlocker, type WorkBlocker } from './work-run.ts';

export interface Pace {
  /** The highest number of tasks that run at one time. */
  readonly maxRunningCount: number;
  /** The total time for which an array or a job is pending, other than for a dependency. */
  readonly waitSec: number;
  /** The blocker that accounts for most of `waitSec`. Absent if no job waits longer than for the next pass. */
  readonly cause?: WorkBlocker;
}

interface WaitInterval {
  readonly spec: JobSpec;
  readonly from: Instant;
  readonly to: Instant;
}

/** Finding a blocker can cost a backfill cycle, so the waits are sampled. */
const SAMPLE_COUNT = 9;

function countMaxRunning(records: readonly JobRecord[], from: Instant): number {
  const runs = records.flatMap(({ run }) => (run !== undefined && (run.end ?? Infinity) > from ? run : []));
  const starts = Float64Array.from(runs, ({ start }) => start).sort();
  const ends = Float64Array.from(runs, ({ end = Infinity }) => end).sort();
  let [maxCount, endedCount] = [0, 0];
  for (const [index, start] of starts.entries()) {
    while (ends[endedCount] <= start) endedCount++;
    maxCount = Math.max(maxCount, index + 1 - endedCount);
  }
  return maxCount;
}

/** For each submission, from when its dependency is met until its last task starts. */
function listWaitIntervals(records: readonly JobRecord[], now: Instant): WaitInterval[] {
  return Array.from(
    Map.groupBy(records, ({ spec }) => spec),
    ([spec, tasks]) => {
      const to = tasks.reduce((latest, { run }) => Math.max(latest, run?.start ?? now), now);
      const eligibleAt = tasks.reduce((earliest, { eligible = to }) => Math.min(earliest, eligible), to);
      return { spec, from: Math.max(now, spec.at, spec.request.dependency === undefined ? now : eligibleAt), to };
    },
  );
}

/** `SAMPLE_COUNT` times, evenly spaced over the total length of `intervals`, in chronological order. */
function selectSamples(intervals: readonly WaitInterval[], totalSec: number): { spec: JobSpec; at: Instant }[] {
  const samples: { spec: JobSpec; at: Instant }[] = [];
  let offsetSec = totalSec / SAMPLE_COUNT / 2;
  for (const { spec, from, to } of intervals) {
    for (; from + offsetSec < to; offsetSec += totalSec / SAMPLE_COUNT)
      samples.push({ spec, at: from + Math.floor(offsetSec) });
    offsetSec -= to - from;
  }
  return samples.sort((a, b) => a.at - b.at);
}

/** `records` are the result of running `simulation` to the end of the work. It is not advanced. */
export function computePace(simulation: Simulation, records: readonly JobRecord[]): Pace {
  // The components of a heterogeneous job wait and run as one.
  const leaders = records.filter(({ spec }) => getComponentOffset(spec.id) <= 0);
  const maxRunningCount = countMaxRunning(leaders, simulation.now);
  const minWaitSec = computeReactionSec(simulation.state) / 2;
  const intervals = listWaitIntervals(leaders, simulation.now).filter(({ from, to }) => to - from > minWaitSec);
  const waitSec = intervals.reduce((sum, { from, to }) => sum + to - from, 0);
  if (waitSec === 0) return { maxRunningCount, waitSec };
  const replay = simulation.fork({ reasons: false });
  const blockers = selectSamples(intervals, waitSec)
    .flatMap(({ spec, at }) => findWorkBlocker(replay.runUntil(at), spec) ?? [])
    .filter(({ blocker }) => !hasTrait(blocker, 'no-blocker'));
  const groups = [...Map.groupBy(blockers, ({ blocker }) => getCauseKey(blocker)).values()];
  return { maxRunningCount, waitSec, cause: groups.sort((a, b) => b.length - a.length)[0]?.[0] };
}
