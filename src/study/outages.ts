// The intervals in which nodes or GPUs were out of service. An `Outcome` lacks them, so they are recorded during a run.

import type { Simulation } from '../engine/query.ts';
import type { Node, NodeIndex } from '../model/cluster.ts';
import type { Outcome } from '../model/outcome.ts';
import { countGpus } from '../model/quantities.ts';
import type { Instant, TimeInterval } from '../model/units.ts';
import { computeShareGpuUsage, sumGpuRange } from './gpu-usage.ts';
import { listRuns } from './job-metrics.ts';

export interface Outage extends TimeInterval {
  readonly node: NodeIndex;
  /** True if the node is down or drained. False if it is in service with fewer than its maximum number of GPUs. */
  readonly isNodeClosed: boolean;
  /** The GPUs from this index up are out of service. */
  readonly firstGpu: number;
}

export interface Availability {
  /** By node, the maximum number of GPUs that it had at any time. */
  readonly gpuCounts: readonly number[];
  readonly outages: readonly Outage[];
}

interface NodeStatus {
  readonly from: Instant;
  readonly isNodeClosed: boolean;
  readonly gpuCount: number;
}

export class OutageRecorder {
  readonly #simulation: Simulation;
  /** By node, each change of its status. */
  readonly #histories: NodeStatus[][] = [];
  #recordedNodes: readonly Node[] | undefined;
  #recordedAvailableNodes: Simulation['state']['availableNodes'] | undefined;

  constructor(simulation: Simulation) {
    this.#simulation = simulation;
    this.#recordChanges();
  }

  /** As `Simulation.runUntil`. */
  runUntil(time: Instant): void {
    while (this.#simulation.advance(1, time)) this.#recordChanges();
  }

  getAvailability(window: TimeInterval): Availability {
    const gpuCounts = this.#histories.map((history) =>
      history.reduce((max, { gpuCount }) => Math.max(max, gpuCount), 0),
    );
    const outages = this.#histories.flatMap((history, node) =>
      history.map(({ from, isNodeClosed, gpuCount }, index) => ({
        node,
        from: index === 0 ? window.from : Math.max(from, window.from),
        until: Math.min(history[index + 1]?.from ?? window.until, window.until),
        isNodeClosed,
        firstGpu: isNodeClosed ? 0 : gpuCount,
      })),
    );
    return {
      gpuCounts,
      outages: outages.filter(
        ({ node, from, until, isNodeClosed, firstGpu }) => from < until && (isNodeClosed || firstGpu < gpuCounts[node]),
      ),
    };
  }

  #recordChanges(): void {
    const { now, availableNodes, cluster } = this.#simulation.state;
    const { nodes } = cluster.setup;
    if (nodes === this.#recordedNodes && this.#recordedAvailableNodes?.equals(availableNodes)) return;
    this.#recordedNodes = nodes;
    this.#recordedAvailableNodes = availableNodes.clone();
    nodes.forEach(({ Gres }, node) => {
      const status = { from: now, isNodeClosed: !availableNodes.has(node), gpuCount: countGpus(Gres) };
      this.#histories[node] ??= [];
      const previous = this.#histories[node].at(-1);
      if (previous?.isNodeClosed !== status.isNodeClosed || previous.gpuCount !== status.gpuCount)
        this.#histories[node].push(status);
    });
  }
}

/**
 * The GPU-seconds of the outages, without those of jobs that kept running on a draining node. `measureSec` returns the
 * seconds of an interval that count.
 */
export function computeOutageGpuSec(
  { jobs }: Outcome,
  nodes: readonly Node[],
  { gpuCounts, outages }: Availability,
  measureSec = (from: Instant, until: Instant): number => until - from,
): number {
  if (outages.length === 0) return 0;
  let gpuSec = 0;
  for (const { node, from, until, firstGpu } of outages)
    gpuSec += sumGpuRange(nodes[node], firstGpu, gpuCounts[node]) * measureSec(from, until);
  const outagesByNode = Map.groupBy(outages, ({ node }) => node);
  for (const { start, end = Number.POSITIVE_INFINITY, shares } of jobs.flatMap(listRuns)) {
    for (const share of shares) {
      for (const { from, until, firstGpu } of outagesByNode.get(share.node) ?? []) {
        if (start >= until || end <= from) continue;
        const gpuCount = computeShareGpuUsage(share, nodes, firstGpu);
        gpuSec -= gpuCount * measureSec(Math.max(start, from), Math.min(end, until));
      }
    }
  }
  return gpuSec;
}
