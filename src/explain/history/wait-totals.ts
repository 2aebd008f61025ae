// Sums the periods of a replay's waits: by cause, by group of jobs, and over time.

import type { RecordedWait, WaitCause } from '../../engine/query.ts';
import { computeMinGpuCount, computeMinNodeCount } from '../../model/quantities.ts';
import type { Scenario } from '../../model/scenario.ts';
import type { CauseKey } from './cause-key.ts';
import { computeOverlapSec, type TimeRange } from './replay-log.ts';

/** `causes` and `unexplainedWaitSec` add up to `totalWaitSec`. */
export interface WaitTotals {
  readonly totalWaitSec: number;
  readonly unexplainedWaitSec: number;
  /** In descending order of `waitSec`. */
  readonly causes: readonly (CauseKey & { readonly waitSec: number })[];
}

export interface GroupTotals extends WaitTotals {
  readonly name: string;
  /** The number of jobs and array tasks that waited. */
  readonly jobCount: number;
}

export const GROUPINGS = ['user', 'account', 'partition', 'size'] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface WaitBreakdown extends WaitTotals {
  readonly jobCount: number;
  /** Each list is in descending order of `totalWaitSec`. */
  readonly groups: Readonly<Record<Grouping, readonly GroupTotals[]>>;
  /** Consecutive intervals of equal length, apart from the last. */
  readonly timeline: readonly (TimeRange & WaitTotals)[];
}

const MAX_TIMELINE_BIN_COUNT = 120;

class WaitCounter {
  jobCount = 0;
  /** The key of the unexplained time is undefined. */
  readonly #secondsByKey = new Map<CauseKey | undefined, number>();

  add(key: CauseKey | undefined, waitSec: number): void {
    this.#secondsByKey.set(key, (this.#secondsByKey.get(key) ?? 0) + waitSec);
  }

  getTotals(): WaitTotals {
    const causes = [...this.#secondsByKey].flatMap(([key, waitSec]) => (key === undefined ? [] : { ...key, waitSec }));
    return {
      totalWaitSec: this.#secondsByKey.values().reduce((sum, waitSec) => sum + waitSec, 0),
      unexplainedWaitSec: this.#secondsByKey.get(undefined) ?? 0,
      causes: causes.sort((a, b) => b.waitSec - a.waitSec),
    };
  }
}

/** Such as `1 GPU` or `5-8 nodes`: by GPUs if the job has any, and else by nodes. */
function formatSizeClass({ attempts: [{ request }] }: RecordedWait): string {
  const { resources } = request.inferred;
  const gpuCount = computeMinGpuCount(resources);
  const isSizedInTasks = resources.minNodes === undefined && resources.tasks !== undefined;
  const [count, unit] =
    gpuCount > 0
      ? [gpuCount, 'GPU']
      : isSizedInTasks
        ? [resources.tasks, 'CPU']
        : [computeMinNodeCount(resources), 'node'];
  const max = 2 ** Math.ceil(Math.log2(count));
  return max <= 2 ? `${max} ${unit}${max === 1 ? '' : 's'}` : `${max / 2 + 1}-${max} ${unit}s`;
}

function getGroupNames(wait: RecordedWait, { partitions }: Scenario): Record<Grouping, string> {
  const {
    submission,
    partitionRequests: [partitionRequest],
    attempts,
  } = wait;
  const { inferred } = attempts[0].request;
  return {
    user: submission.user,
    account: inferred.account ?? partitionRequest.limits.association?.account ?? '(none)',
    partition: inferred.partitions?.join() ?? partitions[partitionRequest.partition]?.name ?? '(none)',
    size: formatSizeClass(wait),
  };
}

export function computeWaitBreakdown(
  scenario: Scenario,
  waits: readonly RecordedWait[],
  range: TimeRange,
  getCauseKey: (cause: WaitCause) => CauseKey | undefined,
): WaitBreakdown {
  const total = new WaitCounter();
  const groupCounters = GROUPINGS.map(() => new Map<string, WaitCounter>());
  const binSec = Math.max(1, Math.ceil((range.to - range.from) / MAX_TIMELINE_BIN_COUNT));
  const bins = Array.from({ length: Math.ceil((range.to - range.from) / binSec) }, (_, index) => {
    const from = range.from + index * binSec;
    return { from, to: Math.min(range.to, from + binSec), counter: new WaitCounter() };
  });
  for (const wait of waits) {
    const periods = wait.periods.filter((period) => computeOverlapSec(period, range) > 0);
    if (periods.length === 0) continue;
    const names = getGroupNames(wait, scenario);
    const counters = GROUPINGS.map((grouping, index) =>
      groupCounters[index].getOrInsertComputed(names[grouping], () => new WaitCounter()),
    ).concat(total);
    for (const counter of counters) counter.jobCount += periods[0].jobCount;
    for (const period of periods) {
      const key = getCauseKey(period.cause);
      for (const counter of counters) counter.add(key, computeOverlapSec(period, range) * period.jobCount);
      const firstIndex = Math.max(0, Math.floor((period.from - range.from) / binSec));
      for (let index = firstIndex; bins[index]?.from < period.to; index++)
        bins[index].counter.add(key, computeOverlapSec(period, bins[index]) * period.jobCount);
    }
  }
  const listGroups = (counters: Map<string, WaitCounter>): GroupTotals[] =>
    Array.from(counters, ([name, counter]) => ({ name, jobCount: counter.jobCount, ...counter.getTotals() })).sort(
      (a, b) => b.totalWaitSec - a.totalWaitSec,
    );
  const [user, account, partition, size] = groupCounters.map(listGroups);
  return {
    ...total.getTotals(),
    jobCount: total.jobCount,
    groups: { user, account, partition, size },
    timeline: bins.map(({ from, to, counter }) => ({ from, to, ...counter.getTotals() })),
  };
}
