// The first page of a comparison: the ranking, and the options side by side.
import type { Comparison, Contrast, RankedPolicy } from '../../study/compare.ts';
import { AIMS, METRICS, type MetricName } from '../../study/metrics.ts';
import { formatCount } from '../format.ts';
import {
  formatConfidenceInterval,
  formatMetric,
  formatMetricName,
  formatSignedMetric,
  METRIC_LABELS,
} from '../study/metric-format.ts';
import { formatLostJobs, formatMargin, formatMean } from '../study/points.ts';
import { formatSettingChange, getPolicyTitle, listRankLabels } from '../study/ranking-messages.ts';
import { listAffectedSlices } from '../study/study-messages.ts';
import { renderBadge, renderIntervalPlot } from './contrast.ts';
import { renderSection } from './document.ts';
import { type Content, html, type Markup } from './markup.ts';
import { renderTable } from './table.ts';

const MAX_CHANGES = 5;
const MAX_AFFECTED_SLICES = 2;
const CARD_METRICS: readonly MetricName[] = ['meanWaitSec', 'p95WaitSec', 'utilisation'];

export function renderRanking(comparison: Comparison): Markup {
  const { ranking, policies, contrasts, aim } = comparison;
  const metric = AIMS[aim];
  const { unit } = METRICS[metric];
  const rankLabels = listRankLabels(ranking);
  const bounds = contrasts.flatMap(({ overall }) => Object.values(overall[metric].difference));
  const axisLimit = Math.max(...bounds.map(Math.abs)) || 1;
  const renderChange =
    (render: (change: Contrast['overall'][MetricName]) => Content) =>
    ({ index }: RankedPolicy): Content =>
      index > 0 && render(contrasts[index - 1].overall[metric]);
  const renderVerdict = ({ index, standing }: RankedPolicy): Content => {
    if (standing === 'loses-jobs') return html`<span class="badge loses-jobs">loses jobs</span>`;
    return index === 0
      ? html`<span class="badge same">baseline</span>`
      : renderBadge(contrasts[index - 1].overall[metric].verdict);
  };
  const table = renderTable(
    ranking,
    [
      {
        title: 'Option',
        renderCell: (policy) =>
          html`<span class="rank">${rankLabels[ranking.indexOf(policy)]}</span> ${policy.index === 0 && policy.title ? policy.name : getPolicyTitle(policy)}`,
      },
      {
        title: METRIC_LABELS[metric],
        renderCell: ({ index }) =>
          html`${formatMean(policies[index], metric)} <span class="faint">${formatMargin(policies[index], metric)}</span>`,
      },
      { title: 'Change', renderCell: renderChange(({ difference }) => formatSignedMetric(difference.mean, unit)) },
      {
        title: '95% interval',
        className: 'faint',
        renderCell: renderChange(({ difference }) => formatConfidenceInterval(difference, unit)),
      },
      {
        title: 'lower ← → higher',
        className: 'plot',
        renderCell: renderChange((change) => renderIntervalPlot(change.difference, change.verdict, axisLimit)),
      },
      { title: 'Verdict', className: 'status', renderCell: renderVerdict },
    ],
    'ranking',
  );
  const tieNote = rankLabels.some((label) => label.endsWith('=')) ? ' = marks a tie for first place.' : '';
  return renderSection(
    `Ranking by ${formatMetricName(metric)}`,
    `Each change is from the baseline, on the same jobs.${tieNote}`,
    table,
  );
}

export function renderSettingChanges({ changes }: RankedPolicy, maxCount = changes.length): Markup {
  if (changes.length === 0) return html`<p class="hint">No setting differs from the baseline.</p>`;
  const items = changes
    .slice(0, maxCount)
    .map((change) => html`<li><code>${change.path}</code> ${formatSettingChange(change)}</li>`);
  const omittedCount = changes.length - items.length;
  return html`<ul class="changes">${items}${omittedCount > 0 && html`<li>and ${formatCount(omittedCount, 'more change')}, listed below</li>`}</ul>`;
}

export function hasOmittedChanges({ changes }: RankedPolicy): boolean {
  return changes.length > MAX_CHANGES;
}

function renderAffected(contrast: Contrast | undefined, verdict: 'better' | 'worse', title: string): Markup {
  if (contrast === undefined || contrast.withheld.length > 0) return html`<div></div>`;
  const items = listAffectedSlices(contrast, verdict, MAX_AFFECTED_SLICES).map(
    ({ label, names }) => html`<li><span class="faint">By ${label}:</span> ${names}</li>`,
  );
  const list = items.length > 0 ? html`<ul>${items}</ul>` : html`<p class="hint">No one, as far as can be told.</p>`;
  return html`<div class="side ${verdict}"><h3>${title}</h3>${list}</div>`;
}

function renderOption({ policies, contrasts, aim }: Comparison, policy: RankedPolicy): Markup {
  const { index, name, title } = policy;
  const contrast: Contrast | undefined = contrasts[index - 1];
  const metrics = [...new Set([AIMS[aim], ...CARD_METRICS])].map((metric) => {
    const change = contrast?.overall[metric];
    const value = formatMetric(policies[index].figures[metric].mean, METRICS[metric].unit);
    return html`<dt>${METRIC_LABELS[metric]}</dt><dd>${(change?.verdict === 'better' || change?.verdict === 'worse') && renderBadge(change.verdict)} ${value}</dd>`;
  });
  return html`<section class="option">
    <div><p class="hint">${index === 0 ? 'Baseline' : `Option ${index}`}${title && ` · ${name}`}</p><h2>${getPolicyTitle(policy)}</h2></div>
    <div>${contrast && html`<h3>What it changes</h3>${renderSettingChanges(policy, MAX_CHANGES)}`}</div>
    <dl>${metrics}<dt>Jobs lost</dt><dd>${formatLostJobs(policies[index])}</dd></dl>
    ${renderAffected(contrast, 'worse', 'Who loses')}${renderAffected(contrast, 'better', 'Who gains')}</section>`;
}

export function renderOptions(comparison: Comparison): Markup {
  const options = comparison.ranking.toSorted((a, b) => a.index - b.index);
  return html`<div class="options">${options.map((policy) => renderOption(comparison, policy))}</div>`;
}
