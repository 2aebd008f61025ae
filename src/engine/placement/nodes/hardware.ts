// The cluster's nodes, partitions and topology, in the form that placement reads them.

import type { Node, NodeIndex, Topology } from '../../../model/cluster.ts';
import { isGangEnabled } from '../../../model/config.ts';
import { RELEASES, type ReleaseBehaviours } from '../../../model/release.ts';
import type { Setup } from '../../../model/scenario.ts';
import { isSharedGres } from '../../../model/shared-gres.ts';
import { CPU, MEM, NODE } from '../../../model/tres.ts';
import { memoize } from '../../../util/memoize.ts';
import { NodeSet } from '../../common/node-set.ts';
import type { TresTable } from '../../common/tres-table.ts';
import { GPU, type GresModel, NodeKind } from './node-kind.ts';
import { type CompiledTopology, compileTopology } from './topology.ts';

function listGresModels({ nodes, config }: Setup, tres: TresTable): GresModel[] {
  const models = new Map<string, GresModel>();
  for (const node of nodes) {
    for (const { name, type } of node.Gres) {
      const key = `${name}:${type}`;
      if (models.has(key)) continue;
      const isExplicit = config.ExplicitGres.includes(name);
      models.set(key, { name, type, tresIndices: tres.getGresIndices({ name, type }), isExplicit });
    }
  }
  return [...models.values()];
}

function getConfigurationKey(node: Node): string {
  const cpus = [node.CPUs, node.Sockets, node.CoresPerSocket, node.ThreadsPerCore, node.CoreSpecCount];
  const otherSettings = [node.RealMemory, node.MemSpecLimit, node.TmpDisk, node.Weight, node.Features, node.Gres];
  return JSON.stringify([
    cpus,
    otherSettings,
    node.CpuSpecList,
    node.GpuLinks,
    node.GpuCores,
    node.GpuShares,
    node.invalidReason,
    node.isAbsent,
  ]);
}

/** Immutable. A command that changes nodes or partitions makes a new one, with the same node indices. */
export class Hardware {
  readonly behaviours: ReleaseBehaviours;
  /** select/linear: every job gets whole nodes. */
  readonly isLinear: boolean;
  /** Whether every allocation identifies its cores, because a suspended job returns to its own. */
  readonly tracksCores: boolean;
  readonly nodeCount: number;
  /** Excludes the dynamic nodes that are absent, as `totalCpus` does. */
  readonly presentNodeCount: number;
  /** Excludes the CPUs that CoreSpecCount reserves. */
  readonly totalCpus: number;
  readonly partitionNodes: readonly NodeSet[];
  /** Whether two partitions share some nodes and not all. */
  readonly hasPartlyOverlappingPartitions: boolean;
  /** Totals by TRES index, without billing and licences. */
  readonly partitionTres: readonly (readonly number[])[];
  /** Includes the CPUs that CoreSpecCount reserves. */
  readonly partitionCpus: readonly number[];
  readonly gresModels: readonly GresModel[];
  /** The TRES indices of the explicit GRES models. */
  readonly explicitTres: ReadonlySet<number>;
  readonly hasExplicitGpus: boolean;
  /** Whether some GRES has only a count, and no device indices as GPUs have. */
  readonly hasCountedGres: boolean;
  /** Whether some node has shards or MPS. */
  readonly hasSharedGres: boolean;
  /** In the order of their first nodes. */
  readonly kinds: NodeKind[] = [];
  readonly kindsByWeight: readonly NodeKind[];
  readonly kindByNode: readonly NodeKind[];
  /** For each node, the next node of a different kind. */
  readonly kindRangeEnd: Int32Array;
  readonly maxSocketCount: number;
  readonly maxGpuCount: number;
  readonly partitionTopologies: readonly CompiledTopology[];
  /** Whether some partition has switches. */
  readonly hasSwitchTree: boolean;
  #nodesByName: ReadonlyMap<string, NodeIndex> | undefined;
  readonly setup: Setup;
  readonly tres: TresTable;

  constructor(setup: Setup, tres: TresTable) {
    this.setup = setup;
    this.tres = tres;
    const { nodes, partitions } = setup;
    this.behaviours = RELEASES[setup.release];
    this.isLinear = setup.config.SelectType === 'select/linear';
    this.tracksCores = !this.isLinear && (isGangEnabled(setup.config) || setup.hasResumeEvents === true);
    this.nodeCount = nodes.length;
    this.gresModels = listGresModels(setup, tres);
    this.explicitTres = new Set(this.gresModels.flatMap((model) => (model.isExplicit ? model.tresIndices : [])));
    this.hasExplicitGpus = setup.config.ExplicitGres.includes(GPU);
    this.hasCountedGres = this.gresModels.some((model) => model.name !== GPU);
    this.hasSharedGres = this.gresModels.some(isSharedGres);
    this.kindByNode = this.#groupIntoKinds(nodes);
    this.kindsByWeight = this.kinds.toSorted(
      ({ node: a }, { node: b }) => a.Weight - b.Weight || (a.definitionIndex ?? 0) - (b.definitionIndex ?? 0),
    );
    this.kindRangeEnd = new Int32Array(nodes.length);
    for (let node = nodes.length - 1; node >= 0; node--) {
      this.kindRangeEnd[node] =
        this.kindByNode[node] === this.kindByNode[node + 1] ? this.kindRangeEnd[node + 1] : node + 1;
    }
    this.maxSocketCount = this.kinds.reduce((max, kind) => Math.max(max, kind.socketCount), 1);
    this.maxGpuCount = this.kinds.reduce((max, kind) => Math.max(max, kind.gpuModels.length), 0);
    this.totalCpus = this.kindByNode.reduce((sum, kind) => sum + (kind.node.isAbsent ? 0 : kind.cpuCount), 0);
    this.presentNodeCount = nodes.reduce((sum, { isAbsent }) => sum + Number(!isAbsent), 0);
    this.partitionNodes = partitions.map((partition) => NodeSet.of(nodes.length, partition.Nodes));
    this.hasPartlyOverlappingPartitions = this.partitionNodes.some((a) =>
      this.partitionNodes.some((b) => a.overlaps(b) && !a.equals(b)),
    );
    this.partitionTres = this.partitionNodes.map((members) => this.#sumTres(members));
    this.partitionCpus = partitions.map(({ Nodes }) => Nodes.reduce((sum, node) => sum + nodes[node].CPUs, 0));
    const getTopology = memoize((topology: Topology) => compileTopology(topology, nodes.length, this.isLinear));
    this.partitionTopologies = partitions.map(({ Topology = '' }) =>
      getTopology(setup.topologies?.get(Topology) ?? setup),
    );
    this.hasSwitchTree = this.partitionTopologies.some(({ switchTree }) => switchTree !== undefined);
  }

  findNodeIndex(name: string): NodeIndex | undefined {
    this.#nodesByName ??= new Map(this.setup.nodes.map((node, index) => [node.name, index]));
    return this.#nodesByName.get(name);
  }

  #groupIntoKinds(nodes: readonly Node[]): NodeKind[] {
    const kindByKey = new Map<string, NodeKind>();
    return nodes.map((node, index) => {
      const key = getConfigurationKey(node);
      let kind = kindByKey.get(key);
      if (kind === undefined) {
        kind = new NodeKind(
          this.kinds.length,
          node,
          nodes.length,
          this.gresModels,
          this.behaviours,
          this.setup.config.SchedulerParameters.spec_cores_first,
        );
        kindByKey.set(key, kind);
        this.kinds.push(kind);
      }
      kind.nodes.add(index);
      return kind;
    });
  }

  #sumTres(members: NodeSet): number[] {
    const totals = this.tres.createZeros();
    for (const [kind, { length: count }] of Map.groupBy(members.toArray(), (node) => this.kindByNode[node])) {
      totals[CPU] += count * kind.cpuCount;
      totals[MEM] += count * kind.node.RealMemory;
      totals[NODE] += count;
      for (const [model, { tresIndices: tres }] of this.gresModels.entries()) {
        for (const index of tres) totals[index] += count * kind.gresCounts[model];
      }
    }
    return totals;
  }
}
