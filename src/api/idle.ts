import { Simulation } from '../engine/simulation.ts';
import { explainIdleGpus, type IdleReport } from '../explain/idle.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import { createIdleData, type IdleData } from '../report/why/idle-data.ts';
import { getSnapshotTime } from '../scenario/time-bounds.ts';
import {
  assertArgument,
  assertScenario,
  type QueryTarget,
  resolveTarget,
  resolveTime,
  TIME_TYPE,
  type Time,
} from './arguments.ts';

/** `requestedTime` is optional only for a simulation. */
export function idle(target: QueryTarget, requestedTime?: Time): IdleData {
  const { scenario, at: time } = resolveTarget(target, requestedTime);
  assertArgument('a time', time, TIME_TYPE);
  const { report, at } = computeIdle(scenario, time);
  return createIdleData(report, scenario, at);
}

/** `idle` before it is made plain data. Without `time`, at that of the snapshot, or else of the last submission. */
export function computeIdle(scenario: Scenario, time?: Time): { report: IdleReport; at: Instant } {
  assertScenario(scenario);
  const at = resolveTime(time ?? getSnapshotTime(scenario) ?? scenario.jobs.at(-1)?.at ?? 0, scenario);
  return { report: explainIdleGpus(new Simulation(scenario).runUntil(at)), at };
}
