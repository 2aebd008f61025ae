// The vertical layout of the timeline. A position is measured in rows from the top.
import { findPartitionPoint } from '../../../util/search.ts';
import type { RunPageData } from './data.ts';

const MAX_ROW_HEIGHT = 20;
const DEFAULT_HEIGHT = 560;
const MAX_HEIGHT = 1100;
const LABEL_HEIGHT = 16;
/** The gap between nodes, in rows. */
const NODE_GAP = 0.5;

export interface Layout {
  /** The indices of the visible nodes. */
  readonly nodes: readonly number[];
  /** By node index, the position of its first row; NaN for a hidden node. */
  readonly tops: Float64Array;
  readonly count: number;
  readonly height: number;
  readonly labels: ReadonlyMap<number, string>;
}

export function computeLayout(data: RunPageData, selectedNodes: readonly number[]): Layout {
  const nodes = selectedNodes.filter((node) => data.nodes[node].rowCount > 0);
  const gap = nodes.some((node) => data.nodes[node].rowCount > 1) ? NODE_GAP : 0;
  const tops = new Float64Array(data.nodes.length).fill(Number.NaN);
  let count = 0;
  for (const node of nodes) {
    tops[node] = count;
    count += data.nodes[node].rowCount + gap;
  }
  const height = Math.min(MAX_HEIGHT, Math.max(Math.min(DEFAULT_HEIGHT, count * MAX_ROW_HEIGHT), count * 2));
  const labels = new Map<number, string>();
  let nextLabelPosition = 0;
  for (const node of nodes) {
    const middle = tops[node] + data.nodes[node].rowCount / 2;
    if (middle < nextLabelPosition) continue;
    labels.set(middle, data.nodes[node].name);
    nextLabelPosition = middle + (LABEL_HEIGHT * count) / height;
  }
  return { nodes, tops, count, height: Math.ceil(height), labels };
}

/** NaN if the node of `bar` is hidden. */
export function getBarTop(bar: number, { tops }: Layout, { bars }: RunPageData): number {
  return tops[bars.node[bar]] + bars.firstRow[bar];
}

/** Undefined in the gap between two nodes. */
export function findRow(
  position: number,
  { nodes, tops }: Layout,
  data: RunPageData,
): { node: number; row: number } | undefined {
  const node = nodes[findPartitionPoint(nodes.length, (index) => tops[nodes[index]] > position) - 1];
  const row = Math.floor(position - tops[node]);
  return row < data.nodes[node]?.rowCount ? { node, row } : undefined;
}
