// Work is counted, not timed, so that a result is the same on every machine.
import type { Simulation } from '../engine/query.ts';
import type { Instant } from '../model/units.ts';

/** About half a second. */
const DEFAULT_WORK_UNITS = 1_500_000;

const UNITS_PER_SUBMISSION = 60;
const UNITS_PER_VISIT = 3;
/** A pass may have to sort the queue again. */
const UNITS_PER_QUEUED_JOB = 0.2;

/** Remaining simulation budget, in work units of about 0.3 µs. */
export class WorkBudget {
  readonly #parent: WorkBudget | undefined;
  #remainingUnits: number;

  constructor(workUnits = DEFAULT_WORK_UNITS, parent?: WorkBudget) {
    this.#remainingUnits = workUnits;
    this.#parent = parent;
  }

  get isExhausted(): boolean {
    return this.#remainingUnits <= 0;
  }

  /** Whether the top-level budget, of which this is a share, is exhausted. */
  get isRootExhausted(): boolean {
    return this.#parent?.isRootExhausted ?? this.isExhausted;
  }

  /**
   * A child budget with `1 / shareCount` of the remaining units. Only the units that it uses are charged to this one.
   */
  createShare(shareCount: number): WorkBudget {
    return new WorkBudget(this.#remainingUnits / shareCount, this);
  }

  fork(simulation: Simulation): Simulation {
    const { runningJobs, records } = simulation.state;
    this.#charge(200 + 30 * (simulation.scheduler.queueSize + runningJobs.size) + records.length / 50);
    return simulation.fork({ reasons: false });
  }

  /**
   * Simulates the next active second, even if the budget is exhausted. Returns false if there is no more to simulate.
   */
  advance(simulation: Simulation, until?: Instant): boolean {
    return this.run(simulation, () => simulation.advance(1, until));
  }

  /** Charges the work that `step` does in `simulation`. */
  run<Result>(simulation: Simulation, step: () => Result): Result {
    const { state, scheduler } = simulation;
    const { visitCount, trialCount, passNumber } = state;
    const { submitted } = simulation.progress;
    const result = step();
    // A placement reads the nodes, and a backfill trial first releases running jobs.
    const unitsPerTrial = 20 + state.cluster.hardware.nodeCount / 200 + state.runningJobs.size / 8;
    this.#charge(
      20 +
        (simulation.progress.submitted - submitted) * UNITS_PER_SUBMISSION +
        (state.passNumber - passNumber) * scheduler.queueSize * UNITS_PER_QUEUED_JOB +
        (state.visitCount - visitCount) * UNITS_PER_VISIT +
        (state.trialCount - trialCount) * unitsPerTrial,
    );
    return result;
  }

  #charge(workUnits: number): void {
    this.#remainingUnits -= workUnits;
    if (this.#parent !== undefined) this.#parent.#charge(workUnits);
  }
}
