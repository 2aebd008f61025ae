// What would have started a job sooner: the first time at which the model starts a variant of it, if every other job
// runs as recorded.

import { isSameCause, type JobVariant, type PendingRecord, type PinnedReplay } from '../../engine/query.ts';
import type { RecordedAttempt } from '../../model/job-log.ts';
import { type Instant, MINUTE } from '../../model/units.ts';

export interface EarlierStart {
  readonly variant: JobVariant;
  readonly start: Instant;
}

/** A smaller gain is within the scheduler's latency. */
const MIN_GAIN_SEC = 2 * MINUTE;
const MAX_OTHER_PARTITIONS = 8;
/** The time limit that is tried is the run time and this share more. */
const TIME_LIMIT_MARGIN = 0.1;

function listUserVariants(
  { start = 0, end, state }: RecordedAttempt,
  { job }: PendingRecord,
  replay: PinnedReplay,
): JobVariant[] {
  const { partitions } = replay.simulation.state.cluster.setup;
  const timeLimitMin = Math.max(1, Math.ceil((((end ?? Infinity) - start) * (1 + TIME_LIMIT_MARGIN)) / MINUTE));
  const isRuntimeKnown = state === '' || state.startsWith('COMPLETED');
  const otherPartitions = partitions.filter(
    ({ State }, index) => State === 'UP' && !job.partitionRequests.some(({ partition }) => partition === index),
  );
  return [
    ...(isRuntimeKnown && timeLimitMin < (job.timeLimitMin ?? Infinity)
      ? [{ kind: 'time-limit', timeLimitMin } as const]
      : []),
    ...otherPartitions
      .slice(0, MAX_OTHER_PARTITIONS)
      .map(({ name }) => ({ kind: 'partition', partition: name }) as const),
  ];
}

export class EarlierStartSearch {
  /** In order of start. */
  readonly earlierStarts: EarlierStart[] = [];
  readonly #attempt: RecordedAttempt;
  #variants: JobVariant[] | undefined;

  constructor(attempt: RecordedAttempt) {
    this.#attempt = attempt;
  }

  testVariants(replay: PinnedReplay): void {
    const attempt = this.#attempt;
    const { now } = replay.simulation;
    if (now < attempt.eligible || now > (attempt.start ?? -Infinity) - MIN_GAIN_SEC) return;
    // A change to an array would start its next task, and not a later one.
    const record = replay.pendingRecords.values().find(({ nextAttempt }) => nextAttempt === attempt);
    if (record === undefined || record.cause === 'unexplained' || replay.wouldStart(record)) return;
    this.#variants ??= [...listUserVariants(attempt, record, replay), { kind: 'top-priority' }];
    const { cause } = record;
    const isExemption = (variant: JobVariant): boolean => 'check' in variant && isSameCause(variant.check, cause);
    if (typeof cause === 'object' && !this.#variants.some(isExemption))
      this.#variants.push({ kind: 'exemption', check: cause });
    for (const variant of this.#variants) {
      if (!this.earlierStarts.some((found) => found.variant === variant) && replay.wouldStart(record, variant))
        this.earlierStarts.push({ variant, start: now });
    }
  }
}
