// Messages for the evidence behind a study's verdict, and for the gaps that withhold it.
import type { StudyResult } from '../../study/compare.ts';
import type { EvidenceGap, HistoryMatch } from '../../study/evidence.ts';
import {
  formatCount,
  formatInteger,
  formatList,
  formatPercent,
  formatRoundedDuration,
  selectIsOrAre,
} from '../format.ts';
import { formatExplainedShare } from '../history/history-data.ts';

function formatGap(gap: EvidenceGap): string {
  switch (gap.cause) {
    case 'poor-replay':
      return 'the model does not reproduce the recorded starts';
    case 'unmodelled-setting':
      return `the change to ${formatList(gap.settings)} is not modelled`;
    case 'too-few-seeds':
      return `${formatCount(gap.seedCount, 'seed')} ${selectIsOrAre(gap.seedCount)} too few (--seeds ${gap.minSeedCount} is the minimum)`;
  }
}

/** A clause that follows "no verdict:". */
export function formatEvidenceGaps(gaps: readonly EvidenceGap[]): string {
  return gaps.map(formatGap).join(', and ');
}

/** Appends a qualifier to `sentence` if `unknowns` (unmodelled settings) could change it. */
export function qualifyVerdict(sentence: string, unknowns: readonly string[]): string {
  if (unknowns.length === 0) return sentence;
  return `${sentence.slice(0, -1)}, but only in a model that leaves out ${formatList(unknowns, 'and', 2)} (see the caveats).`;
}

/** Returns '' if the study has no recorded starts. */
export function formatHistoryMatch(match: HistoryMatch | undefined): string {
  if (match === undefined) return '';
  const { isClose, compared = 0, unstarted = 0, withinHour = 0, recordedWait, simulatedWait, error } = match;
  const share =
    match.totalWaitSec === 0 ? '' : `The model explains ${formatExplainedShare(match)} of the waiting in the log. `;
  const opening = `${share}The replay ${isClose ? 'matches' : 'does not match'} the recorded history`;
  if (!recordedWait || !simulatedWait || !error) return `${opening}: no job that really started does so here.`;
  return (
    `${opening}: of ${formatCount(compared, 'start')}, ${formatPercent(withinHour)} are within an hour of the real one, and the mean ` +
    `error is ${formatRoundedDuration(error.mean)}. The mean wait was ${formatRoundedDuration(recordedWait.mean)}, and is ${formatRoundedDuration(simulatedWait.mean)} here.` +
    (unstarted > 0 ? ` ${formatInteger(unstarted)} more started only in reality.` : '') +
    (isClose ? '' : ' `slurmsim history` finds limits and outages that the scenario lacks.')
  );
}

export function formatPolicyFindings({ faults }: StudyResult): string[] {
  return faults.map(({ policy, summary }) => `Under ${policy}: ${summary}`);
}
