// The policies of a comparison as options to choose from: what each changes, and its rank for the aim.
import { computePairedChange, createStudyTest, type Policy, type RankedPolicy, type StudyContext } from './compare.ts';
import { AIMS, toCost } from './metrics.ts';
import { type PolicyRuns, summarisePolicy } from './policy-summary.ts';
import { listSettingChanges } from './setting-changes.ts';
import { computeStatuses } from './sweep.ts';

/** Sorted by the mean of the aim, best first. Policies that lose jobs are last. */
export function rankPolicies(
  policies: readonly Policy[],
  runs: readonly PolicyRuns[],
  context: StudyContext,
): RankedPolicy[] {
  const metric = AIMS[context.aim];
  const test = createStudyTest(runs, context);
  const statuses = computeStatuses(runs, test);
  const costs = runs.map((policy) => toCost(metric, summarisePolicy(policy).figures[metric].mean));
  const getExclusionRank = (index: number): number => Number(statuses[index] === 'loses-jobs');
  const order = [...runs.keys()].sort((a, b) => getExclusionRank(a) - getExclusionRank(b) || costs[a] - costs[b]);
  return order.map((index) => ({
    index,
    name: policies[index].name,
    title: policies[index].title,
    changes: index === 0 ? [] : listSettingChanges(policies[0].scenario, policies[index].scenario),
    standing: statuses[index],
    behindLeader: computePairedChange(runs[order[0]], runs[index], metric, test),
  }));
}
