// Finds limits that jobs can exceed.

import { isQos, type LimitCheck, listMaskedLimits } from '../../engine/query.ts';
import { listGresTresNames } from '../../model/gres-names.ts';
import type { Finding, FindingExample, LimitSetting } from './finding.ts';
import { accumulateProbes, type ProbeMutator } from './limit-violation.ts';
import { findSharedGresBypass } from './shared-gres-limits.ts';
import { describeLimit, type SubmissionRoute } from './submission-route.ts';
import { type Testbed, updateProbe } from './testbed.ts';

/** A limit, and the routes whose jobs count against it. */
interface LimitCoverage {
  readonly limitSetting: LimitSetting;
  readonly testedRoutes: SubmissionRoute[];
  readonly maskedRoutes: SubmissionRoute[];
  readonly maskingLimits: Map<string, LimitSetting>;
}

/** A QOS with the flag OverPartQOS overrides the partition's QOS intentionally. */
function isIntentionalOverride({ owner }: LimitCheck, maskedCheck: LimitCheck): boolean {
  return isQos(owner) && owner.Flags.includes('OverPartQOS') && isQos(maskedCheck.owner);
}

function listLimitCoverage({ strictCluster }: Testbed, routes: readonly SubmissionRoute[]): LimitCoverage[] {
  const coverageByKey = new Map<string, LimitCoverage>();
  const getCoverage = (check: LimitCheck): LimitCoverage => {
    const limitSetting = describeLimit(strictCluster, check);
    const key = [limitSetting.setting, limitSetting.resource, check.counterId].join('\n');
    return coverageByKey.getOrInsertComputed(
      key,
      (): LimitCoverage => ({ limitSetting, testedRoutes: [], maskedRoutes: [], maskingLimits: new Map() }),
    );
  };
  for (const route of routes) {
    const { checks, applicableLimits } = route;
    for (const check of checks) getCoverage(check).testedRoutes.push(route);
    for (const { check, maskingCheck } of listMaskedLimits(applicableLimits)) {
      if (isIntentionalOverride(maskingCheck, check)) continue;
      getCoverage(check).maskedRoutes.push(route);
      getCoverage(check).maskingLimits.set(
        describeLimit(strictCluster, maskingCheck).setting,
        describeLimit(strictCluster, maskingCheck),
      );
    }
  }
  return [...coverageByKey.values()].filter(({ limitSetting }) => limitSetting.limit.measure !== 'minimum');
}

/** Removes the GPU type from the request, with variants that require nodes which have that type. */
function createUntypedMutator(resource: string): ProbeMutator {
  return (probe, route) => {
    const { gres = [], minNodes } = probe.request.resources;
    const untypedProbe = updateProbe(probe, { gres: gres.map(({ name, count }) => ({ name, count })) });
    const hasType = (node: number): boolean =>
      route.testbed.scenario.nodes[node].Gres.flatMap(listGresTresNames).includes(resource);
    const names = route.nodes.filter(hasType).map((node) => route.testbed.scenario.nodes[node].name);
    return [
      untypedProbe,
      updateProbe(untypedProbe, { nodeList: names.slice(0, minNodes ?? 1) }),
      updateProbe(untypedProbe, { nodeList: names.slice(-(minNodes ?? 1)) }),
    ];
  };
}

export function findLimitViolation(
  testbed: Testbed,
  limitSetting: LimitSetting,
  routes: readonly SubmissionRoute[],
  mutateProbe?: ProbeMutator,
): { reachedAmount: number; example: FindingExample } | undefined {
  const { probes, reachedAmount } = accumulateProbes(limitSetting, routes, mutateProbe);
  if (reachedAmount <= limitSetting.max) return undefined;
  const example = testbed.simulate(probes);
  // A budget is enforced by killing jobs.
  return example.records.some(({ state }) => state === 'TIMEOUT') ? undefined : { reachedAmount, example };
}

function findIneffectiveLimit(
  testbed: Testbed,
  { limitSetting, testedRoutes, maskedRoutes, maskingLimits }: LimitCoverage,
): Finding | undefined {
  const { cluster, scenario } = testbed;
  const { setting, resource = '' } = limitSetting;
  const allRoutes = [...testedRoutes, ...maskedRoutes];
  const settings = [setting];
  if (!cluster.enforces.limits) {
    const violation = findLimitViolation(testbed, limitSetting, allRoutes);
    const cause = cluster.hasAccounting ? 'config.AccountingStorageEnforce' : 'config.AccountingStorageType';
    return violation && { code: 'limits-not-enforced', settings: [cause, setting], limitSetting, ...violation };
  }
  const isPresent =
    !resource.startsWith('gres/') ||
    cluster.hardware.gresModels.some((model) => listGresTresNames(model).includes(resource));
  if (resource !== '' && (cluster.tres.indexOf(resource) < 0 || !isPresent)) {
    // A TRES that no node has is assumed to be a typo, unless it is tracked and its hardware was only removed.
    const intendedResource = isPresent ? resource : resource.includes(':') ? resource.split(':')[0] : 'gres/gpu';
    const violation =
      isPresent || cluster.tres.indexOf(resource) < 0
        ? findLimitViolation(testbed, { ...limitSetting, resource: intendedResource }, allRoutes)
        : undefined;
    const trackingSettings = isPresent && scenario.config.AccountingStorageTRES ? ['config.AccountingStorageTRES'] : [];
    return (
      violation && {
        code: 'untracked-tres',
        settings: [setting, ...trackingSettings],
        limitSetting,
        isOnAnyNode: isPresent,
        intendedResource,
        ...violation,
      }
    );
  }
  // `testedRoutes` come first, because the limit blocks them once `maskedRoutes` have exhausted it.
  const maskedViolation = maskedRoutes.length > 0 ? findLimitViolation(testbed, limitSetting, allRoutes) : undefined;
  if (maskedViolation !== undefined)
    return { code: 'masked-limit', settings, limitSetting, by: [...maskingLimits.values()], ...maskedViolation };
  const typedViolation = resource.includes(':')
    ? findLimitViolation(testbed, limitSetting, testedRoutes, createUntypedMutator(resource))
    : undefined;
  if (typedViolation !== undefined) return { code: 'typed-limit', settings, limitSetting, ...typedViolation };
  return findSharedGresBypass(testbed, limitSetting, testedRoutes);
}

/** The same problem in the same limit of many associations is one finding. */
export function findIneffectiveLimits(testbed: Testbed, routes: readonly SubmissionRoute[]): Finding[] {
  const findingByKey = new Map<string, Finding>();
  for (const coverage of listLimitCoverage(
    testbed,
    routes.filter(({ isDenied }) => !isDenied),
  )) {
    const { setting, limit, resource } = coverage.limitSetting;
    const isUntracked = resource !== undefined && testbed.cluster.tres.indexOf(resource) < 0;
    const owner = setting.startsWith('qos.') ? setting : `${setting.split('.')[0]} ${limit.setting}`;
    const key = !testbed.cluster.enforces.limits ? '' : isUntracked ? resource : `${owner} ${resource}`;
    const earlier = findingByKey.get(key);
    if (earlier !== undefined && (key === '' || isUntracked)) {
      findingByKey.set(key, { ...earlier, settings: [...new Set([...earlier.settings, setting])] });
    }
    const finding = earlier === undefined ? findIneffectiveLimit(testbed, coverage) : undefined;
    if (finding !== undefined) findingByKey.set(key, finding);
  }
  return [...findingByKey.values()];
}
