// Compares each policy with the baseline, overall and per slice.
import { type CaveatData, toCaveatData } from '../model/caveat.ts';
import type { Scenario } from '../model/scenario.ts';
import { compareHostnames } from '../slurm/hostlist.ts';
import { type Change, computeChange, type SamplePair, type TestParameters } from './change.ts';
import type { Design } from './design.ts';
import {
  type EvidenceGap,
  findEvidenceGaps,
  getCaveatKey,
  type HistoryMatch,
  listUnknownSettings,
} from './evidence.ts';
import type { SampledIdleCause } from './idle.ts';
import type { Loss } from './job-metrics.ts';
import type { SeedResult, SliceMetrics } from './measure.ts';
import {
  AIMS,
  type Aim,
  DIMENSIONS,
  type Dimension,
  getSliceMetric,
  LOSSES,
  METRICS,
  type MetricName,
  mapMetrics,
  SLICE_METRICS,
  type SliceMetricName,
} from './metrics.ts';
import { type PolicyRuns, type PolicySummary, summarisePolicy } from './policy-summary.ts';
import type { SettingChange } from './setting-changes.ts';

export interface Policy {
  readonly name: string;
  /** The heading of the policy in a report. The default is `name`. */
  readonly title?: string;
  readonly scenario: Scenario;
}

export interface SliceChange {
  readonly by: Dimension;
  readonly name: string;
  /** The verdict of the loss metrics if they changed, else that of the aim. */
  readonly verdict: Change['verdict'];
  /** The confidence intervals are Bonferroni-corrected across all slices of the dimension `by`. */
  readonly changes: Readonly<Record<SliceMetricName, Change>>;
}

/**
 * Determined by the loss metrics if they changed, else by the aim. `trade-off`: the aim improves, but one of
 * `TRADE_OFF_METRICS` worsens.
 */
type Conclusion = Change['verdict'] | 'trade-off' | 'loses-jobs' | 'saves-jobs';

export interface Contrast {
  readonly baseline: string;
  readonly policy: string;
  readonly aim: Aim;
  readonly conclusion: Conclusion;
  /** Why there is no verdict; empty if there is one. */
  readonly withheld: readonly EvidenceGap[];
  /** The settings of the caveats under which the verdict is given. */
  readonly unknowns: readonly string[];
  readonly sameJobs: boolean;
  readonly overall: Readonly<Record<MetricName, Change>>;
  /** `idleGpuHours` by cause, in descending order. */
  readonly idle: readonly { readonly cause: SampledIdleCause; readonly change: Change }[];
  readonly slices: readonly SliceChange[];
}

/** A part of a policy that has no effect, and that the baseline does not have. */
export interface PolicyFault {
  readonly policy: string;
  /** As in `lint`, or `unpartitioned-nodes`. */
  readonly code: string;
  readonly setting: string;
  readonly summary: string;
}

/** The inputs of a study other than its runs. */
export interface StudyContext {
  readonly design: Design;
  readonly aim: Aim;
  readonly replay?: HistoryMatch;
  readonly faults: readonly PolicyFault[];
}

export interface StudyResult extends StudyContext {
  readonly caveats: readonly CaveatData[];
}

export interface Comparison extends StudyResult {
  /** Index 0 is the baseline. */
  readonly policies: readonly PolicySummary[];
  /** One for each policy but the baseline. */
  readonly contrasts: readonly Contrast[];
  /** Every policy, best first. */
  readonly ranking: readonly RankedPolicy[];
}

export interface RankedPolicy extends Omit<Policy, 'scenario'> {
  /** The index in `Comparison.policies`. */
  readonly index: number;
  /** Relative to the baseline. */
  readonly changes: readonly SettingChange[];
  /** As for a point of a sweep. */
  readonly standing: 'best' | 'tied' | 'worse' | 'loses-jobs' | 'undetermined';
  /** The aim's paired difference from the first policy of the ranking. */
  readonly behindLeader: Change;
}

export function compareRuns(policies: readonly PolicyRuns[], context: StudyContext): Omit<Comparison, 'ranking'> {
  const [baseline, ...alternatives] = policies;
  return {
    ...context,
    policies: policies.map(summarisePolicy),
    contrasts: alternatives.map((policy) =>
      computeContrast(baseline, policy, createStudyTest([baseline, policy], context)),
    ),
    caveats: listDistinctCaveats(policies),
  };
}

export function listDistinctCaveats(policies: readonly PolicyRuns[]): CaveatData[] {
  const allCaveats = policies.flatMap(({ caveats }) => caveats);
  return [...new Map(allCaveats.map((caveat) => [getCaveatKey(caveat), toCaveatData(caveat)])).values()];
}

/** The parameters of every significance test among one set of policies. */
export interface StudyTest extends TestParameters {
  readonly aim: Aim;
  readonly withheld: readonly EvidenceGap[];
}

export function createStudyTest(policies: readonly PolicyRuns[], { design, aim, replay }: StudyContext): StudyTest {
  const withheld = findEvidenceGaps(policies, design, replay);
  return {
    aim,
    withheld,
    comparisonCount: Math.max(1, policies.length - 1),
    isExact: design.jobs === 'listed',
    isModelInvalid: withheld.some(({ cause }) => cause !== 'too-few-seeds'),
  };
}

export function computePairedChange(
  baseline: PolicyRuns,
  policy: PolicyRuns,
  name: MetricName,
  test: StudyTest,
): Change {
  const pairs = baseline.runs.map(
    (run, seedIndex): SamplePair => [run.overall[name], policy.runs[seedIndex].overall[name]],
  );
  return computeChange(pairs, METRICS[name], test);
}

/** Tests `killed` separately from `refused` and `stuck`, because killed jobs are far more common. */
export function computeLossVerdict(getLossChange: (loss: Loss) => Change): 'better' | 'worse' | undefined {
  const [refused, stuck, killed] = LOSSES.map(getLossChange);
  // A job that moves from `stuck` to `refused` is not an additional loss.
  const neverRunDifference = refused.difference.mean + stuck.difference.mean;
  const hasVerdict = (verdict: Change['verdict'], sign: number): boolean =>
    killed.verdict === verdict ||
    (sign * neverRunDifference > 1e-9 && [refused, stuck].some((change) => change.verdict === verdict));
  return hasVerdict('worse', 1) ? 'worse' : hasVerdict('better', -1) ? 'better' : undefined;
}

export function computeContrast(baseline: PolicyRuns, policy: PolicyRuns, test: StudyTest): Contrast {
  const measured = mapMetrics(METRICS, (name) => computePairedChange(baseline, policy, name, test));
  const conclusion = computeConclusion(measured, test);
  // An improvement that results from losing jobs is reported as `changed`, not `better`.
  const discountGain = (change: Change): Change =>
    conclusion === 'loses-jobs' && change.verdict === 'better' ? { ...change, verdict: 'changed' } : change;
  const isLoss = (name: MetricName): boolean => LOSSES.some((loss) => loss === name);
  return {
    baseline: baseline.name,
    policy: policy.name,
    aim: test.aim,
    conclusion,
    withheld: test.withheld,
    unknowns: listUnknownSettings([baseline, policy]),
    sameJobs: baseline.runs.every((run, seedIndex) => run.jobsDigest === policy.runs[seedIndex].jobsDigest),
    overall: mapMetrics(METRICS, (name) => (isLoss(name) ? measured[name] : discountGain(measured[name]))),
    idle: computeIdleChanges(baseline.runs, policy.runs, test).map(({ cause, change }) => ({
      cause,
      change: discountGain(change),
    })),
    slices: DIMENSIONS.flatMap((by) => computeSliceChanges(by, baseline.runs, policy.runs, test)),
  };
}

const TRADE_OFF_METRICS = ['meanWaitSec', 'p95WaitSec', 'maxWaitSec'] as const;

function computeConclusion(overall: Contrast['overall'], { aim, withheld }: StudyTest): Conclusion {
  if (Object.values(overall).every(({ verdict }) => verdict === 'same')) return 'same';
  if (withheld.length > 0) return 'undetermined';
  const lossVerdict = computeLossVerdict((name) => overall[name]);
  if (lossVerdict !== undefined) return lossVerdict === 'worse' ? 'loses-jobs' : 'saves-jobs';
  const { verdict } = overall[AIMS[aim]];
  if (verdict === 'same') return 'noise';
  return verdict === 'better' && TRADE_OFF_METRICS.some((name) => overall[name].verdict === 'worse')
    ? 'trade-off'
    : verdict;
}

function computeIdleChanges(
  baseline: readonly SeedResult[],
  policy: readonly SeedResult[],
  test: StudyTest,
): Contrast['idle'] {
  const causes = new Set([...baseline, ...policy].flatMap((run) => Object.keys(run.idleByCause) as SampledIdleCause[]));
  const getMagnitude = ({ baseline, value }: Change): number => Math.max(baseline, value);
  return [...causes]
    .map((cause) => {
      const pairs = baseline.map(
        (run, seedIndex): SamplePair => [run.idleByCause[cause] ?? 0, policy[seedIndex].idleByCause[cause] ?? 0],
      );
      return { cause, change: computeChange(pairs, METRICS.idleGpuHours, test) };
    })
    .filter(({ change }) => getMagnitude(change) > 0)
    .sort((a, b) => getMagnitude(b.change) - getMagnitude(a.change));
}

type SliceMetricsPair = readonly [baseline: SliceMetrics, policy: SliceMetrics];

/** Compares each slice only on the seeds for which it has jobs under both policies. */
function computeSliceChanges(
  by: Dimension,
  baseline: readonly SeedResult[],
  policy: readonly SeedResult[],
  test: StudyTest,
): SliceChange[] {
  const slices = new Map<string, SliceMetricsPair[]>();
  baseline.forEach((run, seedIndex) => {
    const policySlices = new Map(policy[seedIndex].slices[by]);
    for (const [name, baselineMetrics] of run.slices[by]) {
      const policyMetrics = policySlices.get(name);
      if (policyMetrics === undefined || name === '') continue;
      slices.getOrInsertComputed(name, (): SliceMetricsPair[] => []).push([baselineMetrics, policyMetrics]);
    }
  });
  const parameters: TestParameters = { ...test, comparisonCount: slices.size * (test.comparisonCount ?? 1) };
  return [...slices]
    .sort(([a], [b]) => compareHostnames(a, b))
    .map(([name, pairs]) => {
      const changes = mapMetrics(SLICE_METRICS, (metricName, metric) =>
        computeChange(
          pairs.map(([before, after]) => [before[metricName], after[metricName]]),
          metric,
          parameters,
        ),
      );
      return {
        by,
        name,
        verdict: computeLossVerdict((loss) => changes[loss]) ?? changes[getSliceMetric(test.aim)].verdict,
        changes,
      };
    });
}
