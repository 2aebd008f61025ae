// Messages for a study's results, shared by the text and HTML output.
import { formatScenarioDuration } from '../../slurm/scenario-time.ts';
import type { Change } from '../../study/change.ts';
import type { Comparison, Contrast, SliceChange, StudyResult } from '../../study/compare.ts';
import {
  AIMS,
  DIMENSIONS,
  getSliceMetric,
  LOSSES,
  METRICS,
  type MetricName,
  type SliceMetricName,
} from '../../study/metrics.ts';
import type { Sweep } from '../../study/sweep.ts';
import { formatCount, formatList, formatRoundedDuration, selectIsOrAre } from '../format.ts';
import { formatEvidenceGaps, formatPolicyFindings, qualifyVerdict } from './evidence-messages.ts';
import {
  DIMENSION_LABELS,
  formatConfidenceInterval,
  formatMetric,
  formatMetricName,
  formatRelativeChange,
  formatSignedMetric,
} from './metric-format.ts';
import { formatThresholds } from './requirement-messages.ts';

function formatFromTo({ baseline, value }: Change, name: MetricName): string {
  return `from ${formatMetric(baseline, METRICS[name].unit)} to ${formatMetric(value, METRICS[name].unit)}`;
}

function formatChange(change: Change, name: MetricName): string {
  return `${formatMetricName(name)} ${change.difference.mean < 0 ? 'falls' : 'rises'} ${formatFromTo(change, name)}`;
}

/** `3 more refused`, or `3 fewer refused`. */
function formatLosses(changes: SliceChange['changes'], verdict: 'better' | 'worse'): string {
  const comparative = verdict === 'worse' ? 'more' : 'fewer';
  return LOSSES.filter((loss) => changes[loss].verdict === verdict)
    .map((loss) => `${formatMetric(Math.abs(changes[loss].difference.mean), 'jobs')} ${comparative} ${loss}`)
    .join(', ');
}

export function formatHeadline(contrast: Contrast): string {
  const { policy, baseline, withheld, unknowns } = contrast;
  return withheld.length > 0
    ? `There is no verdict on ${policy} against ${baseline}: ${formatEvidenceGaps(withheld)}.`
    : qualifyVerdict(formatConclusion(contrast), unknowns);
}

function formatConclusion({ policy, baseline, aim, conclusion, overall }: Contrast): string {
  const metric = AIMS[aim];
  const change = overall[metric];
  const phrase = `the ${formatMetricName(metric)}`;
  const changeText = `the ${formatChange(change, metric)}${formatRelativeChange(change) && ` (${formatRelativeChange(change)})`}`;
  switch (conclusion) {
    case 'same':
      return `${policy} changes nothing: every metric is the same as under ${baseline}.`;
    case 'noise':
    case 'changed':
    case 'undetermined':
      if (change.verdict === 'same') return `${policy} leaves ${phrase} as it is under ${baseline}.`;
      return `${policy} is within the noise of ${baseline}: ${phrase} goes ${formatFromTo(change, metric)}.`;
    case 'better':
    case 'worse':
      return `${policy} is ${conclusion} than ${baseline}: ${changeText}.`;
    case 'trade-off':
      return `${policy} is a trade-off against ${baseline}: ${changeText}, but ${aim === 'mean-wait' ? 'the long' : 'other'} waits grow.`;
    case 'loses-jobs':
      return `${policy} loses jobs that ${baseline} runs: ${formatLosses(overall, 'worse')}.`;
    case 'saves-jobs':
      return `${policy} runs jobs that ${baseline} loses: ${formatLosses(overall, 'better')}.`;
  }
}

const SECONDARY_METRICS: readonly MetricName[] = ['meanWaitSec', 'p95WaitSec', 'maxWaitSec', 'utilisation', 'fairness'];

/** Formats the sentences that follow the headline. May return ''. */
export function formatDetails({ aim, overall, withheld }: Contrast): string {
  const metric = AIMS[aim];
  const { refused, stuck, [metric]: change } = overall;
  const { unit: aimUnit } = METRICS[metric];
  if (withheld.length > 0)
    return `In the simulation, the ${formatMetricName(metric)} goes ${formatFromTo(change, metric)}.`;
  const range = formatConfidenceInterval(change.difference, aimUnit);
  const changedMetrics = SECONDARY_METRICS.filter((name) => {
    if (name === metric) return false;
    const { verdict, baseline, value } = overall[name];
    const { unit } = METRICS[name];
    return (verdict === 'better' || verdict === 'worse') && formatMetric(baseline, unit) !== formatMetric(value, unit);
  });
  return [
    (refused.verdict !== 'same' || stuck.verdict !== 'same') && 'A job that never starts counts as waiting to the end.',
    range &&
      `The ${formatMetricName(metric)} changes by ${formatSignedMetric(change.difference.mean, aimUnit)} (95% interval ${range}).`,
    changedMetrics.length > 0 && `Also: ${changedMetrics.map((name) => formatChange(overall[name], name)).join('; ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Omits a dimension with a single slice, which would repeat the overall result, except for `user`. */
export function groupSlicesByDimension({ slices }: Contrast): { label: string; slices: SliceChange[] }[] {
  return DIMENSIONS.map((dimension) => ({
    label: DIMENSION_LABELS[dimension],
    slices: slices.filter((slice) => slice.by === dimension),
  })).filter((group, index) => group.slices.length > (DIMENSIONS[index] === 'user' ? 0 : 1));
}

/** Sorts significant changes first, then by descending absolute difference in `metric`. */
export function sortByChange(slices: readonly SliceChange[], metric: SliceMetricName): SliceChange[] {
  const getSignificanceRank = ({ verdict }: SliceChange): number => Number(verdict === 'better' || verdict === 'worse');
  const getMagnitude = ({ changes }: SliceChange): number => Math.abs(changes[metric].difference.mean);
  return slices.toSorted(
    (a, b) => getSignificanceRank(b) - getSignificanceRank(a) || getMagnitude(b) - getMagnitude(a),
  );
}

/** Lists the slices whose verdict is `verdict`, with one entry per dimension. */
export function listAffectedSlices(
  contrast: Contrast,
  verdict: 'better' | 'worse',
  maxCount?: number,
): { label: string; names: string }[] {
  const metric = getSliceMetric(contrast.aim);
  const formatSlice = ({ name, changes }: SliceChange): string =>
    `${name} (${formatLosses(changes, verdict) || formatSignedMetric(changes[metric].difference.mean, METRICS[metric].unit)})`;
  return groupSlicesByDimension(contrast)
    .map(({ label, slices }) => ({
      label,
      names: formatList(
        sortByChange(
          slices.filter((slice) => slice.verdict === verdict),
          metric,
        ).map(formatSlice),
        'and',
        maxCount,
      ),
    }))
    .filter(({ names }) => names !== '');
}

export function formatSweepHeadline(sweep: Sweep): string {
  return sweep.withheld.length > 0
    ? `No verdict for ${formatMetricName(AIMS[sweep.aim])}: ${formatEvidenceGaps(sweep.withheld)}.`
    : qualifyVerdict(formatRanking(sweep), sweep.unknowns);
}

function formatRanking({ points, aim, design }: Sweep): string {
  const metric = AIMS[aim];
  const phrase = formatMetricName(metric);
  const tieCount = points.filter(({ standing }) => standing === 'tied').length;
  const best = points.find(({ standing }) => standing === 'best');
  if (points.every(({ standing }) => standing === 'excluded')) return 'No setting meets the requirements.';
  if (best === undefined) {
    const tiedText =
      tieCount === points.length
        ? `all ${tieCount} settings`
        : `${tieCount} of the ${points.length} settings${points[0].standing === 'tied' ? ', the first included,' : ''}`;
    return `A tie for ${phrase}: ${tiedText} ${design.jobs === 'listed' ? 'give the same result' : 'are within the noise of the leading one'}.`;
  }
  const value = formatMetric(best.figures[metric].mean, METRICS[metric].unit);
  const condition = best.requirements === undefined ? '' : ' within the requirements';
  return `Best for ${phrase}${condition}: ${best.name}, at ${value}${tieCount > 0 ? `, in a tie with ${formatCount(tieCount, 'other setting')}` : ''}.`;
}

/** Returns the contrast of the best point with the first, with short phrases in place of their long names. */
export function getSweepContrast({ contrast }: Sweep): Contrast | undefined {
  return contrast && { ...contrast, unknowns: [], policy: 'That setting', baseline: 'the first one tried' };
}

export function formatSweepDetails(sweep: Sweep): string {
  const { points } = sweep;
  const [worseCount, losingCount, excludedCount] = (['worse', 'loses-jobs', 'excluded'] as const).map(
    (countedStatus) => points.filter(({ standing }) => standing === countedStatus).length,
  );
  return [
    ...formatThresholds(sweep),
    worseCount > 0 &&
      `${worseCount === points.length - 1 ? 'Every other setting is' : `${formatCount(worseCount, 'setting')} ${selectIsOrAre(worseCount)}`} clearly worse.`,
    losingCount > 0 &&
      `${formatCount(losingCount, 'setting')} ${selectIsOrAre(losingCount)} ruled out for refusing, stranding or killing jobs.`,
    excludedCount > 0 &&
      `${formatCount(excludedCount, 'setting')} ${selectIsOrAre(excludedCount)} excluded by a requirement.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Lists the conditions that make the metrics less reliable. */
export function listWarnings(result: Comparison | Sweep): string[] {
  const [policies, contrasts] =
    'points' in result ? [result.points, [result.contrast ?? []].flat()] : [result.policies, result.contrasts];
  const unsettledPolicies = policies.filter(({ unsettled }) => unsettled).map(({ name }) => name);
  const contrastsWithDifferentJobs = contrasts.filter(({ sameJobs }) => !sameJobs);
  return [
    ...formatPolicyFindings(result),
    ...contrastsWithDifferentJobs.map(
      ({ policy, baseline }) =>
        `${policy} has different jobs from ${baseline}, so the difference is not the policy's alone.`,
    ),
    ...(unsettledPolicies.length > 0
      ? [
          `Under ${formatList(unsettledPolicies)}, the queue is still growing at the end. A longer study would show longer waits.`,
        ]
      : []),
  ];
}

export function formatMethod({ design, caveats, replay }: StudyResult): string {
  const { jobs, seeds, firstSeed, warmUpSec, from, until } = design;
  const measurementText =
    until === undefined
      ? 'Every job is measured.'
      : `Jobs of ${formatRoundedDuration(until - from)} are measured, after a warm-up of ${formatScenarioDuration(warmUpSec)}.`;
  if (jobs === 'listed') {
    const suggestion = until === undefined ? 'A `workload`' : '--seeds 30, which resamples them,';
    const isExact = caveats.length === 0 && replay === undefined;
    return `One run of each policy${isExact ? ', exact for these jobs' : ''}. ${suggestion} would show how much is noise. ${measurementText}`;
  }
  if (seeds === 1) return `One seed, so no difference can be distinguished from noise. ${measurementText}`;
  const source = jobs === 'drawn' ? 'samples of the workload' : 'resamplings of the jobs';
  return (
    `Means over ${seeds} ${source} (seeds ${firstSeed} to ${firstSeed + seeds - 1}), each simulated under every policy. ` +
    `${measurementText} Intervals are 95%; those for settings, users, partitions and so on hold for all of a kind at once.`
  );
}
