// The available resources of all the nodes that could run a job.

import type { NodeIndex } from '../../../model/cluster.ts';
import { NodeSet } from '../../common/node-set.ts';
import type { Hardware } from '../nodes/hardware.ts';
import type { NodeKind } from '../nodes/node-kind.ts';
import type { NodeUsage } from '../nodes/node-usage.ts';
import type { SelectionOptions } from '../request/selection-options.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import { AvailableResources } from './available-resources.ts';
import { evaluateWholeNode } from './linear.ts';
import { evaluateNode } from './node-evaluation.ts';

/** Greater than any GPU count, so that weight takes precedence in a rank. */
export const RANKS_PER_WEIGHT = 256;
/** Greater than any doubled Weight. */
const NON_PREFERRED_WEIGHT = 2 ** 33;
const POWERED_DOWN_WEIGHT = 2 * NON_PREFERRED_WEIGHT;
export const NO_RANK = -1;

export function computeRank(weight: number, gpuCount: number): number {
  return (weight + 1) * RANKS_PER_WEIGHT - gpuCount;
}

/**
 * Idle nodes of one kind share one record, copied on write, so a range of them costs no more than one node. To visit
 * each range once: `for (node = nodes.findNext(0); node >= 0; node = nodes.findNext(findRangeEnd(node)))`.
 */
export class ResourceTable {
  /** The nodes that can still be selected. */
  readonly nodes: NodeSet;
  nodeCount = 0;
  /** The sum and the maximum of `cpus` over the nodes, as evaluated. */
  totalCpus = 0;
  maxCpus = 0;
  readonly #hardware: Hardware;
  /** The nodes that use the record of their kind. */
  readonly #sharedNodes: NodeSet;
  readonly #recordByKind: readonly AvailableResources[];
  /** The generation in which each kind was last evaluated, negated if it had a shortage. */
  readonly #generationByKind: Float64Array;
  readonly #recordByNode: AvailableResources[];
  readonly #pool: AvailableResources[] = [];
  #usedPoolSize = 0;
  #generation = 0;

  constructor(hardware: Hardware) {
    this.#hardware = hardware;
    this.nodes = new NodeSet(hardware.nodeCount);
    this.#sharedNodes = new NodeSet(hardware.nodeCount);
    this.#recordByKind = hardware.kinds.map((kind) => new AvailableResources(kind, hardware.maxSocketCount));
    this.#generationByKind = new Float64Array(hardware.kinds.length);
    this.#recordByNode = hardware.kindByNode.map((kind) => this.#recordByKind[kind.index]);
  }

  /** Evaluates `nodes`, and deletes those that have a shortage. */
  evaluate(request: SelectionRequest, usage: NodeUsage, isTestOnly: boolean, options: SelectionOptions): void {
    const { nodes } = this;
    const sharedNodes = this.#sharedNodes.assignIntersection(nodes, usage.idleNodes);
    const generation = ++this.#generation;
    // These sets change a node's weight. In a trial, even a counted node may be idle.
    if (options.countedNodes !== undefined) sharedNodes.deleteAll(options.countedNodes);
    if (options.preferredNodes !== undefined) sharedNodes.deleteAll(options.preferredNodes);
    if (options.poweredDownNodes !== undefined) sharedNodes.deleteAll(options.poweredDownNodes);
    if (options.completingNodes !== undefined) sharedNodes.deleteAll(options.completingNodes);
    this.#usedPoolSize = 0;
    this.nodeCount = 0;
    this.totalCpus = 0;
    this.maxCpus = 0;
    for (let node = nodes.findNext(0), end = 0; node >= 0; node = nodes.findNext(end)) {
      end = this.findRangeEnd(node);
      let resources: AvailableResources;
      let isUsable: boolean;
      if (sharedNodes.has(node)) {
        const kind = this.#hardware.kindByNode[node].index;
        resources = this.#recordByKind[kind];
        if (Math.abs(this.#generationByKind[kind]) !== generation) {
          const isKindUsable = this.#evaluateNode(resources, request, usage, node, isTestOnly, options);
          this.#generationByKind[kind] = isKindUsable ? generation : -generation;
        }
        isUsable = this.#generationByKind[kind] > 0;
      } else {
        resources = this.#acquireRecord(node);
        isUsable = this.#evaluateNode(resources, request, usage, node, isTestOnly, options);
        if (!isUsable) this.#usedPoolSize--;
      }
      if (isUsable) {
        this.nodeCount += end - node;
        this.totalCpus += (end - node) * resources.cpus;
        this.maxCpus = Math.max(this.maxCpus, resources.cpus);
      } else nodes.deleteRange(node, end);
    }
  }

  get(node: NodeIndex): AvailableResources {
    return this.#sharedNodes.has(node)
      ? this.#recordByKind[this.#hardware.kindByNode[node].index]
      : this.#recordByNode[node];
  }

  /** Returns a record that belongs to `node` alone, and so may be changed. */
  unshare(node: NodeIndex, request: SelectionRequest): AvailableResources {
    const resources = this.get(node);
    if (!this.#sharedNodes.has(node)) return resources;
    this.#sharedNodes.delete(node);
    const copy = this.#acquireRecord(node);
    copy.assign(resources, request.gres.length);
    return copy;
  }

  delete(node: NodeIndex): void {
    this.nodes.delete(node);
    this.#sharedNodes.delete(node);
    this.nodeCount--;
  }

  /** The first node after `node` that does not share its record. */
  findRangeEnd(node: NodeIndex): NodeIndex {
    return this.#sharedNodes.has(node)
      ? Math.min(this.#sharedNodes.findNextAbsent(node), this.#hardware.kindRangeEnd[node])
      : node + 1;
  }

  /** The lowest rank of any node that is above `previousRank`, or NO_RANK. From NO_RANK it finds the lowest. */
  findNextRank(previousRank: number): number {
    const { nodes } = this;
    let nextRank = NO_RANK;
    for (let node = nodes.findNext(0); node >= 0; node = nodes.findNext(this.findRangeEnd(node))) {
      const { rank } = this.get(node);
      if (rank > previousRank && (nextRank === NO_RANK || rank < nextRank)) nextRank = rank;
    }
    return nextRank;
  }

  #acquireRecord(node: NodeIndex): AvailableResources {
    const { kindByNode, maxSocketCount } = this.#hardware;
    if (this.#usedPoolSize === this.#pool.length)
      this.#pool.push(new AvailableResources(kindByNode[node], maxSocketCount));
    const resources = this.#pool[this.#usedPoolSize++];
    this.#recordByNode[node] = resources;
    return resources;
  }

  /** Returns whether the node is usable. */
  #evaluateNode(
    resources: AvailableResources,
    request: SelectionRequest,
    usage: NodeUsage,
    node: NodeIndex,
    isTestOnly: boolean,
    options: SelectionOptions,
  ): boolean {
    if (this.#hardware.isLinear) return evaluateWholeNode(resources, request, node, isTestOnly) === undefined;
    if (evaluateNode(resources, request, usage, node, isTestOnly) !== undefined) return false;
    resources.initialCpus = resources.cpus;
    resources.cpusBeforeGres = resources.cpus;
    // Weights are doubled, so that a completing node ranks between its own Weight and the next.
    let weight = 2 * resources.kind.node.Weight;
    if (options.completingNodes?.has(node)) weight++;
    if (ranksAfterCountedNodes(node, resources.kind, request, options)) weight += 2;
    if (options.poweredDownNodes?.has(node)) weight += POWERED_DOWN_WEIGHT;
    else if (options.preferredNodes?.has(node) === false) weight += NON_PREFERRED_WEIGHT;
    resources.weight = weight;
    resources.rank = computeRank(weight, resources.rankedGpuCount);
    return true;
  }
}

/**
 * A limit on distinct nodes prefers the nodes that it has already counted (recording: place-counted-nodes), but only
 * to eligible nodes of the same kind and power state, and on the same side of a FLEX reservation.
 */
function ranksAfterCountedNodes(
  node: NodeIndex,
  kind: NodeKind,
  request: SelectionRequest,
  options: SelectionOptions,
): boolean {
  const { countedNodes, eligibleNodes = request.candidates, preferredNodes, poweredDownNodes } = options;
  if (countedNodes === undefined || countedNodes.has(node)) return false;
  const getSameSideWord = (nodes: NodeSet | undefined, i: number): number =>
    nodes?.has(node) ? nodes.words[i] : ~(nodes?.words[i] ?? 0);
  return countedNodes.words.some((countedWord, i) => {
    const sameSideWord = getSameSideWord(preferredNodes, i) & getSameSideWord(poweredDownNodes, i);
    return (countedWord & kind.nodes.words[i] & eligibleNodes.words[i] & sameSideWord) !== 0;
  });
}
