// Infers limits from usage that levels off while jobs wait. A limit cannot be below the usage at any recorded start, so
// the highest such usage is the only value to try: over the whole log, from some date on, and until some date.

import { formatLimitCode, type PinnedRun, type ReadonlyState } from '../../engine/query.ts';
import type { Instant } from '../../model/units.ts';
import { memoize } from '../../util/memoize.ts';
import { findPartitionPoint } from '../../util/search.ts';
import { getOwnerPath } from '../limit-owner.ts';
import { compareHypotheses, type LimitHypothesis } from './hypothesis.ts';
import { getReasonWeight, type MissedStart, sumWaitSec } from './missed-starts.ts';
import { computeUsageSeries, type UsageSeries } from './usage-series.ts';

/** A limit of `value` is consistent with the recorded starts from `from`, and before `to`. */
interface Bound {
  readonly value: number;
  readonly from: Instant;
  readonly to: Instant;
}

/** A date is one more free parameter, so a limit with one must explain this much more. */
const DATED_SCORE_FACTOR = 0.75;
/** Usage with many distinct levels has a peak that fits by chance more often. */
const FINE_GRAINED_SCORE_FACTOR = 0.7;
const MAX_RELEASE_DELAY_SEC = 30;

/** For each level that no later start reaches, the bound that follows it. Values descend, and the first has no date. */
function listLaterBounds({ starts }: UsageSeries): Bound[] {
  const peaks: { time: Instant; level: number }[] = [];
  for (let index = 0; index < starts.length; index += 3) {
    const [time, level] = [starts[index], starts[index + 1]];
    while (peaks.length > 0 && peaks[peaks.length - 1].level <= level) peaks.pop();
    if (peaks.at(-1)?.time !== time) peaks.push({ time, level });
  }
  return peaks.map(({ level }, index) => ({
    value: level,
    from: (peaks[index - 1]?.time ?? -Infinity) + 1,
    to: Infinity,
  }));
}

/** For each level that no earlier start reaches, the bound that precedes it. Values descend. */
function listEarlierBounds({ starts }: UsageSeries): Bound[] {
  const bounds: Bound[] = [];
  let [value, lastTime] = [0, -Infinity];
  for (let index = 0; index < starts.length; index += 3) {
    const [time, level] = [starts[index], starts[index + 1]];
    if (level <= value) continue;
    if (value > 0 && time > lastTime) bounds.push({ value, from: -Infinity, to: time });
    [value, lastTime] = [level, time];
  }
  return bounds.reverse();
}

function isInBound({ from, to }: Bound, time: Instant): boolean {
  return from <= time && time < to;
}

/** `bounds` have descending values and nested intervals, so those that block one job are consecutive. */
function computeScores(
  series: UsageSeries,
  bounds: readonly Bound[],
  getWeight: (missed: MissedStart) => number,
): number[] {
  const changes = new Array<number>(bounds.length + 1).fill(0);
  for (const [index, missed] of series.missedStarts.entries()) {
    const first = findPartitionPoint(bounds.length, (position) => bounds[position].value < series.missedLevels[index]);
    const end = findPartitionPoint(bounds.length, (position) => !isInBound(bounds[position], missed.from));
    if (first >= end) continue;
    changes[first] += getWeight(missed);
    changes[end] -= getWeight(missed);
  }
  for (let index = 1; index < bounds.length; index++) changes[index] += changes[index - 1];
  return changes.slice(0, -1);
}

/** The number of times at which a blocked job started as soon as the usage had fallen. */
function countReleases(blockedStarts: readonly MissedStart[], bound: Bound): number {
  const getStartTimes = memoize(({ attempts }: MissedStart['record']) => attempts.flatMap(({ start }) => start ?? []));
  const releaseTimes = blockedStarts.flatMap(({ record, to }) => {
    const times = getStartTimes(record);
    const start = times[findPartitionPoint(times.length, (index) => times[index] >= to)];
    return start - to <= MAX_RELEASE_DELAY_SEC && isInBound(bound, start) ? start : [];
  });
  return new Set(releaseTimes).size;
}

function createHypothesis(
  series: UsageSeries,
  bound: Bound,
  score: number,
  resource: string | undefined,
  reasonCode: string,
): LimitHypothesis {
  const { owner, partition, limit, starts, missedStarts, missedLevels } = series;
  const { value } = bound;
  const blockedIndices = [...missedLevels.keys()].filter(
    (index) => missedLevels[index] > value && isInBound(bound, missedStarts[index].from),
  );
  const estimatedWaitSec = sumWaitSec(blockedIndices.map((index) => missedStarts[index]));
  let peakStartCount = 0;
  for (let index = 0; index < starts.length; index += 3)
    if (isInBound(bound, starts[index]) && starts[index + 1] + starts[index + 2] > value) peakStartCount++;
  return {
    kind: 'limit',
    owner,
    partition,
    setting: limit.setting,
    resource,
    value,
    maxValue: blockedIndices.reduce((min, index) => Math.min(min, missedLevels[index] - 1), Infinity),
    from: bound.from > -Infinity ? missedStarts[blockedIndices[0]].from : undefined,
    to: bound.to < Infinity ? bound.to : undefined,
    estimatedWaitSec,
    plausibility: score / estimatedWaitSec,
    peakStartCount,
    releaseCount: countReleases(
      blockedIndices.map((index) => missedStarts[index]),
      bound,
    ),
    recordedReason: blockedIndices.some((index) => missedStarts[index].limitReasons.has(reasonCode))
      ? reasonCode
      : undefined,
  };
}

/** The best bound of each possible limit, with the best TRES. The best limit is first. */
export function inferLimits(
  cluster: ReadonlyState['cluster'],
  runs: readonly PinnedRun[],
  missedStarts: readonly MissedStart[],
): LimitHypothesis[] {
  const hypotheses = computeUsageSeries(cluster, runs, missedStarts).flatMap((series) => {
    const { limit, owner, tres } = series;
    const resource = cluster.tres.names[tres];
    const reasonCode = formatLimitCode(
      (owner.kind === 'qos' ? limit.qos : limit.association) as string,
      resource ?? '',
    );
    const getWeight = (missed: MissedStart): number => missed.waitSec * getReasonWeight(missed, reasonCode);
    const isFineGrained = limit.measure === 'minutes-committed' || resource === 'mem' || resource === 'billing';
    let best: { bound: Bound; score: number } | undefined;
    for (const bounds of [listLaterBounds(series), listEarlierBounds(series)]) {
      for (const [index, explainedScore] of computeScores(series, bounds, getWeight).entries()) {
        const bound = bounds[index];
        const isDated = bound.from > -Infinity || bound.to < Infinity;
        // The largest job of any interval bounds the others, so a date would make a limit per job explain anything.
        if (isDated && limit.scope === 'job') continue;
        const score = Math.round(
          explainedScore * (isDated ? DATED_SCORE_FACTOR : 1) * (isFineGrained ? FINE_GRAINED_SCORE_FACTOR : 1),
        );
        if (score > (best?.score ?? 0)) best = { bound, score };
      }
    }
    return best === undefined ? [] : createHypothesis(series, best.bound, best.score, resource, reasonCode);
  });
  hypotheses.sort((a, b) => Math.round(compareHypotheses(a, b)) || b.peakStartCount - a.peakStartCount);
  const bySetting = Map.groupBy(hypotheses, ({ owner, setting }) => `${getOwnerPath(owner)}.${setting}`);
  return Array.from(bySetting.values(), ([best]) => best);
}
