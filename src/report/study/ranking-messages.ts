// Messages for the ranking of a comparison, and for what each policy changes.
import type { Comparison, RankedPolicy } from '../../study/compare.ts';
import { AIMS, METRICS } from '../../study/metrics.ts';
import type { SettingChange } from '../../study/setting-changes.ts';
import { formatList } from '../format.ts';
import { formatEvidenceGaps, qualifyVerdict } from './evidence-messages.ts';
import { formatConfidenceInterval, formatMetricName, formatSignedMetric } from './metric-format.ts';
import { formatMean } from './points.ts';

export function getPolicyTitle({ name, title }: RankedPolicy): string {
  return title ?? name;
}

/** The policy as the subject or object of a sentence. */
export function formatPolicyName({ index, name, title }: RankedPolicy): string {
  if (title === undefined) return name;
  return index === 0 ? 'the baseline' : `“${title}”`;
}

/** The text that follows the setting's path. */
export function formatSettingChange({ kind, from, to }: SettingChange): string {
  if (kind !== 'changed') return [kind, to ?? from].filter(Boolean).join(': ');
  return (from ?? to) === undefined ? 'changed' : `${from ?? 'unset'} → ${to ?? 'unset'}`;
}

function listLeaders(ranking: readonly RankedPolicy[]): RankedPolicy[] {
  return ranking.filter(({ standing }) => standing === 'best' || standing === 'tied');
}

/** `1=` for each policy of a tie for first place, and `–` for one that has no rank. */
export function listRankLabels(ranking: readonly RankedPolicy[]): string[] {
  const leaders = listLeaders(ranking);
  const others = ranking.filter(({ standing }) => standing === 'worse');
  return ranking.map((policy) => {
    if (leaders.includes(policy)) return leaders.length > 1 ? '1=' : '1';
    return others.includes(policy) ? `${leaders.length + others.indexOf(policy) + 1}` : '–';
  });
}

export function formatRankingHeadline({ ranking, policies, contrasts, aim }: Comparison): string {
  const phrase = formatMetricName(AIMS[aim]);
  const leaders = listLeaders(ranking);
  if (leaders.length === 0) {
    const gaps = new Map(contrasts.flatMap(({ withheld }) => withheld.map((gap) => [JSON.stringify(gap), gap])));
    return `No ranking for ${phrase}: ${formatEvidenceGaps([...gaps.values()])}.`;
  }
  const names = formatList(leaders.map(formatPolicyName));
  const value = formatMean(policies[leaders[0].index], AIMS[aim]);
  const sentence = leaders.length > 1 ? `A tie for ${phrase}: ${names}.` : `Best for ${phrase}: ${names}, at ${value}.`;
  return qualifyVerdict(sentence, [...new Set(contrasts.flatMap(({ unknowns }) => unknowns))]);
}

/** Compares the second policy of the ranking with the first. Returns '' if either has no rank. */
export function formatRunnerUp({ ranking: [leader, runnerUp], aim }: Comparison): string {
  if (['undetermined', 'loses-jobs'].includes(runnerUp.standing)) return '';
  const { difference } = runnerUp.behindLeader;
  const { unit } = METRICS[AIMS[aim]];
  const range = formatConfidenceInterval(difference, unit);
  return (
    `Under ${formatPolicyName(runnerUp)}, the ${formatMetricName(AIMS[aim])} differs from that under ${formatPolicyName(leader)} ` +
    `by ${formatSignedMetric(difference.mean, unit)}${range && ` (95% interval ${range})`}.`
  );
}
