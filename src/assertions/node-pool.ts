// The nodes of one partition that can provide a resource, and how much of it they have.
import { JOB_COUNT, TIME_LIMIT } from '../model/assertion.ts';
import { type GresCount, isInService, type Node } from '../model/cluster.ts';
import { hasGres, listGresTresNames } from '../model/gres-names.ts';
import type { Scenario } from '../model/scenario.ts';
import { memoize } from '../util/memoize.ts';

/** For `billing` and `jobs`, the count of CPUs. */
function getNodeCapacity(node: Node, resource: string): number {
  if (resource === 'node') return 1;
  if (resource === 'mem') return node.RealMemory - node.MemSpecLimit;
  if (!resource.startsWith('gres/')) return node.CPUs;
  return node.Gres.reduce((sum, gres) => sum + (listGresTresNames(gres).includes(resource) ? gres.count : 0), 0);
}

export class NodePool {
  /** In descending order of capacity. If the partition has none, those of the cluster, since a filter may move a job. */
  readonly nodes: readonly Node[];
  /** The distinct devices of `nodes`. */
  readonly devices: readonly Omit<GresCount, 'count'>[];
  /** The most that all jobs in the partition can hold. */
  readonly totalCapacity: number;
  /** The most that one job in the partition can hold. */
  readonly jobCapacity: number;

  constructor({ nodes, partitions }: Scenario, partitionName: string, resource: string) {
    const isUsable = (node: Node): boolean =>
      isInService(node) && (!resource.startsWith('gres/') || hasGres(node, resource));
    const indices = partitions.find(({ name }) => name === partitionName)?.Nodes ?? [];
    const ownNodes = indices.map((index) => nodes[index]).filter(isUsable);
    this.nodes = (ownNodes.length > 0 ? ownNodes : nodes.filter(isUsable)).sort(
      (a, b) => getNodeCapacity(b, resource) - getNodeCapacity(a, resource),
    );
    const devices = this.nodes.flatMap(({ Gres }) => Gres);
    this.devices = [...new Map(devices.map(({ name, type }) => [`${name}:${type}`, { name, type }])).values()];
    const isUnbounded = resource === TIME_LIMIT || resource.startsWith('license/');
    this.totalCapacity = isUnbounded
      ? Infinity
      : ownNodes.reduce((sum, node) => sum + getNodeCapacity(node, resource), 0);
    this.jobCapacity = resource === JOB_COUNT ? 1 : this.totalCapacity;
  }

  /** The capacities of `nodes` for `resource`, in descending order. */
  readonly listCapacities = memoize((resource: string): number[] =>
    this.nodes.map((node) => getNodeCapacity(node, resource)).sort((a, b) => b - a),
  );

  /** The fewest nodes that have `amount` of `resource` if each gives the same share; all nodes if none do. */
  countNodesFor(resource: string, amount: number): number {
    const capacities = this.listCapacities(resource);
    const index = capacities.findIndex((capacity, index) => capacity * (index + 1) >= amount);
    return Math.max(1, index < 0 ? capacities.length : index + 1);
  }
}
