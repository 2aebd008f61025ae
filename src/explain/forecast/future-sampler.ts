// Samples possible futures of a simulation. Each is a fork with sampled run times and arrivals.

import { isRunning, type Job, type ReadonlyState, roundUp, type Simulation } from '../../engine/query.ts';
import type { JobSpec } from '../../model/scenario.ts';
import { type Instant, MINUTE, UNLIMITED } from '../../model/units.ts';
import { createRandomStream } from '../../util/random.ts';
import { ARRIVAL_INTERVAL_SEC, ArrivalModel } from './arrival-model.ts';
import {
  CorrelatedRandom,
  type JobFeatures,
  RuntimeModel,
  type RuntimeObservation,
  type RuntimeSampler,
} from './runtime-model.ts';

/** Above any job id that Slurm assigns. */
const FIRST_SAMPLED_JOB_ID = 2 ** 32;

function getJobFeatures(
  { cluster }: ReadonlyState,
  { user, request }: JobSpec,
  limitMin = request.timeLimitMin,
): JobFeatures {
  const index = cluster.partitionIndex.get(request.partitions?.[0] ?? '') ?? cluster.defaultPartition;
  const partition = cluster.setup.partitions[index];
  return { user, request, limitSec: (limitMin ?? partition?.DefaultTime ?? partition?.MaxTime ?? UNLIMITED) * MINUTE };
}

function getElapsedSec({ now }: ReadonlyState, job: Job): number {
  return isRunning(job) ? now - job.run.start : 0;
}

function listObservations(state: ReadonlyState, history: readonly JobSpec[]): RuntimeObservation[] {
  const createObservation = (
    spec: JobSpec,
    limitMin: number | undefined,
    elapsedSec: number,
    hasEnded: boolean,
  ): RuntimeObservation => {
    const { user, request, limitSec } = getJobFeatures(state, spec, limitMin);
    return { user, request, limitSec, elapsedSec, hasEnded, submittedAt: spec.at };
  };
  return [
    ...history.map((spec) => createObservation(spec, undefined, spec.runtimeSec, true)),
    ...state.runningJobs.jobs.map((job) =>
      createObservation(job.submission.spec, job.timeLimitMin, getElapsedSec(state, job), false),
    ),
  ];
}

/** A future is simulated exactly for `exactStepCount` steps, and then in leaps of increasing length. */
export interface StepPolicy {
  readonly exactStepCount: number;
  /** The length of a leap, as a fraction of the time simulated so far. */
  readonly leapFraction: number;
}

export interface SampledFuture {
  readonly simulation: Simulation;
  /** Advances by one active second or by one leap. */
  step(): void;
  /** For a caller that advances `simulation` itself. Adds the arrivals up to at least `time`, and returns how far. */
  addArrivals(time: Instant): Instant;
}

export class FutureSampler {
  readonly #baseSimulation: Simulation;
  readonly #runtimeModel: RuntimeModel;
  readonly #arrivalModel: ArrivalModel;
  readonly #samplers = new Map<JobSpec, RuntimeSampler>();

  constructor(baseSimulation: Simulation, history: readonly JobSpec[]) {
    const { state } = baseSimulation;
    const liveSubmissions = [...state.submissions.values()].filter(({ members }) => members.length > 0);
    this.#baseSimulation = baseSimulation;
    this.#runtimeModel = new RuntimeModel(listObservations(state, history), state.now);
    this.#arrivalModel = new ArrivalModel(
      [...history, ...liveSubmissions.map(({ spec }) => ({ ...spec, runtimeSec: UNLIMITED }))],
      state.now,
    );
  }

  /** Deterministic for each `futureIndex`. Known run times are not resampled. */
  sampleFuture(futureIndex: number, { exactStepCount, leapFraction }: StepPolicy): SampledFuture {
    const { state, scenario, now } = this.#baseSimulation;
    const randomSource = new CorrelatedRandom(createRandomStream(scenario.seed, 'future', `${now} ${futureIndex}`));
    // With leaps, a job's end is detected half a leap late on average.
    const compensateLeapDelay = (seconds: number): number =>
      Math.ceil(seconds * (exactStepCount > 0 ? 1 : 1 - leapFraction / 2));
    const simulation = this.#baseSimulation.fork({ reasons: false, estimates: false }).assumeRuntimes((job) => {
      const elapsedSec = getElapsedSec(state, job);
      const runtimeSec = job.runtimeSec < UNLIMITED ? job.runtimeSec : this.#getSampler(job)(randomSource, elapsedSec);
      return (
        elapsedSec + compensateLeapDelay(Math.min(runtimeSec, (job.timeLimitMin ?? UNLIMITED) * MINUTE) - elapsedSec)
      );
    });
    let nextId = FIRST_SAMPLED_JOB_ID;
    let stepCount = 0;
    let sampledUntil: Instant = now;
    const createArrival = (spec: JobSpec): JobSpec => ({
      ...spec,
      isFiltered: true,
      id: nextId++,
      runtimeSec: compensateLeapDelay(
        spec.runtimeSec < UNLIMITED
          ? spec.runtimeSec
          : this.#runtimeModel.getSampler(getJobFeatures(state, spec))(randomSource, 0),
      ),
    });
    const addArrivals = (time: Instant): Instant => {
      for (; sampledUntil < time; sampledUntil += ARRIVAL_INTERVAL_SEC) {
        simulation.add({
          jobs: this.#arrivalModel.sampleArrivals(sampledUntil, randomSource.random).map(createArrival),
        });
      }
      return sampledUntil;
    };
    const step = (): void => {
      const isExact = stepCount++ < exactStepCount;
      const nextTime = isExact
        ? simulation.now + 1
        : roundUp(simulation.now + 1 + Math.floor((simulation.now - now) * leapFraction), MINUTE);
      addArrivals(nextTime);
      if (isExact) simulation.advance(1, sampledUntil);
      else simulation.jumpTo(nextTime);
    };
    return { simulation, step, addArrivals };
  }

  #getSampler({ submission: { spec }, timeLimitMin }: Job): RuntimeSampler {
    return this.#samplers.getOrInsertComputed(spec, () =>
      this.#runtimeModel.getSampler(getJobFeatures(this.#baseSimulation.state, spec, timeLimitMin)),
    );
  }
}
