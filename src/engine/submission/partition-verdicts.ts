// How the submit-time tests of a job's partitions combine into one result.
//
// Each partition gets a verdict, in the order of the job's list. Testing a partition writes to the job's record, so it
// matters which ones are tested: none is after the result is decided. EnforcePartLimits selects the rule.
//
// - NO: the first partition in which the job could ever run decides. If there is none, the last one tested does.
// - ANY: the same, but a partition whose limits or state exclude the job is not tested.
// - ALL: a partition that excludes the job rejects it, unless it is only DOWN. Otherwise the last partition that accepts
//   the job decides. If the job has to wait for nodes before any has accepted it, that decides at once.

import type { Config } from '../../model/config.ts';
import type { FailureKind } from '../admission/start-failure.ts';
import { NONE, PARTITION_CONFIG, PARTITION_DOWN, PARTITION_NODE_LIMIT, type StoredReason } from '../common/reasons.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import type { PartitionRequest } from '../config/partition-request.ts';

export interface PartitionVerdict {
  readonly request: PartitionRequest;
  /** Why the partition's limits or state exclude the job, or NONE. */
  readonly partitionReason: StoredReason;
  readonly status: FailureKind | 'runnable' | 'untested';
  /** sbatch's extra line for the failure. */
  readonly message: string | undefined;
}

export type SubmitResult = FailureKind | 'runnable' | 'partition-down';

interface CombiningRule {
  /** Whether a partition that excludes the job for `partitionReason`, or for NONE, is tested. */
  isTested(partitionReason: StoredReason, cluster: CompiledConfig): boolean;
  /** Whether no further partition is needed. `last` is the last of `verdicts`. */
  isDecided(last: PartitionVerdict, verdicts: readonly PartitionVerdict[]): boolean;
  combine(last: PartitionVerdict, verdicts: readonly PartitionVerdict[]): SubmitResult;
}

export function wasTested({ status }: PartitionVerdict): boolean {
  return status !== 'untested';
}

function isDenied({ status }: PartitionVerdict): boolean {
  return status === 'denied' || status === 'untested';
}

function canEverRun(verdict: PartitionVerdict): boolean {
  return verdict.status !== 'impossible' && !isDenied(verdict);
}

function waitsForNodes({ status }: PartitionVerdict): boolean {
  return status === 'busy' || status === 'reserved';
}

function isAccepting(verdict: PartitionVerdict): boolean {
  return verdict.partitionReason === PARTITION_DOWN || (canEverRun(verdict) && !waitsForNodes(verdict));
}

/** A partition that is DOWN hides every status except those that leave a Reason of their own. */
function getResult({ status, partitionReason }: PartitionVerdict): SubmitResult {
  const hasOwnReason = status === 'limit' || status === 'licenses' || status === 'unavailable';
  if (partitionReason === PARTITION_DOWN && !hasOwnReason) return 'partition-down';
  return status === 'untested' ? 'denied' : status;
}

/** An untested partition has a say only if it is the last one and is DOWN. */
function combineFirstUsable(last: PartitionVerdict, verdicts: readonly PartitionVerdict[]): SubmitResult {
  if (wasTested(last) || last.partitionReason === PARTITION_DOWN) return getResult(last);
  return verdicts.findLast(wasTested)?.status === 'impossible' ? 'impossible' : 'denied';
}

export const COMBINING_RULES: Record<Config['EnforcePartLimits'], CombiningRule> = {
  NO: {
    isTested: (reason, { behaviours }) =>
      !behaviours.oversizedJobsPend || (reason !== PARTITION_CONFIG && reason !== PARTITION_NODE_LIMIT),
    isDecided: canEverRun,
    combine: combineFirstUsable,
  },
  ANY: {
    isTested: (reason) => reason === NONE,
    isDecided: canEverRun,
    combine: combineFirstUsable,
  },
  ALL: {
    isTested: (reason) => reason === NONE || reason === PARTITION_DOWN,
    isDecided: (last, verdicts) => isDenied(last) || (waitsForNodes(last) && !verdicts.some(isAccepting)),
    combine: (last, verdicts) => (isDenied(last) ? 'denied' : getResult(verdicts.findLast(isAccepting) ?? last)),
  },
};
