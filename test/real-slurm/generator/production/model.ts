import type { Settings } from '../../scenario.ts';
import type { SeededRandom } from '../seeded-random.ts';

/** Nodes with identical hardware. */
export interface NodeGroup {
  name: string;
  hostlist: string;
  nodeNames: string[];
  cpuCount: number;
  threadsPerCore: number;
  memoryMiB: number;
  /** GPUs or MIG instances per node, by GRES type. */
  gpuCounts: Record<string, number>;
  feature: string;
  hasScratch: boolean;
}

/** A valid combination of partition and QOS, with the hardware that it reaches. */
export interface SubmitTarget {
  partitions: string[];
  qos?: string;
  group: NodeGroup;
  maxNodeCount: number;
  maxTimeMin: number;
  /** The only account that may use the target, if it is restricted. */
  account?: string;
}

/** The cluster under construction. Each generator step reads what the previous steps added. */
export interface ProductionCluster {
  random: SeededRandom;
  start: string;
  durationMin: number;
  groups: NodeGroup[];
  accountByUser: Map<string, string>;
  partitions: Record<string, Settings>;
  qos: Record<string, Settings>;
  /** QOSs that one account alone may request, with that account. */
  ownerByQos: Map<string, string>;
  targets: SubmitTarget[];
}

export const countGpus = (group: NodeGroup): number =>
  Object.values(group.gpuCounts).reduce((sum, count) => sum + count, 0);

export const listNodeNames = (groups: NodeGroup[]): string[] => groups.flatMap((group) => group.nodeNames);

export const listAccounts = (cluster: ProductionCluster): string[] => [...new Set(cluster.accountByUser.values())];
