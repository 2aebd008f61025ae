// The result of `history` as plain data, as `--format json` prints it and the library returns it.
import type { CauseKey } from '../../explain/history/cause-key.ts';
import type { History } from '../../explain/history/history.ts';
import type { WaitBreakdown } from '../../explain/history/wait-totals.ts';
import { type Caveat, type CaveatData, toCaveatData } from '../../model/caveat.ts';
import type { Scenario } from '../../model/scenario.ts';
import { HOUR, type Instant } from '../../model/units.ts';
import { formatDate } from '../../slurm/calendar.ts';
import { formatCount, formatPercent } from '../format.ts';
import { formatCauseName, formatTotalWait } from './cause-messages.ts';
import { createSuggestionData, type SuggestionData } from './suggestion-data.ts';

export interface CauseData extends CauseKey {
  readonly waitSec: number;
  /** For a limit that blocked GPU jobs: the time of the GPUs that were free for them meanwhile. */
  readonly idleGpuHours?: number;
}

export interface HistoryData extends WaitBreakdown {
  readonly summary: string;
  readonly from: Instant;
  readonly to: Instant;
  readonly user?: string;
  readonly causes: readonly CauseData[];
  readonly suggestions: readonly SuggestionData[];
  readonly caveats: readonly CaveatData[];
}

/** Never rounds to all or nothing. */
export function formatExplainedShare({
  totalWaitSec,
  unexplainedWaitSec,
}: Pick<History, 'totalWaitSec' | 'unexplainedWaitSec'>): string {
  if (unexplainedWaitSec === 0) return 'all';
  return formatPercent(Math.min(0.99, 1 - unexplainedWaitSec / totalWaitSec));
}

function formatSummary(history: History, scenario: Scenario, hasCaveats: boolean): string {
  const { from, to, user, jobCount, totalWaitSec, causes } = history;
  const period = `from ${formatDate(from, scenario)} to ${formatDate(to, scenario)}`;
  const owner = user === undefined ? '' : ` of ${user}'s`;
  if (totalWaitSec === 0) return `No job${owner} waited ${period}.`;
  const mainCause =
    (causes[0]?.waitSec ?? 0) < history.unexplainedWaitSec
      ? ''
      : `; the main cause, with ${formatPercent(causes[0].waitSec / totalWaitSec)}, is ${formatCauseName(causes[0])}`;
  return (
    `${formatCount(jobCount, 'job')}${owner} waited ${formatTotalWait(totalWaitSec)} in all, ${period}. ` +
    `The model explains ${formatExplainedShare(history)} of that${mainCause}${hasCaveats ? ' (see the caveats)' : ''}.`
  );
}

export function createHistoryData(history: History, scenario: Scenario, logCaveats: readonly Caveat[]): HistoryData {
  const { from, to, user, jobCount, totalWaitSec, unexplainedWaitSec, idleGpuSec, groups, timeline } = history;
  const caveats = [...logCaveats, ...history.caveats].map(toCaveatData);
  const causes = history.causes.map((cause) => {
    const gpuSec = idleGpuSec.get(cause.setting);
    return gpuSec === undefined ? cause : { ...cause, idleGpuHours: gpuSec / HOUR };
  });
  return {
    summary: formatSummary(history, scenario, caveats.length > 0),
    from,
    to,
    user,
    jobCount,
    totalWaitSec,
    unexplainedWaitSec,
    causes,
    suggestions: history.suggestions.map((suggestion) => createSuggestionData(suggestion, totalWaitSec, scenario)),
    caveats,
    groups,
    timeline,
  };
}
