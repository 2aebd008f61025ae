// Simulates and measures one policy for any seed of a study.

import { CompiledConfig, type JobSubmission, Simulation } from '../engine/query.ts';
import type { Outcome } from '../model/outcome.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Workload } from '../model/workload.ts';
import { createJobGenerator, mergeBySubmitTime } from '../scenario/workload/generate.ts';
import { computeLastEndTime, type Design } from './design.ts';
import { sampleIdleCauses } from './idle.ts';
import { type MeasuredWindow, measureRun, type SeedResult } from './measure.ts';
import { type Availability, OutageRecorder } from './outages.ts';

export type SeedRunner = (seed: number) => SeedResult;

const STEPS_PER_POLL = 200;

function getStudyWorkload(scenario: Scenario, { jobs, capacity, until = 0 }: Design): Workload | undefined {
  if (jobs === 'listed') return undefined;
  if (scenario.workload) return { ...scenario.workload, capacity };
  if (jobs === 'drawn') return undefined;
  const traceGroup = { kind: 'resampled', name: '', jobs: scenario.jobs, scale: 1 } as const;
  return { spanSec: until, groups: [traceGroup], capacity, firstId: 1 };
}

/** Returns a function that creates `scenario` with the jobs generated from `seed`. */
function createScenarioSampler(scenario: Scenario, design: Design): (seed: number) => Scenario {
  const workload = getStudyWorkload(scenario, design);
  if (workload === undefined) return () => scenario;
  const generateJobs = createJobGenerator(workload, scenario);
  const listedJobs = scenario.workload ? scenario.jobs.filter(({ id }) => id < workload.firstId) : [];
  // Submissions continue after the measurement window; otherwise the last measured jobs would have no competition.
  const until = workload.spanSec + design.warmUpSec;
  return (seed) => ({ ...scenario, seed, jobs: mergeBySubmitTime(listedJobs, generateJobs(seed, until)) });
}

/** Advances `simulation` until every measured job has ended, or no further progress is possible. */
function runMeasuredJobsToEnd(simulation: Simulation, { until, includesAllJobs }: MeasuredWindow): Outcome {
  const { submissions } = simulation.runUntil(until).state;
  const isUnfinished = ({ spec, pendingCount, runningCount }: JobSubmission): boolean =>
    spec.at < until && pendingCount + runningCount > 0;
  while (includesAllJobs || [...submissions.values()].some(isUnfinished))
    if (!simulation.advance(STEPS_PER_POLL)) break;
  return simulation.outcome();
}

/** A study counts the GPUs of a closed node as idle, under their own cause, and those that are removed not at all. */
function listRemovedGpus(recorder: OutageRecorder, window: MeasuredWindow): Availability {
  const { gpuCounts, outages } = recorder.getAvailability(window);
  return { gpuCounts, outages: outages.filter(({ isNodeClosed }) => !isNodeClosed) };
}

export function createSeedRunner(policy: Scenario, design: Design): SeedRunner {
  const sampleScenario = createScenarioSampler(policy, design);
  const cluster = new CompiledConfig(policy);
  return (seed) => {
    const scenario = sampleScenario(seed);
    const { from, until = computeLastEndTime(scenario), horizon } = design;
    const window = { from, until, horizon, includesAllJobs: design.until === undefined };
    const simulation = new Simulation(scenario, {}, cluster);
    // Only an event changes the GPUs of a node.
    const recorder = scenario.events.length > 0 ? new OutageRecorder(simulation) : undefined;
    const idleCauses = sampleIdleCauses(simulation, window, seed, recorder);
    recorder?.runUntil(until);
    const outcome = runMeasuredJobsToEnd(simulation, window);
    const result = measureRun(scenario, outcome, window, idleCauses, recorder && listRemovedGpus(recorder, window));
    const caveats = outcome.caveats.map(({ setting, message }) => ({ setting, message }));
    return caveats.length === 0 ? result : { ...result, caveats };
  };
}
