// `check` for a whole piece of work: an array, a chain, or checkpointed work that is split into segments.

import type { Simulation } from '../../engine/query.ts';
import type { Request } from '../../model/request.ts';
import { listOpenPartitions, type PartitionExplanation, type SubmissionCheck } from '../check.ts';
import { isUnmodelled } from '../check-sbatch.ts';
import type { JobExplanation } from '../job-explanation.ts';
import type { PlannedJob, WorkPlanner } from './planner.ts';
import { type CheckpointedWork, findSegmentations, type Segmentation } from './segments.ts';
import { getExpectedEnd, mergeCaveats, type WorkEstimate } from './work-estimate.ts';

export interface SegmentPlan extends Segmentation {
  readonly partition: string;
  readonly estimate: WorkEstimate;
}

/** The rows of the partition table together get the forecast budget of this many estimates. */
const ROW_BUDGET_FACTOR = 3;

function getRowShareCount(rowCount: number): number {
  return Math.max(1, rowCount / ROW_BUDGET_FACTOR);
}

function listRequestedPartitions({ state }: Simulation, { partitions }: Request): readonly string[] {
  return partitions ?? state.cluster.setup.partitions.filter(({ Default }) => Default).map(({ name }) => name);
}

/** The first job's explanation has the result of `sbatch --test-only`, which overrides what the model assumes. */
function attachEstimate(explanation: JobExplanation, estimate: WorkEstimate): JobExplanation {
  if (isUnmodelled(explanation)) return explanation;
  const { sbatchTest, outlook, verdict } = explanation;
  if (verdict === 'rejected') return explanation;
  const isSettledBySbatch = sbatchTest !== undefined && estimate.specs.length === 1;
  const caveats = estimate.caveats.filter(({ affects }) => affects !== 'submission' || !isSettledBySbatch);
  const isFinishedEarlier = (outlook?.earlyEnd?.afterSec ?? 0) >= estimate.specs[0].runtimeSec;
  return {
    ...explanation,
    outlook: isFinishedEarlier ? { ...outlook, earlyEnd: undefined } : outlook,
    work: { ...estimate, caveats: mergeCaveats(explanation.caveats, caveats) },
  };
}

/** Adds the end of `jobs` to the check of the first. In a row, the jobs that share its partitions move with it. */
export function addChainEnds(
  planner: WorkPlanner,
  check: SubmissionCheck,
  jobs: readonly PlannedJob[],
): SubmissionCheck {
  const getPartitionKey = (request: Request): string => listRequestedPartitions(planner.before, request).join();
  const firstKey = getPartitionKey(jobs[0].request);
  const addEnd = (explanation: JobExplanation, shareCount: number): JobExplanation => {
    if (explanation.verdict === 'rejected' || isUnmodelled(explanation)) return explanation;
    const { partitions } = explanation.spec.request;
    const movedJobs = jobs.map((job) =>
      getPartitionKey(job.request) === firstKey && partitions !== job.request.partitions
        ? { ...job, request: { ...job.request, partitions } }
        : job,
    );
    return attachEstimate(explanation, planner.estimateEnd(movedJobs, shareCount));
  };
  const explanation = addEnd(check.explanation, 1);
  const addRowEnd = (row: PartitionExplanation): PartitionExplanation => ({
    ...row,
    explanation:
      row.explanation.spec === explanation.spec
        ? explanation
        : addEnd(row.explanation, getRowShareCount(check.partitions.length)),
  });
  return { explanation, partitions: check.partitions.map(addRowEnd) };
}

/** One plan for each partition that the user may use, the best first. Of equal ends, a requested partition is best. */
export function listSegmentPlans(planner: WorkPlanner, work: CheckpointedWork): SegmentPlan[] {
  const requested = listRequestedPartitions(planner.before, work.request);
  const partitions = listOpenPartitions(
    planner.before,
    { ...planner.options.template, request: work.request },
    requested,
  );
  const plans = findSegmentations(planner, work, partitions).map((segmentation, index) => ({
    ...segmentation,
    partition: partitions[index],
    estimate: planner.estimateEnd(segmentation.jobs, getRowShareCount(partitions.length)),
  }));
  const getEnd = ({ estimate }: SegmentPlan): number =>
    estimate.failure === undefined ? (getExpectedEnd(estimate) ?? Number.MAX_VALUE) : Infinity;
  const getRequestRank = ({ partition }: SegmentPlan): number => Number(!requested.includes(partition));
  return plans.sort(
    (a, b) => getEnd(a) - getEnd(b) || getRequestRank(a) - getRequestRank(b) || a.jobs.length - b.jobs.length,
  );
}

/** `check` is that of the first segment of `plans[0]`, and has the first segment of each plan in its rows. */
export function addSegmentEnds(check: SubmissionCheck, plans: readonly SegmentPlan[]): SubmissionCheck {
  const addEnd = (explanation: JobExplanation, plan: SegmentPlan | undefined): JobExplanation =>
    plan === undefined ? explanation : attachEstimate(explanation, { ...plan.estimate, segmentSec: plan.segmentSec });
  return {
    explanation: addEnd(check.explanation, plans[0]),
    partitions: check.partitions.map(({ partition, explanation }) => ({
      partition,
      explanation: addEnd(
        explanation,
        plans.find((plan) => plan.partition === partition),
      ),
    })),
  };
}
