// Finds GPUs that no job can be allocated.

import { GPU, LIMITS, type Limit } from '../../engine/query.ts';
import type { NodeIndex, Partition } from '../../model/cluster.ts';
import { computeCapacity } from '../../model/quantities.ts';
import { getLimitSettingPath } from '../limit-owner.ts';
import { isSampled } from './find-routes.ts';
import type { Finding, LimitSetting } from './finding.ts';
import { getLastRecord } from './finding.ts';
import { accumulateProbes } from './limit-violation.ts';
import { createGpuResources, getAccessSettingPath, type SubmissionRoute } from './submission-route.ts';
import { type Probe, type Testbed, updateProbe } from './testbed.ts';

const GPU_TRES = 'gres/gpu';

/** Nodes with GPUs that are in service, grouped by their kind and their partitions. */
function groupGpuNodes({ scenario, cluster: { hardware } }: Testbed): NodeIndex[][] {
  const { kindByNode, partitionNodes } = hardware;
  const availableNodes = [...scenario.nodes.keys()].filter(
    (node) => ['IDLE', 'CLOUD'].includes(scenario.nodes[node].State) && kindByNode[node].gpus.count() > 0,
  );
  const getGroupKey = (node: NodeIndex): string =>
    [kindByNode[node].index, ...partitionNodes.map((nodeSet) => nodeSet.has(node))].join();
  return [...Map.groupBy(availableNodes, getGroupKey).values()];
}

/** Whether `partition` may allow users that the scenario does not list, or is not intended for ordinary jobs. */
function isAccessUndetermined({ scenario, isLive, hasGroupData }: Testbed, partition: Partition): boolean {
  const hasUserData = isLive || [...scenario.sources.keys()].some((path) => path.startsWith('users.'));
  const { AllowGroups, AllowAccounts, AllowQos, DenyQos, RootOnly, ReqResv, State } = partition;
  const hasAccountingRule = (AllowAccounts ?? AllowQos ?? DenyQos) !== undefined;
  return (
    RootOnly ||
    ReqResv ||
    State !== 'UP' ||
    (AllowGroups !== undefined && !hasGroupData) ||
    (hasAccountingRule && !hasUserData)
  );
}

/** One-minute probes for one GPU, with and without its type, and for all GPUs in case a minimum requires more. */
function listGpuProbes(route: SubmissionRoute, node: NodeIndex): Probe[] {
  const { Gres } = route.testbed.scenario.nodes[node];
  const probe = updateProbe(route.smallProbe ?? route.baseProbe, {}, { timeLimitMin: 1 });
  const { minNodes = 1 } = probe.request.resources;
  const gpuRequests = Gres.filter(({ name }) => name === GPU).flatMap(({ type, count }) => [
    createGpuResources(1),
    createGpuResources(1, type),
    createGpuResources(count, type),
  ]);
  const minimalRequests = gpuRequests.map((resources) => ({ ...resources, cpusPerTask: 1, memoryPerNode: 1 }));
  const nodeCount = Math.max(minNodes, route.partition.MinNodes);
  return [...gpuRequests, ...minimalRequests].map((resources) =>
    route.pinToNode(
      node,
      updateProbe(probe, nodeCount > 1 ? { ...resources, minNodes: nodeCount, maxNodes: nodeCount } : resources),
    ),
  );
}

function findUnreachableGpus(
  testbed: Testbed,
  routes: readonly SubmissionRoute[],
  nodes: readonly NodeIndex[],
): Finding[] {
  const { scenario, cluster } = testbed;
  const [node] = nodes;
  const nodePartitions = scenario.partitions.filter((_, index) => cluster.hardware.partitionNodes[index].has(node));
  const nodeRoutes = routes.filter(({ partition }) => nodePartitions.includes(partition));
  if (routes.length === 0 || nodePartitions.some((partition) => isAccessUndetermined(testbed, partition))) return [];
  const allowedRoutes = nodeRoutes.filter(({ isDenied }) => !isDenied);
  // An access rule that is not enforced allows every route, so one route per partition is sufficient.
  const deniedRoutes = nodePartitions.flatMap(
    (nodePartition) => nodeRoutes.find(({ partition, isDenied }) => partition === nodePartition && isDenied) ?? [],
  );
  if (
    [...allowedRoutes, ...deniedRoutes].some((route) =>
      listGpuProbes(route, node).some((probe) => testbed.startsImmediately(probe)),
    )
  )
    return [];
  if (nodePartitions.some((nodePartition) => isSampled(nodeRoutes, scenario.partitions.indexOf(nodePartition))))
    return [];
  const route = allowedRoutes[0] ?? nodeRoutes[0] ?? routes[0];
  const probe = updateProbe(
    listGpuProbes(route, node)[0],
    {},
    { partitions: [(nodeRoutes.length > 0 ? route.partition : (nodePartitions[0] ?? route.partition)).name] },
  );
  const example = testbed.simulate([probe]);
  const { run, reason, refusal } = getLastRecord(example);
  if (run !== undefined) return [];
  const check = route.checks.find((candidate) => candidate.reason.code === (reason?.code ?? refusal?.details?.[0]));
  const partitions = nodePartitions.map(({ name }) => name);
  const settings = [
    ...(check ? [getLimitSettingPath(check)] : []),
    ...nodePartitions.map((partition) =>
      route.isDenied ? getAccessSettingPath(partition) : `partitions.${partition.name}`,
    ),
    `nodes.${scenario.nodes[node].name}`,
  ];
  return [
    {
      code: 'unreachable-gpus',
      settings,
      nodes,
      gpus: nodes.length * cluster.hardware.kindByNode[node].gpus.count(),
      partitions,
      example,
    },
  ];
}

/** The GrpTRES limit on GPUs of one of the route's QOSs. */
function findSharedGpuLimit(route: SubmissionRoute): LimitSetting | undefined {
  return route.limits.find(
    ({ setting, limit, resource }) =>
      setting.startsWith('qos.') && limit.setting === 'GrpTRES' && resource === GPU_TRES,
  );
}

/** Finds nodes whose every route has a shared GPU limit, if those limits sum to fewer GPUs than the nodes have. */
function findGpusAboveLimits(
  testbed: Testbed,
  routes: readonly SubmissionRoute[],
  groups: readonly NodeIndex[][],
): Finding[] {
  const { scenario, cluster } = testbed;
  const listRoutesToNodes = ([node]: NodeIndex[]): SubmissionRoute[] =>
    routes.filter(
      ({ partitionIndex, isDenied }) => !isDenied && cluster.hardware.partitionNodes[partitionIndex].has(node),
    );
  const isLimited = (group: NodeIndex[]): boolean =>
    listRoutesToNodes(group).length > 0 &&
    listRoutesToNodes(group).every(findSharedGpuLimit) &&
    !scenario.partitions.some(
      (partition, index) =>
        cluster.hardware.partitionNodes[index].has(group[0]) &&
        (isAccessUndetermined(testbed, partition) || isSampled(routes, index)),
    );
  const limitedGroups = cluster.enforces.limits ? groups.filter(isLimited) : [];
  const nodeRoutes = [...new Set(limitedGroups.flatMap(listRoutesToNodes))];
  const maxBySetting = new Map(
    nodeRoutes.map((route) => findSharedGpuLimit(route) as LimitSetting).map(({ setting, max }) => [setting, max]),
  );
  const nodes = limitedGroups.flat().sort((a, b) => a - b);
  const { gpus } = computeCapacity(nodes.map((node) => scenario.nodes[node]));
  const maxGpus = [...maxBySetting.values()].reduce((a, b) => a + b, 0);
  if (maxGpus === 0 || maxGpus >= gpus) return [];
  const limit = LIMITS.find(({ setting }) => setting === 'GrpTRES') as Limit;
  const { probes, reachedAmount } = accumulateProbes(
    { setting: '', limit, resource: GPU_TRES, max: maxGpus },
    nodeRoutes,
  );
  const extraProbe = nodeRoutes.map(({ smallProbe }) => smallProbe).find(Boolean);
  if (reachedAmount !== maxGpus || extraProbe === undefined) return [];
  return [
    {
      code: 'capped-gpus',
      settings: [...maxBySetting.keys()],
      nodes,
      gpus,
      maxGpus,
      example: testbed.simulate([...probes, updateProbe(extraProbe, createGpuResources(1))]),
    },
  ];
}

export function findUnusableGpus(testbed: Testbed, routes: readonly SubmissionRoute[]): Finding[] {
  const groups = groupGpuNodes(testbed);
  return [
    ...groups.flatMap((nodes) => findUnreachableGpus(testbed, routes, nodes)),
    ...findGpusAboveLimits(testbed, routes, groups),
  ];
}
