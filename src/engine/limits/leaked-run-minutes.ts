// TRES run time that Slurm fails to release when a job ends. It accumulates in `leakedRunSec`, and counts against
// GrpTRESRunMins permanently.

import { MINUTE, NEVER } from '../../model/units.ts';
import type { RunningJob } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { computeRemainingSec, getCommittedSec } from './measures.ts';

/** To be called when the job ends, before it is subtracted from its usage counters. */
export function leakRunMinutes(state: State, job: RunningJob): void {
  const { isMultifactor } = state.cluster.weights;
  // No tick counts down the minutes of a job that is CONFIGURING.
  if (
    job.run.isConfiguring ? isMultifactor : job.runMinutesCountdownEnd < state.decay.tickAt && job.run.accumulatesUsage
  )
    leakAfterCountdown(state, job);
  else if (!job.run.accumulatesUsage && !state.cluster.behaviours.basicPriorityReleasesRunMinutes)
    leakUnderBasicPriority(state, job);
}

/**
 * Ticks stop the countdown at `runMinutesCountdownEnd`, and the job's end releases only the time after the last tick.
 * The time in between leaks (recording: limit-minutes-past-soft-limit).
 */
function leakAfterCountdown(state: State, job: RunningJob): void {
  const leakedSec = computeRemainingSec(state, job) - computeRemainingSec(state, job, NEVER);
  for (const counterId of job.run.partitionRequest.limits.counterIds) {
    const usage = state.modifyUsage(counterId);
    usage.leakedRunSec = job.run.allocation.tres.map(
      (amount, tresIndex) => (usage.leakedRunSec?.[tresIndex] ?? 0) + amount * leakedSec,
    );
  }
}

/**
 * priority/basic releases the time limit without the UsageFactor that was charged, and releases nothing in a
 * partition's QOS (recording: limit-basic-strands-minutes).
 */
function leakUnderBasicPriority(state: State, job: RunningJob): void {
  const { allocation, partitionRequest } = job.run;
  const { counterIds, qosCounterIds, qosGroupCounters } = partitionRequest.limits;
  const ownQosCounterIds = Object.values(qosCounterIds);
  for (const [counterIndex, counterId] of counterIds.entries()) {
    // `counterIds` lists the counters of each QOS first, and then those of the associations.
    const isReleased =
      ownQosCounterIds.includes(counterId) || counterIndex >= ownQosCounterIds.length * qosGroupCounters.length;
    const committedSec = getCommittedSec(state, counterId);
    const usage = state.modifyUsage(counterId);
    usage.leakedRunSec = allocation.tres.map((amount, tresIndex) => {
      const releasedSec =
        isReleased && amount > 0 ? Math.min(committedSec[tresIndex], amount * job.timeLimitMin * MINUTE) : 0;
      return (usage.leakedRunSec?.[tresIndex] ?? 0) + amount * computeRemainingSec(state, job) - releasedSec;
    });
  }
}
