// Slurm's node selection, from a SelectionRequest to an Allocation.

import type { NodeIndex } from '../../model/cluster.ts';
import { isPreemptionEnabled } from '../../model/config.ts';
import { countBits, findLowestBit, NodeSet } from '../common/node-set.ts';
import { AllocationBuilder } from './allocation/allocation-builder.ts';
import { type Allocation, createAllocation, type NodeShare } from './nodes/allocation.ts';
import { type CoreMasks, selectLowestCores } from './nodes/core-mask.ts';
import type { CoreRows } from './nodes/core-rows.ts';
import type { Hardware } from './nodes/hardware.ts';
import { NodeUsage } from './nodes/node-usage.ts';
import { createSelectionOptions, type SelectionOptions, type TrialGpuCounts } from './request/selection-options.ts';
import { createAllocationOwner, type SelectionRequest } from './request/selection-request.ts';
import { countTasks } from './request/task-counts.ts';
import { deleteNodesSmallerThanFirst, requestsFirstNodeMemory } from './resources/linear.ts';
import { hasUserConflict } from './resources/user-conflict.ts';
import { findAvoidedCores, hasSharingConflict, isWholeNodeUnavailable } from './selection/core-sharing.ts';
import { collectTrialGpuCounts } from './selection/first-fit.ts';
import {
  type AttemptResult,
  FAILURE,
  SelectionAttempt,
  type TopologyError,
  toResult,
} from './selection/selection-attempt.ts';
import { type SelectionMode, StrategyRunner } from './selection/strategy.ts';

/**
 * The result of a successful selection. It is a reused view: it is valid only until the next call of its NodeSelector
 * or the next change of the NodeUsage that it was made from. Copy what has to last longer.
 */
export interface NodeSelection {
  readonly nodes: NodeSet;
  /** The CPUs that the job would be charged on `nodes`. After `selectTestOnly` it is 0, except with select/linear. */
  countCpus(): number;
  /** Builds the allocation, without changing the NodeUsage. */
  allocate(): Allocation;
}

function getNodesWithFreeCores({ isExclusive, sharesCores, candidates }: SelectionRequest, usage: NodeUsage): NodeSet {
  if (sharesCores) return candidates;
  return isExclusive ? usage.getNodesWithoutTasks() : usage.nodesWithFreeCore;
}

/** Holds only scratch state, so any number of simulations may share one. */
export class NodeSelector {
  readonly #hardware: Hardware;
  readonly #attempt: SelectionAttempt;
  readonly #strategy: StrategyRunner;
  readonly #builder: AllocationBuilder;
  readonly #scratchNodes: NodeSet;
  readonly #emptyUsage: NodeUsage;
  readonly #selection: NodeSelection;
  // The parameters of the last selection.
  #usage: NodeUsage;
  #mode: SelectionMode = 'run';
  #user = 0;
  /** For a job that shares cores, the busy cores that `#usage` does not count as free. */
  #avoidedCores: CoreMasks | undefined;
  /** The result of `AllocationBuilder.distribute` for the last selection; 0 until it is called. */
  #distributedCpus = 0;

  constructor(hardware: Hardware) {
    this.#hardware = hardware;
    this.#attempt = new SelectionAttempt(hardware);
    this.#strategy = new StrategyRunner(this.#attempt);
    this.#builder = new AllocationBuilder(this.#attempt);
    this.#scratchNodes = new NodeSet(hardware.nodeCount);
    this.#emptyUsage = new NodeUsage(hardware);
    this.#usage = this.#emptyUsage;
    this.#selection = {
      nodes: this.#attempt.selectedNodes,
      countCpus: () => this.#countCpus(),
      allocate: () => this.#allocate(),
    };
  }

  /** Slurm's selection among `nodes`. */
  selectNodes(
    request: SelectionRequest,
    usage: NodeUsage,
    nodes: NodeSet,
    options: SelectionOptions,
  ): NodeSelection | undefined {
    const variant = options.isBackfillTrial ? (request.backfillVariant ?? request) : request;
    return this.#tryAlternatives(variant, usage, nodes, options, 'run').isSuccess ? this.#selection : undefined;
  }

  /** Slurm's test-only mode: the selection among `nodes` if they were idle. */
  selectTestOnly(request: SelectionRequest, nodes: NodeSet, options: SelectionOptions): NodeSelection | undefined {
    return this.#tryAlternatives(request, this.#emptyUsage, nodes, options, 'test').isSuccess
      ? this.#selection
      : undefined;
  }

  /** `selectNodes` with every node idle, which is stricter than test-only mode. */
  selectOnIdleCluster(request: SelectionRequest, options: SelectionOptions): NodeSelection | undefined {
    return this.selectNodes(request, this.#emptyUsage, request.candidates, options);
  }

  /** Whether test-only mode rejects the job for its topology. */
  failsOnTopology(request: SelectionRequest, nodes: NodeSet, options: SelectionOptions): boolean {
    return this.#tryAlternatives(request, this.#emptyUsage, nodes, options, 'test').topologyError === 'unfit';
  }

  /** The error of `selectNodes`, if it fails in topology/tree or topology/block. */
  findTopologyError(
    request: SelectionRequest,
    usage: NodeUsage,
    nodes: NodeSet,
    options: SelectionOptions,
  ): TopologyError | undefined {
    return this.#tryAlternatives(request, usage, nodes, options, 'explain').topologyError;
  }

  /** True whenever `selectNodes` would succeed. Monotonic: fewer `nodes` or more `usage` never make it true. */
  mayFit(request: SelectionRequest, usage: NodeUsage, nodes: NodeSet): boolean {
    const { requiredNodes, candidates, equippedNodes, minGpusPerNode } = request;
    if (requiredNodes !== undefined && this.#loadTable(request, usage, nodes, candidates) === 0) return false;
    const freeWords = getNodesWithFreeCores(request, usage).words;
    // Any core may be available to a job that shares cores.
    const idleWords = request.sharesCores ? freeWords : usage.idleNodes.words;
    let remainingNodes = request.nodeCountLowerBound;
    let remainingCpus = this.#hardware.isLinear ? 0 : request.cpus;
    for (let i = 0; i < freeWords.length; i++) {
      let usableWord = nodes.words[i] & equippedNodes.words[i] & freeWords[i];
      if (usableWord === 0) continue;
      usableWord &= usage.getFreeGpuWord(i, minGpusPerNode);
      const idleCount = countBits(usableWord & idleWords[i]);
      remainingNodes -= idleCount;
      remainingCpus -= idleCount * request.maxCpusPerNode;
      for (
        let word = usableWord & ~idleWords[i];
        word !== 0 && (remainingNodes > 0 || remainingCpus > 0);
        word &= word - 1
      ) {
        const cpus = usage.countFreeCores((i << 5) + findLowestBit(word)) * request.maxThreadsPerCore;
        if (cpus < request.minCpusPerNode) continue;
        remainingNodes--;
        remainingCpus -= cpus;
      }
      if (remainingNodes <= 0 && remainingCpus <= 0) return true;
    }
    return false;
  }

  /** An upper bound on the CPUs that `nodes` have free for the job. It stops counting at `request.cpus`. */
  computeFreeCpuBound(request: SelectionRequest, usage: NodeUsage, nodes: NodeSet): number {
    if (request.sharesCores) return request.cpus;
    const mixedNodes = this.#scratchNodes.assignIntersection(nodes, usage.nodesWithFreeCore).deleteAll(usage.idleNodes);
    let cpus = nodes.countIntersection(usage.idleNodes) * request.maxCpusPerNode;
    for (let node = mixedNodes.findNext(0); node >= 0 && cpus < request.cpus; node = mixedNodes.findNext(node + 1)) {
      cpus += usage.countFreeCores(node) * request.maxThreadsPerCore;
    }
    return cpus;
  }

  /** Keeps in `nodes` only those that `selectNodes` would evaluate. */
  keepNodesWithCapacity(request: SelectionRequest, usage: NodeUsage, nodes: NodeSet): NodeSet {
    const nodeCount = this.#loadTable(request, usage, nodes, request.candidates);
    return nodeCount > 0 ? nodes.assign(this.#attempt.table.nodes) : nodes.clear();
  }

  /** The `previousTrialGpus` that a failed trial on `nodes` leaves for the next one. */
  getTrialGpus(request: SelectionRequest, usage: NodeUsage, nodes: NodeSet): TrialGpuCounts {
    this.listSelectableNodes(request, usage, nodes);
    return collectTrialGpuCounts(this.#attempt.table);
  }

  /** Those of `nodes` that have what the job needs on each node. The result is valid until the next call. */
  listSelectableNodes(request: SelectionRequest, usage: NodeUsage, nodes: NodeSet): NodeSet {
    const { table } = this.#attempt;
    this.#loadTable(request, usage, nodes, request.candidates);
    table.evaluate(request, usage, false, createSelectionOptions({}));
    return table.nodes;
  }

  #countCpus(): number {
    const { request, selectedCount } = this.#attempt;
    if (this.#mode === 'test') return this.#hardware.isLinear ? this.#builder.distribute(this.#emptyUsage) : 0;
    return this.#distributedCpus || countTasks(request, selectedCount) * request.cpusPerTask;
  }

  #allocate(): Allocation {
    const { request } = this.#attempt;
    if (this.#distributedCpus === 0) this.#builder.distribute(this.#usage);
    const shares = this.#builder.createShares(this.#usage);
    const owner = createAllocationOwner(request, this.#user);
    if (!request.sharesCores) return createAllocation(shares, owner, this.#hardware);
    const selectCores = ({ node, coresBySocket }: NodeShare): [NodeIndex, bigint] => [
      node,
      selectLowestCores(coresBySocket, this.#avoidedCores?.get(node) ?? 0n, this.#hardware.kindByNode[node]),
    ];
    return createAllocation(shares, { ...owner, coreMasks: new Map(shares.map(selectCores)) }, this.#hardware);
  }

  /** Returns the result of the first of `request.alternatives` that succeeds, or else of the last. */
  #tryAlternatives(
    request: SelectionRequest,
    usage: NodeUsage,
    nodes: NodeSet,
    options: SelectionOptions,
    mode: SelectionMode,
  ): AttemptResult {
    const attempt = this.#attempt;
    attempt.request = request;
    this.#usage = usage;
    this.#mode = mode;
    this.#user = options.user;
    this.#distributedCpus = 0;
    this.#avoidedCores = undefined;
    const selectsByKind = this.#hardware.isLinear && mode === 'run' && !options.isBackfillTrial;
    let result = FAILURE;
    for (let i = 0; i < request.alternatives.length; i++) {
      if (i !== (options.alternative ?? i)) continue;
      const scope = request.alternatives[i];
      if (selectsByKind) result = toResult(this.#selectByKind(nodes, scope, options));
      else if (request.sharesCores && usage.coreRows)
        result = this.#selectOnSharedCores(usage, usage.coreRows, nodes, scope, options);
      else result = this.#select(nodes, scope, options);
      if (!result.isSuccess) continue;
      if (mode === 'test' || (request.hasExactTaskFit && attempt.isFirstAttempt)) return result;
      this.#distributedCpus = this.#builder.distribute(this.#usage);
      if (this.#distributedCpus > 0 && (options.isBackfillTrial || this.#builder.fitsFreeMemory(usage))) return result;
      result = FAILURE;
    }
    return result;
  }

  /**
   * Sets the table's nodes to those in both `nodes` and `scope` that have a free core and enough free GPUs. Returns
   * their number, or 0 if a required node is not among them.
   */
  #loadTable(request: SelectionRequest, usage: NodeUsage, nodes: NodeSet, scope: NodeSet): number {
    const tableNodes = this.#attempt.table.nodes;
    const { words } = tableNodes;
    const freeWords = getNodesWithFreeCores(request, usage).words;
    let count = 0;
    for (let i = 0; i < words.length; i++) {
      const word = nodes.words[i] & scope.words[i] & request.equippedNodes.words[i] & freeWords[i];
      words[i] = word && word & usage.getFreeGpuWord(i, request.minGpusPerNode);
      if (word !== 0) count += countBits(words[i]);
    }
    return request.requiredNodes === undefined || tableNodes.includesAll(request.requiredNodes) ? count : 0;
  }

  /**
   * select/linear ignores Weight, so slurmctld gives it one more kind of node at a time, by ascending Weight
   * (recording: place-linear-kinds).
   */
  #selectByKind(nodes: NodeSet, scope: NodeSet, options: SelectionOptions): boolean {
    const { request } = this.#attempt;
    const { preferredNodes, poweredDownNodes } = options;
    const givenNodes = this.#scratchNodes.clear();
    const preferredCount = Math.min(request.preferredNodeCount, options.maxNodes);
    if (request.requiredNodes !== undefined) givenNodes.addAll(request.requiredNodes);
    const { kindsByWeight, setup, behaviours } = this.#hardware;
    const mergesEqualWeights =
      behaviours.linearJoinsEqualWeights &&
      request.alternatives.length === 1 &&
      (isPreemptionEnabled(setup.config) || this.#hardware.partitionTopologies[request.partition].groupCount > 1);
    const kinds = kindsByWeight.filter((kind) => kind.nodes.overlaps(scope));
    // The nodes of a FLEX reservation come first, and powered-down ones last, regardless of Weight
    // (recording: place-linear-flex).
    const upNodes = poweredDownNodes && nodes.clone().deleteAll(poweredDownNodes);
    for (const group of [preferredNodes?.clone().intersectWith(upNodes ?? nodes), upNodes, nodes]) {
      if (group === undefined) continue;
      for (const [index, kind] of kinds.entries()) {
        givenNodes.addAll(group === nodes ? kind.nodes : kind.nodes.clone().intersectWith(group));
        givenNodes.intersectWith(scope).intersectWith(nodes);
        if (mergesEqualWeights && kinds[index + 1]?.node.Weight === kind.node.Weight) continue;
        if (givenNodes.countIntersection(this.#usage.idleNodes) < preferredCount) continue;
        if (this.#select(nodes, givenNodes, options).isSuccess) return true;
      }
    }
    return preferredCount > request.minNodes && this.#select(nodes, scope, options).isSuccess;
  }

  #selectOnSharedCores(
    usage: NodeUsage,
    rows: CoreRows,
    nodes: NodeSet,
    scope: NodeSet,
    options: SelectionOptions,
  ): AttemptResult {
    let result = FAILURE;
    const fits = (avoidedCores: CoreMasks): boolean => {
      this.#avoidedCores = avoidedCores;
      this.#usage = usage.cloneWithBusyCores(avoidedCores);
      result = this.#select(nodes, scope, options);
      return result.isSuccess;
    };
    const avoidedCores = findAvoidedCores(this.#attempt.request, rows, fits);
    if (avoidedCores !== undefined && avoidedCores !== this.#avoidedCores) fits(avoidedCores);
    return result;
  }

  #select(nodes: NodeSet, scope: NodeSet, options: SelectionOptions): AttemptResult {
    const { request, table } = this.#attempt;
    const usage = this.#usage;
    const minNodes = this.#mode === 'run' ? request.nodeCountLowerBound : request.minNodes;
    if (this.#loadTable(request, usage, nodes, scope) < minNodes) return FAILURE;
    if (!options.isBackfillTrial && usage.dependsOnUsers(request)) {
      for (let node = table.nodes.findNext(0); node >= 0; node = table.nodes.findNext(node + 1)) {
        if (hasUserConflict(options.user, request, usage, node)) table.nodes.delete(node);
      }
    }
    if (request.sharesCores || usage.hasSharingJobs) {
      for (const node of table.nodes.toArray())
        if (
          hasSharingConflict(request, usage, node) ||
          (request.sharesCores && isWholeNodeUnavailable(request, usage, node))
        )
          table.nodes.delete(node);
    }
    if (this.#mode !== 'test' && requestsFirstNodeMemory(request)) {
      const givenNodes = options.isBackfillTrial ? nodes.clone().intersectWith(scope) : table.nodes;
      deleteNodesSmallerThanFirst(request, givenNodes, table.nodes);
    }
    table.evaluate(request, usage, this.#mode === 'test', options);
    return this.#strategy.select(options, this.#mode);
  }
}
