// Finds what blocks each pending job at one time, with the schedulers' own rules. It starts no job.
//
// Each job is assessed against the recorded state. One that the model would start takes nothing from the others, so
// an error of the model cannot become the explanation of another wait.

import { isBackfillEnabled } from '../../model/config.ts';
import { LimitChecker } from '../admission/limit-checker.ts';
import { listPreemptableJobs } from '../admission/preemption.ts';
import { createEntries, QueueEntry } from '../admission/queue-entry.ts';
import type { StartFailure } from '../admission/start-failure.ts';
import { MAINTENANCE, NONE, PRIORITY } from '../common/reasons.ts';
import type { LimitCheck } from '../config/applicable-limits.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { getExitTime } from '../jobs/lifecycle.ts';
import { getUsedAmount } from '../limits/measures.ts';
import { BackfillCycle } from '../scheduler/backfill/cycle.ts';
import { FutureUsage } from '../scheduler/backfill/future-usage.ts';
import { NodeSpaceMap } from '../scheduler/backfill/node-space-map.ts';
import { StartSearch } from '../scheduler/backfill/start-search.ts';
import { WillRunTest } from '../scheduler/backfill/will-run-test.ts';
import { MainPass } from '../scheduler/main-pass.ts';
import { sortEntries } from '../scheduler/queue-order.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { type PossibleStart, StartProbe } from './start-probe.ts';
import type { WaitCause } from './wait-cause.ts';

export interface Assessment {
  readonly cause: WaitCause;
  readonly partitionRequest: PartitionRequest;
  /** For `unexplained`, how the model starts the job. */
  readonly start?: PossibleStart;
}

/** The costs other than those of the attempts, in work units of about 1 µs. */
const WORK = { assessment: 20, entry: 4, search: 20, searchPerRunningJob: 0.5 };

export class QueueAssessor {
  /** Whether the last assessment can change with time alone. */
  isTimeDependent = false;
  #workUnits = 0;
  readonly #state: State;
  readonly #probe: StartProbe;
  readonly #mainPass: MainPass;
  readonly #backfill: BackfillCycle;

  constructor(state: State) {
    const limits = new LimitChecker(state);
    const map = new NodeSpaceMap(state);
    const probe = new StartProbe(state);
    const search = new StartSearch(state, limits, probe, map, new WillRunTest(state, new FutureUsage(state)));
    this.#state = state;
    this.#probe = probe;
    this.#mainPass = new MainPass(state, limits, probe);
    this.#backfill = new BackfillCycle(state, limits, map, search);
  }

  get workUnits(): number {
    return this.#workUnits + this.#probe.workUnits;
  }

  /** `jobs` are the eligible jobs. The result has an assessment of each, in queue order. */
  assessJobs(jobs: readonly Job[]): Map<Job, Assessment> {
    const state = this.#state;
    const entries = sortEntries(
      state,
      jobs.flatMap((job) => createEntries(state, job, QueueEntry)),
    );
    this.#workUnits += WORK.assessment + WORK.entry * entries.length;
    this.#probe.clearCache();
    this.#probe.possibleStarts.clear();
    const results = entries.map(
      (entry): Assessment => ({ cause: this.#testAlone(entry), partitionRequest: entry.partitionRequest }),
    );
    const hasFittingEntry = results.some(({ cause }) => cause === 'unexplained');
    this.isTimeDependent = hasFittingEntry || state.cluster.hasBudgets || state.reservations.length > 0;
    // The main pass would hold an impossible job.
    this.#runMainPass(entries.filter((_, index) => results[index].cause !== 'impossible'));
    const outrankedJobs = new Set(jobs.filter(({ reason }) => reason === PRIORITY));
    if (hasFittingEntry && isBackfillEnabled(state.cluster.config)) this.#runBackfill(entries, results);

    const assessments = new Map<Job, Assessment>();
    for (const [index, entry] of entries.entries()) {
      const { job, partitionRequest } = entry;
      let result = results[index];
      if (result.cause === 'unexplained') {
        const start = this.#probe.possibleStarts.get(entry);
        result = { cause: start ? 'unexplained' : 'priority', partitionRequest, start };
      } else if (result.cause === 'busy' && outrankedJobs.has(job)) {
        result = { cause: 'priority', partitionRequest };
      }
      const previous = assessments.get(job);
      if (previous === undefined || getRank(result.cause) > getRank(previous.cause)) assessments.set(job, result);
    }
    for (const job of jobs)
      if (!assessments.has(job)) assessments.set(job, { cause: 'denied', partitionRequest: job.partitionRequests[0] });
    return assessments;
  }

  /** What blocks `entry` if it is first in the queue. */
  #testAlone(entry: QueueEntry): WaitCause {
    const state = this.#state;
    const probe = this.#probe;
    const { job } = entry;
    const { kind, reason } = probe.run(entry, job.timeMinMin ?? job.timeLimitMin, state.availableNodes) as StartFailure;
    const start = probe.possibleStarts.get(entry);
    if (start !== undefined) return start.needsPreemption && this.#isInGraceTime(entry) ? 'busy' : 'unexplained';
    if (kind === 'limit') return findCheck(state, entry, reason);
    if (kind !== 'unavailable') return kind;
    const { candidates } = entry.partitionRequest.selection;
    return reason === MAINTENANCE || state.availableNodes.includesAll(candidates) ? 'reserved' : 'unavailable';
  }

  /** Whether the log ends a job that `entry` may preempt within its GraceTime. */
  #isInGraceTime({ job, partitionRequest }: QueueEntry): boolean {
    const state = this.#state;
    return listPreemptableJobs(state, job, partitionRequest).some((other) => {
      const { limits, partition } = other.run.partitionRequest;
      const graceSec = Math.max(limits.qos.GraceTime, state.cluster.setup.partitions[partition].GraceTime);
      return graceSec > 0 && getExitTime(other) <= state.now + graceSec;
    });
  }

  /** Leaves in `possibleStarts` the entries that the pass would start. */
  #runMainPass(entries: readonly QueueEntry[]): void {
    const state = this.#state;
    const { possibleStarts } = this.#probe;
    possibleStarts.clear();
    state.passNumber++;
    for (const { job } of entries) state.setReason(job, NONE);
    this.#mainPass.run(entries, true);
  }

  /** Adds to `possibleStarts`. The cycle stops after the last entry that fits, since no other can start. */
  #runBackfill(entries: readonly QueueEntry[], results: readonly Assessment[]): void {
    const state = this.#state;
    const { possibleStarts } = this.#probe;
    const { params } = state.cluster;
    const lastIndex = entries.findLastIndex(
      (entry, index) => results[index].cause === 'unexplained' && !possibleStarts.has(entry),
    );
    const backfillQueue = entries.slice(0, lastIndex + 1).filter((entry) => !possibleStarts.has(entry));
    if (backfillQueue.length === 0) return;
    // A cycle can overwrite the time limit of a NoReserve job, and the log has the real one.
    const timeLimits = backfillQueue.map(({ job }) => job.timeLimitMin);
    state.passNumber++;
    this.#backfill.run(backfillQueue);
    for (const [index, { job }] of backfillQueue.entries())
      if (job.timeLimitMin !== timeLimits[index]) state.modifyJob(job).timeLimitMin = timeLimits[index];
    const searchCount = Math.min(backfillQueue.length, params.bf_max_job_test);
    this.#workUnits += searchCount * (WORK.search + WORK.searchPerRunningJob * state.runningJobs.size);
  }
}

/** A job in several partitions has the cause of the one in which it is closest to a start. */
function getRank(cause: WaitCause): number {
  if (typeof cause === 'object') return 2;
  if (cause === 'unexplained') return 4;
  if (cause === 'busy' || cause === 'priority') return 3;
  return cause === 'denied' || cause === 'impossible' ? 0 : 1;
}

/** Several limits can have one Reason, such as GrpTRES at each level of the account tree. The fullest one is returned. */
function findCheck(state: State, { partitionRequest }: QueueEntry, reason: StartFailure['reason']): LimitCheck {
  const { preSelectChecks, postSelectChecks, nodeCountCheck } = partitionRequest.limits;
  const getHeadroom = (check: LimitCheck): number => {
    const requested = check.tres < 0 ? 1 : partitionRequest.tres[check.tres];
    return requested === 0 ? Infinity : check.max - getUsedAmount(state, check) - requested;
  };
  const checks = [...preSelectChecks, ...postSelectChecks].filter((check) => check.reason === reason);
  return checks.sort((a, b) => getHeadroom(a) - getHeadroom(b))[0] ?? nodeCountCheck;
}
