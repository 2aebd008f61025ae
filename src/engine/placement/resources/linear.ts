// Node evaluation under select/linear, which allocates whole nodes and only checks that they have the GRES.
import type { NodeIndex } from '../../../model/cluster.ts';
import type { NodeSet } from '../../common/node-set.ts';
import { countTaskSlotCpus, type NodeKind } from '../nodes/node-kind.ts';
import type { JobGres } from '../request/job-gres.ts';
import { countConfiguredGres, countMinGresPerNode } from '../request/node-rules.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import type { AvailableResources } from './available-resources.ts';
import type { Shortage } from './node-evaluation.ts';

/** The job has the whole node, so its GPUs together must have affinity to every socket (recording: place-linear-kinds). */
function coversAllSockets({ gpusByKind, perNode }: JobGres, kind: NodeKind): boolean {
  const gpus = gpusByKind[kind.index];
  if (gpus.overlaps(kind.gpusWithoutAffinity)) return true;
  return perNode >= kind.socketCount && kind.gpusBySocket.every((socketGpus) => gpus.overlaps(socketGpus));
}

function hasGres(request: SelectionRequest, kind: NodeKind): boolean {
  return request.gres.every(
    (jobGres) =>
      countConfiguredGres(jobGres, kind) >= countMinGresPerNode(request, jobGres) &&
      (!jobGres.isGpu || coversAllSockets(jobGres, kind)),
  );
}

/**
 * select/linear resolves "all memory" once, on the first node that it is given, and requires that amount on the others
 * (recording: backfill-linear-first-node-memory).
 */
export function requestsFirstNodeMemory({ hardware, rules, memory }: SelectionRequest): boolean {
  return hardware.isLinear && rules.tracksMemory && memory.perCpu + memory.perNode === 0;
}

/** Deletes from `nodes` those with less memory than the first of `givenNodes` that has the job's GRES. */
export function deleteNodesSmallerThanFirst(request: SelectionRequest, givenNodes: NodeSet, nodes: NodeSet): void {
  const { kindByNode, kinds } = request.hardware;
  let first = givenNodes.findNext(0);
  while (first >= 0 && !hasGres(request, kindByNode[first])) first = givenNodes.findNext(first + 1);
  if (first < 0) return;
  for (const kind of kinds) if (kind.memoryMiB < kindByNode[first].node.RealMemory) nodes.deleteAll(kind.nodes);
}

/** The counterpart of `evaluateNode`, for an idle node. */
export function evaluateWholeNode(
  resources: AvailableResources,
  request: SelectionRequest,
  node: NodeIndex,
  isTestOnly: boolean,
): Shortage | undefined {
  const { hardware, details, memory, cpusPerTask } = request;
  const kind = hardware.kindByNode[node];
  if (!hasGres(request, kind)) return 'gres';
  const memoryMiB = memory.perCpu * kind.node.CPUs || memory.perNode || kind.node.RealMemory;
  if (request.rules.tracksMemory && !isTestOnly && memoryMiB > kind.memoryMiB) return 'memory';
  const cpus = countTaskSlotCpus(kind, details.tasksPerCore, cpusPerTask);
  resources.kind = kind;
  resources.cpus = details.tasksPerNode > 0 ? Math.min(cpus, details.tasksPerNode * cpusPerTask) : cpus;
  resources.usableCpus = resources.cpus;
  return undefined;
}
