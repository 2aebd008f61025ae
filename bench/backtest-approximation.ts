// Compares the approximate start of jobs in a long queue with their start in an exact simulation of the same snapshot.
import { quantile } from 'simple-statistics';
import { Simulation } from '../src/engine/simulation.ts';
import { approximateStarts } from '../src/explain/approximate-starts.ts';
import { WorkBudget } from '../src/explain/work-budget.ts';
import type { Scenario } from '../src/model/scenario.ts';
import { HOUR, UNLIMITED } from '../src/model/units.ts';
import { formatPercent } from '../src/report/format.ts';

/** Samples the jobs that start after the first hour and within `hours`. Each is approximated by itself, as `why` does. */
export function backtestApproximation(name: string, scenario: Scenario, sampleSize: number, hours: number): void {
  const simulation = new Simulation(scenario);
  const { now } = simulation;
  const { jobs } = simulation
    .fork()
    .runUntil(now + hours * HOUR)
    .outcome();
  const started = jobs.filter(({ run }) => run !== undefined && run.start > now + HOUR);
  const stride = Math.ceil(started.length / sampleSize);
  const errors = started
    .filter((_, index) => index % stride === 0)
    .map(({ spec, task, run }) => {
      const [record] = approximateStarts(
        simulation,
        [{ id: spec.id, task }],
        new WorkBudget(Infinity),
      ).records.values();
      return Math.abs(((record.run?.start ?? UNLIMITED) - now) / ((run?.start as number) - now) - 1);
    });
  const [medianError, highError] = [0.5, 0.9].map((fraction) => formatPercent(quantile(errors, fraction)));
  console.log(`${name}: ${errors.length} jobs; error of the wait: median ${medianError}, 90th percentile ${highError}`);
}
