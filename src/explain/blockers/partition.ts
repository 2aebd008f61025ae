// The rules of a partition that a job violates.

import {
  type CompiledConfig,
  getRuleReason,
  type Job,
  listPartitionViolations,
  type PartitionRequest,
} from '../../engine/query.ts';
import type { Derivation, PartitionViolation } from '../../model/rejection.ts';
import type { Blocker } from '../blocker.ts';

export function findPartitionRuleBlockers(
  cluster: CompiledConfig,
  job: Job,
  partitionRequest: PartitionRequest,
): Blocker[] {
  return listPartitionViolations(cluster, job, partitionRequest).map((violation) =>
    createViolationBlocker(cluster, job, partitionRequest, violation),
  );
}

export function createViolationBlocker(
  cluster: CompiledConfig,
  job: Job,
  partitionRequest: PartitionRequest,
  violation: PartitionViolation,
): Blocker {
  const derivation =
    violation.rule === 'MaxTime' ? findDefaultTime(cluster, job, violation.requested) : violation.derivation;
  return {
    cause: 'partition-rule',
    lasting: true,
    reason: getRuleReason(cluster, partitionRequest, violation.rule),
    ...violation,
    derivation,
  };
}

/** Defined if `timeLimitMin` is the DefaultTime that the job got for lack of `--time`. */
export function findDefaultTime(
  cluster: CompiledConfig,
  job: Job,
  timeLimitMin: number | undefined,
): Derivation | undefined {
  const { name, DefaultTime: value } = cluster.setup.partitions[job.firstListedPartition];
  if (job.request.timeLimitMin !== undefined || value === undefined || value !== timeLimitMin) return undefined;
  return { kind: 'default-time', setting: `partitions.${name}.DefaultTime`, minutes: value };
}
