// The rules for the submission of a heterogeneous job as a whole (recording: het-job-ends).
import { isBackfillEnabled } from '../../model/config.ts';
import type { Rejection } from '../../model/rejection.ts';
import type { Request } from '../../model/request.ts';
import type { JobSpec } from '../../model/scenario.ts';
import type { LimitCheck } from '../config/applicable-limits.ts';
import { listAncestry } from '../config/associations.ts';
import { computeBilling } from '../config/billing.ts';
import type { Limit } from '../config/limit-table.ts';
import { chargeClamped } from '../limits/charges.ts';
import { createEstimatedRequest, createPreSelectRequest } from '../limits/limit-requests.ts';
import { getRequestedAmount, getUsedAmount, type LimitRequest } from '../limits/measures.ts';
import { checkSubmitLimits } from '../limits/submit-limits.ts';
import type { Job } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';
import { rejectForLimit } from './validation.ts';

/** Components need different nodes, so each excludes the `--nodelist` of the others. */
export function excludeRequiredNodes(specs: readonly JobSpec[]): Request[] {
  return specs.map(({ request }, offset) => {
    const names = specs.flatMap((other, index) => (index === offset ? [] : (other.request.resources.nodeList ?? [])));
    if (names.length === 0) return request;
    const excludedNodes = [...new Set([...(request.resources.excludedNodes ?? []), ...names])];
    return { ...request, resources: { ...request.resources, excludedNodes } };
  });
}

/** `request` has passed the site's filters. */
export function checkComponent({ cluster }: ReadonlyState, request: Request, offset: number): Rejection | undefined {
  if (!isBackfillEnabled(cluster.config))
    return { code: 'not-supported', cause: { kind: 'het-job', rule: 'backfill', setting: 'config.SchedulerType' } };
  if (request.array !== undefined) return { code: 'invalid-array', cause: { kind: 'het-job', rule: 'array' } };
  if (offset === 0 || request.licenses === undefined) return undefined;
  const details = [`${offset}: license request allowed only on leader job`];
  return { code: 'invalid-license', details, cause: { kind: 'het-job', rule: 'licenses' } };
}

/** The limits at submission also apply to the sum of the components that have the same association. */
export function checkTotalLimits(state: ReadonlyState, jobs: readonly Job[]): Rejection | undefined {
  const groups = Map.groupBy(jobs, ({ partitionRequests }) => partitionRequests[0].limits.association);
  for (const group of groups.values().filter(({ length }) => length > 1)) {
    const submittedTres = group
      .map(({ partitionRequests }) => partitionRequests[0].submittedTres)
      .reduce((total, tres) => total.map((amount, index) => amount + tres[index]));
    for (const { partitionRequests } of group) {
      const totalRequests = partitionRequests.map((request) => ({ ...request, submittedTres }));
      const { violation } = checkSubmitLimits(state, totalRequests, jobs[0].timeLimitMin, 0);
      if (violation === undefined) continue;
      const { code, cause } = rejectForLimit(state.cluster, violation);
      return { code, cause };
    }
  }
  return undefined;
}

const CUMULATIVE_MEASURES: ReadonlySet<Limit['measure']> = new Set([
  'running-jobs',
  'held',
  'minutes-committed',
  'minutes-spent',
]);

function createLimitRequest(state: ReadonlyState, job: Job): LimitRequest {
  const [request] = job.partitionRequests;
  return createEstimatedRequest(state, job, request, { nodeCount: request.selection.minNodes }, job.timeLimitMin);
}

/**
 * Tests `job` against the limits on running jobs, as if only the components `earlierJobs` were running. A partition's
 * QOS also counts the jobs that do run (recording: het-job-ends).
 */
export function checkRunLimits(state: ReadonlyState, job: Job, earlierJobs: readonly Job[]): Rejection | undefined {
  const [partitionRequest] = job.partitionRequests;
  const { preSelectChecks, postSelectChecks, qos } = partitionRequest.limits;
  const getAmount = (check: LimitCheck, request: LimitRequest): number =>
    check.limit.measure === 'held' ? request.tres[check.tres] : getRequestedAmount(state, check, request);
  for (const check of [...preSelectChecks, ...postSelectChecks]) {
    const { measure } = check.limit;
    const isPartitionQos = check.owner !== qos && !('account' in check.owner);
    let used = isPartitionQos ? getUsedAmount(state, check) : 0;
    for (const other of CUMULATIVE_MEASURES.has(measure) ? earlierJobs : []) {
      if (other.partitionRequests[0].limits.counterIds.includes(check.counterId))
        used += getAmount(check, createLimitRequest(state, other));
    }
    const request = preSelectChecks.includes(check)
      ? createPreSelectRequest(state, job, partitionRequest)
      : createLimitRequest(state, job);
    const requested = getAmount(check, request);
    if (measure === 'minimum' ? requested >= check.max : requested === 0 || used + requested <= check.max) continue;
    const { code, cause } = rejectForLimit(state.cluster, { check, partitionRequest, used, requested });
    return { code, cause };
  }
  return undefined;
}

/**
 * The test of `checkRunLimits` fixes a component's billing before it has an allocation. Without TRESBillingWeights,
 * that is 0 (recording: het-job-start).
 */
export function computeSubmittedBilling({ cluster }: ReadonlyState, job: Job): number | undefined {
  if (!cluster.enforces.limits || !cluster.weights.isMultifactor) return undefined;
  const [{ partition, tres }] = job.partitionRequests;
  return cluster.setup.partitions[partition].TRESBillingWeights ? computeBilling(cluster, partition, tres) : 0;
}

/**
 * Undoing `checkRunLimits`, Slurm subtracts a component from the usage of the jobs that do run, in each association and
 * QOS that it shares with an earlier component. Other jobs can then exceed a limit (recording: het-job-usage).
 */
export function undercountUsage(state: State, jobs: readonly Job[]): void {
  if (!state.cluster.enforces.limits) return;
  const earlierIds = new Set<number>();
  for (const { partitionRequests } of jobs) {
    const [{ limits, tres }] = partitionRequests;
    const ids = [
      ...Object.values(limits.qosCounterIds),
      ...listAncestry(limits.association).map(({ counterId }) => counterId),
    ];
    for (const id of ids) {
      if (earlierIds.has(id)) chargeClamped(state, id, tres, -1);
      earlierIds.add(id);
    }
  }
  state.hasMiscountedUsage = true;
}
