import { Simulation } from '../engine/simulation.ts';
import { DEFAULT_USER_NAME } from '../explain/hypothetical-job.ts';
import type { Scenario } from '../model/scenario.ts';
import { renderWebPage } from '../report/html/web-page.ts';
import { getSnapshotTime } from '../scenario/time-bounds.ts';
import { assertOptions, assertScenario, resolveTime, TIME_TYPE, type Time } from './arguments.ts';
import { selectUser } from './check.ts';
import { limits } from './limits.ts';

export interface WebOptions {
  /** The page's heading. The default is the cluster's name. */
  readonly title?: string;
  /** The time whose pending jobs and idle GPUs the page explains. The default is that of the snapshot, if any. */
  readonly at?: Time;
}

/** One offline HTML page that runs `limits`, `check`, `why` and `idle` on `scenario`. */
export function web(scenario: Scenario, options: WebOptions = {}): string {
  assertScenario(scenario);
  assertOptions(options, { title: 'a string', at: TIME_TYPE });
  const at = options.at === undefined ? getSnapshotTime(scenario) : resolveTime(options.at, scenario);
  const user = scenario.snapshot?.user ?? selectUser(scenario, undefined);
  return renderWebPage({
    defaultUser: user === DEFAULT_USER_NAME ? undefined : user,
    scenario,
    title: options.title ?? scenario.config.ClusterName,
    limits: limits(scenario, { at: options.at }),
    state:
      at === undefined
        ? undefined
        : { at, outcome: new Simulation(scenario, { reasons: true }).runUntil(at).outcome() },
  });
}
