// Blockers that make a job ineligible: a hold, a revoked QOS, a dependency, an array's throttle, a begin time, or a
// reservation that has not started.

import {
  type EligibilityObstacle,
  findReservation,
  isRunning,
  type Job,
  type JobSubmission,
  listEligibilityObstacles,
  type QueryContext,
  type Reservation,
} from '../../engine/query.ts';
import type { Reason, ReasonCode } from '../../model/reason.ts';
import type { Instant } from '../../model/units.ts';
import { type Blocker, type BlockerDetails, isLasting } from '../blocker.ts';
import { listHolderRefs, listHolders } from '../jobs.ts';
import { type AwaitedJobResolver, findDependencyBlockers } from './dependencies.ts';

const HOLD_SOURCE_BY_REASON: Partial<Record<ReasonCode, BlockerDetails['hold']['by']>> = {
  JobHeldAdmin: 'admin',
  BadConstraints: 'scheduler',
  ReservationDeleted: 'reservation',
};

function createThrottleBlocker({ members, maxRunningCount, runningCount }: JobSubmission, reason: Reason): Blocker {
  const holders = listHolders(members.filter(isRunning), () => 1);
  const amounts = { limit: maxRunningCount, used: runningCount, requested: 1, heldBy: listHolderRefs(holders) };
  return { cause: 'throttle', lasting: false, reason, ...amounts, holders };
}

function createObstacleBlocker(context: QueryContext, job: Job, { kind: cause, reason }: EligibilityObstacle): Blocker {
  const { state } = context;
  const { submission } = job;
  switch (cause) {
    case 'hold': {
      const limitFields = reason.note?.kind === 'requeue-limit' && {
        setting: 'config.MaxBatchRequeue',
        limit: state.cluster.config.MaxBatchRequeue,
      };
      return { cause, lasting: true, reason, by: HOLD_SOURCE_BY_REASON[reason.code] ?? 'user', ...limitFields };
    }
    case 'qos-revoked': {
      const { qos } = job.partitionRequests[0].limits;
      return { cause, lasting: true, reason, setting: `users.${submission.spec.user}.QOS`, qos: qos.name };
    }
    case 'throttle':
      return context.memoize(submission, cause, () => createThrottleBlocker(submission, reason));
    case 'begin-time':
      return {
        cause,
        lasting: false,
        reason,
        until: job.beginTime as Instant,
        isRequeued: job.requeuedRuns.length > 0,
      };
    case 'reservation-inactive': {
      const { name, start } = findReservation(state, job.request.reservation) as Reservation;
      return { cause, lasting: false, reason, name, start };
    }
  }
}

/** In the order in which Slurm tests them: the dependency follows the obstacles that only a command removes. */
export function findEligibilityBlockers(
  context: QueryContext,
  job: Job,
  resolveAwaited: AwaitedJobResolver,
): Blocker[] {
  const blockers = listEligibilityObstacles(context.state, job).map((obstacle) =>
    createObstacleBlocker(context, job, obstacle),
  );
  return blockers.toSpliced(
    blockers.filter(isLasting).length,
    0,
    ...findDependencyBlockers(context, job, resolveAwaited),
  );
}
