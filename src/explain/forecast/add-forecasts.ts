// Adds a forecast to the explanations whose predicted start depends on unknown run times.

import type { JobSubmission, Simulation } from '../../engine/query.ts';
import type { JobSpec } from '../../model/scenario.ts';
import { type Instant, UNLIMITED } from '../../model/units.ts';
import type { JobExplanation } from '../job-explanation.ts';
import { forecastStarts, type StartPercentiles } from './forecast.ts';

export interface Forecast extends StartPercentiles {
  /** The start if every job runs to its time limit and no other job is submitted. */
  readonly byLimits: Instant;
  /** The number of ended jobs that the forecast is based on. With 0 it is only a rough estimate. */
  readonly pastJobs: number;
}

export function addForecasts(
  simulation: Simulation,
  explanations: JobExplanation[],
  history: readonly JobSpec[] = [],
): JobExplanation[] {
  const pending = explanations.filter(
    ({ verdict, prediction }) => verdict === 'waits' && prediction.start !== undefined,
  );
  // A job's own run time does not affect its start.
  const hasUnknownRuntime = ({ spec, members }: JobSubmission): boolean =>
    members.length > 0 &&
    spec.runtimeSec === UNLIMITED &&
    (pending.length > 1 || pending.some((explanation) => explanation.spec.id !== spec.id));
  if (![...simulation.state.submissions.values()].some(hasUnknownRuntime)) return explanations;
  const percentilesList = forecastStarts(
    simulation,
    pending.map(({ job }) => job),
    history,
  );
  const percentilesByJob = new Map(pending.map((explanation, index) => [explanation, percentilesList[index]]));
  return explanations.map((explanation) => {
    const percentiles = percentilesByJob.get(explanation);
    return percentiles
      ? {
          ...explanation,
          forecast: { ...percentiles, byLimits: explanation.prediction.start as Instant, pastJobs: history.length },
        }
      : explanation;
  });
}
