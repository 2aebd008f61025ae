// Finds limits on gres/gpu that jobs evade by requesting shards or MPS.
import { listEffectiveGpuShares } from '../../model/shared-gres.ts';
import type { Finding, LimitSetting } from './finding.ts';
import { accumulateProbes, createArrayProbe, type ProbeMutator } from './limit-violation.ts';
import { describeLimit, type SubmissionRoute } from './submission-route.ts';
import { type Testbed, updateProbe } from './testbed.ts';

/** A route with any limit on the shared GRES is assumed to be limited as intended. */
export function findSharedGresBypass(
  testbed: Testbed,
  limitSetting: LimitSetting,
  routes: readonly SubmissionRoute[],
): Finding | undefined {
  const { resource, limit, max, setting } = limitSetting;
  if (!testbed.cluster.hardware.hasSharedGres || resource !== 'gres/gpu') return undefined;
  if (limit.measure !== 'held' || limit.scope === 'job') return undefined;
  for (const route of routes) {
    const shares = route.nodes.flatMap((node) => listEffectiveGpuShares(testbed.scenario.nodes[node]));
    const { entry, count } = shares.reduce((a, b) => (b.count > a.count ? b : a), { entry: undefined, count: 0 });
    if (entry === undefined || shares.length <= max) continue;
    const sharedResource = `gres/${entry.name}`;
    if (route.checks.some((check) => describeLimit(testbed.strictCluster, check).resource?.startsWith(sharedResource)))
      continue;
    // Each task takes all the shares of one GPU.
    const createTasks: ProbeMutator = () => {
      const probe = route.smallProbe && updateProbe(route.smallProbe, { gres: [{ name: entry.name, count }] });
      return probe === undefined ? [] : [createArrayProbe(probe, max + 1)];
    };
    const sharedLimit = { ...limitSetting, resource: sharedResource, max: max * count };
    const { probes, reachedAmount } = accumulateProbes(sharedLimit, [route], createTasks);
    if (reachedAmount <= sharedLimit.max) continue;
    const example = testbed.simulate(probes);
    return { code: 'shares-bypass-limit', settings: [setting], limitSetting, sharedLimit, reachedAmount, example };
  }
  return undefined;
}
