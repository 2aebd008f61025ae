// A job's request after Slurm's defaults and adjustments, and the free capacity of its partitions.

import {
  type Allocation,
  computePlacedTres,
  findMemoryToCpus,
  GPU,
  getPlacementQuery,
  getSharingJobCount,
  getWholeNodeSource,
  hasMemoryOption,
  type Job,
  listFreeGpus,
  matchesGres,
  type PartitionRequest,
  type QueryContext,
  requestsAllMemory,
  type SelectionRequest,
} from '../engine/query.ts';
import { isMigType } from '../model/gres-names.ts';
import { computeMinCpuCount, computeMinGpuCount } from '../model/quantities.ts';
import type { Derivation, WholeNodeSource } from '../model/rejection.ts';
import type { Request } from '../model/request.ts';
import { BILLING, CPU, MEM } from '../model/tres.ts';
import { UNLIMITED } from '../model/units.ts';

/** Totals over all of the job's nodes. */
export interface EffectiveRequest {
  readonly nodeCount: number;
  readonly cpuCount: number;
  readonly gpuCount: number;
  /** Shards or MPS units. */
  readonly sharedGres?: { readonly resource: string; readonly count: number };
  /** 0 if memory is not a consumable resource. */
  readonly memoryMiB: number;
  readonly timeLimitMin: number;
}

export type RequestAdjustment =
  | { readonly kind: 'all-memory'; readonly isExplicit: boolean; readonly memoryMiB: number }
  | { readonly kind: 'default-memory'; readonly memoryMiB: number }
  | {
      readonly kind: 'more-cpus';
      readonly by: 'memory' | 'gpus' | 'binding' | 'core' | 'socket';
      readonly derivation?: Derivation;
      readonly requestedCpus: number;
      readonly cpus: number;
    }
  /** `amounts` is absent for a job that fits no nodes. */
  | {
      readonly kind: 'whole-nodes';
      readonly source: WholeNodeSource;
      readonly requestedCpus: number;
      readonly amounts?: Pick<EffectiveRequest, 'cpuCount' | 'gpuCount'>;
    }
  /** `coresPerGpu` is set if the job would fit on fewer nodes, but Slurm keeps its tasks near its GPUs. */
  | { readonly kind: 'gpus-per-node'; readonly nodes: number; readonly gpus: number; readonly coresPerGpu?: number }
  | { readonly kind: 'shared-cores'; readonly jobCount: number }
  | { readonly kind: 'mig-slice'; readonly type: string }
  | {
      readonly kind: 'billing';
      readonly total: number;
      readonly isMaxTres: boolean;
      readonly terms: readonly (readonly [tres: string, amount: number, weight: number])[];
    }
  | { readonly kind: 'default-time'; readonly minutes: number }
  | { readonly kind: 'unlimited-time' }
  | { readonly kind: 'rewritten'; readonly original: Request; readonly request: Request };

/** The resources of a partition. `free` counts only the nodes that are up. */
export interface PartitionCapacity {
  readonly partition: string;
  /** The GPUs of the `type` that the job requests. Without a type, MIG slices count only if there are no other GPUs. */
  readonly gpus: { readonly free: number; readonly total: number; readonly type?: string };
  readonly cpus: { readonly free: number; readonly total: number };
  readonly fitsNow: boolean;
}

function computeSharedGres({ selection }: PartitionRequest, allocation?: Allocation): EffectiveRequest['sharedGres'] {
  const gres = selection.gres.find(({ isShared }) => isShared);
  if (gres === undefined) return undefined;
  const allocatedCount = allocation?.shares
    .flatMap(({ countedGres }) => countedGres)
    .reduce((sum, { gpu, count }) => sum + (gpu === undefined ? 0 : count), 0);
  return { resource: `gres/${gres.name}`, count: allocatedCount ?? (gres.total || gres.perNode * selection.minNodes) };
}

/** The job's allocation; or else the one that it would get now; or else the one on an idle cluster. */
function findAllocation(context: QueryContext, job: Job, partitionRequest: PartitionRequest): Allocation | undefined {
  const query = getPlacementQuery(context, job, partitionRequest);
  return (job.run ?? query.currentPlacement ?? query.idlePlacements[0])?.allocation;
}

export function computeEffectiveRequest(
  context: QueryContext,
  job: Job,
  partitionRequest: PartitionRequest,
): EffectiveRequest {
  const { selection } = partitionRequest;
  const allocation = findAllocation(context, job, partitionRequest);
  const { DefaultTime, MaxTime } = context.state.cluster.setup.partitions[partitionRequest.partition];
  const isMemoryKnown = allocation !== undefined || hasMemoryOption(selection.details) || selection.memoryPerGpu > 0;
  return {
    nodeCount: allocation?.shares.length ?? selection.minNodes,
    cpuCount: allocation?.tres[CPU] ?? Math.max(selection.cpus, computeMinCpuCount(job.request.resources)),
    gpuCount:
      allocation?.shares.reduce((sum, { gpus }) => sum + gpus.length, 0) ?? computeMinGpuCount(job.request.resources),
    sharedGres: computeSharedGres(partitionRequest, allocation),
    memoryMiB: isMemoryKnown ? (allocation ?? partitionRequest).tres[MEM] : 0,
    timeLimitMin: job.timeLimitMin ?? DefaultTime ?? MaxTime,
  };
}

export function listRequestAdjustments(
  context: QueryContext,
  job: Job,
  partitionRequest: PartitionRequest,
): RequestAdjustment[] {
  const { selection } = partitionRequest;
  const { request, submission } = job;
  const { resources } = request;
  const { cpuCount, gpuCount, memoryMiB, nodeCount, timeLimitMin } = computeEffectiveRequest(
    context,
    job,
    partitionRequest,
  );
  const adjustments: RequestAdjustment[] = [];
  const filteredRequest =
    context.state.cluster.filterCache.get(submission.spec.request)?.get(partitionRequest.limits.user) ??
    submission.spec.request;
  if (filteredRequest !== submission.spec.request && 'resources' in filteredRequest)
    adjustments.push({ kind: 'rewritten', original: submission.spec.request, request: filteredRequest });
  const requestedCpus = computeMinCpuCount(resources);
  const allocation = findAllocation(context, job, partitionRequest);
  if (selection.isExclusive) {
    const amounts = allocation && { cpuCount, gpuCount };
    adjustments.push({ kind: 'whole-nodes', source: getWholeNodeSource(selection), requestedCpus, amounts });
  } else if (cpuCount > Math.max(requestedCpus, nodeCount) && resources.maxNodes === resources.minNodes) {
    const derivation = findMemoryToCpus(selection);
    const increaseCause = derivation === undefined ? findCpuIncrease(selection) : 'memory';
    if (increaseCause !== undefined)
      adjustments.push({ kind: 'more-cpus', by: increaseCause, derivation, requestedCpus, cpus: cpuCount });
  }
  const jobCount = getSharingJobCount(selection);
  if (jobCount > 1) adjustments.push({ kind: 'shared-cores', jobCount });
  if (allocation !== undefined) adjustments.push(...listGpuAdjustments(context, job, partitionRequest, allocation));
  const hasExplicitMemory = hasMemoryOption(selection.details) || resources.memoryPerGpu !== undefined;
  if (memoryMiB > 0 && requestsAllMemory(selection)) {
    adjustments.push({
      kind: 'all-memory',
      isExplicit: hasExplicitMemory,
      memoryMiB: Math.round(memoryMiB / nodeCount),
    });
  } else if (memoryMiB > 0 && !hasExplicitMemory) adjustments.push({ kind: 'default-memory', memoryMiB });
  if (request.timeLimitMin === undefined) adjustments.push({ kind: 'default-time', minutes: timeLimitMin });
  else if (request.timeLimitMin === UNLIMITED) adjustments.push({ kind: 'unlimited-time' });
  return [...adjustments, ...listBillingAdjustments(context, job, partitionRequest)];
}

/** The cause, other than memory, for which a job is allocated more CPUs than it requests. */
function findCpuIncrease({
  gpuCpusPerNode,
  enforcesBinding,
  rules,
  maxThreadsPerCore,
}: SelectionRequest): 'gpus' | 'binding' | 'core' | 'socket' | undefined {
  if (gpuCpusPerNode > 0) return 'gpus';
  if (rules.allocationUnit === 'socket') return 'socket';
  if (enforcesBinding) return 'binding';
  return maxThreadsPerCore > 1 ? 'core' : undefined;
}

function listGpuAdjustments(
  context: QueryContext,
  job: Job,
  partitionRequest: PartitionRequest,
  { shares }: Allocation,
): RequestAdjustment[] {
  const { details, hardware, minNodes, nodeCountLowerBound } = partitionRequest.selection;
  const requested = details.gres.find(({ name }) => name === GPU);
  if (requested === undefined) return [];
  const adjustments: RequestAdjustment[] = [];
  const types = shares.flatMap(({ node, gpus }) =>
    gpus.map((gpu) => hardware.gresModels[hardware.kindByNode[node].gpuModels[gpu]].type),
  );
  if (requested.perNode > 0 && requested.total === 0 && shares.length > minNodes) {
    const idleNodeCount = getPlacementQuery(context, job, partitionRequest).idlePlacements[0]?.nodes.count() ?? 0;
    const [{ node, gpus }] = shares;
    const {
      hasGpuAffinity,
      node: { GpuCores },
    } = hardware.kindByNode[node];
    const isSpreadByAffinity = hasGpuAffinity && details.maxNodes === 0 && idleNodeCount > nodeCountLowerBound;
    const coresPerGpu = isSpreadByAffinity ? GpuCores?.[gpus[0]]?.length : undefined;
    adjustments.push({ kind: 'gpus-per-node', nodes: shares.length, gpus: types.length, coresPerGpu });
  }
  const sliceType = types.find((type) => type !== undefined && isMigType(type));
  if (requested.type === undefined && sliceType !== undefined) adjustments.push({ kind: 'mig-slice', type: sliceType });
  return adjustments;
}

function listBillingAdjustments(
  context: QueryContext,
  job: Job,
  partitionRequest: PartitionRequest,
): RequestAdjustment[] {
  const { cluster } = context.state;
  const weights = cluster.setup.partitions[partitionRequest.partition].TRESBillingWeights;
  if (weights === undefined || !partitionRequest.limits.postSelectChecks.some(({ tres }) => tres === BILLING))
    return [];
  const query = getPlacementQuery(context, job, partitionRequest);
  const placement = query.currentPlacement ?? query.idlePlacements[0];
  const tres =
    placement === undefined ? partitionRequest.tres : computePlacedTres(context.state, partitionRequest, placement);
  const terms = [...weights].map(([name, weight]) => [name, tres[cluster.tres.indexOf(name)] ?? 0, weight] as const);
  const isMaxTres = cluster.hasPriorityFlag('MAX_TRES') || cluster.hasPriorityFlag('MAX_TRES_GRES');
  return [
    {
      kind: 'billing',
      total: tres[BILLING],
      isMaxTres,
      terms: terms.filter(([, amount, weight]) => amount * weight > 0),
    },
  ];
}

export function computePartitionCapacity(
  context: QueryContext,
  job: Job,
  partitionRequest: PartitionRequest,
): PartitionCapacity {
  const { cluster, nodeUsage, availableNodes } = context.state;
  const { kindByNode, kinds, gresModels, partitionNodes } = cluster.hardware;
  const requestedGpus = partitionRequest.selection.details.gres.filter(({ name }) => name === GPU);
  const requestedTypes = requestedGpus.flatMap(({ type }) => type ?? []);
  const totals = context.memoize(context, `capacity ${partitionRequest.partition} ${requestedTypes}`, () => {
    const nodes = cluster.setup.partitions[partitionRequest.partition].Nodes;
    const nodeSet = partitionNodes[partitionRequest.partition];
    const sumOverNodes = (getAmount: (node: number) => number): number =>
      nodes.reduce((total, node) => total + getAmount(node), 0);
    const sumOverUpNodes = (getAmount: (node: number) => number): number =>
      sumOverNodes((node) => (availableNodes.has(node) ? getAmount(node) : 0));
    const isWholeGpu = (model: number): boolean => !isMigType(gresModels[model].type ?? '');
    const hasWholeGpus = kinds.some((kind) => kind.nodes.overlaps(nodeSet) && kind.gpuModels.some(isWholeGpu));
    const isCounted = (model: number): boolean =>
      requestedTypes.length > 0
        ? requestedGpus.some((gres) => matchesGres(gresModels[model], gres))
        : isWholeGpu(model) || !hasWholeGpus;
    const freeGpuCount = listFreeGpus(context.state)
      .filter(({ node, model }) => nodeSet.has(node) && availableNodes.has(node) && isCounted(model))
      .reduce((total, { gpus }) => total + gpus.length, 0);
    const gpuCountByKind = kinds.map(({ gpuModels }) => gpuModels.filter(isCounted).length);
    const type = requestedTypes.length === 1 ? requestedTypes[0] : undefined;
    return {
      gpus: {
        free: freeGpuCount,
        total: sumOverNodes((node) => gpuCountByKind[kindByNode[node].index]),
        type,
      },
      cpus: {
        free: sumOverUpNodes((node) => nodeUsage.countFreeCpus(node)),
        total: sumOverNodes((node) => kindByNode[node].cpuCount),
      },
    };
  });
  return {
    partition: context.getPartitionName(partitionRequest.partition),
    ...totals,
    fitsNow: getPlacementQuery(context, job, partitionRequest).currentPlacement !== undefined,
  };
}
