// Searches for submissions of one subject that reach a goal. It keeps a job only if that increases the amount, so a
// sequence is built greedily: with plain requests, then with each variant, and then in random orders and combinations.
import { JOB_COUNT } from '../model/assertion.ts';
import { memoize } from '../util/memoize.ts';
import { createStep, generateBasePlans, type JobPlan, type Variant } from './job-plan.ts';
import type { Route } from './routes.ts';
import type { Trial, TrialRunner } from './trial.ts';

const MAX_STEP_COUNT = 500;
/** More equal jobs than this are submitted as an array. */
const MAX_REPEAT_COUNT = 4;
/** After this many users of a route have added nothing, the search goes on with a user who has no job yet. */
const MAX_MISS_COUNT = 2;

export class SubjectSearch {
  readonly runner: TrialRunner;
  readonly routes: readonly Route[];
  /** The trial with the largest amount so far. */
  best: Trial;
  /** The search pauses when the runner's log has this many submissions. */
  maxSubmissionCount = 0;
  readonly #isForJob: boolean;
  /** The steps that do not increase the amount of a trial. Many variants give the same step. */
  readonly #failedStepKeys = new WeakMap<Trial, Set<string>>();

  constructor(runner: TrialRunner, routes: readonly Route[]) {
    this.runner = runner;
    this.routes = routes;
    this.best = runner.emptyTrial;
    this.#isForJob = runner.goal.assertion.scope === 'job';
  }

  get hasReachedGoal(): boolean {
    return this.best.amount >= this.runner.goal.amount;
  }

  get isStopped(): boolean {
    return this.hasReachedGoal || this.runner.log.submissionCount >= this.maxSubmissionCount;
  }

  /** The plainest job that counts if it is submitted on `route`; undefined if none is found. */
  readonly findBasePlan = memoize((route: Route): JobPlan | undefined => {
    const { emptyTrial, goal } = this.runner;
    const plans = generateBasePlans(route, goal);
    const isLikely = route.isCounted && route.qos !== undefined && route.pool.totalCapacity > 0;
    return (isLikely ? plans : plans.take(1)).find((plan) =>
      this.#submit(emptyTrial, plan, route.users[0], plan.minAmount),
    );
  });

  /** The largest job that `findBasePlan` leads to. */
  readonly #getMaxJobAmount = memoize((plan: JobPlan): number => {
    const { emptyTrial } = this.runner;
    return this.#submitLargest(emptyTrial, plan, plan.route.users[0], Infinity)?.trial.amount ?? 0;
  });

  /** The trial on `plan`'s route alone that leaves room for only its smallest job. */
  readonly #getNearlyFullTrial = memoize((plan: JobPlan): Trial => {
    const { emptyTrial } = this.runner;
    return this.fill(emptyTrial, plan, this.fill(emptyTrial, plan).amount - plan.minAmount);
  });

  readonly #getNearlyBestTrial = memoize(
    (best: Trial): Trial => this.fillRoutes(this.runner.emptyTrial, this.routes, best.amount - 1),
  );

  /** Fills each of `routes` in turn with plain requests, up to the amount `ceiling`. */
  fillRoutes(start: Trial, routes = this.routes, ceiling = Infinity): Trial {
    let trial = start;
    for (const route of routes) {
      if (this.isStopped) break;
      const plan = this.findBasePlan(route);
      if (plan !== undefined) trial = this.fill(trial, plan, ceiling);
    }
    return trial;
  }

  /** Adds jobs of `plan`, the largest first, for as long as they increase the amount. */
  fill(start: Trial, plan: JobPlan, ceiling = Infinity): Trial {
    const { users } = plan.route;
    if (this.#isForJob) return this.#submitLargest(this.runner.emptyTrial, plan, users[0], ceiling)?.trial ?? start;
    const activeUsers = new Set(start.steps.map(({ user }) => user));
    let trial = start;
    let missCount = 0;
    for (const user of users) {
      if (activeUsers.has(user) && missCount >= MAX_MISS_COUNT) continue;
      const previousTrial = trial;
      trial = this.#fillForUser(trial, plan, user, ceiling);
      if (trial !== previousTrial) continue;
      missCount++;
      if (!activeUsers.has(user)) break;
    }
    return trial;
  }

  /** Tests whether `variant` gets past a limit that stops the plain request on `route`, and follows it up if so. */
  tryVariant(route: Route, variant: Variant): void {
    const { emptyTrial, goal } = this.runner;
    const basePlan = this.findBasePlan(route);
    const plan = { ...(basePlan ?? (generateBasePlans(route, goal).next().value as JobPlan)), ...variant };
    const [user] = route.users;
    const maxJobAmount = basePlan === undefined ? 0 : this.#getMaxJobAmount(basePlan);
    // A larger job than the plain request allows, or a first job where that allows none.
    const largerAmount = goal.resource === JOB_COUNT ? 1 : Math.min(goal.amount, maxJobAmount + 1);
    const largerTrial = this.#submit(emptyTrial, plan, user, largerAmount);
    if (this.#isForJob && largerAmount < goal.amount) this.#submit(emptyTrial, plan, user, goal.amount);
    if ((largerTrial?.amount ?? 0) > maxJobAmount) {
      const trial = this.fill(emptyTrial, { ...plan, minAmount: largerAmount });
      if (!this.#isForJob) this.fillRoutes(this.fill(trial, plan));
    }
    if (this.#isForJob) return;
    // One more job where the plain request is blocked.
    this.fill(this.best, plan);
    // A job that passes the test of a limit, and is then allocated more than that allows.
    if (basePlan === undefined || !plan.form?.mayOvershoot) return;
    for (const start of [this.#getNearlyFullTrial(basePlan), this.#getNearlyBestTrial(this.best)]) {
      const trial = this.#submit(start, plan, user, plan.minAmount);
      if (trial !== undefined && trial.amount > start.amount + plan.minAmount) this.fillRoutes(trial);
    }
  }

  /** Adds what `variant` can add on `route`. For a limit on one job, only the goal's own amount is of interest. */
  fillWithVariant(start: Trial, route: Route, variant: Variant, ceiling: number): Trial {
    const basePlan = this.isStopped ? undefined : this.findBasePlan(route);
    if (basePlan === undefined) return start;
    const plan = { ...basePlan, ...variant };
    if (!this.#isForJob) return this.fill(start, plan, ceiling);
    this.#submit(start, plan, route.users[0], this.runner.goal.amount);
    return start;
  }

  #fillForUser(start: Trial, plan: JobPlan, user: string, ceiling: number): Trial {
    let trial = start;
    let maxAmount = Infinity;
    let allowsArray = plan.client === undefined;
    while (!this.isStopped && trial.steps.length < MAX_STEP_COUNT) {
      const largest = this.#submitLargest(trial, plan, user, ceiling, maxAmount);
      if (largest === undefined) break;
      maxAmount = largest.amount;
      const arrayTrial = allowsArray ? this.#submitArray(trial, largest, plan, user, ceiling) : undefined;
      allowsArray = arrayTrial !== undefined;
      trial = arrayTrial ?? largest.trial;
    }
    return trial;
  }

  /** Bisects between the smallest amount of `plan` and the amount that is still needed. */
  #submitLargest(
    start: Trial,
    plan: JobPlan,
    user: string,
    ceiling: number,
    maxAmount = Infinity,
  ): SizedTrial | undefined {
    const smallestTrial = this.#submit(start, plan, user, plan.minAmount, ceiling);
    if (smallestTrial === undefined) return undefined;
    let largest = { trial: smallestTrial, amount: plan.minAmount };
    const neededAmount = Math.min(this.runner.goal.amount, ceiling) - start.amount;
    let upperBound = Math.min(neededAmount, maxAmount, plan.route.pool.jobCapacity || Infinity);
    for (let amount = upperBound; amount > largest.amount; amount = Math.ceil((largest.amount + upperBound) / 2)) {
      const trial = this.#submit(start, plan, user, amount, ceiling);
      if (trial === undefined) upperBound = amount - 1;
      else largest = { trial: trial.amount >= largest.trial.amount ? trial : largest.trial, amount };
    }
    return largest;
  }

  /** Repeats the job `single` as an array of as many tasks as start. */
  #submitArray(start: Trial, single: SizedTrial, plan: JobPlan, user: string, ceiling: number): Trial | undefined {
    const { goal, emptyTrial } = this.runner;
    const taskAmount = single.trial.amount - start.amount;
    const neededAmount = Math.min(goal.amount, ceiling, start.amount + plan.route.pool.totalCapacity) - start.amount;
    const { MaxArraySize } = emptyTrial.simulation.scenario.config;
    const submitLimits = plan.route.limits.filter(({ measure, maskedBy }) => measure === 'submitted-jobs' && !maskedBy);
    const taskCount = Math.min(
      Math.floor(neededAmount / taskAmount),
      MaxArraySize - 1,
      ...submitLimits.map(({ limit }) => limit),
    );
    if (taskCount <= MAX_REPEAT_COUNT) return undefined;
    const trial = this.#submit(start, plan, user, single.amount, ceiling, taskCount);
    const startedCount = Math.floor(((trial?.amount ?? 0) - start.amount) / taskAmount);
    if (startedCount <= MAX_REPEAT_COUNT) return undefined;
    return startedCount >= taskCount ? trial : this.#submit(start, plan, user, single.amount, ceiling, startedCount);
  }

  /** Returns the extended trial if its amount is above that of `start`, and not above `ceiling`. */
  #submit(
    start: Trial,
    plan: JobPlan,
    user: string,
    amount: number,
    ceiling = Infinity,
    taskCount = 1,
  ): Trial | undefined {
    if (this.hasReachedGoal) return undefined;
    const step = createStep(plan, this.runner.goal, user, amount, taskCount);
    const failedKeys = this.#failedStepKeys.getOrInsertComputed(start, () => new Set());
    const key = `${user} ${step.args} ${step.update}`;
    const trial = failedKeys.has(key) ? undefined : this.runner.extend(start, step);
    if (trial === undefined || trial.amount <= start.amount) {
      failedKeys.add(key);
      return undefined;
    }
    if (trial.amount > this.best.amount) this.best = trial;
    return trial.amount <= ceiling ? trial : undefined;
  }
}

/** A trial, with the amount that its last job requested. */
interface SizedTrial {
  readonly trial: Trial;
  readonly amount: number;
}
