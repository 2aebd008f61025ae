// Compares one requirement of a job with the capacity of idle nodes: node by node, and in total.
import type {
  CapacityBound,
  CapacityShortage,
  CauseValues,
  NodeFilter,
  NodeMismatch,
} from '../../../model/rejection.ts';
import { UNLIMITED } from '../../../model/units.ts';
import type { NodeSet } from '../../common/node-set.ts';
import type { NodeSelector } from '../node-selector.ts';
import type { NodeKind } from '../nodes/node-kind.ts';
import { countRequiredNodes } from '../request/node-rules.ts';
import type { SelectionOptions } from '../request/selection-options.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import { findDerivation, getSettingSource } from './derivation.ts';
import type { Amount, Capacity, Requirement } from './requirements.ts';

export interface MismatchQuery {
  readonly selector: NodeSelector;
  readonly request: SelectionRequest;
  readonly options: SelectionOptions;
  /** The nodes that the job's reservation confines it to. */
  readonly reservedNodes: NodeSet | undefined;
  /** Whether the job failed Slurm's test-only mode, as at submission, and not a real selection. */
  readonly isTestOnly: boolean;
}

/** The nodes that have passed every test so far, and the tests that removed some. */
export interface NodePool {
  readonly nodes: NodeSet;
  readonly filters: NodeFilter[];
  readonly testedResources: string[];
}

export function getPartitionName({ hardware, partition }: SelectionRequest): string {
  return hardware.setup.partitions[partition].name;
}

/** The name of the first node of `--nodelist` that is not among `nodes`. */
export function findMissingNode({ requiredNodes, hardware }: SelectionRequest, nodes: NodeSet): string | undefined {
  return hardware.setup.nodes[requiredNodes?.clone().deleteAll(nodes).findNext(0) ?? -1]?.name;
}

function getBoundSetting(request: SelectionRequest, resource: string, bound: CapacityBound, nodeName: string): string {
  switch (bound) {
    case 'CPUs':
    case 'RealMemory':
    case 'Gres':
    case 'Sockets':
    case 'CoresPerSocket':
    case 'ThreadsPerCore':
    case 'TmpDisk':
    case 'CpuSpecList':
    case 'CoreSpecCount':
    case 'MemSpecLimit':
      return `nodes.${nodeName}.${bound}`;
    case 'MaxCPUsPerNode':
      return `partitions.${getPartitionName(request)}.${bound}`;
    case 'cpus-within-memory':
    case 'gpus-within-memory':
      return `nodes.${nodeName}.RealMemory`;
    case 'one-gpu':
      return `nodes.${nodeName}.Gres`;
    case 'gpu-sockets':
      return `nodes.${nodeName}.GpuCores`;
    default:
      if (bound === 'cpus-per-gpu' && !request.details.resources.cpusPerGpu)
        return getSettingSource(request, 'DefCpuPerGPU').setting;
      return `nodes.${nodeName}.${bound === 'whole-tasks' && resource !== 'cpu' ? 'Gres' : 'CPUs'}`;
  }
}

function describeShortage(
  request: SelectionRequest,
  { resource }: Requirement,
  { requested, counts }: Amount,
  { bound, amount, value }: Capacity,
  nodeName: string,
  { filters, testedResources }: NodePool,
): CapacityShortage & CauseValues {
  const derivation = findDerivation(request, resource, requested, counts);
  const source =
    derivation?.kind === 'product'
      ? derivation.source
      : derivation?.kind === 'memory-to-cpus'
        ? derivation.maxPerCpu
        : undefined;
  // Report a default that has multiplied the request, since no option of the job shows it.
  const setting =
    source !== undefined && 'setting' in source ? source.setting : getBoundSetting(request, resource, bound, nodeName);
  return {
    resource,
    requested,
    limit: amount,
    bound,
    boundValue: value,
    setting,
    derivation,
    filters,
    testedResources,
  };
}

/** Removes the nodes that are too small, and returns a mismatch if too few remain. */
export function applyRequirement(
  request: SelectionRequest,
  requirement: Requirement,
  pool: NodePool,
): NodeMismatch | undefined {
  const { hardware } = request;
  const failures = hardware.kinds.flatMap((kind) => {
    if (!kind.nodes.overlaps(pool.nodes)) return [];
    const amount = requirement.getPerNode(kind);
    const capacities = requirement.getCapacities(kind);
    const boundIndex = capacities.findIndex(
      (capacity) => capacity.amount < amount.requested && capacity.bound !== requirement.exemptBound,
    );
    const firstNode = hardware.setup.nodes[kind.nodes.clone().intersectWith(pool.nodes).findNext(0)].name;
    return boundIndex < 0 ? [] : [{ kind, amount, boundIndex, capacity: capacities[boundIndex], firstNode }];
  });
  if (failures.length === 0) return undefined;
  for (const { kind } of failures) pool.nodes.deleteAll(kind.nodes);
  const node = findMissingNode(request, pool.nodes);
  const [passingNodeCount, requiredNodeCount] = [pool.nodes.count(), countRequiredNodes(request)];
  if (node === undefined && passingNodeCount >= requiredNodeCount) {
    if (!pool.testedResources.includes(requirement.resource)) pool.testedResources.push(requirement.resource);
    return undefined;
  }
  // Of the nodes that fail, report those that come nearest to passing.
  const [{ amount, capacity, firstNode }] = failures
    .filter(({ kind }) => node === undefined || kind.nodes.has(hardware.findNodeIndex(node) as number))
    .sort((a, b) => b.boundIndex - a.boundIndex || b.capacity.amount - a.capacity.amount);
  const shortage = describeShortage(request, requirement, amount, capacity, node ?? firstNode, pool);
  return { kind: 'per-node', node, passingNodeCount, requiredNodeCount, ...shortage };
}

export function getMaxNodes({ request, options }: MismatchQuery): number {
  return Math.min(options.maxNodes, request.selectionMaxNodes || UNLIMITED);
}

/** The sum of `getAmount` over the `maxNodes` nodes that have most. */
function sumLargest(
  kinds: readonly NodeKind[],
  nodes: NodeSet,
  maxNodes: number,
  getAmount: (kind: NodeKind) => number,
): number {
  let sum = 0;
  let remainingCount = maxNodes;
  for (const kind of kinds.toSorted((a, b) => getAmount(b) - getAmount(a))) {
    const nodeCount = Math.min(remainingCount, kind.nodes.countIntersection(nodes));
    sum += nodeCount * getAmount(kind);
    remainingCount -= nodeCount;
  }
  return sum;
}

/** `isIndirect` adds the bounds that other resources and whole tasks put on this one. */
export function checkTotal(
  query: MismatchQuery,
  requirement: Requirement,
  pool: NodePool,
  isIndirect: boolean,
): NodeMismatch | undefined {
  const { request, options } = query;
  const { total, getCapacities, getTotalCapacities } = requirement;
  const { hardware } = request;
  if (total === undefined) return undefined;
  const kinds = hardware.kinds.filter((kind) => kind.nodes.overlaps(pool.nodes));
  const listCapacities = (kind: NodeKind): Capacity[] => [
    ...getCapacities(kind),
    ...((isIndirect && getTotalCapacities?.(kind)) || []),
  ];
  const capacities = new Map(kinds.map((kind) => [kind, listCapacities(kind)]));
  const getAmount = (kind: NodeKind, boundCount: number): number =>
    Math.min(...(capacities.get(kind) as Capacity[]).slice(0, boundCount).map(({ amount }) => amount));
  const nodeCount = Math.min(getMaxNodes(query), pool.nodes.count());
  for (const index of listCapacities(kinds[0]).keys()) {
    const sumCapacity = (maxNodes: number): number =>
      sumLargest(kinds, pool.nodes, maxNodes, (kind) => getAmount(kind, index + 1));
    const amount = sumCapacity(nodeCount);
    if (amount >= total.requested) continue;
    const kind = kinds.find((candidate) => getAmount(candidate, index + 1) < getAmount(candidate, index)) as NodeKind;
    const nodeName = hardware.setup.nodes[kind.nodes.clone().intersectWith(pool.nodes).findNext(0)].name;
    const shortage = describeShortage(
      request,
      requirement,
      total,
      { ...listCapacities(kind)[index], amount },
      nodeName,
      pool,
    );
    if (sumCapacity(UNLIMITED) < total.requested) return { kind: 'total', nodeCount, ...shortage };
    if (nodeCount === request.selectionMaxNodes)
      return { kind: 'total', nodeCount, maxNodesSource: 'request', ...shortage };
    const isPartitionLimit = options.maxNodes === hardware.setup.partitions[request.partition].MaxNodes;
    return isPartitionLimit
      ? {
          kind: 'total',
          nodeCount,
          maxNodesSource: 'partition',
          ...shortage,
          setting: `partitions.${getPartitionName(request)}.MaxNodes`,
        }
      : { kind: 'total', nodeCount, maxNodesSource: 'limit', ...shortage };
  }
  return undefined;
}
