// Slurm's default strategy: the best-fitting range of consecutive nodes, and then nodes within that range.

import type { NodeIndex } from '../../../model/cluster.ts';
import { ResourceTotals } from '../resources/resource-totals.ts';
import type { SelectionAttempt } from './selection-attempt.ts';

/** Consecutive nodes of one rank, from `start` to before `end`. Its totals exclude the nodes of `--nodelist`. */
class NodeRange extends ResourceTotals {
  start = 0;
  end = 0;
  rank = 0;
  /** -1 if it has no node of `--nodelist`. */
  firstRequiredNode = -1;
}

export class ConsecutiveStrategy {
  readonly #attempt: SelectionAttempt;
  /** Reused; only the first `#rangeCount` are valid. */
  readonly #ranges: NodeRange[] = [];
  #rangeCount = 0;

  constructor(attempt: SelectionAttempt) {
    this.#attempt = attempt;
  }

  select(): boolean {
    const attempt = this.#attempt;
    const { request } = attempt;
    if (!attempt.addRequiredNodes()) return false;
    if (request.requiredNodes !== undefined && attempt.isFinished) return attempt.isComplete;
    this.#buildRanges();
    while (!attempt.isFinished) {
      const range = this.#findBestRange();
      if (range === undefined || (request.isContiguous && !attempt.isCoveredBy(range))) break;
      if (range.firstRequiredNode >= 0) this.#addAroundRequiredNode(range);
      else this.#addFromRange(range);
      range.nodeCount = 0;
    }
    return attempt.isSufficient;
  }

  #buildRanges(): void {
    const attempt = this.#attempt;
    const { table, request, selectedNodes } = attempt;
    const { nodes } = table;
    this.#rangeCount = 0;
    let range = this.#beginRange();
    for (let node = nodes.findNext(0), end = 0; node >= 0; node = nodes.findNext(end)) {
      end = request.requiredNodes === undefined ? table.findRangeEnd(node) : node + 1;
      const isRequired = request.requiredNodes !== undefined && selectedNodes.has(node);
      const resources = isRequired ? table.get(node) : attempt.matchNode(node);
      if (resources.usableCpus === 0) continue;
      const isAdjacent = node === range.end;
      if (!isAdjacent || (range.nodeCount > 0 && resources.rank !== range.rank && !request.isContiguous)) {
        if (range.nodeCount > 0) this.#rangeCount++;
        range = this.#beginRange();
        // A required node whose rank ends a range belongs to no range.
        if (isAdjacent && isRequired) continue;
      }
      if (range.nodeCount === 0) range.start = node;
      range.end = end;
      if (!isRequired) {
        range.rank = resources.rank;
        range.add(resources, end - node, request);
      } else if (range.firstRequiredNode < 0) range.firstRequiredNode = node;
    }
    if (range.nodeCount > 0) this.#rangeCount++;
  }

  #beginRange(): NodeRange {
    if (this.#rangeCount === this.#ranges.length) this.#ranges.push(new NodeRange());
    const range = this.#ranges[this.#rangeCount];
    range.clear(this.#attempt.request);
    range.firstRequiredNode = -1;
    range.end = -1;
    return range;
  }

  #findBestRange(): NodeRange | undefined {
    const attempt = this.#attempt;
    const { isContiguous: contiguous, requiredNodes } = attempt.request;
    let best: NodeRange | undefined;
    let isBestSufficient = false;
    for (let i = 0; i < this.#rangeCount; i++) {
      const range = this.#ranges[i];
      if (range.nodeCount === 0 || (contiguous && requiredNodes !== undefined && range.firstRequiredNode < 0)) continue;
      const isSufficient = attempt.isCoveredBy(range);
      if (
        best === undefined ||
        range.rank < best.rank ||
        (range.firstRequiredNode >= 0 && best.firstRequiredNode < 0) ||
        (contiguous && isSufficient && !isBestSufficient) ||
        // An insufficient range with more CPUs replaces even a sufficient one.
        (range.rank === best.rank &&
          (isSufficient ? !isBestSufficient || range.cpus < best.cpus : range.cpus > best.cpus))
      ) {
        best = range;
        isBestSufficient = isSufficient;
      }
    }
    return best;
  }

  /** Adds nodes upwards from the required node, and then downwards. */
  #addAroundRequiredNode({ start, end, firstRequiredNode }: NodeRange): void {
    const attempt = this.#attempt;
    for (let node = firstRequiredNode; node < end && !attempt.isFinished; node++) {
      if (!attempt.selectedNodes.has(node)) attempt.addNode(node);
    }
    for (let node = firstRequiredNode - 1; node >= start && !attempt.isFinished; node--) {
      if (!attempt.selectedNodes.has(node)) attempt.addNode(node);
    }
  }

  #addFromRange(range: NodeRange): void {
    const attempt = this.#attempt;
    const { table } = attempt;
    const { isLinear } = attempt.hardware;
    const bestFitNode = attempt.remainingPreferredNodes <= 1 && !isLinear ? this.#findBestFitNode(range) : -1;
    if (bestFitNode >= 0) {
      attempt.addNode(bestFitNode);
      return;
    }
    for (let node = range.start; node < range.end && !attempt.isFinished;) {
      const end = Math.min(range.end, table.findRangeEnd(node));
      node = attempt.addFullyUsedNodes(node, end);
      for (; node < end && !attempt.isFinished; node++) {
        const isLastAllowed = attempt.remainingMaxNodes === 1 && !isLinear;
        if (isLastAllowed && table.get(node).usableCpus < attempt.remainingCpus) node = end - 1;
        else attempt.addNode(node);
      }
    }
  }

  /** The node with the fewest usable CPUs that covers the remaining CPUs and GRES, or -1. */
  #findBestFitNode({ start, end }: NodeRange): NodeIndex {
    const attempt = this.#attempt;
    const { table } = attempt;
    let bestNode = -1;
    let minCpus = 0;
    for (let node = start; node < end; node = table.findRangeEnd(node)) {
      const resources = table.get(node);
      if (attempt.isCoveredByNode(resources) && (bestNode < 0 || resources.usableCpus < minCpus)) {
        bestNode = node;
        minCpus = resources.usableCpus;
      }
    }
    return bestNode;
  }
}
