// The starts that the model makes and the log lacks. They are the evidence for what the model lacks.

import type { Assessment, PendingRecord } from '../../engine/query.ts';
import { isLimitReason } from '../../model/job-log.ts';
import type { Instant } from '../../model/units.ts';
import { memoize } from '../../util/memoize.ts';
import { findPartitionPoint } from '../../util/search.ts';
import type { TimeRange } from './replay-log.ts';

/** An interval in which the model starts a job on `start.nodes`, and Slurm did not. */
export interface MissedStart extends TimeRange, Required<Omit<Assessment, 'cause'>> {
  readonly record: PendingRecord;
  /** The unexplained wait that it represents. */
  readonly waitSec: number;
  /** The Reasons of limits that accounting received for the job, or for any task of its array. */
  readonly limitReasons: ReadonlySet<string>;
}

const MAX_SAMPLE_COUNT = 20_000;
const REASON_WEIGHTS = { matching: 2, other: 0.4 };

export class MissedStartCollector {
  #missedStarts: MissedStart[] = [];
  #openStarts: Omit<MissedStart, 'to'>[] = [];
  readonly #getLimitReasons = memoize(
    ({ attempts }: PendingRecord) => new Set(attempts.map(({ reason = '' }) => reason).filter(isLimitReason)),
  );

  addAssessments(assessments: Iterable<readonly [PendingRecord, Assessment]>, now: Instant): void {
    this.#closeIntervals(now);
    for (const [record, { start, partitionRequest }] of assessments) {
      if (start === undefined) continue;
      const limitReasons = this.#getLimitReasons(record);
      this.#openStarts.push({
        from: now,
        record,
        start,
        partitionRequest,
        waitSec: record.pendingCount,
        limitReasons,
      });
    }
  }

  /** In order of time. Call it after the replay, which decides last which delays were only the scheduler's latency. */
  listMissedStarts(end: Instant): MissedStart[] {
    this.#closeIntervals(end);
    const missedStarts = this.#missedStarts.filter(
      ({ record: { periods }, from }) =>
        periods[findPartitionPoint(periods.length, (index) => periods[index].to > from)]?.cause === 'unexplained',
    );
    return missedStarts.length > MAX_SAMPLE_COUNT ? sampleByWait(missedStarts) : missedStarts;
  }

  /** Until then, `waitSec` is the number of jobs. */
  #closeIntervals(to: Instant): void {
    for (const open of this.#openStarts)
      this.#missedStarts.push({ ...open, to, waitSec: open.waitSec * (to - open.from) });
    this.#openStarts = [];
  }
}

export function sumWaitSec(items: readonly { readonly waitSec: number }[]): number {
  return items.reduce((sum, { waitSec }) => sum + waitSec, 0);
}

/** A systematic sample, in which each item also has the wait of the omitted ones before it. */
function sampleByWait(missedStarts: readonly MissedStart[]): MissedStart[] {
  const stepSec = sumWaitSec(missedStarts) / MAX_SAMPLE_COUNT;
  let waitSec = 0;
  return missedStarts.flatMap((missedStart) => {
    waitSec += missedStart.waitSec;
    if (waitSec < stepSec) return [];
    const sample = { ...missedStart, waitSec };
    waitSec = 0;
    return sample;
  });
}

/** How far the recorded Reasons support a limit with the Reason `code`, or without `code` a cause other than a limit. */
export function getReasonWeight({ limitReasons, record }: MissedStart, code?: string): number {
  const [{ job, start, reason }] = record.attempts;
  // Accounting may not receive the Reason of an array until one of its tasks has started.
  const canHaveReason = reason !== undefined && (job.task === undefined || start !== undefined);
  if (limitReasons.size === 0 && (code === undefined || !canHaveReason)) return 1;
  return code !== undefined && limitReasons.has(code) ? REASON_WEIGHTS.matching : REASON_WEIGHTS.other;
}
