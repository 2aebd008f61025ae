// What a site's settings alone say about a job from a ticket. The other jobs are not known, so the cluster is empty.

import { createHypotheticalJob, listPartitionRequests, Simulation } from '../../engine/query.ts';
import type { JobSpec, Scenario } from '../../model/scenario.ts';
import type { JobExplanation } from '../job-explanation.ts';
import { getLimitSettingPath } from '../limit-owner.ts';
import { explainAt } from '../why.ts';

/** `scenario` without its jobs and events, and with `spec` as its only job. */
export function createSingleJobScenario(scenario: Scenario, spec: JobSpec): Scenario {
  const caveats = scenario.caveats.filter(({ jobs }) => jobs === undefined);
  return { ...scenario, jobs: [spec], events: [], workload: undefined, snapshot: undefined, caveats };
}

export function explainSingleJob(scenario: Scenario): JobExplanation {
  const [{ id, at }] = scenario.jobs;
  return explainAt(scenario, at, { jobs: [{ id }] })[0];
}

/** The paths of the limits that are tested for the scenario's job, and give the Reason `code`. */
export function listApplicableSettings(scenario: Scenario, code: string): string[] {
  const job = createHypotheticalJob(new Simulation(scenario).state, scenario.jobs[0]);
  return (job === undefined ? [] : listPartitionRequests(job))
    .flatMap(({ limits }) => [...limits.preSelectChecks, ...limits.postSelectChecks, ...limits.submitChecks])
    .filter(({ reason }) => reason.code === code)
    .map(getLimitSettingPath);
}
