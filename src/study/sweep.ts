// Ranks the points of a grid by one aim.
import { mean, sum } from 'simple-statistics';
import {
  type Contrast,
  computeContrast,
  computeLossVerdict,
  computePairedChange,
  createStudyTest,
  listDistinctCaveats,
  type StudyContext,
  type StudyResult,
  type StudyTest,
} from './compare.ts';
import { type EvidenceGap, listUnknownSettings } from './evidence.ts';
import { type Axis, listGridPoints } from './grid.ts';
import { AIMS, LOSSES, toCost } from './metrics.ts';
import { type PolicyRuns, type PolicySummary, summarisePolicy } from './policy-summary.ts';
import { checkMetricRequirement, type Requirement, type RequirementCheck } from './requirements.ts';
import { findThreshold, type Threshold } from './thresholds.ts';

/**
 * `loses-jobs`: loses significantly more jobs than the point with the fewest losses, and so cannot be `best`.
 * `excluded`: fails a requirement.
 */
export type SweepPointStatus = Rank | 'excluded';
type Rank = 'best' | 'tied' | 'worse' | 'loses-jobs' | 'undetermined';

export interface SweepPoint extends PolicySummary {
  /** One value per axis. */
  readonly values: readonly string[];
  readonly standing: SweepPointStatus;
  /** One for each requirement of the sweep, if it has any. */
  readonly requirements?: readonly RequirementCheck[];
}

export interface Sweep extends StudyResult {
  readonly axes: readonly Axis[];
  /** Why no point has a status; empty if they do. */
  readonly withheld: readonly EvidenceGap[];
  /** The settings of the caveats under which the statuses are given. */
  readonly unknowns: readonly string[];
  /** In the order of the grid. */
  readonly points: readonly SweepPoint[];
  /** The best point against the first, if there is a best one and it is not the first. */
  readonly contrast?: Contrast;
  /** With one axis, where each required bound is crossed. */
  readonly thresholds?: readonly Threshold[];
}

/** The point with the lowest mean `getCost`; the first one on a tie. */
function findMinCostPoint(
  points: readonly PolicyRuns[],
  getCost: (overall: PolicyRuns['runs'][0]['overall']) => number,
): PolicyRuns {
  const costs = points.map(({ runs }) => mean(runs.map(({ overall }) => getCost(overall))));
  return points[costs.reduce((minIndex, cost, index) => (cost < costs[minIndex] ? index : minIndex), 0)];
}

/** The point with the best mean is `best` only if it is significantly better than the first point or all others. */
export function computeStatuses(points: readonly PolicyRuns[], test: StudyTest): Rank[] {
  if (test.withheld.length > 0) return points.map(() => 'undetermined');
  const metric = AIMS[test.aim];
  const hasMoreLosses = (point: PolicyRuns, reference: PolicyRuns): boolean =>
    computeLossVerdict((loss) => computePairedChange(reference, point, loss, test)) === 'worse';
  const minLossPoint = findMinCostPoint(points, (overall) => sum(LOSSES.map((loss) => overall[loss])));
  const eligible = new Set(points.filter((point) => !hasMoreLosses(point, minLossPoint)));
  const leader = findMinCostPoint([...eligible], (overall) => toCost(metric, overall[metric]));
  const statuses = points.map((point): Rank => {
    if (!eligible.has(point) || hasMoreLosses(point, leader)) return 'loses-jobs';
    return computePairedChange(leader, point, metric, test).verdict === 'worse' ? 'worse' : 'tied';
  });
  const isTie = statuses[0] === 'tied' && statuses.lastIndexOf('tied') > 0;
  return isTie ? statuses : statuses.with(points.indexOf(leader), 'best');
}

export interface SweepRequirements {
  readonly requirements: readonly Requirement[];
  /** The assertions among `names` that fail at the point `pointIndex`. */
  readonly listFailedAssertions: (pointIndex: number, names: readonly string[] | undefined) => string[];
}

function checkRequirements(
  points: readonly PolicyRuns[],
  test: StudyTest,
  { requirements, listFailedAssertions }: SweepRequirements,
): RequirementCheck[][] {
  return points.map((point, index) =>
    requirements.map((requirement) => {
      if (requirement.kind === 'metric') return checkMetricRequirement(requirement, points[0], point, test);
      const failedNames = listFailedAssertions(index, requirement.names);
      return { requirement: requirement.text, isMet: failedNames.length === 0, failedNames };
    }),
  );
}

function listThresholds(
  axis: Axis,
  requirements: readonly Requirement[],
  checksByPoint: readonly RequirementCheck[][],
): Threshold[] {
  return requirements.flatMap((requirement, index) => {
    if (requirement.kind !== 'metric' || requirement.bound === undefined) return [];
    return (
      findThreshold(
        axis,
        checksByPoint.map((checks) => checks[index]),
        requirement.bound,
      ) ?? []
    );
  });
}

export function rankSweep(
  points: readonly PolicyRuns[],
  axes: readonly Axis[],
  context: StudyContext,
  sweepRequirements?: SweepRequirements,
): Sweep {
  const test = createStudyTest(points, context);
  const checksByPoint = sweepRequirements && checkRequirements(points, test, sweepRequirements);
  const candidates = points.filter((_, index) => checksByPoint?.[index].every(({ isMet }) => isMet) ?? true);
  const ranks = candidates.length === 0 ? [] : computeStatuses(candidates, test);
  const rankByPoint = new Map(candidates.map((point, index) => [point, ranks[index]]));
  const statuses = points.map((point): SweepPointStatus => rankByPoint.get(point) ?? 'excluded');
  const hasThresholds = axes.length === 1 && test.withheld.length === 0;
  const bestIndex = statuses.indexOf('best');
  const grid = listGridPoints(axes);
  return {
    ...context,
    axes,
    withheld: test.withheld,
    unknowns: listUnknownSettings(points),
    points: points.map((point, index) => ({
      values: grid[index],
      standing: statuses[index],
      requirements: checksByPoint?.[index],
      ...summarisePolicy(point),
    })),
    contrast: bestIndex > 0 ? computeContrast(points[0], points[bestIndex], test) : undefined,
    thresholds:
      hasThresholds && checksByPoint
        ? listThresholds(axes[0], sweepRequirements.requirements, checksByPoint)
        : undefined,
    caveats: listDistinctCaveats(points),
  };
}
