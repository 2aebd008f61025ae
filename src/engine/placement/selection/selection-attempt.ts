// One attempt to select nodes: those selected so far, and what the job still needs. The strategies differ only in the
// order in which they add nodes.

import type { NodeIndex } from '../../../model/cluster.ts';
import type { TopologyNote } from '../../../model/reason.ts';
import { NodeSet } from '../../common/node-set.ts';
import { ceilDivide, floorDivide, NO_LIMIT, roundDown } from '../nodes/counts.ts';
import type { Hardware } from '../nodes/hardware.ts';
import { countGresForTasks, sumGpuCpus } from '../request/job-gres.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import type { AvailableResources } from '../resources/available-resources.ts';
import { type AttemptProgress, GresMatcher } from '../resources/gres-matching.ts';
import { ResourceTable } from '../resources/resource-table.ts';
import type { ResourceTotals } from '../resources/resource-totals.ts';

/** `unfit` rejects a job for its topology. The others only determine the description of the Reason `Resources`. */
export type TopologyError = 'unfit' | TopologyNote;

export interface AttemptResult {
  readonly isSuccess: boolean;
  /** Set if the attempt failed in topology/tree or topology/block. */
  readonly topologyError: TopologyError | undefined;
  /** The nodes of the chosen switch or block, if they were too few for the job. */
  readonly insufficientNodes: NodeSet | undefined;
  /** The nodes of which a retry removes one. After a topology error, the default is the selected nodes. */
  readonly retryScope?: 'all-nodes' | 'none';
}

export const SUCCESS: AttemptResult = { isSuccess: true, topologyError: undefined, insufficientNodes: undefined };
export const FAILURE: AttemptResult = { isSuccess: false, topologyError: undefined, insufficientNodes: undefined };

export function toResult(isSuccess: boolean): AttemptResult {
  return isSuccess ? SUCCESS : FAILURE;
}

/** Reused for every attempt of one NodeSelector. */
export class SelectionAttempt implements AttemptProgress {
  readonly hardware: Hardware;
  request!: SelectionRequest;
  readonly table: ResourceTable;
  readonly selectedNodes: NodeSet;
  selectedCount = 0;
  isFirstAttempt = true;
  /** The further nodes that it takes to reach the job's minimum, preferred and maximum node count. */
  remainingMinNodes = 0;
  remainingPreferredNodes = 0;
  remainingMaxNodes = 0;
  remainingCpus = 0;
  readonly remainingGres: number[] = [];
  /** The preferred node count minus the minimum. */
  #optionalNodeCount = 0;
  /** The CPUs and tasks that are not yet assigned to a node. */
  #unassignedCpus = 0;
  #unassignedTasks = 0;
  /** A record's match is valid while its `matchGeneration` equals this. */
  #generation = 0;
  readonly #matcher: GresMatcher;

  constructor(hardware: Hardware) {
    this.hardware = hardware;
    this.table = new ResourceTable(hardware);
    this.selectedNodes = new NodeSet(hardware.nodeCount);
    this.#matcher = new GresMatcher(hardware.maxSocketCount);
  }

  begin(isFirstAttempt: boolean, minNodes: number, preferredNodes: number, maxNodes: number): void {
    const { gres } = this.request;
    this.isFirstAttempt = isFirstAttempt;
    for (let i = 0; i < gres.length; i++) this.remainingGres[i] = gres[i].total;
    this.resetNodes(minNodes, preferredNodes, maxNodes);
  }

  /** Resets everything except `remainingGres`. */
  resetNodes(minNodes: number, preferredNodes: number, maxNodes: number): void {
    const { request } = this;
    const { gres, cpusPerTask } = request;
    this.selectedNodes.clear();
    this.selectedCount = 0;
    this.remainingMinNodes = minNodes;
    this.remainingPreferredNodes = request.hasGresTotal
      ? Math.min(minNodes, preferredNodes)
      : Math.max(minNodes, preferredNodes);
    this.remainingMaxNodes = maxNodes;
    this.#optionalNodeCount = Math.max(0, preferredNodes - minNodes);
    this.remainingCpus = request.cpus;
    this.#unassignedCpus = Math.max(
      request.cpus,
      request.gpuCpusPerNode * this.remainingPreferredNodes,
      sumGpuCpus(gres, request.minNodes),
    );
    if (gres.length > 0) {
      const tasksByNodes = cpusPerTask > 1 ? Math.min(NO_LIMIT, request.details.tasksPerNode * maxNodes) : 0;
      this.#unassignedTasks = tasksByNodes || floorDivide(this.#unassignedCpus, cpusPerTask);
    }
    this.#generation++;
  }

  /**
   * topology/block, after `begin`: sets the goal to one of `segmentCount` equal parts of the job, or to the whole job
   * if that is 0. The goal never has more than the minimum node count. The nodes of earlier segments stay selected.
   */
  beginSegment(index: number, segmentCount: number, minNodes: number, preferredNodes: number, maxNodes: number): void {
    const { request } = this;
    const { segmentsMayExceedBaseBlock, segmentsShareGresTotal } = this.hardware.behaviours;
    const getShare = (amount: number): number => floorDivide(amount, segmentCount || 1);
    if (index === 0) this.resetNodes(minNodes, Math.min(minNodes, preferredNodes), maxNodes);
    this.remainingMinNodes = getShare(minNodes);
    this.remainingPreferredNodes = getShare(Math.min(minNodes, preferredNodes));
    this.remainingMaxNodes = getShare(maxNodes);
    this.remainingCpus = getShare(request.cpus);
    this.#optionalNodeCount = Math.max(
      0,
      (segmentsMayExceedBaseBlock ? getShare(preferredNodes) : preferredNodes) - minNodes,
    );
    if (segmentCount === 0) return;
    // Slurm does not limit the CPUs that a segment's nodes provide.
    this.#unassignedCpus = NO_LIMIT;
    this.#unassignedTasks =
      (request.cpusPerTask > 1 && request.details.tasksPerNode * this.remainingMaxNodes) || NO_LIMIT;
    if (segmentsShareGresTotal)
      for (const [i, { total }] of request.gres.entries()) this.remainingGres[i] = getShare(total);
    this.#generation++;
  }

  /** Returns the record of `node`, which it first matches to the job unless the last match is still valid. */
  matchNode(node: NodeIndex): AvailableResources {
    const resources = this.table.get(node);
    if (resources.matchGeneration !== this.#generation) {
      resources.matchGeneration = this.#generation;
      if (!this.hardware.isLinear) this.#matcher.match(resources, this.request, this);
    }
    return resources;
  }

  /** Makes `matchNode` match each node again, against the current progress. */
  invalidateMatches(): void {
    this.#generation++;
  }

  /** Adds the nodes of `--nodelist`. Returns false if one is unusable or exceeds the maximum node count. */
  addRequiredNodes(): boolean {
    const { requiredNodes } = this.request;
    if (requiredNodes === undefined) return true;
    for (let node = requiredNodes.findNext(0); node >= 0; node = requiredNodes.findNext(node + 1)) {
      if (this.remainingMaxNodes === 0 || !this.addNode(node)) return false;
      if (this.request.hasGresTotal) this.invalidateMatches();
    }
    return true;
  }

  /** Returns false, and does not add `node`, if it is unusable. */
  addNode(node: NodeIndex): boolean {
    return this.addNodeWithCpus(node, this.matchNode(node).usableCpus);
  }

  /** Like `addNode`, with `usableCpus` in place of the node's own. `assignsGres` also fixes its tasks and GRES. */
  addNodeWithCpus(node: NodeIndex, usableCpus: number, assignsGres = this.request.hasGresTotal): boolean {
    const { request, table } = this;
    if (usableCpus === 0) return false;
    let cpus = this.computeCpuShare(table.get(node), usableCpus);
    if (cpus !== usableCpus) table.unshare(node, request).reduceToShare(cpus);
    if (assignsGres) {
      const resources = table.unshare(node, request);
      if (!request.selectsWholeNodes) resources.cpusBeforeGres = resources.cpus;
      cpus = this.#assignGres(resources, cpus);
      resources.cpus = cpus;
      if (cpus === 0) return false;
    }
    this.selectedNodes.add(node);
    this.#recordProgress(1, cpus);
    return true;
  }

  /** How many of its `usableCpus` a node would provide if it were added next. */
  computeCpuShare(resources: AvailableResources, usableCpus: number): number {
    const limit = this.#computeCpuLimit(resources);
    if (usableCpus <= limit) return usableCpus;
    return Math.max(limit, this.request.minCpusPerNode, resources.gresCpus || this.request.gpuCpusPerNode);
  }

  /**
   * The same as `addNode` on the nodes from `start` to before `end`, which share a record, for as long as the job needs
   * all their CPUs and may have a further node. Returns the first node that it has not added.
   */
  addFullyUsedNodes(start: NodeIndex, end: NodeIndex): NodeIndex {
    const resources = this.matchNode(start);
    const cpus = resources.usableCpus;
    if (cpus === 0 || this.request.hasGresTotal) return start;
    const nodeCount = Math.min(
      end - start,
      this.remainingMaxNodes - 1,
      Math.max(this.remainingPreferredNodes, ceilDivide(this.remainingCpus, cpus)),
      floorDivide(this.#computeCpuLimit(resources), cpus),
    );
    if (nodeCount <= 0) return start;
    this.selectedNodes.addRange(start, start + nodeCount);
    this.#recordProgress(nodeCount, nodeCount * cpus);
    return start + nodeCount;
  }

  /** The job has its CPUs, its GRES and its preferred node count. */
  get isComplete(): boolean {
    return this.remainingPreferredNodes <= 0 && this.#hasCpusAndGres();
  }

  /** The job needs no further node, or may have none. */
  get isFinished(): boolean {
    return this.remainingMaxNodes <= 0 || this.isComplete;
  }

  /** The job has its CPUs, its GRES and its minimum node count. */
  get isSufficient(): boolean {
    return this.remainingMinNodes <= 0 && this.#hasCpusAndGres();
  }

  isNodeCountSufficient(additionalNodeCount: number): boolean {
    return additionalNodeCount >= this.remainingPreferredNodes - this.#optionalNodeCount;
  }

  /** Whether `totals` covers the remaining nodes, CPUs and GRES. */
  isCoveredBy(totals: ResourceTotals): boolean {
    if (totals.cpus < this.remainingCpus || !this.isNodeCountSufficient(totals.nodeCount)) return false;
    if (!this.request.hasGresTotal) return true;
    for (let i = 0; i < this.request.gres.length; i++) if (totals.gres[i] < this.remainingGres[i]) return false;
    return true;
  }

  /** Whether one node covers the remaining CPUs and GRES. */
  isCoveredByNode({ usableCpus, gres }: AvailableResources): boolean {
    if (usableCpus === 0 || usableCpus < this.remainingCpus) return false;
    if (!this.request.hasGresTotal) return true;
    for (let i = 0; i < this.request.gres.length; i++) if (gres[i].usableCount < this.remainingGres[i]) return false;
    return true;
  }

  #hasCpusAndGres(): boolean {
    if (this.remainingCpus > 0) return false;
    if (!this.request.hasGresTotal) return true;
    for (let i = 0; i < this.request.gres.length; i++) if (this.remainingGres[i] > 0) return false;
    return true;
  }

  #recordProgress(nodeCount: number, cpus: number): void {
    this.selectedCount += nodeCount;
    this.remainingMinNodes -= nodeCount;
    this.remainingPreferredNodes -= nodeCount;
    this.remainingMaxNodes -= nodeCount;
    this.remainingCpus -= cpus;
    this.#unassignedCpus -= cpus;
  }

  /** The maximum CPUs of the next node, which leaves one core (or socket) for each node required after it. */
  #computeCpuLimit({ cpusPerCore, kind }: AvailableResources): number {
    if (this.request.selectsWholeNodes) return NO_LIMIT;
    const unitCpus = this.request.rules.allocationUnit === 'socket' ? cpusPerCore * kind.coresPerSocket : cpusPerCore;
    return this.#unassignedCpus - Math.max(this.remainingMinNodes - 1, 0) * unitCpus;
  }

  /** Fixes the node's tasks and its part of each GRES total. Returns its CPUs, or 0 if `cpus` is too few for that. */
  #assignGres(resources: AvailableResources, cpus: number): number {
    const { gres, cpusPerTask, minCpusPerNode } = this.request;
    const taskShare = this.#unassignedTasks - Math.max(this.remainingMinNodes - 1, 0);
    const taskLimit = Math.min(taskShare < 0 ? NO_LIMIT : taskShare, floorDivide(cpus, cpusPerTask));
    const taskCount = this.#limitTasks(resources, Math.max(taskLimit, 1));
    const minCpus = Math.max(taskCount * cpusPerTask, minCpusPerNode);
    const isUsable = taskCount > 0 && cpus >= minCpus;
    this.#unassignedTasks += (taskLimit === 0 ? 1 : 0) - (isUsable ? taskCount : 0);
    if (!isUsable) return 0;
    let gresCpus = 0;
    for (let i = 0; i < gres.length; i++) {
      const { total, perNode, perTask, tasksPerGpu: tasksEach, requestedCpusPerGpu } = gres[i];
      if (total === 0) continue;
      let count = resources.gres[i].usableCount;
      if (requestedCpusPerGpu > 0) count = Math.min(count, floorDivide(cpus, requestedCpusPerGpu));
      gresCpus = Math.max(gresCpus, count * requestedCpusPerGpu);
      if (perTask === 0 && tasksEach === 0) {
        count = Math.max(this.remainingGres[i] > 0 ? Math.min(count, this.remainingGres[i]) : count, perNode, 1);
      }
      resources.gres[i].usableCount = count;
      this.remainingGres[i] -= count;
    }
    return gresCpus > minCpus ? Math.min(cpus, gresCpus) : cpus;
  }

  /** Lowers the node's tasks to `taskLimit`, and with them the GRES whose count depends on tasks. Returns the tasks. */
  #limitTasks(resources: AvailableResources, taskLimit: number): number {
    if (taskLimit >= resources.maxTasks) return resources.maxTasks;
    const { gres, rules } = this.request;
    let taskCount = taskLimit;
    for (let i = 0; i < gres.length && rules.allocationUnit !== 'socket'; i++) {
      if (gres[i].perNode > 0) continue;
      resources.gres[i].usableCount = Math.min(resources.gres[i].usableCount, countGresForTasks(gres[i], taskCount));
      if (gres[i].perTask === 0 && gres[i].tasksPerGpu > 0) taskCount = roundDown(taskCount, gres[i].tasksPerGpu);
    }
    resources.maxTasks = taskCount;
    return taskCount;
  }
}
