import { computeCapacity } from '../model/quantities.ts';
import type { Scenario } from '../model/scenario.ts';
import { formatCount } from './format.ts';

/** `6 nodes with 32 GPUs`. */
export function formatClusterSize({ nodes }: Scenario): string {
  const { gpus, cpus } = computeCapacity(nodes);
  return `${formatCount(nodes.length, 'node')} with ${gpus > 0 ? formatCount(gpus, 'GPU') : formatCount(cpus, 'CPU')}`;
}
