// --deadline.

import { type Instant, MINUTE, NEVER, UNLIMITED } from '../../model/units.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';

/** The last time at which the job can start and still meet its deadline, or NEVER. */
export function computeLatestStart({ deadline, timeMinMin, timeLimitMin }: Job): Instant {
  const requiredMin = timeMinMin ?? timeLimitMin ?? UNLIMITED;
  return deadline === undefined || requiredMin === UNLIMITED ? NEVER : deadline - requiredMin * MINUTE;
}

export function hasMissedDeadline({ clock }: State, job: Job): boolean {
  return job.deadline !== undefined && clock.hasReached(computeLatestStart(job) + 1);
}

/** The whole minutes from now until `deadline`. */
export function countMinutesUntil({ clock }: State, deadline: Instant): number {
  return Math.floor((deadline - clock.read()) / MINUTE);
}
