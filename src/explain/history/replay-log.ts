// Runs a pinned replay, and decides when its queue is assessed: after every change, or as often as a budget allows.

import { type Assessment, type PendingRecord, PinnedReplay, roundUp } from '../../engine/query.ts';
import type { JobLog } from '../../model/job-log.ts';
import type { Scenario } from '../../model/scenario.ts';
import { type Instant, MINUTE } from '../../model/units.ts';

export interface TimeRange {
  readonly from: Instant;
  readonly to: Instant;
}

export interface ReplayOptions extends TimeRange {
  /** The `assessmentTimes` of another replay of the same period, so that the two are sampled alike. */
  readonly fixedTimes?: readonly Instant[];
  /** Called in a second with recorded starts, while the resources that they take are still free. */
  readonly beforeStarts?: (replay: PinnedReplay) => void;
  /** Called after each assessment, which holds until the next call. */
  readonly onAssessment?: (assessments: ReadonlyMap<PendingRecord, Assessment>, replay: PinnedReplay) => void;
}

export interface ReplayResult {
  readonly replay: PinnedReplay;
  readonly assessmentTimes: readonly Instant[];
  /** The share of the changes of a non-empty queue after which it was assessed. */
  readonly assessedShare: number;
  /** The cost of the replay, in units of about 1 µs. */
  readonly workUnits: number;
}

/** A third is available at once. The rest accrues with time, so the assessments of a deep queue are evenly spaced. */
const ASSESSMENT_WORK_UNITS = 2_000_000;
const INITIAL_SHARE = 1 / 3;
/** The costs outside the assessor. */
const WORK = { run: 15, perAllocatedNode: 2, pendingRecord: 0.3 };

const NO_ASSESSMENTS: ReadonlyMap<PendingRecord, Assessment> = new Map();

export function replayLog(scenario: Scenario, log: JobLog, options: ReplayOptions): ReplayResult {
  const { from, to, fixedTimes, beforeStarts, onAssessment } = options;
  const replay = new PinnedReplay(scenario, log);
  const { assessor, pendingRecords } = replay;
  const tickSec = Math.max(MINUTE, scenario.config.PriorityCalcPeriod);
  const assessmentTimes: Instant[] = [];
  let [changeCount, recordCount] = [0, 0];
  const getWorkUnits = (): number => assessor.workUnits + WORK.pendingRecord * recordCount;
  const getAffordableTime = (): Instant =>
    from + Math.ceil(((to - from) * (getWorkUnits() / ASSESSMENT_WORK_UNITS - INITIAL_SHARE)) / (1 - INITIAL_SHARE));
  const getFixedTime = (): Instant => fixedTimes?.[assessmentTimes.length] ?? Infinity;
  for (let time = replay.nextChangeTime; time <= to;) {
    const isObserved = beforeStarts !== undefined && time >= Math.max(from, getAffordableTime());
    replay.advanceTo(time, isObserved ? () => beforeStarts(replay) : undefined);
    let nextTime = replay.nextChangeTime;
    if (time < from) nextTime = Math.min(nextTime, from);
    else if (pendingRecords.size === 0) onAssessment?.(NO_ASSESSMENTS, replay);
    else if (time < to) {
      changeCount++;
      if (fixedTimes ? time === getFixedTime() : getAffordableTime() < Math.min(nextTime, to)) {
        assessmentTimes.push(time);
        recordCount += pendingRecords.size;
        const assessments = replay.assessQueue();
        onAssessment?.(assessments, replay);
        if (assessor.isTimeDependent && fixedTimes === undefined)
          nextTime = Math.min(nextTime, roundUp(Math.max(time + 1, getAffordableTime()), tickSec));
      }
    }
    time = Math.min(nextTime, getFixedTime());
  }
  replay.finish(to);
  return {
    replay,
    assessmentTimes,
    assessedShare: changeCount === 0 ? 1 : assessmentTimes.length / changeCount,
    workUnits: replay.runs.reduce(
      (sum, { allocation }) => sum + WORK.run + WORK.perAllocatedNode * allocation.shares.length,
      getWorkUnits() + replay.singleJobAssessor.workUnits,
    ),
  };
}

/** The length of the part of `period` that is in `range`. */
export function computeOverlapSec(period: TimeRange, range: TimeRange): number {
  return Math.max(0, Math.min(period.to, range.to) - Math.max(period.from, range.from));
}
