// What a study needs before it gives a verdict: enough seeds, modelled settings, and a replay that matches history.
import { Simulation } from '../engine/query.ts';
import { fitModel } from '../explain/history/suggestions.ts';
import type { Caveat } from '../model/caveat.ts';
import { getLogRange } from '../model/job-log.ts';
import type { Scenario } from '../model/scenario.ts';
import { MINUTE } from '../model/units.ts';
import { createJobLog } from '../scenario/job-log/job-log.ts';
import { MIN_SEED_COUNT } from './change.ts';
import type { Design } from './design.ts';
import { compareWithRecorded, type Replay } from './replay.ts';

/** A reason to report metrics without a verdict. */
export type EvidenceGap =
  | { readonly cause: 'poor-replay' }
  | { readonly cause: 'unmodelled-setting'; readonly settings: readonly string[] }
  | { readonly cause: 'too-few-seeds'; readonly seedCount: number; readonly minSeedCount: number };

/** How well the baseline reproduces the starts that its trace recorded. */
export interface HistoryMatch extends Partial<Replay> {
  readonly isClose: boolean;
  /** As `history` reports them: from a replay that is pinned to the log. */
  readonly totalWaitSec: number;
  readonly unexplainedWaitSec: number;
}

const MIN_SHARE_WITHIN_HOUR = 0.5;
const MAX_SHARE_UNSTARTED = 0.05;
/**
 * Relative to the mean recorded wait. Most jobs start immediately under any model, so `withinHour` alone is
 * insufficient.
 */
const MAX_RELATIVE_ERROR = 0.25;
/** The scheduler's timers have an unknown phase. */
const TOLERATED_ERROR_SEC = MINUTE;

function isCloseReplay({ compared, unstarted, withinHour, error, recordedWait }: Replay): boolean {
  return (
    withinHour >= MIN_SHARE_WITHIN_HOUR &&
    unstarted <= MAX_SHARE_UNSTARTED * (compared + unstarted) &&
    error.mean <= Math.max(TOLERATED_ERROR_SEC, MAX_RELATIVE_ERROR * recordedWait.mean)
  );
}

/** Undefined if no job of `baseline` has a recorded start. */
export function computeHistoryMatch(baseline: Scenario): HistoryMatch | undefined {
  if (baseline.jobs.every(({ recordedStart }) => recordedStart === undefined)) return undefined;
  const replay = compareWithRecorded(new Simulation(baseline).run().outcome());
  const log = createJobLog(baseline);
  const { totalWaitSec, unexplainedWaitSec } = fitModel(baseline, log, getLogRange(log));
  return { isClose: replay !== undefined && isCloseReplay(replay), totalWaitSec, unexplainedWaitSec, ...replay };
}

export function getCaveatKey({ setting, message }: Caveat): string {
  return `${setting}: ${message}`;
}

/** The settings of the caveats that some policies have and others lack: the simulation cannot see that difference. */
function findUnmodelledChanges(policies: readonly { readonly caveats: readonly Caveat[] }[]): string[] {
  const keySets = policies.map(({ caveats }) => new Set(caveats.map(getCaveatKey)));
  const sharedKeys = keySets.reduce((shared, keys) => shared.intersection(keys));
  const changed = policies
    .flatMap(({ caveats }) => caveats)
    .filter((caveat) => caveat.affects !== 'none' && !sharedKeys.has(getCaveatKey(caveat)));
  return [...new Set(changed.map(({ setting }) => setting))];
}

/** The settings of the caveats that can affect a metric. */
export function listUnknownSettings(policies: readonly { readonly caveats: readonly Caveat[] }[]): string[] {
  const unknowns = policies.flatMap(({ caveats }) => caveats.filter(({ affects }) => affects !== 'none'));
  return [...new Set(unknowns.map(({ setting }) => setting))];
}

export function findEvidenceGaps(
  policies: readonly { readonly caveats: readonly Caveat[] }[],
  design: Design,
  replay: HistoryMatch | undefined,
): EvidenceGap[] {
  const gaps: EvidenceGap[] = [];
  const settings = findUnmodelledChanges(policies);
  if (replay?.isClose === false) gaps.push({ cause: 'poor-replay' });
  if (settings.length > 0) gaps.push({ cause: 'unmodelled-setting', settings });
  if (design.jobs !== 'listed' && design.seeds < MIN_SEED_COUNT)
    gaps.push({ cause: 'too-few-seeds', seedCount: design.seeds, minSeedCount: MIN_SEED_COUNT });
  return gaps;
}
