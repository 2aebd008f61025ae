// A log has the time at which a job became eligible, but no column for what it waited for until then.

import type { EligibilityCause, JobLog, RecordedAttempt, RecordedSubmission } from '../../model/job-log.ts';
import { getRequeueDelaySec, type Setup } from '../../model/scenario.ts';
import { type Instant, MINUTE } from '../../model/units.ts';
import { findPartitionPoint } from '../../util/search.ts';

const CAUSE_BY_REASON: Readonly<Record<string, EligibilityCause>> = {
  BeginTime: 'begin-time',
  Dependency: 'dependency',
  DependencyNeverSatisfied: 'dependency',
  JobArrayTaskLimit: 'throttle',
  JobHeldAdmin: 'hold',
  JobHeldUser: 'hold',
};

/** slurmctld tests a dependency in the pass that follows the end of a job. */
const MAX_DEPENDENCY_DELAY_SEC = 5;

export class EligibilityCauses {
  readonly #log: JobLog;
  /** From a requeue to the new begin time. */
  readonly #requeueDelaySec: number;
  /** By user, in ascending order. */
  #endTimes: Map<string, Instant[]> | undefined;

  constructor(log: JobLog, setup: Setup) {
    this.#requeueDelaySec = getRequeueDelaySec(setup) + 1;
    this.#log = log;
  }

  /** In order of reliability: a requeue, the recorded Reason, the command line, and the end of another job. */
  find({ user, throttle }: RecordedSubmission, attempt: RecordedAttempt): EligibilityCause | 'ineligible' {
    const { previous, submit, eligible, reason = '', request } = attempt;
    if (previous !== undefined && eligible - submit <= this.#requeueDelaySec + MINUTE) return 'begin-time';
    if (Object.hasOwn(CAUSE_BY_REASON, reason)) return CAUSE_BY_REASON[reason];
    if (request.eligibilityCause !== undefined) return request.eligibilityCause;
    if (throttle !== undefined) return 'throttle';
    // Without `sacct -D`, this delay is all that shows of a requeue.
    if (eligible - submit === this.#requeueDelaySec) return 'begin-time';
    return this.#followsJobEnd(user, eligible) ? 'dependency' : 'ineligible';
  }

  #followsJobEnd(user: string, time: Instant): boolean {
    this.#endTimes ??= new Map(
      Array.from(
        Map.groupBy(this.#log.submissions, (submission) => submission.user),
        ([name, submissions]) => [
          name,
          submissions.flatMap(({ attempts }) => attempts.flatMap(({ end }) => end ?? [])).sort((a, b) => a - b),
        ],
      ),
    );
    const ends = this.#endTimes.get(user) ?? [];
    return ends[findPartitionPoint(ends.length, (index) => ends[index] >= time - MAX_DEPENDENCY_DELAY_SEC)] <= time;
  }
}
