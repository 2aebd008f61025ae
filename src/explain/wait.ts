// `why` over whole waits: selects the jobs to explain, and the times at which their state is sampled.
import { listTaskRefs, QueryContext, type Simulation } from '../engine/query.ts';
import type { JobRecord } from '../model/outcome.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import { findPartitionPoint } from '../util/search.ts';
import type { JobExplanation } from './job-explanation.ts';
import { compareRefs } from './jobs.ts';
import { OutcomeIndex, WaitMonitor } from './lookahead.ts';
import { WaitHistory } from './wait-history.ts';
import {
  createFixFinder,
  createSimulationWithReasons,
  listQueriedPendingTasks,
  matchesQuery,
  type WhyQuery,
} from './why.ts';
import { addWorkEstimatesAtSubmission } from './work/queued-work.ts';

export interface WaitExplanations {
  readonly explanations: readonly JobExplanation[];
  /** The number of jobs without an explanation. They waited no longer than any job in `explanations`. */
  readonly omittedCount: number;
}

interface RunTimeline {
  /** The seconds that the simulation processed. */
  readonly activeTimes: readonly Instant[];
  /** A subset of `activeTimes` whose spacing grows with the time since the last submission, start or end. */
  readonly sampleTimes: readonly Instant[];
  readonly outcomes: OutcomeIndex;
  readonly maxLiveJobCount: number;
}

const MAX_EXPLAINED_WAITS = 200;
/** The budget for all samples. One sample costs about one unit for each live job. */
const SAMPLING_WORK_UNITS = 150_000;
const MIN_SAMPLE_COUNT = 8;

/** Each explanation is for the start of the job's longest period. */
export function explainWaits(scenario: Scenario, query: WhyQuery = {}): WaitExplanations {
  const specs = scenario.jobs.filter((spec) => matchesQuery(query, { spec }));
  if (specs.length === 0) return { explanations: [], omittedCount: 0 };
  const baseSimulation = createSimulationWithReasons(scenario, specs[0].at).runUntil(specs[0].at - 1);
  const timeline = simulateWaits(baseSimulation.fork({ reasons: false }), specs[specs.length - 1].at, query);
  const { outcomes, maxLiveJobCount } = timeline;
  const waitedRecords = outcomes.records
    .filter((record) => matchesQuery(query, record) && (query.jobs !== undefined || getWaitSec(record) > 0))
    .sort((a, b) => getWaitSec(b) - getWaitSec(a));
  // Every queried task has a result, except in text output, which groups the tasks.
  const selectedRecords =
    query.jobs !== undefined && !query.isLookaheadLimited ? waitedRecords : waitedRecords.slice(0, MAX_EXPLAINED_WAITS);
  // Jobs that wait concurrently share some of their samples.
  const maxSampleCount = Math.max(
    MIN_SAMPLE_COUNT,
    SAMPLING_WORK_UNITS / (maxLiveJobCount + 50) / selectedRecords.length ** 0.7,
  );
  const histories = selectedRecords.map((record) => ({
    history: new WaitHistory(record, outcomes),
    ...selectSampleTimes(record, timeline, maxSampleCount),
  }));
  sampleHistories(baseSimulation.fork(), histories);
  const explanations = histories
    .map(({ history, isSampled }) => ({ ...history.explanation, isSampled }))
    .sort((a, b) => a.at - b.at);
  const fixFinder = createFixFinder(query, explanations.length);
  const withFixes = addWorkEstimatesAtSubmission(baseSimulation, explanations, query).map((explanation) =>
    fixFinder.isDone ? explanation : fixFinder.addFixes(baseSimulation.runUntil(explanation.at), explanation),
  );
  return {
    explanations: withFixes.sort((a, b) => compareRefs(a.job, b.job)),
    omittedCount: waitedRecords.length - selectedRecords.length,
  };
}

function getWaitSec({ spec, run, end }: JobRecord): number {
  return (run?.start ?? end ?? Number.MAX_SAFE_INTEGER) - spec.at;
}

/**
 * The `activeTimes` of a job's wait or, if they exceed `maxSampleCount`, an evenly spaced subset of its `sampleTimes`.
 */
function selectSampleTimes(
  record: JobRecord,
  timeline: RunTimeline,
  maxSampleCount: number,
): { times: Instant[]; isSampled: boolean } {
  const { at: submitted } = record.spec;
  const end = submitted + (record.refusal ? 0 : getWaitSec(record));
  const findIndexRange = (times: readonly Instant[]): [first: number, last: number] => {
    const [first, last] = [submitted, end].map((time) =>
      findPartitionPoint(times.length, (index) => times[index] >= time),
    );
    return [first, Math.max(first + 1, last)];
  };
  const allTimes = timeline.activeTimes.slice(...findIndexRange(timeline.activeTimes));
  if (allTimes.length <= maxSampleCount) return { times: allTimes, isSampled: false };
  const [first, last] = findIndexRange(timeline.sampleTimes);
  // Strides are powers of two over the whole run, so that jobs share their samples.
  const stride = 2 ** Math.ceil(Math.log2(Math.ceil((last - first) / maxSampleCount)));
  const sample = timeline.sampleTimes
    .slice(first, last)
    .filter((time, index) => time > allTimes[0] && (first + index) % stride === 0);
  return { times: [allTimes[0], ...sample], isSampled: true };
}

/** Advances `simulation` until none of the queried jobs can be pending any more. */
function simulateWaits(simulation: Simulation, lastSubmission: Instant, query: WhyQuery): RunTimeline {
  const { state } = simulation;
  const [activeTimes, sampleTimes] = [[state.now], [state.now]];
  let maxLiveJobCount = 0;
  let monitor: WaitMonitor | undefined;
  while (!monitor?.isDone && simulation.advance(1)) {
    activeTimes.push(state.now);
    if (state.now - sampleTimes[sampleTimes.length - 1] >= (state.now - state.lastJobActivityTime) / 2)
      sampleTimes.push(state.now);
    maxLiveJobCount = Math.max(maxLiveJobCount, state.unheldPendingCount + state.runningJobs.size);
    if (state.now < lastSubmission || monitor !== undefined) continue;
    const running = state.runningJobs.jobs.filter(({ submission }) => matchesQuery(query, submission));
    monitor = new WaitMonitor(simulation, [
      ...listQueriedPendingTasks(simulation, query),
      ...running.flatMap(listTaskRefs),
    ]);
  }
  return { activeTimes, sampleTimes, outcomes: new OutcomeIndex(simulation.outcome()), maxLiveJobCount };
}

/** Samples each history at its `times`, in chronological order. */
function sampleHistories(
  simulation: Simulation,
  histories: readonly { history: WaitHistory; times: readonly Instant[] }[],
): void {
  const samples = histories
    .flatMap(({ history, times }) => times.map((at) => ({ at, history })))
    .sort((a, b) => a.at - b.at);
  let context: QueryContext | undefined;
  for (const { at, history } of samples) {
    if (context === undefined || at > simulation.now) context = new QueryContext(simulation.runUntil(at));
    history.addSample(context);
  }
}
