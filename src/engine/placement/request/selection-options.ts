import type { NodeIndex } from '../../../model/cluster.ts';
import { UNLIMITED } from '../../../model/units.ts';
import type { NodeSet } from '../../common/node-set.ts';

/**
 * By node, the `rankedGpuCount` of a failed trial. Slurm leaves it in the node's weight, so the next first-fit trial
 * starts with the nodes that provided no GPUs, and continues with those that provided most
 * (recording: backfill-first-fit-after-failure).
 */
export type TrialGpuCounts = ReadonlyMap<NodeIndex, number>;

/** `--switches`. */
export interface SwitchLimit {
  /** The maximum number of leaf switches; UNLIMITED once the job has waited long enough. */
  readonly maxLeafCount: number;
  /**
   * Job state that topology/tree updates: whether its last selection used more leaves. While it is set, a selection by
   * any other strategy is rejected too (recording: backfill-busy-nodes-and-switches).
   */
  isExceeded: boolean;
}

/** The inputs of a selection other than the SelectionRequest. */
export interface SelectionOptions {
  user: number;
  /** The maximum from MaxNodes and limits; may be UNLIMITED. */
  maxNodes: number;
  /** Nodes that a limit on distinct nodes has already counted. */
  countedNodes: NodeSet | undefined;
  /** The nodes that the job could have in this attempt if they were idle, if fewer than its candidates. */
  eligibleNodes: NodeSet | undefined;
  switchLimit: SwitchLimit | undefined;
  /** The nodes of a FLEX reservation, which come before all others. */
  preferredNodes: NodeSet | undefined;
  /** These come after all others, whatever their Weight. */
  poweredDownNodes: NodeSet | undefined;
  /**
   * In backfill's trial at the current time: the nodes that are COMPLETING, which rank last within their
   * Weight (recording: backfill-avoids-completing-nodes).
   */
  completingNodes: NodeSet | undefined;
  /** bf_busy_nodes, in backfill's trials at future times. */
  prefersBusyNodes: boolean;
  /**
   * With `prefersBusyNodes`: the nodes that are idle at the current time, which Slurm uses even in a trial at a future
   * time.
   */
  idleNodes: NodeSet | undefined;
  /** Set if the previous trial failed. */
  previousTrialGpus: TrialGpuCounts | undefined;
  /**
   * Backfill's search for a start time, which ignores user exclusivity and the memory that CPU rounding adds
   * (recording: place-backfill-memory).
   */
  isBackfillTrial: boolean;
  /** Restricts the selection to this index of `SelectionRequest.alternatives`. */
  alternative: number | undefined;
}

/** All options objects have every field in the same order, which keeps property access monomorphic in V8. */
export function createSelectionOptions(overrides: Partial<SelectionOptions>): SelectionOptions {
  return {
    user: 0,
    maxNodes: UNLIMITED,
    countedNodes: undefined,
    eligibleNodes: undefined,
    switchLimit: undefined,
    preferredNodes: undefined,
    poweredDownNodes: undefined,
    completingNodes: undefined,
    prefersBusyNodes: false,
    idleNodes: undefined,
    previousTrialGpus: undefined,
    isBackfillTrial: false,
    alternative: undefined,
    ...overrides,
  };
}
