// Selects the request of a recorded job, and rebuilds its allocation. Slurm has accepted and started the job, so
// neither can fail.

import type { RecordedAttempt, RecordedRequest } from '../../model/job-log.ts';
import type { Request, Resources } from '../../model/request.ts';
import type { SnapshotAllocation } from '../../model/snapshot.ts';
import { CPU, MEM } from '../../model/tres.ts';
import { NodeSet } from '../common/node-set.ts';
import { EXEMPT } from '../config/applicable-limits.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { addLicensesAndBilling, type PartitionRequest } from '../config/partition-request.ts';
import type { Allocation } from '../placement/nodes/allocation.ts';
import { GpuSet } from '../placement/nodes/gpu-set.ts';
import { GPU } from '../placement/nodes/node-kind.ts';
import { restoreAllocation } from '../placement/nodes/restore-allocation.ts';
import { createSelectionOptions } from '../placement/request/selection-options.ts';
import { type RestoredRequest, restoreRequest } from '../snapshot/restored-request.ts';
import type { State } from '../state/state.ts';

const requestCache = new WeakMap<CompiledConfig, WeakMap<Request, Map<string, RestoredRequest>>>();

/** The job is exempt from the test of its QOS, which it has passed. */
function compileRequest(cluster: CompiledConfig, user: string, request: Request): RestoredRequest {
  return requestCache
    .getOrInsertComputed(cluster, () => new WeakMap())
    .getOrInsertComputed(request, () => new Map())
    .getOrInsertComputed(user, () => restoreRequest(cluster, user, request, EXEMPT.qos));
}

function fitsIdleCluster(cluster: CompiledConfig, { selection, limits }: PartitionRequest): boolean {
  const options = createSelectionOptions({ user: limits.user });
  return cluster.selector.selectTestOnly(selection, selection.candidates, options) !== undefined;
}

/** Whether `restored` has the CPUs and GRES that the log lists, and its memory where the log's options give any. */
function matchesLog(cluster: CompiledConfig, restored: RestoredRequest, { requestedTres }: RecordedRequest): boolean {
  const { names } = cluster.tres;
  const isTested = (name: string): boolean => ['cpu', 'node', 'gres/gpu'].includes(name);
  return restored.partitionRequests.some(({ tres, selection }) => {
    const hasMemory =
      !selection.rules.tracksMemory || tres[MEM] === 0 || tres[MEM] >= 0.99 * (requestedTres?.get('mem') ?? 0);
    return hasMemory && names.every((name, index) => !isTested(name) || tres[index] >= (requestedTres?.get(name) ?? 0));
  });
}

/** The request with which the job waited. */
export function selectPendingRequest(
  cluster: CompiledConfig,
  user: string,
  recorded: RecordedRequest,
): RestoredRequest {
  const submitted = recorded.submitted && compileRequest(cluster, user, recorded.submitted);
  if (submitted !== undefined && matchesLog(cluster, submitted, recorded)) return submitted;
  const { inferred, requestedTres } = recorded;
  const partitions = recorded.submitted?.partitions ?? inferred.partitions;
  const compileLayout = (resources: Resources): RestoredRequest =>
    compileRequest(cluster, user, { ...inferred, partitions, resources });
  const isFeasible = ({ partitionRequests, caveats }: RestoredRequest): boolean =>
    caveats.length === 0 && partitionRequests.some((partitionRequest) => fitsIdleCluster(cluster, partitionRequest));
  const layouts = listLayouts(inferred.resources, requestedTres?.get('node'));
  const feasibleRequest = layouts.length > 1 ? layouts.values().map(compileLayout).find(isFeasible) : undefined;
  return feasibleRequest ?? compileLayout(inferred.resources);
}

/** The ways in which the job may have requested its amounts, the most likely first. */
function listLayouts(resources: Resources, requestedNodeCount: number | undefined): Resources[] {
  const { minNodes, tasks, memoryPerNode, gres = [] } = resources;
  if (minNodes === undefined || tasks === undefined) return [resources];
  const perNodeGpus = gres.filter(({ name }) => name === GPU);
  const anyNodeCount: Resources = {
    ...resources,
    minNodes: undefined,
    maxNodes: undefined,
    ...(memoryPerNode && { memoryPerNode: undefined, memoryPerCpu: Math.floor((memoryPerNode * minNodes) / tasks) }),
    ...(perNodeGpus.length > 0 && {
      gres: gres.filter(({ name }) => name !== GPU),
      gpus: perNodeGpus.map((gpus) => ({ ...gpus, count: gpus.count * minNodes })),
    }),
  };
  // For a job without `--nodes`, ReqTRES has one node.
  if (minNodes === 1) return [resources, anyNodeCount];
  if (requestedNodeCount === 1) return [anyNodeCount, resources];
  return tasks % minNodes === 0 ? [{ ...resources, tasksPerNode: tasks / minNodes }, resources] : [resources];
}

export interface RecordedPlacement {
  readonly partitionRequest: PartitionRequest;
  readonly allocation: Allocation;
  /** False if the model has no free capacity for the job on those nodes. */
  readonly fits: boolean;
}

/** `pendingRequests` are those of the job's record. Without recorded nodes, Slurm's node selection chooses them. */
export function placeRecordedRun(
  state: State,
  user: string,
  { request: { inferred }, nodes: recordedNodes }: RecordedAttempt,
  pendingRequests: readonly PartitionRequest[],
): RecordedPlacement {
  const { cluster, nodeUsage } = state;
  const [sizedRequest] = compileRequest(cluster, user, inferred).partitionRequests;
  const { partition, limits } = sizedRequest;
  const nodes = recordedNodes ? NodeSet.of(cluster.hardware.nodeCount, recordedNodes) : state.availableNodes;
  const options = createSelectionOptions({ user: limits.user });
  const pendingRequest = pendingRequests.findLast(
    (request) => request.partition === partition && request.limits.qos === limits.qos,
  );
  for (const partitionRequest of new Set([pendingRequest ?? sizedRequest, sizedRequest])) {
    const allocation = cluster.selector.selectNodes(partitionRequest.selection, nodeUsage, nodes, options)?.allocate();
    if (allocation === undefined) continue;
    const { tasks = allocation.tres[CPU], minNodes = allocation.shares.length } = inferred.resources;
    const hasRecordedSize = allocation.tres[CPU] === tasks && allocation.shares.length === minNodes;
    if (!hasRecordedSize && partitionRequest !== sizedRequest) continue;
    addLicensesAndBilling(cluster, partitionRequest, allocation.tres);
    return { partitionRequest, allocation, fits: true };
  }
  const usableNodes = recordedNodes ?? nodes.clone().intersectWith(sizedRequest.allowedNodes).toArray();
  return { partitionRequest: sizedRequest, ...takeFreeResources(state, sizedRequest, usableNodes) };
}

/** Takes the job's amounts from whatever `nodes` have free, in any layout. Limits count the full amounts. */
function takeFreeResources(
  { cluster, nodeUsage }: State,
  request: PartitionRequest,
  nodes: readonly number[],
): Pick<RecordedPlacement, 'allocation' | 'fits'> {
  const { partition, limits, selection, tres } = request;
  const gpuIndex = cluster.tres.names.indexOf('gres/gpu');
  let [cpuCount, memoryMiB, gpuCount] = [tres[CPU], tres[MEM], tres[gpuIndex] ?? 0];
  const shares: SnapshotAllocation[] = [];
  const freeGpus = new GpuSet();
  for (const node of nodes) {
    if (cpuCount <= 0 && gpuCount <= 0) break;
    const kind = cluster.hardware.kindByNode[node];
    const { ThreadsPerCore, CoresPerSocket } = kind.node;
    nodeUsage.findFreeGpus(node, kind.gpus, freeGpus);
    const gpus = freeGpus.toArray().slice(0, gpuCount);
    const threads: number[] = [];
    for (const socket of kind.coresBySocket.keys()) {
      const coreCount = Math.min(
        nodeUsage.countFreeCoresOnSocket(node, socket),
        Math.ceil(cpuCount / kind.threadsPerCore),
      );
      for (let core = 0; core < coreCount; core++) threads.push((socket * CoresPerSocket + core) * ThreadsPerCore);
      cpuCount -= Math.max(0, coreCount) * kind.threadsPerCore;
    }
    if (threads.length + gpus.length === 0) continue;
    const shareMiB = Math.max(
      0,
      Math.min(memoryMiB, nodeUsage.getFreeMemoryMiB(node), Math.ceil(tres[MEM] / selection.minNodes)),
    );
    memoryMiB -= shareMiB;
    gpuCount -= gpus.length;
    shares.push({ node, threads, gpus, memoryMiB: shareMiB });
  }
  // A run has at least one node, even if nothing is free on it.
  if (shares.length === 0) shares.push({ node: nodes[0] ?? 0, threads: [], gpus: [], memoryMiB: 0 });
  const owner = { partition, user: limits.user, isExclusive: false, isUserExclusive: false };
  const allocation = { ...restoreAllocation(shares, [], owner, nodeUsage), tres: tres.slice() };
  return { allocation, fits: cpuCount <= 0 && gpuCount <= 0 };
}
