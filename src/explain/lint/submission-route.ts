// A combination of user, account, QOS and partition with which a job can be submitted.

import {
  type ApplicableLimits,
  type CompiledConfig,
  GPU,
  getMaxTimeMin,
  type LimitCheck,
  listTestedLimits,
  type NodeKind,
} from '../../engine/query.ts';
import { isInService, type NodeIndex, type Partition } from '../../model/cluster.ts';
import type { Resources } from '../../model/request.ts';
import { getLimitSettingPath } from '../limit-owner.ts';
import type { LimitSetting } from './finding.ts';
import { omitUndefined, type Probe, type Testbed, updateProbe } from './testbed.ts';

const DEFAULT_PROBE_TIME_MIN = 60;
const SMALL_MEMORY_MIB = 100;

export function describeLimit({ tres }: CompiledConfig, check: LimitCheck): LimitSetting {
  return { setting: getLimitSettingPath(check), limit: check.limit, resource: tres.names[check.tres], max: check.max };
}

/** The path of the partition's first access list, or of the partition if it has none. */
export function getAccessSettingPath(partition: Partition): string {
  const lists = ['AllowQos', 'DenyQos', 'AllowAccounts', 'DenyAccounts', 'AllowGroups'] as const;
  return ['partitions', partition.name, ...lists.filter((list) => partition[list]).slice(0, 1)].join('.');
}

export function createGpuResources(count: number, type?: string): Resources {
  return { gres: [omitUndefined({ name: GPU, type, count })] };
}

export class SubmissionRoute {
  readonly partition: Partition;
  #smallProbe: Probe | null | undefined;
  readonly testbed: Testbed;
  readonly partitionIndex: number;
  readonly applicableLimits: ApplicableLimits;
  readonly baseProbe: Probe;
  readonly isDenied: boolean;

  /** `limits` is computed as if every limit were enforced and every TRES tracked. */
  constructor(testbed: Testbed, partitionIndex: number, limits: ApplicableLimits, baseProbe: Probe, isDenied: boolean) {
    this.testbed = testbed;
    this.partitionIndex = partitionIndex;
    this.applicableLimits = limits;
    this.baseProbe = baseProbe;
    this.isDenied = isDenied;
    this.partition = testbed.scenario.partitions[partitionIndex];
  }

  /** The limits that are tested. */
  get checks(): LimitCheck[] {
    return listTestedLimits(this.applicableLimits);
  }

  /** `checks` in the form that findings report. */
  get limits(): LimitSetting[] {
    return this.checks.map((check) => describeLimit(this.testbed.strictCluster, check));
  }

  get maxTimeMin(): number {
    const { limits } = this.testbed.cluster.enforces;
    return Math.min(
      getMaxTimeMin(this.partition, this.applicableLimits.qos),
      limits ? this.applicableLimits.maxWallMin : Infinity,
    );
  }

  /** The partition's nodes that are in service. */
  get nodes(): NodeIndex[] {
    return this.partition.Nodes.filter((node) => isInService(this.testbed.scenario.nodes[node]));
  }

  get kinds(): NodeKind[] {
    return [...new Set(this.nodes.map((node) => this.testbed.cluster.hardware.kindByNode[node]))];
  }

  /** A small job that starts and leaves capacity for others; undefined if no candidate starts. */
  get smallProbe(): Probe | undefined {
    this.#smallProbe ??= this.#listSmallProbes().find((probe) => this.testbed.startsImmediately(probe)) ?? null;
    return this.#smallProbe ?? undefined;
  }

  pinToNode(node: NodeIndex, probe: Probe): Probe {
    return updateProbe(probe, { nodeList: [this.testbed.scenario.nodes[node].name] });
  }

  /** The simplest request first, then with the options that site rules or a QOS's minimum may require. */
  #listSmallProbes(): Probe[] {
    const { cluster } = this.testbed;
    const timedProbe = updateProbe(
      this.baseProbe,
      {},
      { timeLimitMin: Math.max(1, Math.min(DEFAULT_PROBE_TIME_MIN, this.maxTimeMin)) },
    );
    const minimumChecks = this.applicableLimits.postSelectChecks.filter(({ limit }) => limit.measure === 'minimum');
    const requiredResources = Object.assign(
      {},
      ...minimumChecks.map(({ tres, max }) =>
        createTresResources(this, this.testbed.strictCluster.tres.names[tres], max),
      ),
    );
    const memory = { memoryPerNode: Math.min(SMALL_MEMORY_MIB, ...this.kinds.map(({ memoryMiB }) => memoryMiB)) };
    const requestsAllMemory = this.testbed.requestsAllMemory(timedProbe);
    const options = [...(requestsAllMemory ? [] : [{}]), memory, { ...memory, cpusPerTask: 1 }];
    const models = cluster.hardware.gresModels.filter((_, model) =>
      this.kinds.some(({ gresCounts }) => gresCounts[model] > 0),
    );
    const devices = [
      {},
      ...models.flatMap(({ name, type }) => [
        { gres: [{ name, count: 1 }] },
        { gres: [omitUndefined({ name, type, count: 1 })] },
      ]),
    ];
    return devices.flatMap((gres) =>
      options.map((option) => updateProbe(timedProbe, { ...option, ...gres, ...requiredResources })),
    );
  }
}

/** The options that request at least `amount` of the TRES `resource`, on the fewest nodes that can provide it. */
export function createTresResources(
  { kinds }: SubmissionRoute,
  resource: string,
  amount: number,
): Resources | undefined {
  const [kind, name, type] = resource.split(/[/:]/);
  const distributeAmount = (getCapacity: (kind: NodeKind) => number): [nodes: Resources, amountPerNode: number] => {
    const nodeCount = Math.ceil(amount / Math.max(1, ...kinds.map(getCapacity)));
    return [
      nodeCount > 1 ? { minNodes: nodeCount, maxNodes: nodeCount } : {},
      Math.ceil(amount / Math.max(1, nodeCount)),
    ];
  };
  if (kind === 'cpu' || kind === 'billing') return { tasks: amount };
  if (kind === 'node') return { minNodes: amount, maxNodes: amount };
  if (kind === 'mem') {
    const [nodes, memoryPerNode] = distributeAmount(({ memoryMiB }) => memoryMiB);
    return { ...nodes, memoryPerNode };
  }
  const isRequestedGres = (gres: { name: string; type?: string }): boolean =>
    gres.name.toLowerCase() === name && (type === undefined || gres.type?.toLowerCase() === type);
  const configuredGres = kinds.flatMap(({ node }) => node.Gres).find(isRequestedGres);
  if (kind !== 'gres' || configuredGres === undefined) return undefined;
  const [nodes, count] = distributeAmount(({ node }) =>
    node.Gres.filter(isRequestedGres).reduce((sum, gres) => sum + gres.count, 0),
  );
  return { ...nodes, gres: [omitUndefined({ name: configuredGres.name, type: type && configuredGres.type, count })] };
}
