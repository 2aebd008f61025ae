// The end of an array or a chain, as plain data.

import { countEndsBy, getEndQuantile } from '../../explain/work/end-forecast.ts';
import { getExpectedEnd, type WorkEstimate } from '../../explain/work/work-estimate.ts';
import { countTasks, type WorkBlocker } from '../../explain/work/work-run.ts';
import { type CaveatData, toCaveatData } from '../../model/caveat.ts';
import { isNamedBy } from '../../model/het-job.ts';
import type { JobState } from '../../model/outcome.ts';
import type { Instant } from '../../model/units.ts';

/** The times by which the work ends with a probability of 10%, 50% and 90%. */
export interface EndForecastData {
  readonly p10: Instant;
  readonly p50: Instant;
  /** Absent if the work had not ended in enough futures when their simulation stopped. */
  readonly p90?: Instant;
  readonly futureCount: number;
  /** `seeds` of a generated workload, or futures that are sampled from a cluster's `history`. */
  readonly source: 'seeds' | 'history';
  /** For `history`: the number of ended jobs that it has. With 0, the range is only a rough estimate. */
  readonly pastJobs?: number;
  /** The end with the scenario's own seed, or if every job uses its whole time limit and no other is submitted. */
  readonly scenarioEnd?: Instant;
}

export interface WorkData<Blocker> {
  /** When the last task of the array or the chain ends. With `endForecast`, its median. */
  readonly end?: Instant;
  readonly endForecast?: EndForecastData;
  /** Replaces `end` if the queue is very long and the simulation stopped at this time. */
  readonly endNotBy?: Instant;
  /** What could change the end. Absent if nothing could. */
  readonly endCaveats?: readonly CaveatData[];
  readonly taskCount?: number;
  readonly maxRunningCount?: number;
  /** The blocker for which the tasks wait longest, other than their dependencies. */
  readonly pace?: Blocker;
  /** The first task that does not do its work. `jobIndex` counts the submissions from 0. */
  readonly failure?: {
    readonly jobIndex: number;
    readonly task?: number;
    readonly state: JobState;
    readonly blocker?: Blocker;
  };
}

export function createWorkData<Blocker>(
  work: WorkEstimate,
  convertBlocker: (cause: WorkBlocker) => Blocker,
): WorkData<Blocker> {
  const { specs, forecast, pace, failure } = work;
  const p90 = forecast && getEndQuantile(forecast, 0.9);
  return {
    end: getExpectedEnd(work),
    endForecast: forecast && {
      p10: getEndQuantile(forecast, 0.1),
      p50: getEndQuantile(forecast, 0.5),
      p90: p90 === Infinity ? undefined : p90,
      futureCount: forecast.ends.length,
      source: forecast.kind,
      pastJobs: forecast.pastJobCount,
      scenarioEnd: work.end,
    },
    endNotBy: work.notBy,
    endCaveats: work.caveats.length === 0 ? undefined : work.caveats.map(toCaveatData),
    taskCount: countTasks(specs),
    maxRunningCount: pace?.maxRunningCount,
    pace: pace?.cause && convertBlocker(pace.cause),
    failure: failure && {
      jobIndex: specs.findIndex(({ id }) => isNamedBy(failure.record.spec.id, id)),
      task: failure.record.task,
      state: failure.record.state,
      blocker: failure.cause && convertBlocker(failure.cause),
    },
  };
}

/** The probability that the work is done by `deadline`. Undefined if the future is uncertain and has no forecast. */
export function computeDeadlineProbability(work: WorkEstimate, deadline: Instant): number | undefined {
  const { forecast, failure, end, notBy = 0 } = work;
  if (failure !== undefined) return failure.isCertain ? 0 : undefined;
  if (forecast !== undefined) return countEndsBy(forecast, deadline) / forecast.ends.length;
  if (work.isUncertain) return undefined;
  return end === undefined ? (notBy >= deadline ? 0 : undefined) : Number(end <= deadline);
}
