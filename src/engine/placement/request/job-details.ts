// A request as slurmctld records it (job_details): the options after sbatch and slurmctld have processed them, before
// any partition's settings apply.

import type { Rejection } from '../../../model/rejection.ts';
import type { Resources } from '../../../model/request.ts';
import { isSharedGres } from '../../../model/shared-gres.ts';
import { NodeSet } from '../../common/node-set.ts';
import type { Hardware } from '../nodes/hardware.ts';
import { GPU } from '../nodes/node-kind.ts';
import { findUnknownFeatures } from './features.ts';
import { type GresRequest, type JobSize, resolveGresRequests } from './gres-request.ts';

/** A count of 0 is unset. */
export interface JobDetails {
  readonly resources: Resources;
  readonly minNodes: number;
  readonly maxNodes: number;
  readonly tasks: number;
  /** Whether sbatch sent the task count. One that slurmctld computed does not constrain the allocation. */
  readonly isTaskCountSent: boolean;
  readonly tasksPerNode: number;
  readonly tasksPerSocket: number;
  readonly tasksPerCore: number;
  readonly socketsPerNode: number;
  readonly coresPerSocket: number;
  readonly threadsPerCore: number;
  readonly cpusPerTask: number;
  readonly cpus: number;
  readonly minCpusPerNode: number;
  readonly gres: readonly Readonly<GresRequest>[];
  readonly requiredNodes: NodeSet | undefined;
  readonly excludedNodes: NodeSet | undefined;
}

const INVALID_GRES = 'Invalid generic resource (gres) specification';
const TYPED_AND_UNTYPED = 'Invalid GRES specification (with and without type identification)';

function getThreadsPerCore({ hint, threadsPerCore }: Resources): number | undefined {
  return hint === undefined || hint === 'multithread' ? threadsPerCore : 1;
}

function getSocketsPerNode({ hint, socketsPerNode }: Resources): number | undefined {
  return hint === 'compute_bound' ? undefined : socketsPerNode;
}

function getCoresPerSocket({ hint, coresPerSocket }: Resources): number | undefined {
  return hint === 'compute_bound' || hint === 'memory_bound' ? undefined : coresPerSocket;
}

function getRequestedNodeCount({ minNodes, nodeList }: Resources): number | undefined {
  return minNodes ?? nodeList?.length;
}

/** The warnings that sbatch prints before any error. */
export function listSbatchWarnings(resources: Resources): string[] {
  const { tasks = 0 } = resources;
  const nodes = getRequestedNodeCount(resources) ?? 0;
  if (tasks === 0 || tasks >= nodes) return [];
  return [`sbatch: warning: can't run ${tasks} processes on ${nodes} nodes, setting nnodes to ${tasks}`];
}

function computeSbatchJobSize(resources: Resources): JobSize {
  const { tasksPerNode, cpusPerTask } = resources;
  let { tasks, maxNodes } = resources;
  let minNodes = getRequestedNodeCount(resources);
  let defaultTaskCount = 1;
  if (tasks !== undefined) {
    if (maxNodes !== undefined) maxNodes = Math.min(maxNodes, tasks);
    if (minNodes === undefined) minNodes = tasksPerNode ? Math.ceil(tasks / tasksPerNode) : undefined;
    else if (tasks < minNodes) [minNodes, maxNodes] = [tasks, tasks];
  } else if (maxNodes === undefined || maxNodes === minNodes) {
    defaultTaskCount = (minNodes ?? 1) * (tasksPerNode ?? 1);
    if ((minNodes !== undefined || resources.hasExtraNodeInfo) && tasksPerNode === undefined) {
      const counts = [getSocketsPerNode(resources), getCoresPerSocket(resources), getThreadsPerCore(resources)];
      if (counts.some(Boolean)) tasks = counts.reduce((product: number, count = 1) => product * count, minNodes ?? 1);
    }
  }
  return {
    minNodes,
    maxNodes,
    tasks,
    tasksPerNode,
    cpusPerTask,
    cpus: (tasks ?? defaultTaskCount) * (cpusPerTask ?? 1),
  };
}

/** The checks on GRES that sbatch makes itself. */
function checkGresOptions(resources: Resources, size: JobSize, hardware: Hardware): Rejection | undefined {
  const { gres, gpus, gpusPerNode, gpusPerTask } = resources;
  const gresCounts = [gres, gpus, gpusPerNode, gpusPerTask].flatMap((counts) => counts ?? []);
  const isKnown = (name: string): boolean =>
    hardware.setup.config.GresTypes.includes(name) || hardware.gresModels.some((model) => model.name === name);
  const unknown = gresCounts.find(({ name, count }) => count > 0 && !isKnown(name));
  if (unknown !== undefined) {
    const values = {
      setting: 'config.GresTypes',
      resource: `gres/${unknown.name}`,
      limit: 0,
      requested: unknown.count,
    };
    return {
      details: [INVALID_GRES],
      cause: { kind: 'unknown-name', entity: 'gres', names: [unknown.name], option: 'gres', ...values },
    };
  }
  const gresRequests = resolveGresRequests(resources, size);
  if ('message' in gresRequests) return { details: [gresRequests.message, INVALID_GRES], cause: gresRequests.cause };
  const sharedGres = gresRequests.find(isSharedGres);
  if (sharedGres !== undefined && gresRequests.some(({ name }) => name === GPU))
    return { details: [INVALID_GRES], cause: { kind: 'gpu-and-shared-gres', name: sharedGres.name } };
  for (const { name, type } of gresRequests) {
    if (type !== undefined && gresRequests.some((other) => other.name === name && other.type === undefined))
      return { details: [TYPED_AND_UNTYPED], cause: { kind: 'gres-typed-and-untyped', name, type } };
  }
  return undefined;
}

function checkNames({ constraint, nodeList, excludedNodes }: Resources, hardware: Hardware): Rejection | undefined {
  const features = constraint ? findUnknownFeatures(constraint, hardware) : [];
  if (features.length > 0)
    return {
      code: 'invalid-feature',
      cause: { kind: 'unknown-name', entity: 'feature', names: features, option: 'constraint' },
    };
  for (const [option, list] of [
    ['nodelist', nodeList],
    ['exclude', excludedNodes],
  ] as const) {
    const names = list?.filter((name) => hardware.findNodeIndex(name) === undefined);
    if (names?.length)
      return { code: 'invalid-node-name', cause: { kind: 'unknown-name', entity: 'node', names, option } };
  }
  return undefined;
}

function toNodeSet(names: readonly string[], hardware: Hardware): NodeSet {
  return NodeSet.of(
    hardware.nodeCount,
    names.flatMap((name) => hardware.findNodeIndex(name) ?? []),
  );
}

function resolveNodeLists(
  { nodeList, excludedNodes, contiguous }: Resources,
  minNodes: number,
  hardware: Hardware,
): Pick<JobDetails, 'requiredNodes' | 'excludedNodes'> {
  const requiredNodes = nodeList && toNodeSet(nodeList, hardware);
  const excluded = excludedNodes && toNodeSet(excludedNodes, hardware);
  if (requiredNodes === undefined) return { requiredNodes, excludedNodes: excluded };
  if (contiguous) requiredNodes.addRange(requiredNodes.findNext(0), requiredNodes.toArray().at(-1) ?? 0);
  if (requiredNodes.count() <= minNodes) return { requiredNodes, excludedNodes: excluded };
  // A list with more nodes than the job needs is a set to select from.
  const unlistedNodes = new NodeSet(hardware.nodeCount);
  unlistedNodes.addRange(0, hardware.nodeCount);
  unlistedNodes.deleteAll(requiredNodes);
  return { requiredNodes: undefined, excludedNodes: excluded?.addAll(unlistedNodes) ?? unlistedNodes };
}

export function checkTaskCount({ tasks, minNodes }: JobDetails, { behaviours }: Hardware): Rejection | undefined {
  if (!behaviours.tasksMustCoverNodes || tasks === 0 || tasks >= minNodes) return undefined;
  return {
    code: 'task-count',
    cause: { kind: 'fewer-tasks-than-nodes', resource: 'node', limit: tasks, requested: minNodes },
  };
}

/** The counts that sbatch sends, or its own error. */
export function computeSentSize(resources: Resources, hardware: Hardware): JobSize | Rejection {
  const size = computeSbatchJobSize(resources);
  return checkGresOptions(resources, size, hardware) ?? size;
}

/** sbatch does not see what a job_submit.lua changes, so slurmctld reports the errors in it. */
function checkFilteredSize(resources: Resources, size: JobSize, hardware: Hardware): JobSize | Rejection {
  const cause = checkGresOptions(resources, { ...size }, hardware)?.cause;
  return cause === undefined ? { ...size } : { code: 'invalid-gres', cause };
}

export function createJobDetails(
  resources: Resources,
  hardware: Hardware,
  minNodeCount = 0,
  checksFeatures = true,
): JobDetails | { rejection: Rejection } {
  const { filteredSize } = resources;
  const size = filteredSize
    ? checkFilteredSize(resources, filteredSize, hardware)
    : computeSentSize(resources, hardware);
  if ('cause' in size) return { rejection: size };
  const rejection = checkNames(checksFeatures ? resources : { ...resources, constraint: undefined }, hardware);
  if (rejection !== undefined) return { rejection: rejection };

  const isTaskCountSent = size.tasks !== undefined;
  size.minNodes ??= 1;
  if (size.tasksPerNode) size.tasks ??= size.minNodes * size.tasksPerNode;
  if (size.tasks !== undefined && size.tasks > size.cpus) size.cpus = size.tasks * (size.cpusPerTask ?? 1);
  const nodeLists = resolveNodeLists(resources, size.minNodes, hardware);
  size.minNodes = Math.max(size.minNodes, minNodeCount);
  const gres = resolveGresRequests(resources, size);
  if ('message' in gres) return { rejection: { code: 'invalid-gres', cause: gres.cause } };

  const { tasks = 0, tasksPerNode = 0, cpusPerTask = 0 } = size;
  if (hardware.behaviours.tasksMustCoverNodes && gres.length > 0) size.cpus = Math.max(size.cpus, tasks * cpusPerTask);
  const oneTaskPerCore =
    hardware.setup.config.SelectTypeParameters.includes('CR_ONE_TASK_PER_CORE') && resources.hint !== 'multithread';
  const minTasksPerNode = tasks > 1 ? Math.max(tasksPerNode, 1) : 1;
  return {
    resources,
    minNodes: size.minNodes,
    maxNodes: size.maxNodes ?? (resources.spreadJob ? Math.min(tasks, hardware.nodeCount) : 0),
    tasks,
    isTaskCountSent,
    tasksPerNode,
    tasksPerSocket: resources.tasksPerSocket ?? 0,
    tasksPerCore: resources.tasksPerCore ?? (oneTaskPerCore ? 1 : 0),
    socketsPerNode: getSocketsPerNode(resources) ?? 0,
    coresPerSocket: getCoresPerSocket(resources) ?? 0,
    threadsPerCore: getThreadsPerCore(resources) ?? 0,
    cpusPerTask,
    cpus: size.cpus,
    minCpusPerNode: Math.max(resources.minCpusPerNode ?? 1, minTasksPerNode * Math.max(cpusPerTask, 1)),
    gres,
    requiredNodes: nodeLists.requiredNodes,
    excludedNodes: nodeLists.excludedNodes,
  };
}
