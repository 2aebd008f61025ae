// The data of a run's HTML report, for which the run is simulated again.
import type { Outcome } from '../model/outcome.ts';
import type { Scenario } from '../model/scenario.ts';
import { SERIES_COLOR_COUNT } from '../report/html/palette.ts';
import type { SimulatedRun } from '../report/html/run-page.ts';
import type { RunHeader } from '../report/run-data.ts';
import { computeIdleGpuSec } from '../study/idle.ts';
import { computeOutageGpuSec } from '../study/outages.ts';
import { computeRunHistory } from '../study/run-history.ts';
import { computeRunWindow } from '../study/run-summary.ts';

/** `outcome` must have its Reasons. */
export function computeRunReport(scenario: Scenario, outcome: Outcome, head: RunHeader): SimulatedRun {
  const window = computeRunWindow(scenario, outcome);
  const busiestUsers = head.summary.users
    .toSorted((a, b) => b.gpuHours - a.gpuHours || b.cpuHours - a.cpuHours)
    .slice(0, SERIES_COLOR_COUNT)
    .map(({ name }) => name);
  const history = computeRunHistory(scenario, outcome, window, busiestUsers);
  const { availability } = history;
  return {
    scenario,
    outcome,
    header: head,
    window,
    history,
    idleGpuSec: computeIdleGpuSec(outcome, scenario.nodes, window, availability),
    outageGpuSec: computeOutageGpuSec(outcome, scenario.nodes, availability),
  };
}
