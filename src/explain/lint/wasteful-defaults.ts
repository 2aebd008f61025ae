// Finds defaults that waste nodes or distort the queue order: memory, SelectType, `bf_window` and GPU billing.

import { isBackfillEnabled } from '../../model/config.ts';
import { DAY, MINUTE, UNLIMITED } from '../../model/units.ts';
import type { Finding, FindingOf } from './finding.ts';
import { getHeldAmount } from './limit-violation.ts';
import { createGpuResources, type SubmissionRoute } from './submission-route.ts';
import { type Probe, type Testbed, updateProbe } from './testbed.ts';

/** The largest `bf_window` that Slurm accepts. */
const MAX_WINDOW_MIN = 43_200;
const MIN_EXCESS_MIN = 60;
const MIN_EXCESS_FRACTION = 0.1;

/** These findings depend only on the partition, so almost any route into it confirms them. */
const MAX_ATTEMPT_COUNT = 8;

/** A hidden partition is for staff, and is exempt from these checks. */
function isPublic({ isDenied, partition }: SubmissionRoute): boolean {
  return !isDenied && !partition.Hidden;
}

/** The first result for each partition. */
function findPerPartition<Result>(
  routes: readonly SubmissionRoute[],
  inspectRoute: (route: SubmissionRoute, smallProbe: Probe) => Result | undefined,
): Map<string, Result> {
  const resultByPartition = new Map<string, Result>();
  for (const [name, partitionRoutes] of Map.groupBy(routes.filter(isPublic), ({ partition }) => partition.name)) {
    let attemptCount = 0;
    for (const route of partitionRoutes) {
      const result = route.smallProbe && inspectRoute(route, route.smallProbe);
      if (result !== undefined) resultByPartition.set(name, result);
      if (result !== undefined || (route.smallProbe && ++attemptCount >= MAX_ATTEMPT_COUNT)) break;
    }
  }
  return resultByPartition;
}

export function findMissingMemoryDefault(testbed: Testbed, routes: readonly SubmissionRoute[]): Finding[] {
  const resultByPartition = findPerPartition(routes, (route, smallProbe) => {
    const smallMemoryProbe = route.pinToNode(route.nodes[0], smallProbe);
    const defaultMemoryProbe = updateProbe(smallMemoryProbe, { memoryPerNode: undefined });
    const isConfirmed =
      testbed.requestsAllMemory(defaultMemoryProbe) &&
      testbed.startsImmediately(defaultMemoryProbe) &&
      testbed.startsImmediately(smallMemoryProbe, smallMemoryProbe) &&
      !testbed.startsImmediately(defaultMemoryProbe, smallMemoryProbe);
    return isConfirmed
      ? {
          probes: [defaultMemoryProbe, smallMemoryProbe],
          memoryMiB: testbed.cluster.hardware.kindByNode[route.nodes[0]].memoryMiB,
        }
      : undefined;
  });
  const [first] = resultByPartition.values();
  if (first === undefined) return [];
  const partitions = [...resultByPartition.keys()];
  const settings = partitions.map((name) => `partitions.${name}`);
  return [
    {
      code: 'no-default-memory',
      settings,
      partitions,
      memoryMiB: first.memoryMiB,
      example: testbed.simulate(first.probes),
    },
  ];
}

/** select/linear gives a node to one job, where select/cons_tres would share it. */
export function findWholeNodeAllocation(testbed: Testbed, routes: readonly SubmissionRoute[]): Finding[] {
  if (testbed.cluster.config.SelectType !== 'select/linear') return [];
  const consTresTestbed = testbed.withConfig({ SelectType: 'select/cons_tres', SelectTypeParameters: ['CR_Core'] });
  const [finding] = findPerPartition(routes, (route, smallProbe): Finding | undefined => {
    const [node] = route.nodes;
    const probe = route.pinToNode(node, smallProbe);
    if (testbed.startsImmediately(probe, probe) || !consTresTestbed.startsImmediately(probe, probe)) return undefined;
    const { cpuCount } = testbed.cluster.hardware.kindByNode[node];
    return {
      code: 'whole-node-allocation',
      settings: ['config.SelectType'],
      cpus: cpuCount,
      example: testbed.simulate([probe, probe]),
    };
  }).values();
  return finding === undefined ? [] : [finding];
}

/** Each case is a long job, a large job that waits for it, and a second long job that could overtake the large one. */
function listOvertakingCases(
  route: SubmissionRoute,
  smallProbe: Probe,
  timeLimitMin: number,
  thirdSubmitSec: number,
): Probe[][] {
  const { nodes, testbed } = route;
  const longProbe = updateProbe(smallProbe, {}, { timeLimitMin });
  const [first, second = first] = nodes;
  const { cpuCount, gpus } = testbed.cluster.hardware.kindByNode[first];
  const nodeList = [...new Set([first, second])].map((node) => testbed.scenario.nodes[node].name);
  const singleNodeCases = [{ tasks: cpuCount }, { exclusive: 'node' as const }].map((resources) => [
    longProbe,
    updateProbe(smallProbe, resources),
    longProbe,
  ]);
  if (gpus.count() > 1)
    singleNodeCases.push([
      updateProbe(longProbe, createGpuResources(1)),
      updateProbe(smallProbe, createGpuResources(gpus.count())),
      updateProbe(longProbe, createGpuResources(1)),
    ]);
  const makeExclusive = (probe: Probe): Probe => updateProbe(probe, { exclusive: 'node' });
  const twoNodeCase = [
    route.pinToNode(first, makeExclusive(longProbe)),
    updateProbe(makeExclusive(smallProbe), { nodeList }),
    route.pinToNode(second, makeExclusive(longProbe)),
  ];
  return [...singleNodeCases.map((probes) => probes.map((probe) => route.pinToNode(first, probe))), twoNodeCase].map(
    ([a, b, c]) => [a, b, { ...c, at: thirdSubmitSec }],
  );
}

/** The longest time limit that jobs can be expected to have. No window covers a route without a maximum. */
function getExpectedLimitMin({ maxTimeMin, partition: { DefaultTime = UNLIMITED } }: SubmissionRoute): number {
  if (maxTimeMin < UNLIMITED) return maxTimeMin;
  return Math.max(DAY / MINUTE, DefaultTime < UNLIMITED ? DefaultTime : 0);
}

export function findShortBackfillWindow(testbed: Testbed, routes: readonly SubmissionRoute[]): Finding[] {
  const { config, params } = testbed.cluster;
  const windowMin = params.bf_window;
  if (!isBackfillEnabled(config) || windowMin >= MAX_WINDOW_MIN) return [];
  // A job is overtaken for at most the excess over the window, so a small one cannot matter.
  const minLimitMin = windowMin + Math.max(MIN_EXCESS_MIN, MIN_EXCESS_FRACTION * windowMin);
  const longRoutes = routes.filter((route) => isPublic(route) && getExpectedLimitMin(route) >= minLimitMin);
  const maxWindowTestbed =
    longRoutes.length > 0
      ? testbed.withConfig({ SchedulerParameters: { ...params, bf_window: MAX_WINDOW_MIN } })
      : testbed;
  const longestFirst = longRoutes.sort((a, b) => getExpectedLimitMin(b) - getExpectedLimitMin(a));
  for (const [route, smallProbe] of findPerPartition(longestFirst, (...routeAndProbe) => routeAndProbe).values()) {
    const { maxTimeMin, partition } = route;
    const requiredMin = Math.min(getExpectedLimitMin(route), MAX_WINDOW_MIN);
    const thirdSubmitSec = Math.max(2, Math.floor((requiredMin - windowMin) / 2)) * MINUTE;
    for (const probes of listOvertakingCases(route, smallProbe, requiredMin, thirdSubmitSec)) {
      if (
        !testbed.startsImmediately(probes[0]) ||
        !testbed.startsImmediately(...probes) ||
        maxWindowTestbed.startsImmediately(...probes)
      )
        continue;
      const example = testbed.simulate(probes);
      const [start, startWithMaxWindow] = [example, maxWindowTestbed.simulate(probes)].map(
        ({ records }) => records[1].run?.start ?? Number.NaN,
      );
      if (!(start > startWithMaxWindow)) continue;
      const wallLimit = route.limits.find(({ limit, max }) => limit.measure === 'time-limit' && max === maxTimeMin);
      const settings = [
        'config.SchedulerParameters.bf_window',
        wallLimit?.setting ?? `partitions.${partition.name}.MaxTime`,
      ];
      return [
        {
          code: 'short-backfill-window',
          settings,
          windowMin,
          longestMin: maxTimeMin,
          requiredMin,
          delaySec: start - startWithMaxWindow,
          example,
        },
      ];
    }
  }
  return [];
}

type UnbilledGpus = Pick<FindingOf<'fair-share-ignores-gpus'>, 'gpus' | 'billing'> & { probes: Probe[] };

/** Two jobs with equal billing, although one has more GPUs. If each GPU implies CPUs, it is billed through those. */
function findEquallyBilledProbes(route: SubmissionRoute, smallProbe: Probe): UnbilledGpus | undefined {
  const { testbed } = route;
  const maxGpuCount = Math.max(0, ...route.kinds.map(({ gpus }) => gpus.count()));
  const billedProbes = [...new Set([maxGpuCount, 2, 1, 0])].flatMap((count) => {
    const probe = updateProbe(smallProbe, count > 0 ? createGpuResources(count) : { gres: undefined });
    const [job] = maxGpuCount > 0 && count <= maxGpuCount ? testbed.submit([probe]).state.runningJobs.jobs : [];
    return job ? { probe, gpus: getHeldAmount(testbed.cluster, job, 'gres/gpu'), billing: job.run.billing } : [];
  });
  const [moreGpus] = billedProbes;
  const fewerGpus = billedProbes.find(({ gpus }) => gpus < moreGpus.gpus && gpus <= 1);
  // A partition that bills nothing is assumed to be intentionally free.
  if (fewerGpus?.billing !== moreGpus?.billing || fewerGpus === undefined || moreGpus.billing === 0) return undefined;
  return {
    gpus: [moreGpus.gpus, fewerGpus.gpus],
    billing: moreGpus.billing,
    probes: [moreGpus.probe, fewerGpus.probe],
  };
}

export function findUnbilledGpus(testbed: Testbed, routes: readonly SubmissionRoute[]): Finding[] {
  const resultByPartition =
    testbed.cluster.weights.fairShare > 0
      ? findPerPartition(routes, findEquallyBilledProbes)
      : new Map<string, UnbilledGpus>();
  const [first] = resultByPartition.values();
  if (first === undefined) return [];
  const { probes, gpus, billing } = first;
  const partitions = [...resultByPartition.keys()];
  const settings = partitions.map((name) => `partitions.${name}.TRESBillingWeights`);
  return [{ code: 'fair-share-ignores-gpus', settings, partitions, gpus, billing, example: testbed.simulate(probes) }];
}
