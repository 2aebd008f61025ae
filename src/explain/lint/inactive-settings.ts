// Finds settings that have no effect because another setting that they need is disabled.
import type { Qos } from '../../model/accounting.ts';
import type { Finding } from './finding.ts';
import type { SubmissionRoute } from './submission-route.ts';
import { type Probe, type Testbed, updateProbe } from './testbed.ts';

const ENFORCE_SETTING = 'config.AccountingStorageEnforce';

function findFirstFinding(
  routes: readonly SubmissionRoute[],
  inspectRoute: (route: SubmissionRoute) => Finding | undefined,
): Finding[] {
  for (const route of routes) {
    const finding = inspectRoute(route);
    if (finding !== undefined) return [finding];
  }
  return [];
}

/** Finds a QOS that is granted to some users, and that another user can request without a grant. */
function findUnenforcedQos(testbed: Testbed, routes: readonly SubmissionRoute[]): Finding[] {
  const { cluster } = testbed;
  if (cluster.enforces.qos || !cluster.hasAccounting) return [];
  const granted = [...new Set(routes.map(({ applicableLimits }) => applicableLimits.qos.name))];
  return findFirstFinding(routes, (route) => {
    const qos = granted.find((name) => name !== 'normal' && !route.applicableLimits.association?.qos.includes(name));
    const probe =
      qos === undefined || route.isDenied ? undefined : route.smallProbe && updateProbe(route.smallProbe, {}, { qos });
    if (qos === undefined || probe === undefined || !testbed.startsImmediately(probe)) return undefined;
    return {
      code: 'qos-not-enforced',
      settings: [ENFORCE_SETTING, `qos.${qos}`],
      qos,
      example: testbed.simulate([probe]),
    };
  });
}

function findUnenforcedAccounts(testbed: Testbed, routes: readonly SubmissionRoute[]): Finding[] {
  if (testbed.cluster.enforces.associations) return [];
  return findFirstFinding(routes, (route) => {
    const { name, AllowAccounts } = route.partition;
    const probe = route.isDenied ? route.smallProbe : undefined;
    if (probe === undefined) return undefined;
    const settings = [`partitions.${name}.${AllowAccounts ? 'AllowAccounts' : 'DenyAccounts'}`, ENFORCE_SETTING];
    const account = route.applicableLimits.association?.account;
    return { code: 'accounts-not-enforced', settings, partition: name, account, example: testbed.simulate([probe]) };
  });
}

/** Two probes that compete for one node: the first in a QOS that satisfies `isLowerQos`, the second on `route`. */
function createCompetingProbes(
  route: SubmissionRoute,
  routes: readonly SubmissionRoute[],
  isLowerQos: (qos: Qos) => boolean,
): [Probe, Probe] | undefined {
  const lowerRoute = routes.find(
    ({ partitionIndex, applicableLimits, isDenied }) =>
      partitionIndex === route.partitionIndex && !isDenied && isLowerQos(applicableLimits.qos),
  );
  if (route.isDenied || lowerRoute?.smallProbe === undefined || route.smallProbe === undefined) return undefined;
  const makeExclusive = (probe: Probe): Probe =>
    route.pinToNode(route.nodes[0], updateProbe(probe, { exclusive: 'node' }));
  return [makeExclusive(lowerRoute.smallProbe), makeExclusive(route.smallProbe)];
}

function findIgnoredPriority(testbed: Testbed, routes: readonly SubmissionRoute[]): Finding[] {
  const { config, weights } = testbed.cluster;
  // preempt/qos orders its preemption candidates by these priorities.
  if ((weights.isMultifactor && config.PriorityWeightQOS > 0) || config.PreemptType === 'preempt/qos') return [];
  return findFirstFinding(routes, (route) => {
    const { name, Priority } = route.applicableLimits.qos;
    const [lowerProbe, higherProbe] = createCompetingProbes(route, routes, (other) => other.Priority < Priority) ?? [];
    const example = lowerProbe && higherProbe && testbed.simulate([lowerProbe, lowerProbe, higherProbe]);
    const [, lowerStart, higherStart] = example?.records.map(({ run }) => run?.start ?? Number.NaN) ?? [];
    const settings = [
      `qos.${name}.Priority`,
      weights.isMultifactor ? 'config.PriorityWeightQOS' : 'config.PriorityType',
    ];
    return example && lowerStart < higherStart ? { code: 'ignored-priority', settings, qos: name, example } : undefined;
  });
}

function findIgnoredPreemption(testbed: Testbed, routes: readonly SubmissionRoute[]): Finding[] {
  if (testbed.cluster.config.PreemptType === 'preempt/qos') return [];
  return findFirstFinding(routes, (route) => {
    const { name, Preempt } = route.applicableLimits.qos;
    const probes = createCompetingProbes(route, routes, (other) => Preempt.includes(other.name));
    if (
      probes === undefined ||
      !probes.every((probe) => testbed.startsImmediately(probe)) ||
      testbed.startsImmediately(...probes)
    )
      return undefined;
    return {
      code: 'ignored-preemption',
      settings: [`qos.${name}.Preempt`, 'config.PreemptType'],
      qos: name,
      example: testbed.simulate(probes),
    };
  });
}

export function findInactiveSettings(testbed: Testbed, routes: readonly SubmissionRoute[]): Finding[] {
  return [findUnenforcedQos, findUnenforcedAccounts, findIgnoredPriority, findIgnoredPreemption].flatMap((finder) =>
    finder(testbed, routes),
  );
}
