// Why selection finds no nodes for a job on an idle cluster: the first requirement that too few nodes meet.
import type { CauseValues, Derivation, NodeFilter, NodeGrouping, NodeMismatch } from '../../../model/rejection.ts';
import { NodeSet } from '../../common/node-set.ts';
import { satisfiesConstraint } from '../request/features.ts';
import { countRequiredNodes } from '../request/node-rules.ts';
import { countSegments } from '../request/segments.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import {
  applyRequirement,
  checkTotal,
  findMissingNode,
  getMaxNodes,
  getPartitionName,
  type MismatchQuery,
  type NodePool,
} from './capacity-checks.ts';
import { countUnits, findDerivation } from './derivation.ts';
import { canPlace, findLayoutMismatch } from './layout.ts';
import { listRequirements, type Requirement } from './requirements.ts';

/** For a job that selection has failed to place on an idle cluster. */
export function findNodeMismatch(query: MismatchQuery): NodeMismatch {
  const { request, isTestOnly } = query;
  const nodes = request.hardware.partitionNodes[request.partition].clone();
  const pool: NodePool = { nodes, filters: [], testedResources: [] };
  const requirements = listRequirements(request, isTestOnly);
  return (
    checkNodeRange(query) ??
    applyFilters(query, pool) ??
    checkSegments(query) ??
    findFirst(requirements, (requirement) => applyRequirement(request, requirement, pool)) ??
    findFirst(requirements, (requirement) => checkTotal(query, requirement, pool, false)) ??
    findFirst(requirements, (requirement) => checkTotal(query, requirement, pool, true)) ??
    checkTotalsOnTaskNodes(query, requirements, pool) ??
    findFirst(listNodeGroups(request, pool.nodes), ([grouping, groups]) =>
      checkGroups(query, requirements, pool, grouping, groups),
    ) ??
    findLayoutMismatch(query, pool.nodes.count())
  );
}

function findFirst<Item, Result>(items: readonly Item[], test: (item: Item) => Result | undefined): Result | undefined {
  for (const item of items) {
    const result = test(item);
    if (result !== undefined) return result;
  }
  return undefined;
}

function deriveNodeCount(request: SelectionRequest): Derivation | undefined {
  const nodeCount = countRequiredNodes(request);
  return findDerivation(request, 'node', nodeCount, countUnits(request, nodeCount, request.cpus));
}

function applyFilters(
  { request, reservedNodes }: MismatchQuery,
  { nodes, filters }: NodePool,
): NodeMismatch | undefined {
  const { hardware, details } = request;
  const { constraint, nodeList } = details.resources;
  const requested = countRequiredNodes(request);
  const applyFilter = (filter: NodeFilter | undefined, removeNodes: () => void): NodeMismatch | undefined => {
    const previousCount = nodes.count();
    removeNodes();
    const limit = nodes.count();
    if (filter !== undefined && limit < previousCount) filters.push(filter);
    const node = findMissingNode(request, nodes);
    const setting = filter === undefined ? `partitions.${getPartitionName(request)}.Nodes` : undefined;
    if (node !== undefined) return { kind: 'required-node', filter, node, setting };
    return limit < requested
      ? {
          kind: 'node-count',
          filter,
          setting,
          resource: 'node',
          limit,
          requested,
          derivation: deriveNodeCount(request),
        }
      : undefined;
  };
  const isListAChoice = nodeList !== undefined && details.requiredNodes === undefined;
  const kindsWithoutFeatures = hardware.kinds.filter(
    ({ node }) => constraint && !satisfiesConstraint(node.Features, constraint),
  );
  return (
    applyFilter(undefined, () => {}) ??
    applyFilter('reservation', () => reservedNodes && nodes.intersectWith(reservedNodes)) ??
    applyFilter(
      isListAChoice ? 'nodeList' : 'excludedNodes',
      () => details.excludedNodes && nodes.deleteAll(details.excludedNodes),
    ) ??
    applyFilter('constraint', () => {
      for (const kind of kindsWithoutFeatures) nodes.deleteAll(kind.nodes);
    })
  );
}

function checkNodeRange(query: MismatchQuery): NodeMismatch | undefined {
  const [limit, requested] = [getMaxNodes(query), countRequiredNodes(query.request)];
  const derivation = deriveNodeCount(query.request);
  return requested > limit && derivation && !canPlace(query, query.request, query.options)
    ? { kind: 'node-range', resource: 'node', limit, requested, derivation }
    : undefined;
}

function checkSegments(query: MismatchQuery): NodeMismatch | undefined {
  const { request } = query;
  const { blockLayout, minNodes: nodeCount, details } = request;
  const fault = countSegments(request, nodeCount);
  if (typeof fault === 'number' || !blockLayout?.nodes.overlaps(request.candidates)) return undefined;
  const requested = details.resources.segmentSize ?? 0;
  return { kind: 'segment', fault, nodeCount, resource: 'node', requested, limit: blockLayout.baseSize };
}

/** Selection's first attempt uses no more nodes than the job has tasks, and its retries rarely compensate for that. */
function checkTotalsOnTaskNodes(
  query: MismatchQuery,
  requirements: readonly Requirement[],
  pool: NodePool,
): NodeMismatch | undefined {
  const { request, options } = query;
  const maxNodes = Math.max(request.details.tasks, request.minNodes);
  if (request.details.tasks === 0 || maxNodes >= getMaxNodes(query) || canPlace(query, request, options))
    return undefined;
  const limitedQuery = { ...query, request: { ...request, selectionMaxNodes: maxNodes } };
  return findFirst(requirements, (requirement) => checkTotal(limitedQuery, requirement, pool, true));
}

/** For each rule that keeps a job within one group of `nodes`, the groups. */
function listNodeGroups(request: SelectionRequest, nodes: NodeSet): [NodeGrouping, readonly NodeSet[]][] {
  const { hardware, isContiguous: contiguous, alternatives, blockLayout, minNodes } = request;
  const groupings: [NodeGrouping, readonly NodeSet[]][] = [];
  if (alternatives.length > 1) groupings.push(['constraint', alternatives]);
  if (blockLayout?.nodes.overlaps(nodes)) {
    const blocks = blockLayout.listBlocks(blockLayout.getConstraint(minNodes).outerWidth);
    // With several segments, `findLayoutMismatch` looks for a segment size that fits.
    if (Number(countSegments(request, minNodes)) <= 1)
      groupings.push(['block', blocks.map((block) => blockLayout.getNodes(block))]);
  } else if (contiguous) {
    const ranges: NodeSet[] = [];
    for (let first = nodes.findNext(0); first >= 0; first = nodes.findNext(nodes.findNextAbsent(first))) {
      const range = new NodeSet(hardware.nodeCount);
      range.addRange(first, nodes.findNextAbsent(first));
      ranges.push(range);
    }
    groupings.push(['contiguous', ranges]);
  } else if (request.switchTree !== undefined) {
    const roots = request.switchTree.switches.filter(({ parent }) => parent === undefined);
    groupings.push(['topology', roots.map((root) => root.nodes)]);
  }
  return groupings;
}

/** If no group suffices, returns the shortage of the one that comes nearest. */
function checkGroups(
  query: MismatchQuery,
  requirements: readonly Requirement[],
  pool: NodePool,
  grouping: NodeGrouping,
  groups: readonly NodeSet[],
): NodeMismatch | undefined {
  const { request } = query;
  const requiredNodeCount = countRequiredNodes(request);
  let nearest: CauseValues = {};
  for (const group of groups.filter((nodes) => findMissingNode(request, nodes) === undefined)) {
    const nodes = group.clone().intersectWith(pool.nodes);
    const shortage =
      nodes.count() < requiredNodeCount
        ? { resource: 'node', limit: nodes.count(), requested: requiredNodeCount }
        : findFirst(requirements, (requirement) => checkTotal(query, requirement, { ...pool, nodes }, true));
    if (shortage === undefined) return undefined;
    const { resource, limit = 0, requested = 1 } = shortage;
    if (limit / requested >= (nearest.limit ?? 0) / (nearest.requested ?? 1)) nearest = { resource, limit, requested };
  }
  return canPlace(query, request, query.options) ? undefined : { kind: 'node-group', grouping, ...nearest };
}
