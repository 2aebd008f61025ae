// Which running jobs a pending job may preempt, which of them it does preempt, and what happens to those.

import type { Qos } from '../../model/accounting.ts';
import type { Partition } from '../../model/cluster.ts';
import { getClusterPreemptMode, type PreemptMode } from '../../model/config.ts';
import { compareListOrder } from '../common/lists.ts';
import type { NodeSet } from '../common/node-set.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { listRunningPeers } from '../jobs/het-jobs.ts';
import { endRunningJob, moveExpectedEnd } from '../jobs/lifecycle.ts';
import { canRequeue, requeueRunningJob } from '../jobs/requeue.ts';
import type { NodeSelection } from '../placement/node-selector.ts';
import type { SelectionOptions } from '../placement/request/selection-options.ts';
import type { SelectionRequest } from '../placement/request/selection-request.ts';
import { hasUserConflict } from '../placement/resources/user-conflict.ts';
import { getPriority, getRunningPriority } from '../priority/priority.ts';
import { haveCommonLicense } from '../resources/licenses.ts';
import { isComponent } from '../state/het-job.ts';
import { countAllocatedNodes, type Job, type RunningJob, usesAnyNode } from '../state/job.ts';
import type { State } from '../state/state.ts';

export interface Preemption {
  /** The preemptor's nodes, once `preemptees` have ended. */
  readonly selection: NodeSelection;
  readonly preemptees: readonly RunningJob[];
}

export function canPreemptQos(preemptor: Qos, other: Qos, hasHigherPriority: () => boolean): boolean {
  if (preemptor.name !== other.name) return preemptor.Preempt.includes(other.name);
  return preemptor.PreemptMode?.includes('WITHIN') === true && hasHigherPriority();
}

/** The run has a copy of its QOS from when it started. */
function getCurrentQos(cluster: CompiledConfig, { run }: RunningJob): Qos {
  return cluster.qos.get(run.partitionRequest.limits.qos.name) as Qos;
}

function getPartition(cluster: CompiledConfig, { run }: RunningJob): Partition {
  return cluster.setup.partitions[run.partitionRequest.partition];
}

function isPreemptionByQos({ config }: CompiledConfig): boolean {
  return config.PreemptType === 'preempt/qos';
}

export function getPreemptMode(cluster: CompiledConfig, job: RunningJob): PreemptMode {
  if (!cluster.hasPreemption) return 'OFF';
  const mode = isPreemptionByQos(cluster)
    ? getCurrentQos(cluster, job).PreemptMode?.find((flag) => flag !== 'WITHIN' && flag !== 'OFF')
    : getPartition(cluster, job).PreemptMode;
  return (mode as PreemptMode | undefined) ?? getClusterPreemptMode(cluster.config);
}

/** Whether the configuration lets a job with this request preempt any job at all. */
export function canPreempt(cluster: CompiledConfig, { limits: { qos }, tier }: PartitionRequest): boolean {
  if (!cluster.hasPreemption) return false;
  if (isPreemptionByQos(cluster)) return qos.Preempt.length > 0 || !!qos.PreemptMode?.includes('WITHIN');
  return cluster.setup.partitions.some(({ PriorityTier }) => PriorityTier < tier);
}

/** Whether the configuration lets a job of another QOS or partition preempt a job with this request. */
export function canBePreempted(
  cluster: CompiledConfig,
  { limits: { qos }, partition, tier }: PartitionRequest,
): boolean {
  if (!cluster.hasPreemption) return false;
  const {
    config,
    setup,
    hardware: { partitionNodes },
  } = cluster;
  if (isPreemptionByQos(cluster)) return setup.qos.some((other) => canPreemptQos(other, qos, () => false));
  const isPreemptor = ({ PriorityTier }: Partition, index: number): boolean =>
    PriorityTier > tier && partitionNodes[index].overlaps(partitionNodes[partition]);
  return (
    (setup.partitions[partition].PreemptMode ?? getClusterPreemptMode(config)) !== 'OFF' &&
    setup.partitions.some(isPreemptor)
  );
}

/**
 * PreemptExemptTime. As with a limit, the partition's QOS takes precedence over the job's
 * (recording: ops-move-and-exempt-time).
 */
function getExemptSec(cluster: CompiledConfig, { run }: RunningJob): number {
  const times = run.partitionRequest.limits.qosGroupCounters.map(
    ({ qos }) => cluster.qos.get(qos.name)?.PreemptExemptTime,
  );
  return times.find((seconds) => seconds !== undefined) ?? cluster.config.PreemptExemptTime;
}

/**
 * Whether a job may preempt to get the nodes of the alternative at `index` of its `[a|b]` constraint
 * (recording: preempt-feature-alternatives).
 */
export function canPreemptForAlternative(
  { behaviours }: CompiledConfig,
  { alternatives }: SelectionRequest,
  index: number,
): boolean {
  return !behaviours.preemptsForLastTermOnly || index === alternatives.findLastIndex((nodes) => !nodes.isEmpty());
}

/** PreemptParameters=reclaim_licenses. It does not apply to a choice of licenses, or under select/linear. */
export function canReclaimLicenses({ config, hardware }: CompiledConfig, request: PartitionRequest): boolean {
  return config.PreemptParameters.reclaim_licenses && !request.licenseChoice && !hardware.isLinear;
}

/** Whether preemption ends `job`. One that is only suspended keeps its memory, GRES and licenses. */
function isEvictable(cluster: CompiledConfig, job: RunningJob): boolean {
  return getPreemptMode(cluster, job) !== 'SUSPEND';
}

/** The licenses that a job lacks now, each with the number of them that is missing. */
export type LicenseDeficit = ReadonlyMap<string, number>;

function hasEnoughLicenses(jobs: readonly RunningJob[], deficit: LicenseDeficit): boolean {
  return deficit
    .entries()
    .every(
      ([name, count]) =>
        count <= jobs.reduce((sum, { run }) => sum + (run.partitionRequest.licenses?.get(name) ?? 0), 0),
    );
}

/** Whether the jobs that `job` may preempt hold the licenses that it lacks. */
export function canCoverDeficit(state: State, job: Job, request: PartitionRequest, deficit: LicenseDeficit): boolean {
  return hasEnoughLicenses(
    listPreemptableJobs(state, job, request).filter((other) => isEvictable(state.cluster, other)),
    deficit,
  );
}

const NO_JOBS: readonly RunningJob[] = [];

/** The running jobs that `job` may preempt, in the order in which they are tried. */
export function listPreemptableJobs(state: State, job: Job, request: PartitionRequest): readonly RunningJob[] {
  const { cluster, clock } = state;
  if (!canPreempt(cluster, request)) return NO_JOBS;
  const isByQos = isPreemptionByQos(cluster);
  const getRank = (other: RunningJob): number =>
    isByQos ? getCurrentQos(cluster, other).Priority : getPartition(cluster, other).PriorityTier;
  const isOutranked = (other: RunningJob): boolean =>
    isByQos
      ? canPreemptQos(
          request.limits.qos,
          getCurrentQos(cluster, other),
          () => getPriority(state, job, request) > getRunningPriority(other),
        )
      : request.tier > getRank(other);
  const isPreemptable = (other: RunningJob): boolean =>
    isOutranked(other) &&
    getPreemptMode(cluster, other) !== 'OFF' &&
    clock.hasReached(other.run.start + getExemptSec(cluster, other));
  // A heterogeneous job is preempted as a whole, or not at all.
  const isCandidate = (other: RunningJob): boolean =>
    (usesAnyNode(other, cluster.hardware.partitionNodes[request.partition]) ||
      (canReclaimLicenses(cluster, request) &&
        haveCommonLicense(request.licenses, other.run.partitionRequest.licenses))) &&
    (isComponent(other) ? listRunningPeers(state, other).every(isPreemptable) : isPreemptable(other));
  const compare = (a: RunningJob, b: RunningJob): number =>
    cluster.config.PreemptParameters.youngest_first
      ? b.run.start - a.run.start
      : getRank(a) - getRank(b) || a.run.allocation.shares.length - b.run.allocation.shares.length;
  return state.runningJobs.jobs.filter(isCandidate).sort((a, b) => compare(a, b) || compareListOrder(a, b));
}

/**
 * Preemption overrides `--exclusive=user` only on a node that one job has to itself
 * (recording: preempt-exclusive-user).
 */
function omitOtherUsersNodes({ nodeUsage }: State, { selection, limits }: PartitionRequest, nodes: NodeSet): NodeSet {
  if (!nodeUsage.dependsOnUsers(selection)) return nodes;
  const remainingNodes = nodes.clone();
  for (const node of nodes.toArray()) {
    if (hasUserConflict(limits.user, selection, nodeUsage, node) && !nodeUsage.exclusiveNodes.has(node))
      remainingNodes.delete(node);
  }
  return remainingNodes;
}

/** Removes preemptable jobs one by one until `job` fits. It then repeats that with the most useful of them first. */
export function selectPreemptees(
  state: State,
  job: Job,
  request: PartitionRequest,
  candidateNodes: NodeSet,
  options: SelectionOptions,
  deficit?: LicenseDeficit,
): Preemption | undefined {
  const { selector, config, hardware } = state.cluster;
  let order = listPreemptableJobs(state, job, request);
  const holdsNeededLicense = ({ run }: RunningJob): boolean =>
    haveCommonLicense(deficit, run.partitionRequest.licenses);
  if (order.length === 0) return undefined;
  // select/linear has two rounds whatever the settings, and considers all its nodes at once, as it does for backfill.
  const { isLinear } = hardware;
  const roundCount = isLinear ? 2 : config.PreemptParameters.reorder_count + 2;
  const keepsOrder = config.PreemptParameters.strict_order && !isLinear;
  const trialOptions: SelectionOptions = isLinear ? { ...options, isBackfillTrial: true } : options;
  const nodes = omitOtherUsersNodes(state, request, candidateNodes);
  const usage = state.nodeUsage.cloneForTrial();
  for (let round = 1; ; round++) {
    let selection: NodeSelection | undefined;
    let removedCount = 0;
    const listRemovedJobs = (): RunningJob[] =>
      order.slice(0, removedCount).filter((other) => isEvictable(state.cluster, other));
    while (selection === undefined) {
      if (removedCount === order.length) return undefined;
      const other = order[removedCount++];
      if (!isEvictable(state.cluster, other) || !(usesAnyNode(other, nodes) || holdsNeededLicense(other))) continue;
      usage.release(other.run.allocation);
      if (deficit !== undefined && !hasEnoughLicenses(listRemovedJobs(), deficit)) continue;
      if (selector.mayFit(request.selection, usage, nodes))
        selection = selector.selectNodes(request.selection, usage, nodes, trialOptions);
    }
    const selectedNodes = selection.nodes;
    if (round >= roundCount || round >= order.length)
      return {
        selection,
        preemptees: listRemovedJobs().filter((other) => usesAnyNode(other, selectedNodes) || holdsNeededLicense(other)),
      };
    const earlierJobs = order.slice(0, removedCount - 1);
    const usefulNodes = isLinear ? nodes : selectedNodes;
    if (!keepsOrder)
      earlierJobs.sort((a, b) => countAllocatedNodes(b, usefulNodes) - countAllocatedNodes(a, usefulNodes));
    order = [order[removedCount - 1], ...earlierJobs, ...order.slice(removedCount)];
    usage.assign(state.nodeUsage);
  }
}

/** Ends or requeues a preempted job whose grace time, if it had any, is over. */
export function evictJob(state: State, job: RunningJob): void {
  if (state.cluster.behaviours.requeueClearsGrace) state.modifyJob(job).hasHadGraceTime = false;
  if (getPreemptMode(state.cluster, job) === 'REQUEUE' && canRequeue(state, job)) requeueRunningJob(state, job);
  else endRunningJob(state, job, 'PREEMPTED');
}

/**
 * After a preemption, `job` preempts no other job for KillWait + MessageTimeout
 * (recording: preempt-default-message-timeout).
 */
export function preemptJobs(state: State, job: Job, preemptees: readonly RunningJob[]): void {
  const { cluster, clock, now } = state;
  const { KillWait, MessageTimeout } = cluster.config;
  if (job.lastPreemptionTime !== undefined && !clock.hasReached(job.lastPreemptionTime + KillWait + MessageTimeout))
    return;
  recordPreemption(state, job, true);
  for (const preemptee of new Set(preemptees.flatMap((other) => listRunningPeers(state, other)))) {
    const { GraceTime } = isPreemptionByQos(cluster)
      ? getCurrentQos(cluster, preemptee)
      : getPartition(cluster, preemptee);
    if (!preemptee.isInGraceTime && GraceTime > 0) {
      const fields = state.modifyJob(preemptee);
      fields.isInGraceTime = fields.hasHadGraceTime = true;
      moveExpectedEnd(state, preemptee, Math.min(preemptee.expectedEnd, now + GraceTime));
    } else if (!preemptee.isInGraceTime || clock.hasReached(preemptee.expectedEnd)) {
      state.markCompleting(preemptee);
      evictJob(state, preemptee);
    }
  }
}

/** Records that `job` has preempted in the current pass, or erases its last preemption. */
export function recordPreemption(state: State, job: Job, hasPreempted: boolean): void {
  const fields = state.modifySchedulingFields(job);
  fields.lastPreemptionTime = hasPreempted ? state.now : undefined;
  fields.lastPreemptionPass = hasPreempted ? state.passNumber : -1;
}
