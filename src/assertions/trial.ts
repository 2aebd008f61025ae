// Submits jobs to an empty cluster, one at a time. Each is parsed from the text that a counterexample shows.

import { listFilterCaveats, Simulation } from '../engine/query.ts';
import { TIME_LIMIT } from '../model/assertion.ts';
import type { Caveat } from '../model/caveat.ts';
import type { Event } from '../model/command.ts';
import type { Request } from '../model/request.ts';
import type { JobSpec, Scenario } from '../model/scenario.ts';
import { HOUR, type Instant, MINUTE, YEAR_MIN } from '../model/units.ts';
import { readCommand } from '../slurm/commands/command-line.ts';
import type { CommandContext } from '../slurm/commands/context.ts';
import { joinShellArgs } from '../slurm/getopt.ts';
import { NodeNames } from '../slurm/node-names.ts';
import { getClusterContext } from '../slurm/sbatch/request-builder.ts';
import { readSubmission } from '../slurm/sbatch/submission.ts';
import { catchBadValue } from '../util/bad-value.ts';
import { type Goal, measureAmount } from './goal.ts';

/** One submission. */
export interface Step {
  readonly user: string;
  readonly args: readonly string[];
  /** The assignments of an `scontrol update`. If there are any, the job is held until its owner has made them. */
  readonly update: readonly string[];
}

/** A sequence of submissions, and the state that it leads to. It is never changed. */
export interface Trial {
  readonly simulation: Simulation;
  readonly steps: readonly Step[];
  /** What `measureAmount` returns for the state. */
  readonly amount: number;
}

/** What the searches for one assertion have done so far. */
export interface SearchLog {
  submissionCount: number;
  /** The caveats that the site's filter has raised, by message. */
  readonly caveats: Map<string, Caveat>;
}

/** `scenario` without its jobs, events and state. With `userNames`, it has only those users, which makes forks cheaper. */
export function createEmptyScenario(scenario: Scenario, userNames?: ReadonlySet<string>): Scenario {
  const users = scenario.users.filter(({ name, uid }) => uid === 0 || (userNames?.has(name) ?? true));
  return { ...scenario, users, jobs: [], events: [], workload: undefined, snapshot: undefined };
}

export class TrialRunner {
  readonly goal: Goal;
  readonly log: SearchLog;
  readonly emptyTrial: Trial;
  readonly #scenario: Scenario;
  /** Within this time after a submission, both schedulers have examined the job. */
  readonly #reactionSec: number;
  readonly #nodes: NodeNames;
  readonly #requests = new Map<string, Request>();

  constructor(emptyScenario: Scenario, goal: Goal, log: SearchLog) {
    const { sched_interval, bf_interval } = emptyScenario.config.SchedulerParameters;
    this.goal = goal;
    this.log = log;
    this.emptyTrial = { simulation: new Simulation(emptyScenario), steps: [], amount: 0 };
    this.#scenario = emptyScenario;
    this.#reactionSec = Math.min(10 * MINUTE, Math.max(MINUTE, sched_interval, bf_interval));
    this.#nodes = new NodeNames(emptyScenario.nodes);
  }

  /** `trial` followed by `step`, at the time when that has increased the amount, or else has had its chance to. */
  extend(trial: Trial, step: Step): Trial | undefined {
    const additions = catchBadValue(() => this.#parseStep(step, trial.steps.length + 1, trial.simulation.now + 1));
    if (additions === undefined) return undefined;
    const { jobs, events } = additions;
    const simulation = trial.simulation.fork().add(additions);
    const { state } = simulation.runUntil((events.at(-1) ?? jobs[0]).at);
    const deadline = simulation.now + this.#reactionSec;
    const isPending = (): boolean => state.submissions.get(jobs[0].id)?.members.some((job) => job.isPending) ?? false;
    if (isPending()) simulation.runUntil(deadline);
    this.log.submissionCount++;
    for (const { setting, message } of listFilterCaveats(state)) this.log.caveats.set(message, { setting, message });
    return { simulation, steps: [...trial.steps, step], amount: measureAmount(state, this.goal) };
  }

  replay(steps: readonly Step[]): Trial | undefined {
    return steps.reduce<Trial | undefined>((trial, step) => trial && this.extend(trial, step), this.emptyTrial);
  }

  /** If a client would reject `step`, it returns undefined or throws BadValue. */
  #parseStep(
    { user, args, update }: Step,
    id: number,
    at: Instant,
  ): { jobs: JobSpec[]; events: TimedEvent[] } | undefined {
    const scenario = this.#scenario;
    const clock = { calendar: scenario, ...getClusterContext(scenario), now: () => 0 };
    const allArgs = [...args, ...this.goal.assertion.requiredArgs, ...(update.length > 0 ? ['--hold'] : [])];
    // The engine caches what it derives from a request by identity.
    const request = this.#requests.getOrInsertComputed(
      allArgs.join('\n'),
      () => readSubmission(allArgs, undefined, clock).request,
    );
    if (request.sbatchErrors !== undefined) return undefined;
    const context: CommandContext = {
      clock,
      nodes: this.#nodes,
      caller: user,
      reportCaveat: () => {},
      reportNote: () => {},
      requireName: (_, name) => name,
      declareName: (_, name) => name,
      countNames: () => 0,
      declareUser: (name) => name,
    };
    const commandLines =
      update.length === 0
        ? []
        : [joinShellArgs(['scontrol', 'update', `JobId=${id}`, ...update]), `scontrol release ${id}`];
    const events = commandLines.flatMap((text) =>
      readCommand(text, context).map((command) => ({ at: at + 1, user, text, command })),
    );
    const runtimeSec = this.goal.resource === TIME_LIMIT ? Math.min(this.goal.amount, YEAR_MIN) * MINUTE : HOUR;
    return { jobs: [{ id, at, user, runtimeSec, exitCode: 0, request }], events };
  }
}

type TimedEvent = Event & { readonly at: Instant };
