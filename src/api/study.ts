// What `compare` and `sweep` share. A study is a plan of independent runs, which the caller may run anywhere.
import { Simulation } from '../engine/simulation.ts';
import type { Caveat } from '../model/caveat.ts';
import type { Scenario } from '../model/scenario.ts';
import { type Design, designStudy, listSeeds, type StudyOptions } from '../study/design.ts';
import type { SeedResult } from '../study/measure.ts';
import { AIMS } from '../study/metrics.ts';
import type { PolicyRuns } from '../study/policy-summary.ts';
import { listRunCaveats } from '../study/run-caveats.ts';
import { createSeedRunner, type SeedRunner } from '../study/seed-runner.ts';
import { BadValue } from '../util/bad-value.ts';

export const MAX_RUNS = 100_000;

export const STUDY_OPTION_TYPES = {
  aim: 'a string',
  seeds: 'a whole number',
  warmUpSec: 'a whole number',
  onNote: 'a function',
} as const;

export interface StudyPlanOptions extends StudyOptions {
  readonly onNote?: (note: string) => void;
}

export interface StudyTask {
  readonly policyIndex: number;
  readonly seed: number;
}

export function checkRunCount(runCount: number): void {
  if (runCount > MAX_RUNS) throw new BadValue(`this study has ${runCount} runs, over the limit of ${MAX_RUNS} runs`);
}

export class Study {
  readonly baseline: Scenario;
  readonly design: Design;
  /** `record` fills in their runs. */
  readonly policies: readonly (PolicyRuns & { readonly runs: SeedResult[]; readonly caveats: Caveat[] })[];
  readonly getScenario: (policyIndex: number) => Scenario;

  /** Loads every policy once, so that an invalid one costs no runs. The first is the baseline. */
  constructor(names: readonly string[], getScenario: Study['getScenario'], options: StudyPlanOptions) {
    const { aim, seeds, onNote } = options;
    if (seeds === 0) throw new TypeError('seeds must be 1 or more');
    if (aim !== undefined && !Object.hasOwn(AIMS, aim))
      throw new TypeError(`aim must be one of ${Object.keys(AIMS).join(', ')}`);
    this.getScenario = getScenario;
    this.baseline = getScenario(0);
    this.design = designStudy(this.baseline, options);
    if (this.design.seeds < (seeds ?? 0))
      onNote?.('these jobs are fixed and too few to resample, so each policy is simulated once');
    checkRunCount(names.length * this.design.seeds);
    this.policies = names.map((name, index) => {
      const scenario = index === 0 ? this.baseline : getScenario(index);
      const restored = scenario.snapshot === undefined ? scenario : new Simulation(scenario).scenario;
      return { name, caveats: [...listRunCaveats(restored)], runs: [] };
    });
  }

  /** In order of policy. */
  listTasks(): StudyTask[] {
    return this.policies.flatMap((_, policyIndex) => listSeeds(this.design).map((seed) => ({ policyIndex, seed })));
  }

  includes({ seed }: StudyTask): boolean {
    return seed - this.design.firstSeed < this.design.seeds;
  }

  hasResult({ policyIndex, seed }: StudyTask): boolean {
    return this.policies[policyIndex].runs[seed - this.design.firstSeed] !== undefined;
  }

  record({ policyIndex, seed }: StudyTask, result: SeedResult): void {
    const { runs, caveats } = this.policies[policyIndex];
    runs[seed - this.design.firstSeed] = result;
    for (const caveat of result.caveats ?? []) {
      if (caveats.some(({ message }) => message === caveat.message)) continue;
      // Sorted, because threads finish in any order.
      const index = caveats.findIndex(({ setting, message }) => setting === caveat.setting && message > caveat.message);
      caveats.splice(index < 0 ? caveats.length : index, 0, caveat);
    }
  }

  /** Runs `tasks` on this thread, and records their results. */
  runTasks(
    tasks: readonly StudyTask[] = this.listTasks(),
    onResult?: (task: StudyTask, result: SeedResult) => void,
  ): void {
    let current: { policyIndex: number; runSeed: SeedRunner } | undefined;
    for (const task of tasks) {
      const { policyIndex, seed } = task;
      if (current?.policyIndex !== policyIndex)
        current = { policyIndex, runSeed: createSeedRunner(this.getScenario(policyIndex), this.design) };
      const result = current.runSeed(seed);
      this.record(task, result);
      onResult?.(task, result);
    }
  }
}
