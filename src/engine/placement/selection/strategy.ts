// Which strategy selects a job's nodes, with which node counts, and how a failure is retried.

import { memoize } from '../../../util/memoize.ts';
import type { NodeSet } from '../../common/node-set.ts';
import type { BlockLayout } from '../nodes/block-layout.ts';
import { NO_LIMIT } from '../nodes/counts.ts';
import type { SwitchTree } from '../nodes/switch-tree.ts';
import { countNodesForTasks, countRequiredNodes } from '../request/node-rules.ts';
import { canTopologyExceedMaxNodes } from '../request/placement-invariants.ts';
import type { SelectionOptions, SwitchLimit } from '../request/selection-options.ts';
import { ConsecutiveStrategy } from './consecutive.ts';
import { collectTrialGpuCounts, selectFirstFit } from './first-fit.ts';
import { needsLargeNodes, selectLargestFirst } from './largest-first.ts';
import { addLeastLoadedFirst } from './least-loaded.ts';
import { addBusyNodesFirst, addInNodeOrder, addInReverseOrder, type RankStrategy, selectByRank } from './rank-order.ts';
import { retryKeepingLargestNodes, retryRemovingAnyNode } from './retries.ts';
import { type AttemptResult, FAILURE, type SelectionAttempt, toResult } from './selection-attempt.ts';
import { selectSpread } from './spread.ts';
import { BlockStrategy } from './topology-block.ts';
import { TreeStrategy } from './topology-tree.ts';

/**
 * `test` is Slurm's test-only mode. `explain` is `run` without the early exits, which would hide the topology error,
 * and without writing to `SwitchLimit`.
 */
export type SelectionMode = 'run' | 'test' | 'explain';

export class StrategyRunner {
  readonly #attempt: SelectionAttempt;
  readonly #consecutive: ConsecutiveStrategy;
  readonly #getTreeStrategy = memoize((tree: SwitchTree) => new TreeStrategy(this.#attempt, tree));
  #block: BlockStrategy | undefined;
  readonly #retry = (): AttemptResult => this.#runAttempt(false);
  // The parameters of the current `select` call.
  #minNodes = 0;
  #preferredNodes = 0;
  #maxNodes = 0;
  /** Set only under bf_busy_nodes. */
  #idleNodes: NodeSet | undefined;
  #hasCountedNodes = false;
  #switchLimit: SwitchLimit | undefined;
  /** Set if topology/block applies, which needs a usable node in a block. It then replaces all other strategies. */
  #blockLayout: BlockLayout | undefined;

  constructor(attempt: SelectionAttempt) {
    this.#attempt = attempt;
    this.#consecutive = new ConsecutiveStrategy(attempt);
  }

  /** Selects among the nodes of the attempt's table, which must be evaluated. */
  select(options: SelectionOptions, mode: SelectionMode): AttemptResult {
    const { request } = this.#attempt;
    const switchLimit = mode === 'explain' && options.switchLimit ? { ...options.switchLimit } : options.switchLimit;
    // `| 0` keeps the derived counts small integers for V8, which UNLIMITED is not.
    this.#maxNodes = Math.min(options.maxNodes, request.selectionMaxNodes || NO_LIMIT) | 0;
    this.#minNodes = countRequiredNodes(request);
    this.#preferredNodes = request.prefersMaxNodes ? this.#maxNodes : request.minNodes;
    this.#hasCountedNodes = options.countedNodes !== undefined;
    this.#idleNodes = options.prefersBusyNodes ? options.idleNodes : undefined;
    this.#switchLimit = switchLimit;
    this.#blockLayout = request.blockLayout?.nodes.overlaps(this.#attempt.table.nodes)
      ? request.blockLayout
      : undefined;
    const result = this.#selectWithRetries(options, mode);
    // A selection on too many leaves ends the retries like any other, and is rejected only afterwards.
    return result.isSuccess && switchLimit?.isExceeded && mode !== 'test' ? FAILURE : result;
  }

  #selectWithRetries(options: SelectionOptions, mode: SelectionMode): AttemptResult {
    const attempt = this.#attempt;
    const { request, table, hardware } = attempt;
    if (request.requiredNodes !== undefined && !table.nodes.includesAll(request.requiredNodes)) return FAILURE;
    const usesFirstFit =
      !hardware.isLinear && this.#maxNodes === 1 && hardware.behaviours.firstFitForOneNode && !this.#getRankStrategy();
    // First fit ignores the node count that the tasks need (recording: place-first-fit-ignores-task-nodes).
    if (table.nodeCount < (usesFirstFit ? request.minNodes : this.#minNodes)) return FAILURE;
    if (hardware.isLinear) return toResult(table.nodeCount >= countNodesForTasks(request) && this.#selectWholeNodes());
    const mayExitEarly = mode === 'run' || (request.switchTree === undefined && this.#blockLayout === undefined);
    if (mayExitEarly && Math.min(table.totalCpus, table.maxCpus * this.#getNodeBound()) < request.cpus) return FAILURE;
    if (usesFirstFit) {
      // Slurm repeats a failed test-only selection.
      return toResult(
        selectFirstFit(attempt, options.previousTrialGpus) ||
          (mode === 'test' && selectFirstFit(attempt, collectTrialGpuCounts(table))),
      );
    }
    const result = this.#runAttempt(true);
    if (result.isSuccess || (mayExitEarly && !this.#hasFreeGresTotals())) return result;
    const retry = hardware.behaviours.retriesDownToLargestNodes ? retryRemovingAnyNode : retryKeepingLargestNodes;
    return retry(attempt, result, this.#minNodes, this.#retry);
  }

  /** An upper bound on the nodes of any attempt. bf_busy_nodes and topologies can exceed the maximum. */
  #getNodeBound(): number {
    const { table, request } = this.#attempt;
    const mayExceedMax = this.#idleNodes !== undefined || canTopologyExceedMaxNodes(request, this.#hasCountedNodes);
    return mayExceedMax ? table.nodeCount : this.#maxNodes;
  }

  #selectWholeNodes(): boolean {
    const attempt = this.#attempt;
    attempt.begin(true, this.#minNodes, this.#preferredNodes, this.#maxNodes);
    return needsLargeNodes(attempt) ? selectLargestFirst(attempt) : this.#consecutive.select();
  }

  /** In Slurm's order of precedence. Undefined for the default and topology/tree. */
  #getRankStrategy(): RankStrategy | undefined {
    const { request, hardware } = this.#attempt;
    if (request.isSpreadJob) return addInNodeOrder;
    if (this.#idleNodes !== undefined && !request.isContiguous) return addBusyNodesFirst;
    if (request.rules.usesLeastLoadedNodes) return addLeastLoadedFirst;
    const isSerial = request.cpus === 1 && this.#preferredNodes === 1;
    return isSerial && hardware.setup.config.SchedulerParameters.pack_serial_at_end ? addInReverseOrder : undefined;
  }

  #runAttempt(isFirstAttempt: boolean): AttemptResult {
    const attempt = this.#attempt;
    const { request, table } = attempt;
    const { tasks, tasksPerNode } = request.details;
    const blockLayout = this.#blockLayout;
    const rankStrategy = blockLayout ? undefined : this.#getRankStrategy();
    let maxNodes = this.#maxNodes;
    if (tasks > 0 && rankStrategy !== undefined) maxNodes = Math.min(maxNodes, tasks);
    else if (tasks > 0 && isFirstAttempt && tasksPerNode === 0)
      maxNodes = Math.min(maxNodes, Math.max(tasks, this.#minNodes));
    attempt.begin(isFirstAttempt, this.#minNodes, this.#preferredNodes, maxNodes);
    if (blockLayout !== undefined) {
      this.#block ??= new BlockStrategy(attempt);
      return this.#block.select(blockLayout, this.#minNodes, this.#preferredNodes, maxNodes);
    }
    if (request.isSpreadJob && attempt.hardware.behaviours.spreadJobBalancesCpus)
      return toResult(selectSpread(attempt));
    if (rankStrategy !== undefined)
      return toResult(selectByRank(attempt, rankStrategy, this.#idleNodes ?? table.nodes));
    if (request.switchTree === undefined || request.isContiguous) return toResult(this.#consecutive.select());
    const tree = this.#getTreeStrategy(request.switchTree);
    const { Dragonfly } = attempt.hardware.setup.config.TopologyParam;
    return Dragonfly ? this.#selectInDragonfly(tree) : this.#selectInTree(tree, isFirstAttempt, maxNodes);
  }

  /** A dragonfly network honors only `--switches=1`, and does not lower the node count for it. */
  #selectInDragonfly(tree: TreeStrategy): AttemptResult {
    const switchLimit = this.#switchLimit;
    const result = this.#attempt.addRequiredNodes() ? tree.selectDragonfly() : FAILURE;
    if (result.isSuccess && switchLimit !== undefined)
      switchLimit.isExceeded = switchLimit.maxLeafCount === 1 && tree.countLeavesInUse() > 1;
    return result;
  }

  /** A job with a node range lowers its node count until it meets `--switches` (recording: place-few-switches). */
  #selectInTree(tree: TreeStrategy, isFirstAttempt: boolean, maxNodes: number): AttemptResult {
    const attempt = this.#attempt;
    const switchLimit = this.#switchLimit;
    for (let preferredNodes = this.#preferredNodes; attempt.addRequiredNodes();) {
      const result = tree.select();
      if (!result.isSuccess || switchLimit === undefined) return result;
      switchLimit.isExceeded = tree.countLeavesInUse() > switchLimit.maxLeafCount;
      if (!switchLimit.isExceeded || preferredNodes <= this.#minNodes) return result;
      attempt.begin(isFirstAttempt, this.#minNodes, --preferredNodes, maxNodes);
    }
    return FAILURE;
  }

  /** False if the nodes have fewer free units than some GRES total, so that no retry can succeed. */
  #hasFreeGresTotals(): boolean {
    const { request, table } = this.#attempt;
    for (let i = 0; request.hasGresTotal && i < request.gres.length; i++) {
      let totalCount = 0;
      let maxCount = 0;
      for (let node = table.nodes.findNext(0), end = 0; node >= 0; node = table.nodes.findNext(end)) {
        end = table.findRangeEnd(node);
        const { freeCount } = table.get(node).gres[i];
        totalCount += (end - node) * freeCount;
        maxCount = Math.max(maxCount, freeCount);
      }
      if (Math.min(totalCount, maxCount * this.#getNodeBound()) < request.gres[i].total) return false;
    }
    return true;
  }
}
