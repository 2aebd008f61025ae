// `check`: explains a job that is not submitted yet, in its own partitions and in each other one.

import {
  createHypotheticalJob,
  findJobRecord,
  listFilterCaveats,
  QueryContext,
  type ReadonlyState,
  type Simulation,
} from '../engine/query.ts';
import type { Caveat } from '../model/caveat.ts';
import type { JobRecord } from '../model/outcome.ts';
import type { Request } from '../model/request.ts';
import type { SbatchTestResult } from '../model/sbatch-test.ts';
import type { JobSpec, Scenario } from '../model/scenario.ts';
import { type Instant, UNLIMITED } from '../model/units.ts';
import { findPartitionRuleBlockers } from './blockers/partition.ts';
import { computeOutlook } from './check-outlook.ts';
import { applySbatchPartition, applySbatchTest, isUnmodelled } from './check-sbatch.ts';
import { FixFinder } from './fixes/fix-finder.ts';
import { getNextJobId } from './fixes/trial.ts';
import { addForecasts } from './forecast/add-forecasts.ts';
import { explainJob, type JobExplanation } from './job-explanation.ts';
import { createLookaheadBudget, OutcomeIndex, simulateAhead } from './lookahead.ts';
import { createSimulationWithReasons } from './why.ts';
import { WorkBudget } from './work-budget.ts';

export interface CheckRequest {
  readonly user: string;
  readonly at: Instant;
  readonly request: Request;
  /** The caveats of the request's options. */
  readonly caveats?: readonly Caveat[];
  /** The result of `prepareSubmission`, if the caller has it already. It replaces `user`, `at` and `caveats`. */
  readonly prepared?: PreparedSubmission;
  /** By partition, the request for its row, if that is not `request` moved there. */
  readonly rowRequests?: ReadonlyMap<string, Request>;
  /** Set on a live cluster. */
  readonly sbatchTest?: SbatchTestResult;
  /** As in `WhyQuery`. */
  readonly isLookaheadLimited?: boolean;
  /** Recent jobs that have ended, for a forecast. */
  readonly history?: readonly JobSpec[];
}

export interface PartitionExplanation {
  readonly partition: string;
  readonly explanation: JobExplanation;
}

export interface SubmissionCheck {
  readonly explanation: JobExplanation;
  /** One for each partition that the user may use. */
  readonly partitions: readonly PartitionExplanation[];
}

export interface PreparedSubmission {
  /** One second before the submission. */
  readonly beforeSubmission: Simulation;
  readonly spec: JobSpec;
}

/** For all other partitions together: about a second. */
const TABLE_APPROXIMATION_WORK_UNITS = 3_000_000;
const ACCESS_RULES = ['RootOnly', 'DisableRootJobs', 'group', 'account'];

/** `caveatsByJob` has the caveats of each job that is to be submitted, of which `job` is the first. */
export function prepareSubmission(
  scenario: Scenario,
  job: Pick<JobSpec, 'user' | 'at' | 'request' | 'followsPasses'>,
  caveatsByJob: readonly (readonly Caveat[])[],
): PreparedSubmission {
  const { at } = job;
  const id = getNextJobId(scenario);
  const requestCaveats = caveatsByJob.flatMap((caveats, index) =>
    caveats.map((caveat) => ({ ...caveat, jobs: [id + index] })),
  );
  const beforeSubmission = createSimulationWithReasons(
    { ...scenario, caveats: [...scenario.caveats, ...requestCaveats] },
    at,
  ).runUntil(at - 1);
  const spec = { ...job, id, at: Math.max(at, beforeSubmission.now + 1), runtimeSec: UNLIMITED, exitCode: 0 };
  return { beforeSubmission, spec };
}

/** Assumes that the job runs to its time limit. For an array, explains the first task. */
export function checkJob(scenario: Scenario, query: CheckRequest): SubmissionCheck {
  const { user, at, request: originalRequest, caveats = [], sbatchTest, history, isLookaheadLimited } = query;
  const { beforeSubmission, spec: originalSpec } =
    query.prepared ?? prepareSubmission(scenario, { user, at, request: originalRequest }, [caveats]);
  const request = applySbatchPartition(originalRequest, sbatchTest, beforeSubmission.state, user);
  const spec = { ...originalSpec, request };
  const { explanation: modelExplanation, submitted } = simulateSubmission(
    beforeSubmission,
    spec,
    createLookaheadBudget(beforeSubmission, isLookaheadLimited),
  );
  const explanation =
    sbatchTest === undefined
      ? modelExplanation
      : applySbatchTest(modelExplanation, sbatchTest, new QueryContext(beforeSubmission), request !== originalRequest);
  if (isUnmodelled(explanation)) return { explanation, partitions: [] };
  const withOutlook = { ...explanation, outlook: computeOutlook(submitted, explanation, new WorkBudget()) };
  const [withFixes] = addForecasts(
    submitted,
    [new FixFinder(1).addFixes(beforeSubmission, withOutlook, true)],
    history,
  );
  // Another `--partition` would move only one component of a heterogeneous job.
  if (request.sbatchErrors !== undefined || request.laterComponents !== undefined)
    return { explanation: withFixes, partitions: [] };
  const requestedPartitions = explanation.capacities.map(({ partition }) => partition);
  const createMovedSpec = (name: string): JobSpec => ({
    ...spec,
    request: query.rowRequests?.get(name) ?? { ...request, partitions: [name] },
  });
  const listedPartitions = listOpenPartitions(beforeSubmission, spec, requestedPartitions);
  const workBudget = new WorkBudget();
  const approximationBudget = new WorkBudget(TABLE_APPROXIMATION_WORK_UNITS);
  const partitions = listedPartitions.map((name, index): PartitionExplanation => {
    if (requestedPartitions.length === 1 && requestedPartitions[0] === name)
      return { partition: name, explanation: withOutlook };
    const partitionBudget = workBudget.createShare(listedPartitions.length - index);
    const moved = simulateSubmission(
      beforeSubmission,
      createMovedSpec(name),
      partitionBudget,
      approximationBudget.createShare(listedPartitions.length - index),
    );
    return {
      partition: name,
      explanation: {
        ...moved.explanation,
        outlook: computeOutlook(moved.submitted, moved.explanation, partitionBudget),
      },
    };
  });
  const hasAccount = (row: PartitionExplanation): boolean => row.explanation.refusal?.code !== 'invalid-account';
  return {
    explanation: withFixes,
    partitions: partitions.filter(
      (row) => requestedPartitions.includes(row.partition) || (hasAccount(row) && !isRerouted(row)),
    ),
  };
}

/** `requested`, and the other partitions that are visible and admit the job's user. */
export function listOpenPartitions({ state }: Simulation, spec: JobSpec, requested: readonly string[]): string[] {
  const isDenied = (name: string): boolean =>
    isPartitionDenied(state, { ...spec, request: { ...spec.request, partitions: [name] } });
  return state.cluster.setup.partitions
    .filter(({ Hidden, name }) => requested.includes(name) || !(Hidden || isDenied(name)))
    .map(({ name }) => name);
}

/** Whether the site's filter moves the job out of the row's partition. */
function isRerouted({ partition, explanation: { filterReport } }: PartitionExplanation): boolean {
  return filterReport !== undefined && !filterReport.after.partitions?.includes(partition);
}

/** Whether the job's partition denies access to its user, independently of the requested resources. */
function isPartitionDenied(state: ReadonlyState, spec: JobSpec): boolean {
  const job = createHypotheticalJob(state, spec);
  const blockers =
    job?.partitionRequests.flatMap((partitionRequest) =>
      findPartitionRuleBlockers(state.cluster, job, partitionRequest),
    ) ?? [];
  return blockers.some((blocker) => blocker.cause === 'partition-rule' && ACCESS_RULES.includes(blocker.rule));
}

function simulateSubmission(
  beforeSubmission: Simulation,
  spec: JobSpec,
  workBudget: WorkBudget,
  approximationBudget?: WorkBudget,
): { explanation: JobExplanation; submitted: Simulation } {
  const submitted = beforeSubmission
    .fork()
    .add({ jobs: [spec] })
    .runUntil(spec.at);
  const ref = { id: spec.id, task: spec.request.array?.tasks[0] };
  const { lookahead, truncation } = simulateAhead(submitted, [ref], workBudget, approximationBudget);
  return {
    explanation: explainJob(
      new QueryContext(submitted),
      findJobRecord(lookahead.state, ref) as JobRecord,
      new OutcomeIndex({ caveats: listFilterCaveats(lookahead.state) }, truncation),
    ),
    submitted,
  };
}
