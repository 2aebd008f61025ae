// Selects the routes to test. One user represents all users that the policy treats equivalently.

import {
  type Association,
  type CompiledConfig,
  checkPartitionAccess,
  getApplicableLimits,
  listAncestry,
  listGroups,
  resolveQosName,
} from '../../engine/query.ts';
import { listFilterWords } from '../../model/job-submit.ts';
import type { Request } from '../../model/request.ts';
import { listRuleUserNames } from '../../model/rule.ts';
import type { Scenario } from '../../model/scenario.ts';
import { SubmissionRoute } from './submission-route.ts';
import { Testbed } from './testbed.ts';

/** The maximum number of users tested among those whose limits differ only in their values. */
const MAX_VARIANT_COUNT = 3;
const MAX_UNFILTERED_USER_COUNT = 1000;
/** Users × QOSs × partitions may be millions of routes, so each category is sampled up to these sizes. */
const ROUTE_SAMPLE_SIZES = { allowedPerPartition: 100, perUserAndQos: 2, deniedPerPartition: 20 };

/** The users and Unix groups that partitions, rules and the filter refer to. A large site has thousands of others. */
function listReferencedNames({ setup: { partitions, rules, jobSubmit } }: CompiledConfig): Set<string> {
  return new Set([
    ...partitions.flatMap(({ AllowGroups = [] }) => AllowGroups),
    ...listRuleUserNames(rules),
    ...listFilterWords(jobSubmit),
  ]);
}

/** One association for each equivalence class of settings. */
function listRepresentatives(cluster: CompiledConfig): Association[] {
  const referencedAccounts = new Set(
    cluster.setup.partitions.flatMap((partition) => [
      ...(partition.AllowAccounts ?? []),
      ...(partition.DenyAccounts ?? []),
    ]),
  );
  const referencedNames = listReferencedNames(cluster);
  const variants = new Map<string, Map<string, Association>>();
  for (const association of cluster.associations.all) {
    if (association.user === undefined || association.user === 'root') continue;
    const groups = listGroups(cluster, cluster.userIndex.get(association.user) as number).filter((name) =>
      referencedNames.has(name),
    );
    const levels = listAncestry(association).map(({ account, settings }) => [
      referencedAccounts.has(account) && account,
      { ...settings, name: undefined, Parent: undefined, Account: undefined, Fairshare: undefined },
    ]);
    const exactKey = JSON.stringify([groups, levels], (_, value) => (value instanceof Map ? [...value] : value));
    const structuralKey = exactKey.replace(/(?<=[:,])[1-9]\d*(?=[,\]}])/g, '1');
    const associationByKey = variants.get(structuralKey) ?? new Map<string, Association>();
    if (associationByKey.size < MAX_VARIANT_COUNT && !associationByKey.has(exactKey))
      variants.set(structuralKey, associationByKey.set(exactKey, association));
  }
  return [...variants.values()].flatMap((associationByKey) => [...associationByKey.values()]);
}

/** The cost of a trial grows with the user count, so a large site's testbed has only the representative users. */
export function createTestbed(scenario: Scenario): Testbed {
  const fullTestbed = new Testbed(scenario);
  if (scenario.users.length <= MAX_UNFILTERED_USER_COUNT) return fullTestbed;
  return new Testbed(scenario, new Set(listRepresentatives(fullTestbed.cluster).map(({ user }) => user as string)));
}

/** The request with the fewest options that selects the partition, account and QOS of `target`. */
function createMinimalRequest(
  cluster: CompiledConfig,
  user: number,
  target: Pick<Request, 'partitions' | 'account' | 'qos'>,
): Request {
  const { partitions, account, qos } = target;
  const isOtherAccount = account !== undefined && account !== cluster.setup.users[user].DefaultAccount;
  const request = { name: 'job.sh', resources: {}, partitions, ...(isOtherAccount && { account }) };
  return resolveQosName(cluster, user, request) === qos ? request : { ...request, qos };
}

export function listRoutes(testbed: Testbed): SubmissionRoute[] {
  const { cluster, strictCluster } = testbed;
  const { partitions, qos: allQos } = strictCluster.setup;
  const routeCounts = partitions.map(() => ({ allowed: 0, denied: 0 }));
  return listRepresentatives(strictCluster).flatMap((association) => {
    const { account } = association;
    const userName = association.user as string;
    const user = strictCluster.userIndex.get(userName) as number;
    const qosUsages = allQos
      .filter(({ name }) => association.qos.includes(name))
      .map((qos) => ({ qos, routeCount: 0 }));
    return partitions.flatMap(({ name }, partitionIndex) => {
      if (strictCluster.associations.find(userName, account, name) !== association) return [];
      return qosUsages.flatMap((qosUsage) => {
        const { qos } = qosUsage;
        const isDenied = checkPartitionAccess(strictCluster, partitionIndex, { user, association, qos }) !== undefined;
        const [partitionRouteCount, userQosRouteCount] = isDenied
          ? [routeCounts[partitionIndex].denied++, Infinity]
          : [routeCounts[partitionIndex].allowed++, qosUsage.routeCount++];
        if (
          partitionRouteCount >=
            (isDenied ? ROUTE_SAMPLE_SIZES.deniedPerPartition : ROUTE_SAMPLE_SIZES.allowedPerPartition) &&
          userQosRouteCount >= ROUTE_SAMPLE_SIZES.perUserAndQos
        )
          return [];
        const request = createMinimalRequest(cluster, user, { partitions: [name], account, qos: qos.name });
        const limits = getApplicableLimits(strictCluster, user, association, qos, partitionIndex);
        return new SubmissionRoute(testbed, partitionIndex, limits, { user: userName, request }, isDenied);
      });
    });
  });
}

/** Whether some routes into the partition may have been omitted by sampling. */
export function isSampled(routes: readonly SubmissionRoute[], partitionIndex: number): boolean {
  return (
    routes.filter((route) => route.partitionIndex === partitionIndex && !route.isDenied).length >=
    ROUTE_SAMPLE_SIZES.allowedPerPartition
  );
}
