// How a fix changes what the job is allocated.

import { canBePreempted, findLiveJob, getSharingJobCount } from '../../engine/query.ts';
import { isMigType } from '../../model/gres-names.ts';
import {
  computeMinCpuCount,
  computeMinGpuCount,
  computeMinNodeCount,
  computeMinTaskCount,
  countSharedGres,
} from '../../model/quantities.ts';
import type { Request } from '../../model/request.ts';
import { BILLING, CPU, MEM } from '../../model/tres.ts';
import type { EffectiveRequest } from '../effective-request.ts';
import type { Cost, Quantity, QuantityChange } from './fix.ts';
import { findRequestedGpuType, listGpuTypes } from './gpu-types.ts';
import { computeTargetRequest, createProbeJob, type FixTarget, listEditedFields } from './target.ts';
import type { Trial } from './trial.ts';

/** A smaller increase of the billing rate is not reported. */
const MIN_BILLING_FACTOR = 1.1;

type Amounts = Record<Quantity, number | undefined>;

function getAmounts({ resources, timeLimitMin }: Request, effectiveRequest: EffectiveRequest | undefined): Amounts {
  return {
    tasks: computeMinTaskCount(resources),
    nodes: effectiveRequest?.nodeCount ?? computeMinNodeCount(resources),
    cpus: effectiveRequest?.cpuCount ?? computeMinCpuCount(resources),
    gpus: effectiveRequest?.gpuCount ?? computeMinGpuCount(resources),
    gpuShares: countSharedGres(resources),
    memoryMiB: effectiveRequest?.memoryMiB || undefined,
    timeLimitMin: effectiveRequest?.timeLimitMin ?? timeLimitMin,
  };
}

/** The amounts of the edited job: those of its run, or an estimate if the edited job is a prerequisite. */
function computeEditedAmounts(target: FixTarget, { candidate, steps, fork, ref, record: { run } }: Trial): Amounts {
  if (candidate.prerequisite !== undefined || run === undefined)
    return getAmounts(steps.after, computeTargetRequest({ ...target, job: undefined, request: steps.after }));
  // Any `scontrol update` or `release` can make Slurm recompute the task count.
  return getAmounts(findLiveJob(fork.state, ref)?.request ?? steps.after, {
    nodeCount: run.shares.length,
    cpuCount: run.tres[CPU],
    gpuCount: run.shares.reduce((sum, { gpus }) => sum + gpus.length, 0),
    memoryMiB: run.tres[MEM],
    timeLimitMin: run.timeLimitMin,
  });
}

/** An increase of these quantities is reported only if such a field is edited, not if it follows from a default. */
const INCREASING_FIELDS: Partial<Record<Quantity, RegExp>> = {
  cpus: /^cpus/,
  memoryMiB: /^memory/,
  timeLimitMin: /^time/,
};

export function listQuantityChanges(queried: FixTarget, trial: Trial): QuantityChange[] {
  const { edit, prerequisite: target = queried } = trial.candidate;
  const fields = listEditedFields(edit);
  const before = getAmounts(target.request, computeTargetRequest(target));
  const after = computeEditedAmounts(target, trial);
  if (fields.length === 0 && after.tasks === before.tasks) return [];
  const isIncreaseReported = (quantity: Quantity): boolean =>
    fields.some((field) => INCREASING_FIELDS[quantity]?.test(field) ?? true);
  return (Object.keys(before) as Quantity[]).flatMap((quantity) => {
    const [from, to] = [before[quantity], after[quantity]];
    if (from === undefined || to === undefined) return [];
    return to < from || (to > from && isIncreaseReported(quantity)) ? [{ quantity, from, to }] : [];
  });
}

/** The costs that follow from the edited request alone: other GPU models, preemption, shared cores and billing. */
export function listRequestCosts(queried: FixTarget, { candidate, steps, fork }: Trial): Cost[] {
  const target = candidate.prerequisite ?? queried;
  if (listEditedFields(candidate.edit).length === 0) return [];
  const before = target.job ?? createProbeJob(target, steps.before);
  const after = createProbeJob(target, steps.after);
  const [previousTypes, possibleTypes] = [before, after].map(listGpuTypes);
  // A request that could not be resolved has no previous types to compare with.
  const isUnexpected = (type: string): boolean =>
    previousTypes.length > 0
      ? !previousTypes.includes(type)
      : isMigType(type) && type !== findRequestedGpuType(steps.before.resources);
  const types = possibleTypes.filter(isUnexpected);
  const isPreemptible = (job: typeof before): boolean =>
    job?.partitionRequests.some((partitionRequest) => canBePreempted(fork.state.cluster, partitionRequest)) ?? false;
  const costs: Cost[] = [];
  if (types.length > 0)
    costs.push({ kind: 'other-gpus', types, previousTypes, isCertain: types.length === possibleTypes.length });
  if (isPreemptible(after) && !isPreemptible(before)) costs.push({ kind: 'preemptible' });
  const sharesCores = (job: typeof before): boolean =>
    job?.partitionRequests.some(({ selection }) => getSharingJobCount(selection) > 1) ?? false;
  if (sharesCores(after) && !sharesCores(before)) costs.push({ kind: 'shares-cores' });
  const [oldRate, newRate] = [before, after].map((job) =>
    job ? job.partitionRequests[0].tres[BILLING] * job.partitionRequests[0].limits.qos.UsageFactor : 0,
  );
  const isMove = candidate.edit?.resources === undefined;
  if (isMove && oldRate > 0 && newRate >= MIN_BILLING_FACTOR * oldRate)
    costs.push({ kind: 'billing', factor: newRate / oldRate });
  return costs;
}
