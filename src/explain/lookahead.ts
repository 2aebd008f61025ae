// Runs a simulation ahead until the given jobs have started and can no longer be requeued.

import { findLiveJob, findSubmission, type ReadonlyState, type Simulation } from '../engine/query.ts';
import type { Caveat } from '../model/caveat.ts';
import type { NodeIndex } from '../model/cluster.ts';
import type { Event } from '../model/command.ts';
import type { JobRecord, Outcome, Run } from '../model/outcome.ts';
import type { JobRef } from '../model/request.ts';
import type { Instant } from '../model/units.ts';
import { type Approximation, approximateStarts } from './approximate-starts.ts';
import { compareRefs, getJobKey } from './jobs.ts';
import { WorkBudget } from './work-budget.ts';

type CommandKind = Event['command']['kind'];

const COMMANDS_THAT_REQUEUE_ENDED: readonly CommandKind[] = ['requeue', 'requeuehold'];
const COMMANDS_THAT_REQUEUE_RUNNING: readonly CommandKind[] = [
  ...COMMANDS_THAT_REQUEUE_ENDED,
  'update-nodes',
  'reconfigure',
];

/** -1 if no event has one of `kinds`. */
function findLastEventTime(events: readonly Event[], kinds: readonly CommandKind[]): Instant {
  return events
    .filter(({ command }) => kinds.includes(command.kind))
    .reduce((latest, event) => Math.max(latest, 'at' in event ? event.at : Infinity), -1);
}

/** Detects, as a simulation advances, when none of the submitted jobs in `refs` can be pending any more. */
export class WaitMonitor {
  readonly #state: ReadonlyState;
  readonly #refs: readonly JobRef[];
  /** The last time at which an event can requeue a running job, and an ended one. */
  readonly #lastRequeueTime: { readonly running: Instant; readonly ended: Instant };
  #doneCount = 0;

  constructor({ state, scenario: { events } }: Simulation, refs: readonly JobRef[]) {
    this.#state = state;
    this.#refs = refs;
    this.#lastRequeueTime = {
      running: findLastEventTime(events, COMMANDS_THAT_REQUEUE_RUNNING),
      ended: findLastEventTime(events, COMMANDS_THAT_REQUEUE_ENDED),
    };
  }

  get isDone(): boolean {
    const state = this.#state;
    const isStartFinal = !state.cluster.hasPreemption && state.now >= this.#lastRequeueTime.running;
    for (; this.#doneCount < this.#refs.length; this.#doneCount++) {
      const job = findLiveJob(state, this.#refs[this.#doneCount]);
      if (job === undefined ? this.#canBeRequeued(this.#refs[this.#doneCount]) : job.isAwaitingStart || !isStartFinal)
        return false;
    }
    return true;
  }

  /** For a job that has ended: slurmctld can requeue it until it purges its record. */
  #canBeRequeued(ref: JobRef): boolean {
    return this.#state.now < this.#lastRequeueTime.ended && findSubmission(this.#state, ref) !== undefined;
  }
}

/** The simulated result for a job, given all jobs and events of the scenario. */
export interface JobPrediction {
  /** The start of the run that no requeue interrupts. */
  readonly start?: Instant;
  /** Set if its nodes boot between their allocation and `start`. */
  readonly allocatedAt?: Instant;
  readonly partition?: string;
  /** The jobs that end on its nodes as it starts. */
  readonly predecessors?: readonly JobRef[];
  /** The start of an earlier future run, which a requeue interrupts. */
  readonly interruptedStart?: Instant;
  /** Set if the job was still pending at this time, at which the lookahead stopped. */
  readonly notBy?: Instant;
  /** Set if `start` or `notBy` is from an approximation. */
  readonly isApproximate?: boolean;
  /** Set if the job leaves the queue without running. */
  readonly dropped?: { readonly at: Instant; readonly state: JobRecord['state'] };
}

/** A longer queue can take minutes of real time to simulate. */
const LONG_QUEUE_SIZE = 2000;
/** For the exact part of a limited lookahead. More would barely extend it in a long queue. */
const [LONG_QUEUE_WORK_UNITS, SHORT_QUEUE_WORK_UNITS] = [50_000, 5_000_000];
/** About five seconds. Only a partition of thousands of nodes needs more than a tenth of it. */
const APPROXIMATION_WORK_UNITS = 15_000_000;

/** The budget is limited for a snapshot, and with `isLookaheadLimited` for a long queue. */
export function createLookaheadBudget({ scheduler, scenario }: Simulation, isLookaheadLimited = false): WorkBudget {
  const isSnapshot = scenario.snapshot !== undefined;
  if (scheduler.queueSize > LONG_QUEUE_SIZE && (isLookaheadLimited || isSnapshot))
    return new WorkBudget(LONG_QUEUE_WORK_UNITS);
  return new WorkBudget(isSnapshot ? SHORT_QUEUE_WORK_UNITS : Infinity);
}

/** Set if the exact lookahead ended at `time`, before it was complete. */
export interface Truncation {
  readonly time: Instant;
  readonly approximation?: Approximation;
}

/**
 * Advances a fork until no job in `refs` can be pending any more, or returns `simulation` if that already holds. When
 * `workBudget` is exhausted, an approximation continues with `approximationBudget`.
 */
export function simulateAhead(
  simulation: Simulation,
  refs: readonly JobRef[],
  workBudget: WorkBudget,
  approximationBudget = new WorkBudget(APPROXIMATION_WORK_UNITS),
): { lookahead: Simulation; truncation?: Truncation } {
  if (new WaitMonitor(simulation, refs).isDone) return { lookahead: simulation };
  const lookahead = simulation.fork({ reasons: false });
  const monitor = new WaitMonitor(lookahead, refs);
  while (!monitor.isDone && workBudget.advance(lookahead)) {
    if (!workBudget.isExhausted || monitor.isDone) continue;
    const approximation = approximateStarts(lookahead, refs, approximationBudget);
    return { lookahead, truncation: { time: lookahead.now, approximation } };
  }
  return { lookahead };
}

/** The job records at the end of a lookahead, indexed by end time and node. */
export class OutcomeIndex {
  #byEnd: Map<Instant | undefined, JobRecord[]> | undefined;
  readonly #byEndAndNode = new Map<Instant, Map<NodeIndex, { record: JobRecord }[]>>();
  readonly records: readonly JobRecord[];
  readonly #truncation: Truncation | undefined;
  /** The caveats that had arisen by the end of the lookahead. */
  readonly caveats: readonly Caveat[] | undefined;

  constructor({ jobs = [], caveats }: Partial<Pick<Outcome, 'jobs' | 'caveats'>> = {}, truncation?: Truncation) {
    this.records = jobs;
    this.caveats = caveats;
    this.#truncation = truncation;
  }

  getPrediction(record: JobRecord, now: Instant): JobPrediction {
    const { run, requeuedRuns, end, state } = record;
    return {
      start: run?.start,
      allocatedAt: run?.allocatedAt,
      partition: run?.partition,
      predecessors: run && this.#findPredecessors(run),
      interruptedStart: requeuedRuns.find(({ start }) => start > now)?.start,
      dropped: run === undefined && end !== undefined ? { at: end, state } : undefined,
      ...(state === 'PENDING' && this.#truncation && getApproximatePrediction(record, this.#truncation)),
    };
  }

  #findPredecessors({ start, shares }: Run): JobRef[] {
    this.#byEnd ??= Map.groupBy(this.records, ({ run }) => run?.end);
    const endingRecords = this.#byEnd.get(start) ?? [];
    const byNode = this.#byEndAndNode.getOrInsertComputed(start, () =>
      Map.groupBy(
        endingRecords.flatMap((record) => record.run?.shares.map(({ node }) => ({ node, record })) ?? []),
        ({ node }) => node,
      ),
    );
    const predecessors = new Set(shares.flatMap(({ node }) => byNode.get(node) ?? []).map(({ record }) => record));
    return [...predecessors].map(({ spec, task }) => ({ id: spec.id, task })).sort(compareRefs);
  }
}

function getApproximatePrediction({ spec, task }: JobRecord, { time, approximation }: Truncation): JobPrediction {
  if (approximation === undefined) return { notBy: time };
  const { run, state } = approximation.records.get(getJobKey({ id: spec.id, task })) ?? {};
  if (run !== undefined) return { start: run.start, partition: run.partition, isApproximate: true };
  return state === 'PENDING' ? { notBy: approximation.endTime, isApproximate: true } : { notBy: time };
}
