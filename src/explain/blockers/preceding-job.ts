// Why one job precedes another in the queue.

import {
  compareShares,
  findPrecedenceCause,
  getJobRef,
  type QueueEntry,
  type ReadonlyState,
} from '../../engine/query.ts';
import type { PrecedingJob } from '../blocker.ts';

export function describePrecedingJob(state: ReadonlyState, preceding: QueueEntry, own: QueueEntry): PrecedingJob {
  const cause = findPrecedenceCause(state, preceding, own);
  const [ownAssociation, precedingAssociation] = [own, preceding].map(
    ({ partitionRequest }) => partitionRequest.limits.association,
  );
  return {
    job: getJobRef(preceding.job),
    user: preceding.job.submission.spec.user,
    partition: state.cluster.setup.partitions[preceding.partitionRequest.partition].name,
    priority: preceding.getPriority(state),
    ownPriority: own.getPriority(state),
    ...cause,
    shares:
      cause.by === 'fair-share' && ownAssociation && precedingAssociation
        ? compareShares(state, ownAssociation, precedingAssociation)
        : undefined,
  };
}
