// Decides whether each assertion of a scenario holds. The result is data: report/assertions/ formats it.
import { Simulation } from '../engine/query.ts';
import { admitUsers, DEFAULT_USER_NAME } from '../explain/hypothetical-job.ts';
import {
  type AmountAssertion,
  type Assertion,
  type ExpectedOutcome,
  isListed,
  type OutcomeAssertion,
} from '../model/assertion.ts';
import type { Caveat } from '../model/caveat.ts';
import type { Outcome } from '../model/outcome.ts';
import type { Scenario } from '../model/scenario.ts';
import { HOUR } from '../model/units.ts';
import { BadValue, createUnknownNameError } from '../util/bad-value.ts';
import { checkAssertionNames } from './assertion-names.ts';
import { type Goal, listGoals } from './goal.ts';
import { createStep, generateBasePlans } from './job-plan.ts';
import { RouteTable } from './routes.ts';
import { type SearchCoverage, type SearchOptions, type SearchResult, searchGoal } from './search.ts';
import type { SubjectSearch } from './subject-search.ts';
import { createEmptyScenario, type SearchLog, type Trial } from './trial.ts';
import { checkWaits, type WaitCheck } from './wait-check.ts';

export interface GoalCheck extends SearchResult {
  readonly goal: Goal;
}

export type AssertionCheck = { readonly assertion: Assertion; readonly passed: boolean } & (
  | { readonly kind: 'amount'; readonly goals: readonly GoalCheck[] }
  /** `example` has the job, for the first user whose `outcome` is not the expected one. */
  | { readonly kind: 'outcome'; readonly outcome: ExpectedOutcome; readonly example: Scenario }
  | ({ readonly kind: 'wait' } & WaitCheck)
);

export type { SearchCoverage };

const DEFAULT_BUDGET = 3000;

/** The assertions `names`, by default all. Throws BadValue if the scenario has none, or lacks one of them. */
export function selectAssertions({ assertions = [] }: Scenario, names?: readonly string[]): readonly Assertion[] {
  if (assertions.length === 0)
    throw new BadValue(
      'there are no assertions to test',
      'add a section such as `assertions: {gpu-limit: {scope: user, max: gres/gpu=16}}`',
    );
  const validNames = assertions.map(({ name }) => name);
  const unknownName = names?.find((name) => !validNames.includes(name));
  if (unknownName !== undefined) throw createUnknownNameError('assertion', unknownName, validNames);
  return assertions.filter(({ name }) => isListed(names, name));
}

export class AssertionChecker {
  readonly scenario: Scenario;
  readonly log: SearchLog = { submissionCount: 0, caveats: new Map() };
  readonly options: SearchOptions;
  #routeTable: RouteTable | undefined;
  #outcome: Outcome | undefined;

  constructor(scenario: Scenario, options: Partial<SearchOptions> = {}) {
    this.scenario = scenario;
    this.options = { seed: options.seed ?? scenario.seed, budget: options.budget ?? DEFAULT_BUDGET };
  }

  /** The caveats that arose in the simulations so far. */
  get caveats(): Caveat[] {
    return [...this.log.caveats.values()];
  }

  /** Throws BadValue if `assertion` has a name that does not exist. */
  check(assertion: Assertion): AssertionCheck {
    checkAssertionNames(assertion, this.scenario);
    if (assertion.kind === 'expect') return this.#checkOutcome(assertion);
    if (assertion.kind !== 'wait') return this.#checkAmounts(assertion);
    this.#outcome ??= this.#simulate(this.scenario);
    const check = checkWaits(assertion, this.scenario, this.#outcome);
    return { assertion, kind: 'wait', passed: check.jobCount > 0 && check.waitSec <= assertion.maxWaitSec, ...check };
  }

  #simulate(scenario: Scenario): Outcome {
    const outcome = new Simulation(scenario).run().outcome();
    for (const { setting, message } of outcome.caveats) this.log.caveats.set(message, { setting, message });
    return outcome;
  }

  #checkAmounts(assertion: Assertion & AmountAssertion): AssertionCheck {
    const namedUsers = this.scenario.assertions?.flatMap(({ users = [] }) => users) ?? [];
    this.#routeTable ??= new RouteTable(this.scenario, namedUsers);
    const goals: GoalCheck[] = [];
    for (const goal of listGoals(assertion)) {
      const result = searchGoal(this.#routeTable, goal, this.log, this.options);
      if (result.hasReachedGoal === (assertion.kind === 'max'))
        return { assertion, kind: 'amount', passed: false, goals: [{ goal, ...result }] };
      goals.push({ goal, ...result });
    }
    return { assertion, kind: 'amount', passed: true, goals };
  }

  #checkOutcome(assertion: Assertion & OutcomeAssertion): AssertionCheck {
    const scenario = admitUsers(this.scenario, assertion.users ?? [DEFAULT_USER_NAME]);
    const checks = (assertion.users ?? [selectDefaultUser(scenario)]).map((user) => {
      const job = { id: 1, at: 0, user, runtimeSec: HOUR, exitCode: 0, request: assertion.request };
      const example = { ...createEmptyScenario(scenario, new Set([user])), jobs: [job] };
      const { jobs } = this.#simulate(example);
      const hasStarted = jobs.every(({ run }) => run !== undefined);
      const outcome: ExpectedOutcome = jobs[0].state === 'REJECTED' ? 'rejected' : hasStarted ? 'started' : 'never';
      return { assertion, kind: 'outcome', passed: outcome === assertion.outcome, outcome, example } as const;
    });
    return checks.find(({ passed }) => !passed) ?? checks[0];
  }
}

/** An unlisted user, or else the first who has an association. */
function selectDefaultUser({ users }: Scenario): string {
  const listedUser = users.find(({ uid, associations }) => uid > 0 && associations.length > 0);
  return (users.find(({ name }) => name === DEFAULT_USER_NAME) ?? listedUser ?? users[0]).name;
}

/** The best trial of a failed `reachable`, followed by the job that would take it further and does not start. */
export function addBlockedJob({ runner, routes, best, findBasePlan }: SubjectSearch): Trial | undefined {
  const { goal, emptyTrial } = runner;
  const isForJob = goal.assertion.scope === 'job';
  const route = routes.find(({ isCounted }) => isCounted);
  if (route === undefined) return undefined;
  const plan = findBasePlan(route) ?? generateBasePlans(route, goal).next().value;
  const user = best.steps.at(-1)?.user ?? route.users[0];
  const step = createStep(
    plan,
    goal,
    route.users.includes(user) ? user : route.users[0],
    isForJob ? goal.amount : plan.minAmount,
  );
  return runner.extend(isForJob ? emptyTrial : best, step);
}
