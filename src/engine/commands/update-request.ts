// The part of scontrol update JobId=… that changes a job's resources, licenses, partitions, account or QOS.

import type { JobChanges } from '../../model/command.ts';
import type { SlurmError } from '../../model/reason.ts';
import type { Request, Resources } from '../../model/request.ts';
import { EXEMPT } from '../config/applicable-limits.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import {
  findAssociation,
  getJobResolution,
  getPartitionRequests,
  type Resolution,
  resolvePartitions,
  resolveQosChoice,
} from '../config/name-resolution.ts';
import { getCompiledRequest, type PartitionRequest } from '../config/partition-request.ts';
import { resetAge } from '../jobs/accrual.ts';
import { replacePartitionRequests } from '../jobs/request-refresh.ts';
import { shrinkJob } from '../jobs/shrink.ts';
import { checkSubmitLimits } from '../limits/submit-limits.ts';
import { GPU } from '../placement/nodes/node-kind.ts';
import { checkTaskCount } from '../placement/request/job-details.ts';
import { isRunning, type Job, type RunningJob } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { checkLicenses, checkPartitions, checkSelectType } from '../submission/validation.ts';
import { applyChanges } from './changes.ts';

/** Resolves only the names in `changes` again. An administrator may give a job any QOS. */
function resolveChanges(
  cluster: CompiledConfig,
  job: Job,
  changes: JobChanges['request'] = {},
  isAdmin: boolean,
): Resolution | SlurmError {
  const current = getJobResolution(cluster, job);
  const partitionList = changes.partitions ? resolvePartitions(cluster, changes.partitions) : current;
  if (!('partitions' in partitionList)) return partitionList;
  const lookup =
    changes.partitions || changes.account
      ? findAssociation(cluster, current.user, changes.account ?? current.association?.account, partitionList)
      : current;
  if (!('association' in lookup)) return lookup;
  const { association } = lookup;
  const choice = changes.qos ? resolveQosChoice(cluster, changes.qos, isAdmin ? undefined : association) : current;
  if ('cause' in choice) return { code: 'invalid-qos' };
  const { qos, otherQos } = choice;
  const exemptions =
    qos === current.qos ? current.exemptions : updateExemptions(current.exemptions, EXEMPT.qos, isAdmin);
  return {
    user: current.user,
    partitions: partitionList.partitions,
    firstListedPartition: partitionList.firstListedPartition,
    association,
    qos,
    otherQos,
    exemptions,
  };
}

/** No limit applies to a field that an administrator was the last to set (recording: ops-update-job). */
function updateExemptions(exemptions: number, changedBits: number, isAdmin: boolean): number {
  return isAdmin ? exemptions | changedBits : exemptions & ~changedBits;
}

/**
 * A job without a task count keeps its minimum of CPUs per node when CPUsPerTask is lowered
 * (recording: ops-update-defaults-and-cpus).
 */
function applyResourceChanges(
  { request, partitionRequests }: Job,
  changes: NonNullable<JobChanges['resources']>,
): Resources {
  const { tasks, minCpusPerNode } = partitionRequests[0].selection.details;
  const hasCount = (changes.minNodes ?? changes.tasks ?? changes.tasksPerNode ?? changes.cpusPerTask) !== undefined;
  const resources = hasCount ? applyChanges(request.resources, { filteredSize: null }) : request.resources;
  return applyChanges(resources, changes.cpusPerTask && tasks === 0 ? { minCpusPerNode, ...changes } : changes);
}

/** The EXEMPT bits of the TRES that `resources` sets. */
function getExemptionBits(resources: JobChanges['resources'] = {}): number {
  const { memoryPerNode, memoryPerCpu, minNodes, tasks, minCpusPerNode } = resources;
  return (
    (memoryPerNode || memoryPerCpu ? EXEMPT.mem : 0) |
    (minNodes ? EXEMPT.node : 0) |
    (tasks || minCpusPerNode ? EXEMPT.cpu : 0)
  );
}

/**
 * An owner's change of partition, account or QOS is validated like a submission, unless the job exceeds a limit already.
 * An unchanged time limit is tested only against the partition (recording: ops-move-and-exempt-time).
 */
function checkMove(
  state: State,
  job: Job,
  partitionRequests: readonly PartitionRequest[],
  request: Request,
): SlurmError | undefined {
  const newLimitMin = request.timeLimitMin === job.timeLimitMin ? undefined : request.timeLimitMin;
  const exceedsLimit = (requests: readonly PartitionRequest[]): boolean =>
    checkSubmitLimits(state, requests, newLimitMin, 1).violation !== undefined;
  if (exceedsLimit(partitionRequests) && !exceedsLimit(job.partitionRequests)) return { code: 'accounting-policy' };
  const rejection = checkPartitions(
    state.cluster,
    partitionRequests,
    request,
    job.partitionRequests[0].selection.minNodes,
  );
  // A move does not test the CPU count: a job with too many CPUs is moved, and then stays pending.
  return rejection?.code === 'too-many-cpus' ? undefined : rejection;
}

/** A running job accepts only its current values, or a lower node count, which releases its last nodes. */
function updateRunningJob(
  state: State,
  job: RunningJob,
  { request = {}, resources = {} }: JobChanges,
): SlurmError | undefined {
  const { partitions, qos, account, licenses } = request;
  const { minNodes, maxNodes = minNodes, ...otherResources } = resources;
  const { limits } = job.run.partitionRequest;
  const { shares } = job.run.allocation;
  const partitionNames = new Set(
    job.partitionRequests.map(({ partition }) => state.cluster.setup.partitions[partition].name),
  );
  const isMove =
    (partitions && partitions.join() !== [...partitionNames].join()) || (qos && qos !== limits.qos.name) || account;
  if (isMove || licenses || maxNodes !== minNodes || Object.keys(otherResources).length > 0)
    return { code: 'not-pending' };
  if (!minNodes || minNodes === shares.length) return undefined;
  if (minNodes > shares.length || state.cluster.params.disable_job_shrink)
    return { details: ['Requested operation not supported on this system'] };
  shrinkJob(state, job, shares.slice(0, minNodes));
  return undefined;
}

/**
 * On 24.11 every update first recomputes the task count from the minimum node count, and treats `--ntasks-per-gpu` as a
 * count per node. A pending job keeps the new count, and a running job with another count cannot be updated at all
 * (recording: ops-update-recounts-tasks).
 */
export function recountTasks(state: State, job: Job, isAdmin: boolean): SlurmError | undefined {
  const { minNodes, maxNodes, tasks, tasksPerNode, resources } = job.partitionRequests[0].selection.details;
  const taskCount = minNodes * (resources.tasksPerGpu ?? tasksPerNode);
  if (taskCount === 0 || taskCount === tasks || state.cluster.behaviours.updatesKeepTaskCount) return undefined;
  if ((maxNodes || minNodes) !== minNodes) return undefined;
  if (resources.tasksPerGpu === undefined)
    return updateRequest(state, job, { resources: { tasks: taskCount } }, undefined, isAdmin);
  const gpus =
    resources.gpus ??
    (resources.gres || resources.gpusPerNode ? undefined : [{ name: GPU, count: tasks / resources.tasksPerGpu }]);
  return updateRequest(state, job, { resources: { tasks: taskCount, tasksPerGpu: null, gpus } }, undefined, isAdmin);
}

export function updateRequest(
  state: State,
  job: Job,
  changes: JobChanges,
  timeLimitMin: number | undefined,
  isAdmin: boolean,
): SlurmError | undefined {
  const { cluster } = state;
  const { partitions, account, qos, licenses } = changes.request ?? {};
  if (!(partitions || account || qos || changes.resources) && licenses === undefined) return undefined;
  if (isRunning(job)) return updateRunningJob(state, job, changes);
  if (!isAdmin && (changes.resources?.tasksPerNode || changes.resources?.contiguous)) return { code: 'access-denied' };
  const resolution = resolveChanges(cluster, job, changes.request, isAdmin);
  if (!('partitions' in resolution)) return resolution;

  const resources = changes.resources ? applyResourceChanges(job, changes.resources) : job.request.resources;
  const request = applyChanges({ ...job.request, resources }, { partitions, account, qos, licenses: null });
  const updatedRequest =
    licenses === undefined
      ? { ...request, licenses: job.request.licenses }
      : { ...request, licenses: licenses ?? undefined, licenseChoice: changes.request?.licenseChoice ?? undefined };
  const compiledRequest = getCompiledRequest(
    cluster,
    resources,
    changes.resources?.minNodes ? 0 : job.partitionRequests[0].selection.minNodes,
  );
  if ('rejection' in compiledRequest) return compiledRequest.rejection;
  const rejection =
    checkTaskCount(compiledRequest.details, cluster.hardware) ??
    checkSelectType(cluster, updatedRequest) ??
    checkLicenses(cluster, updatedRequest);
  if (rejection !== undefined) return rejection;
  const exemptions = updateExemptions(resolution.exemptions, getExemptionBits(changes.resources), isAdmin);
  const partitionRequests = getPartitionRequests(cluster, compiledRequest, updatedRequest, {
    ...resolution,
    exemptions,
  });

  const getDestinationKey = ({ partition, limits }: PartitionRequest): string =>
    `${partition} ${limits.association?.index} ${limits.qos.name}`;
  const isMove =
    partitionRequests.map(getDestinationKey).join() !== job.partitionRequests.map(getDestinationKey).join();
  const needsValidation = isMove && !isAdmin && cluster.enforces.limits;
  const error = needsValidation
    ? checkMove(state, job, partitionRequests, { ...updatedRequest, timeLimitMin })
    : undefined;
  if (error !== undefined) return error;

  if (isMove) resetAge(state, job);
  if (partitionRequests[0].selection.requestedTres.join() !== job.partitionRequests[0].selection.requestedTres.join())
    state.setSelectedNodeCount(job, 0);
  state.setRequest(job, updatedRequest);
  state.modifyJob(job).firstListedPartition = resolution.firstListedPartition;
  replacePartitionRequests(state, job, partitionRequests);
  return undefined;
}
