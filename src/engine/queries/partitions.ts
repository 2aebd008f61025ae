// The rules of a partition that a job violates.

import type { PartitionViolation } from '../../model/rejection.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { getTestedLimitMin } from '../config/partition-rules.ts';
import type { Job } from '../state/job.ts';
import { describeViolation, listViolatedRules } from '../submission/partition-violations.ts';
import { getShortestLimitMin } from './jobs.ts';

/** In the order in which Slurm tests them, for the shortest time limit of `job`. */
export function listPartitionViolations(
  cluster: CompiledConfig,
  job: Job,
  partitionRequest: PartitionRequest,
): PartitionViolation[] {
  const timeLimitMin = getTestedLimitMin(job, getShortestLimitMin(cluster, job));
  return listViolatedRules(cluster, partitionRequest, job.request, timeLimitMin).map((rule) =>
    describeViolation(cluster, partitionRequest, rule, job.request, timeLimitMin),
  );
}
