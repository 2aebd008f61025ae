// The nodes of a partition whose configuration suits a job, regardless of their usage.
import { NodeSet } from '../../common/node-set.ts';
import type { Hardware } from '../nodes/hardware.ts';
import { countTaskSlotCpus, type NodeKind } from '../nodes/node-kind.ts';
import { satisfiesConstraint } from './features.ts';
import type { JobDetails } from './job-details.ts';
import type { JobGres } from './job-gres.ts';
import type { Sizing } from './memory-rules.ts';

export interface Candidates {
  readonly nodes: NodeSet;
  readonly backfillNodes: NodeSet;
  readonly kinds: readonly NodeKind[];
  /** If there is no candidate, sbatch's error message for the kind with the highest Weight, if it has one. */
  readonly errorMessages: readonly string[];
}

function findSizeError(kind: NodeKind, details: JobDetails, sizing: Sizing): string | undefined {
  const { node } = kind;
  const cpus = countTaskSlotCpus(kind, details.tasksPerCore, sizing.cpusPerTask);
  if (sizing.minCpusPerNode > cpus) return 'CPU count per node can not be satisfied';
  if (sizing.memory.perCpu + sizing.memory.perNode > node.RealMemory)
    return 'Memory specification can not be satisfied';
  if ((details.resources.tmpDiskPerNode ?? 0) > node.TmpDisk)
    return 'Temporary disk specification can not be satisfied';
  if (
    details.socketsPerNode > node.Sockets ||
    details.coresPerSocket > node.CoresPerSocket ||
    details.threadsPerCore > node.ThreadsPerCore
  )
    return 'Socket, core and/or thread specification can not be satisfied';
  return undefined;
}

export function findCandidates(
  details: JobDetails,
  sizing: Sizing,
  partition: number,
  hardware: Hardware,
  allowedNodes?: NodeSet,
): Candidates {
  const { constraint } = details.resources;
  const allowed = hardware.partitionNodes[partition].clone();
  if (allowedNodes !== undefined) allowed.intersectWith(allowedNodes);
  if (details.excludedNodes !== undefined) allowed.deleteAll(details.excludedNodes);
  const nodes = new NodeSet(hardware.nodeCount);
  const kinds: NodeKind[] = [];
  let errorMessages: string[] = [];
  for (const kind of hardware.kindsByWeight) {
    if (!kind.nodes.overlaps(allowed) || (constraint && !satisfiesConstraint(kind.node.Features, constraint))) continue;
    const error = findSizeError(kind, details, sizing);
    if (error === undefined) {
      kinds.push(kind);
      nodes.addAll(kind.nodes);
    } else errorMessages = [error];
  }
  nodes.intersectWith(allowed);
  const { minCpusPerNode, memory } = sizing;
  const undersizedKinds = kinds.filter(
    ({ node }) => minCpusPerNode > node.CPUs || minCpusPerNode * memory.perCpu > node.RealMemory,
  );
  return {
    nodes,
    backfillNodes: omitKinds(nodes, undersizedKinds),
    kinds,
    errorMessages: kinds.length === 0 ? errorMessages : [],
  };
}

export function findEquippedNodes({ nodes, kinds }: Candidates, gres: readonly JobGres[]): NodeSet {
  const lacksGpus = ({ index }: NodeKind): boolean =>
    gres.some(({ isGpu, gpusByKind, minPerNode }) => isGpu && gpusByKind[index].count() < minPerNode);
  return omitKinds(nodes, kinds.filter(lacksGpus));
}

/** Returns `nodes` itself if there are no `kinds`. */
function omitKinds(nodes: NodeSet, kinds: readonly NodeKind[]): NodeSet {
  return kinds.length === 0 ? nodes : kinds.reduce((remaining, kind) => remaining.deleteAll(kind.nodes), nodes.clone());
}
