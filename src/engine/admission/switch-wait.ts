// --switches: for a limited time, a job accepts only nodes that are under few enough leaf switches.

import { type Instant, UNLIMITED } from '../../model/units.ts';
import type { SwitchLimit } from '../placement/request/selection-options.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';

export function hasSwitchLimit({ cluster }: State, { request }: Job): boolean {
  return request.resources.switches !== undefined && cluster.hardware.hasSwitchTree;
}

/** Starts the wait at `time`, unless it has started. */
export function startSwitchWait(state: State, job: Job, time: Instant): void {
  const { switches } = job.request.resources;
  const { max_switch_wait } = state.cluster.params;
  if (switches === undefined || job.switchWaitEnd !== undefined) return;
  state.modifySchedulingFields(job).switchWaitEnd =
    time + Math.min(switches.waitSec ?? max_switch_wait, max_switch_wait);
}

/** The limit for one trial of the job, if it has `--switches`. Its first trial starts the wait. */
export function createSwitchLimit(state: State, job: Job): SwitchLimit | undefined {
  if (!hasSwitchLimit(state, job)) return undefined;
  startSwitchWait(state, job, state.now);
  const hasWaited = state.clock.hasReached(job.switchWaitEnd as Instant);
  return {
    maxLeafCount: hasWaited ? UNLIMITED : (job.request.resources.switches?.count as number),
    get isExceeded() {
      return job.exceedsSwitchCount;
    },
    set isExceeded(isExceeded) {
      if (isExceeded !== job.exceedsSwitchCount) state.modifySchedulingFields(job).exceedsSwitchCount = isExceeded;
    },
  };
}
