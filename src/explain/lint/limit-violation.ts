// Searches for a small set of jobs whose total usage exceeds a limit.

import type { CompiledConfig, RunningJob, Simulation } from '../../engine/query.ts';
import { listGresTresNames } from '../../model/gres-names.ts';
import type { LimitSetting } from './finding.ts';
import { createTresResources, type SubmissionRoute } from './submission-route.ts';
import { type Probe, updateProbe } from './testbed.ts';

interface ProbeSet {
  readonly probes: readonly Probe[];
  readonly reachedAmount: number;
}

/** Returns the variants of a probe that are tested in its place. */
export type ProbeMutator = (probe: Probe, route: SubmissionRoute) => Probe[];

const MAX_PROBE_COUNT = 8;
const MAX_ROUTE_COUNT = 24;
const MAX_TIME_LIMIT_MIN = 30 * 24 * 60;

/** The amount of the TRES `resource` that a job holds, whether or not it is tracked. */
export function getHeldAmount({ tres, hardware }: CompiledConfig, { run }: RunningJob, resource: string): number {
  const { shares, tres: amounts } = run.allocation;
  if (tres.indexOf(resource) >= 0) return amounts[tres.indexOf(resource)];
  if (resource.startsWith('license/'))
    return run.partitionRequest.licenses?.get(resource.slice('license/'.length)) ?? 0;
  const devices = shares.flatMap(({ node, gpus, countedGres }) => [
    ...gpus.map((gpu) => ({ model: hardware.gresModels[hardware.kindByNode[node].gpuModels[gpu]], count: 1 })),
    ...countedGres,
  ]);
  return devices.reduce((sum, { model, count }) => sum + (listGresTresNames(model).includes(resource) ? count : 0), 0);
}

/** The usage of the jobs, in the limit's measure. */
function measureUsage({ state }: Simulation, { limit: { measure, scope: counts }, resource }: LimitSetting): number {
  const { jobs } = state.runningJobs;
  if (measure === 'submitted-jobs') return state.listLiveJobs().reduce((sum, { taskCount }) => sum + taskCount, 0);
  if (measure === 'held' && resource === 'node') {
    return new Set(jobs.flatMap(({ run }) => run.allocation.shares.map(({ node }) => node))).size;
  }
  const amounts = jobs.map((job) => {
    const amount = resource === undefined ? 1 : getHeldAmount(state.cluster, job, resource);
    if (measure === 'of-node') return Math.floor(amount / job.run.allocation.shares.length);
    return isTimeMeasure(measure) ? amount * job.timeLimitMin : amount;
  });
  return counts === 'job' ? Math.max(0, ...amounts) : amounts.reduce((a, b) => a + b, 0);
}

export function isTimeMeasure(measure: LimitSetting['limit']['measure']): boolean {
  return measure.startsWith('minutes') || measure === 'time-limit' || measure === 'wall-used';
}

function createProbeWithTres(
  route: SubmissionRoute,
  probe: Probe,
  resource: string,
  amount: number,
): Probe | undefined {
  const [kind, name] = resource.split('/');
  if (kind === 'license') return updateProbe(probe, {}, { licenses: new Map([[name, amount]]) });
  const resources = createTresResources(route, resource, amount);
  return resources && updateProbe(probe, resources);
}

export function createArrayProbe(probe: Probe, taskCount: number): Probe {
  return taskCount < 2
    ? probe
    : updateProbe(probe, {}, { array: { tasks: Array.from({ length: taskCount }, (_, task) => task) } });
}

/** A probe that requests `amount` in the limit's measure, if there is one. */
export function createProbeOfSize(
  route: SubmissionRoute,
  { limit: { measure }, resource }: LimitSetting,
  amount: number,
): Probe | undefined {
  const { smallProbe, testbed, maxTimeMin } = route;
  if (smallProbe === undefined) return undefined;
  if (measure.endsWith('-jobs'))
    return createArrayProbe(smallProbe, Math.min(amount, testbed.scenario.config.MaxArraySize));
  const timeLimitMin = Math.min(amount, measure === 'time-limit' ? Infinity : Math.min(maxTimeMin, MAX_TIME_LIMIT_MIN));
  const probe = isTimeMeasure(measure) ? updateProbe(smallProbe, {}, { timeLimitMin }) : smallProbe;
  if (resource === undefined) return probe;
  return createProbeWithTres(
    route,
    probe,
    resource,
    isTimeMeasure(measure) ? Math.ceil(amount / timeLimitMin) : amount,
  );
}

/** In descending order: `amount`, and the route's limits and the powers of two below it. */
function listProbeSizes(amount: number, { checks }: SubmissionRoute): number[] {
  const powers = Array.from({ length: Math.ceil(Math.log2(amount)) }, (_, power) => 2 ** power);
  const sizes = new Set([amount, ...checks.map(({ max }) => max), ...powers]);
  return [...sizes].filter((size) => size > 0 && size <= amount).sort((a, b) => b - a);
}

/** For each route, adds the largest probe that increases the usage, until the limit is exceeded or no probe does. */
export function accumulateProbes(
  limitSetting: LimitSetting,
  routes: readonly SubmissionRoute[],
  mutateProbe: ProbeMutator = (probe) => [probe],
): ProbeSet {
  let probeSet: ProbeSet = { probes: [], reachedAmount: 0 };
  const addProbe = (route: SubmissionRoute): ProbeSet | undefined => {
    const isPerJob = limitSetting.limit.scope === 'job';
    for (const size of isPerJob
      ? [limitSetting.max + 1]
      : listProbeSizes(
          Math.max(
            limitSetting.limit.measure === 'held' ? limitSetting.max : 0,
            limitSetting.max + 1 - probeSet.reachedAmount,
          ),
          route,
        )) {
      const job = createProbeOfSize(route, limitSetting, size);
      for (const probe of job === undefined ? [] : mutateProbe(job, route)) {
        const probes = [...probeSet.probes, probe];
        const reachedAmount = measureUsage(route.testbed.submit(probes), limitSetting);
        if (reachedAmount > (isPerJob ? limitSetting.max : probeSet.reachedAmount)) return { probes, reachedAmount };
      }
    }
    return undefined;
  };
  for (const route of routes.slice(0, MAX_ROUTE_COUNT)) {
    while (probeSet.reachedAmount <= limitSetting.max && probeSet.probes.length < MAX_PROBE_COUNT) {
      const next = addProbe(route);
      if (next === undefined) break;
      probeSet = next;
    }
  }
  return probeSet;
}
