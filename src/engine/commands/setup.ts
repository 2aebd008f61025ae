// Commands that change the Setup, and their effects on pending and running jobs.

import { isBackfillEnabled } from '../../model/config.ts';
import type { SlurmError } from '../../model/reason.ts';
import type { Setup } from '../../model/scenario.ts';
import { recordTrialSize } from '../admission/trial-effects.ts';
import { NONE } from '../common/reasons.ts';
import { findNearestWith } from '../config/associations.ts';
import { CompiledConfig } from '../config/compiled-config.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { getPartitionReason } from '../config/partition-rules.ts';
import { scheduleEnd } from '../jobs/lifecycle.ts';
import { needsRefresh, refreshPartitionRequests, revalidateLimits } from '../jobs/request-refresh.ts';
import { createSelectionOptions } from '../placement/request/selection-options.ts';
import { hasPartitionList, type Job } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { applySetupEdit, type SetupEdit } from './edits.ts';
import { recountForNewParent, recountForPartitionQos } from './recount-usage.ts';

export function executeSetupCommand(state: State, command: SetupEdit): SlurmError | undefined {
  const changes = applySetupEdit(state.cluster, command);
  const isPartitionCommand = command.kind === 'create-partition' || command.kind === 'update-partition';
  if (Object.values(changes).some((value) => value === undefined))
    return isPartitionCommand ? { code: 'invalid-partition' } : { details: ['Nothing modified'] };
  replaceSetup(state, { ...state.cluster.setup, ...changes });
  if (command.kind === 'update-partition' && 'QOS' in command.changes)
    recountForPartitionQos(state, command.name, command.isReconfigure === true);
  if (command.kind === 'modify-account' && 'Parent' in command.changes) recountForNewParent(state);
  // scontrol requests a pass, and sacctmgr does not.
  if (isPartitionCommand || command.kind === 'reconfigure') {
    state.isPassRequested = true;
    state.markUpdated();
    for (const job of state.listLiveJobs(hasPartitionList)) dropPriorityFloor(state, job);
  }
  const settings = 'changes' in command ? REVALIDATED_LIMITS.filter((setting) => setting in command.changes) : [];
  if (settings.length === 0) return undefined;
  for (const job of state.listLiveJobs((job) => job.isPending && isSubjectToChange(job, command, settings)))
    revalidateLimits(state, job);
  return undefined;
}

/** The next priorities of `job` are calculated without the lower bound of INCR_ONLY. */
function dropPriorityFloor(state: State, job: Job): void {
  const { priorityCalculation } = job;
  if (priorityCalculation === undefined) return;
  state.modifyJob(job).priorityCalculation = { ...priorityCalculation, isFloorIgnored: true };
}

/** After a change of one of these limits, Slurm validates the pending jobs that are subject to it again. */
const REVALIDATED_LIMITS = [
  'GrpTRES',
  'GrpWall',
  'MaxWall',
  'MaxTRESPerJob',
  'MaxTRESPerNode',
  'MaxTRESPerAccount',
  'MaxTRESPerUser',
];

/** Whether `command`, which changes `settings`, changes one of them in the QOS or the association of the job. */
function isSubjectToChange(job: Job, command: SetupEdit, settings: readonly string[]): boolean {
  const { qos, association } = job.partitionRequests[0].limits;
  if (command.kind === 'modify-qos') return command.names.includes(qos.name);
  if (command.kind === 'modify-account') {
    // A user's association changes only in the limits that it inherits.
    const isInherited = (setting: string): boolean => {
      const source = findNearestWith(association, (values) => values[setting as keyof typeof values]);
      return setting.startsWith('Max') && source !== undefined && command.names.includes(source.account);
    };
    return settings.some(isInherited);
  }
  if (command.kind !== 'modify-association') return false;
  const { users, account } = command;
  return (
    (users?.includes(job.submission.spec.user) ?? true) && (account === undefined || account === association?.account)
  );
}

/**
 * The size of a trial placement is not stored while nothing reads it. When a new limit does, a job that was eligible
 * before this second is assumed to have had a backfill trial on idle nodes.
 */
function assumeIdleTrial(state: State, job: Job): void {
  const { cluster, now } = state;
  const partitionRequest = job.partitionRequests[job.partitionRequests.length - 1];
  if (
    !partitionRequest.readsTrials ||
    !isBackfillEnabled(cluster.config) ||
    job.isHeld ||
    job.isDependent ||
    (job.beginTime ?? now) >= now
  )
    return;
  if (getPartitionReason(cluster, job, partitionRequest, job.timeMinMin ?? job.timeLimitMin) !== NONE) return;
  const { selection, maxNodeCount } = partitionRequest;
  if (maxNodeCount < selection.minNodes) return;
  const trial = cluster.selector.selectOnIdleCluster(
    selection,
    createSelectionOptions({ maxNodes: maxNodeCount, isBackfillTrial: true }),
  );
  if (trial !== undefined) recordTrialSize(state, job, partitionRequest, trial.countCpus(), trial.nodes.count());
}

/** `setup` applies to pending jobs from the next pass, and to their priorities from the next tick. Running jobs continue. */
export function replaceSetup(state: State, setup: Setup): void {
  const cluster = new CompiledConfig(setup, state.cluster);
  const affectedJobs = state.listLiveJobs((job) => job.isPending && needsRefresh(cluster, job));
  state.setCluster(cluster, affectedJobs);
  for (const job of affectedJobs) {
    const previousRequests = job.partitionRequests;
    refreshPartitionRequests(state, job);
    keepPriorityPositions(state, job, previousRequests);
    if (!previousRequests.some(({ readsTrials }) => readsTrials)) assumeIdleTrial(state, job);
  }
  for (const job of state.runningJobs.jobs) scheduleEnd(state, job);
}

/** A change of PriorityTier sorts a job's partitions again, but not their priorities: those are swapped until the next tick. */
function keepPriorityPositions(state: State, job: Job, previousRequests: readonly PartitionRequest[]): void {
  const { priorityCalculation, partitionRequests } = job;
  const previousValues = priorityCalculation?.values;
  if (priorityCalculation === undefined || previousValues === undefined) return;
  if (partitionRequests.length === 1 || partitionRequests.length !== previousRequests.length) return;
  const values: number[] = [];
  for (const [index, { partition }] of partitionRequests.entries())
    values[partition] = previousValues[previousRequests[index].partition];
  state.modifyJob(job).priorityCalculation = { ...priorityCalculation, values };
}
