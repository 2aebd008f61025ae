// A pending job with one thing changed, to find what would have started it sooner.

import type { LimitCheck } from '../config/applicable-limits.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { restoreRequest } from '../snapshot/restored-request.ts';
import type { Job } from '../state/job.ts';
import { type State, TOP_PRIORITY } from '../state/state.ts';
import { filterRequest } from '../submission/filter.ts';
import { isSameCause } from './wait-cause.ts';

export type JobVariant =
  | { readonly kind: 'time-limit'; readonly timeLimitMin: number }
  | { readonly kind: 'partition'; readonly partition: string }
  | { readonly kind: 'exemption'; readonly check: LimitCheck }
  | { readonly kind: 'top-priority' };

function omitCheck(request: PartitionRequest, check: LimitCheck): PartitionRequest {
  const { limits } = request;
  const [preSelectChecks, postSelectChecks] = [limits.preSelectChecks, limits.postSelectChecks].map((checks) =>
    checks.filter((other) => !isSameCause(other, check)),
  );
  return { ...request, limits: { ...limits, preSelectChecks, postSelectChecks } };
}

/** The copy is not part of `state`. */
export function createVariantJob({ cluster }: State, original: Job, variant: JobVariant): Job {
  const job = original.copy();
  if (variant.kind === 'time-limit') job.timeLimitMin = variant.timeLimitMin;
  if (variant.kind === 'top-priority') job.fixedPriority = TOP_PRIORITY;
  if (variant.kind === 'exemption')
    job.partitionRequests = job.partitionRequests.map((request) => omitCheck(request, variant.check));
  if (variant.kind === 'partition') {
    const { limits } = job.partitionRequests[0];
    const request = filterRequest(cluster, { ...job.request, partitions: [variant.partition] }, limits.user);
    const restored = 'resources' in request ? restoreRequest(cluster, job.submission.spec.user, request) : undefined;
    // The site's rules may reject the job there, and the user may have no association for that partition.
    job.partitionRequests = restored?.caveats.length === 0 ? restored.partitionRequests : [];
    job.priorityCalculation = undefined;
  }
  return job;
}
