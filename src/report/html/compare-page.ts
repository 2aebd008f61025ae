import type { Comparison } from '../../study/compare.ts';
import { formatHistoryMatch } from '../study/evidence-messages.ts';
import { formatPolicyName, formatRankingHeadline, formatRunnerUp, getPolicyTitle } from '../study/ranking-messages.ts';
import { formatDetails, formatHeadline, formatMethod, listWarnings } from '../study/study-messages.ts';
import { renderContrastDetail, renderWaitDistributions } from './contrast.ts';
import { hasOmittedChanges, renderOptions, renderRanking, renderSettingChanges } from './decision.ts';
import { renderDocument, renderSection, renderWarning } from './document.ts';
import { html } from './markup.ts';

export function renderComparePage(comparison: Comparison, command: string): string {
  const { policies, caveats, replay, ranking } = comparison;
  const options = ranking.toSorted((a, b) => a.index - b.index);
  const contrasts = comparison.contrasts.map((contrast, index) => ({
    ...contrast,
    baseline: formatPolicyName(options[0]),
    policy: formatPolicyName(options[index + 1]),
  }));
  const isSingleContrast = contrasts.length === 1;
  const details = contrasts.map((contrast, index) => [
    !isSingleContrast &&
      html`<h2 class="finding">${formatHeadline(contrast)}</h2><p class="lead">${formatDetails(contrast)}</p>`,
    hasOmittedChanges(options[index + 1]) &&
      renderSection('Every change', '', renderSettingChanges(options[index + 1])),
    renderContrastDetail(contrast),
  ]);
  const titledPolicies = policies.map((policy, index) => ({ ...policy, name: getPolicyTitle(options[index]) }));
  return renderDocument({
    kind: 'compare',
    title: isSingleContrast ? formatHeadline(contrasts[0]) : formatRankingHeadline(comparison),
    lead: isSingleContrast ? formatDetails(contrasts[0]) : formatRunnerUp(comparison),
    preface: formatHistoryMatch(replay),
    body: [
      listWarnings(comparison).map(renderWarning),
      renderRanking(comparison),
      renderOptions(comparison),
      html`<p class="hint method">${formatMethod(comparison)}</p>`,
      renderWaitDistributions(titledPolicies),
      details,
    ],
    caveats,
    command,
  });
}
