// For a job whose amounts all suffice, finds the option that prevents its placement by repeating the selection.
import type { NodeMismatch } from '../../../model/rejection.ts';
import type { Resources } from '../../../model/request.ts';
import { findPartitionPoint } from '../../../util/search.ts';
import { NodeUsage } from '../nodes/node-usage.ts';
import { createJobDetails } from '../request/job-details.ts';
import type { SelectionOptions } from '../request/selection-options.ts';
import { createSelectionRequest, type SelectionRequest } from '../request/selection-request.ts';
import type { MismatchQuery } from './capacity-checks.ts';

/** Options that constrain how a job is laid out, in the order in which each is tried as the cause. */
const LAYOUT_OPTIONS = [
  'consolidateSegments',
  'spreadSegments',
  'segmentSize',
  'contiguous',
  'gresFlags',
  'spreadJob',
  'constraint',
  'nodeList',
  'excludedNodes',
  'exclusive',
  'hint',
  'socketsPerNode',
  'coresPerSocket',
  'threadsPerCore',
  'tasksPerSocket',
  'planeSize',
  'socketDistribution',
  'minCpusPerNode',
  'tasksPerCore',
  'tasksPerNode',
  'tasksPerGpu',
  'memoryPerCpu',
  'memoryPerGpu',
  'memoryPerNode',
  'cpusPerGpu',
  'cpusPerTask',
  'gpusPerTask',
  'minNodes',
  'tasks',
  'gpus',
  'gpusPerNode',
  'gres',
] as const satisfies readonly (keyof Resources)[];

type LayoutOption = (typeof LAYOUT_OPTIONS)[number];

/** An amount is raised by at most this much, or by its own value if that is more. */
const MAX_INCREASE = 64;

export function canPlace(
  { selector, reservedNodes, isTestOnly }: MismatchQuery,
  request: SelectionRequest,
  options: SelectionOptions,
): boolean {
  const nodes = reservedNodes ?? request.candidates;
  return isTestOnly
    ? selector.selectTestOnly(request, nodes, options) !== undefined
    : selector.selectNodes(request, new NodeUsage(request.hardware), nodes, options) !== undefined;
}

function canPlaceWith(query: MismatchQuery, changes: Resources): boolean {
  const { request, options } = query;
  const { hardware, partition, details } = request;
  const minNodeCount = Math.min(details.minNodes, hardware.setup.partitions[partition].MinNodes);
  const changedDetails = createJobDetails({ ...details.resources, ...changes }, hardware, minNodeCount);
  if ('rejection' in changedDetails) return false;
  const changed = createSelectionRequest(changedDetails, { partition }, hardware);
  const maxNodes = options.maxNodes === request.maxNodes ? changed.maxNodes : options.maxNodes;
  return canPlace(query, changed, { ...options, maxNodes });
}

/** Undefined unless the option states exactly one amount. */
function getAmount(resources: Resources, option: LayoutOption): number | undefined {
  const value = resources[option];
  if (typeof value === 'number') return value;
  return Array.isArray(value) && value.length === 1 ? value[0].count : undefined;
}

function createChanges(resources: Resources, option: LayoutOption, amount: number | undefined): Resources {
  if (option === 'minNodes') return { minNodes: amount, maxNodes: amount };
  const value = resources[option];
  return { [option]: Array.isArray(value) && amount !== undefined ? [{ ...value[0], count: amount }] : amount };
}

/** A value near `amount` that passes `canFit`. The distance is doubled until one passes, and then bisected. */
function findFittingAmount(amount: number, canFit: (amount: number) => boolean): number | undefined {
  for (let distance = 1; distance < 2 * Math.max(amount, MAX_INCREASE); distance *= 2) {
    for (const direction of [-1, 1]) {
      const getValue = (offset: number): number => Math.max(1, amount + direction * offset);
      if (getValue(distance) !== amount && canFit(getValue(distance)))
        return getValue(1 + findPartitionPoint(distance - 1, (index) => canFit(getValue(index + 1))));
    }
  }
  return undefined;
}

/** `nodeCount` is the number of nodes that have every amount. */
export function findLayoutMismatch(query: MismatchQuery, nodeCount: number): NodeMismatch {
  const { resources } = query.request.details;
  let withoutAmounts: NodeMismatch | undefined;
  for (const option of LAYOUT_OPTIONS.filter((name) => resources[name] !== undefined)) {
    const options = { [option]: resources[option], ...(option === 'minNodes' && { maxNodes: resources.maxNodes }) };
    const canFit = (amount?: number): boolean => canPlaceWith(query, createChanges(resources, option, amount));
    const requested = getAmount(resources, option);
    if (requested === undefined) {
      if (canFit()) return { kind: 'layout', nodeCount, options };
      continue;
    }
    const limit = findFittingAmount(requested, canFit);
    if (limit === undefined) {
      if (canFit()) withoutAmounts ??= { kind: 'layout', nodeCount, options };
      continue;
    }
    const fittingOptions = createChanges(resources, option, limit);
    const resource = option.startsWith('memory') ? 'mem' : undefined;
    return { kind: 'layout', nodeCount, options, fittingOptions, resource, requested, limit };
  }
  return withoutAmounts ?? { kind: 'layout', nodeCount };
}
