// Updates the usage counters when jobs are submitted, start and end.

import type { Event } from '../../model/command.ts';
import { type ApplicableLimits, getApplicableLimits } from '../config/applicable-limits.ts';
import { listAncestry } from '../config/associations.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { hasBudget } from '../config/limit-table.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { DecayedUsage, type DecaySchedule } from '../state/decayed-usage.ts';
import type { CurrentRun, Job, RunningJob } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';

export function countSubmitted(state: State, job: Job, taskCount: number): void {
  const ids = job.submitCounterIds;
  for (let index = 0; index < ids.length; index++) state.addSubmittedJobs(ids[index], taskCount);
}

/** Counts `job` as submitted in `counterIds`, and no longer in its previous counters. */
export function recountSubmitted(state: State, job: Job, counterIds: readonly number[]): void {
  countSubmitted(state, job, -job.taskCount);
  state.modifySchedulingFields(job).submitCounterIds = counterIds;
  countSubmitted(state, job, job.taskCount);
}

export function setSubmitCounters(state: State, job: Job, counterIds: readonly number[]): void {
  if (counterIds !== job.submitCounterIds) recountSubmitted(state, job, counterIds);
}

/** `sign` is 1 when the job starts, and -1 when it ends. */
export function chargeRun(state: State, { run }: RunningJob, sign: 1 | -1): void {
  chargeRunningTres(state, run.partitionRequest.limits.counterIds, run.allocation.tres, sign);
  if (run.accumulatesUsage) chargeDecayedUsage(state, run, sign);
}

/** Counts one running job with `tres` in the counters, or with `sign` -1 removes it. */
export function chargeRunningTres(
  state: State,
  counterIds: readonly number[],
  tres: readonly number[],
  sign: 1 | -1,
): void {
  for (let index = 0; index < counterIds.length; index++) {
    const usage = state.modifyUsage(counterIds[index]);
    usage.runningJobCount += sign;
    usage.hasRun = true;
    for (let tresIndex = 0; tresIndex < tres.length; tresIndex++)
      usage.allocatedTres[tresIndex] += sign * tres[tresIndex];
  }
}

/** The limits that would apply to `request` under the current configuration. A run keeps those of its start. */
export function getCurrentLimits(
  cluster: CompiledConfig,
  { limits, partition }: PartitionRequest,
  exemptions = limits.exemptions,
): ApplicableLimits {
  const association = cluster.associations.findByCounterId(limits.association?.counterId);
  const qos = cluster.qos.get(limits.qos.name) ?? limits.qos;
  return getApplicableLimits(cluster, limits.user, association, qos, partition, exemptions);
}

/**
 * If scontrol has replaced the QOS of the job's partition, Slurm subtracts the ending job from the new QOS, down to
 * zero, and it stays counted in the old one (recording: limit-partition-qos-replaced). To be called after `chargeRun`.
 */
export function moveChargesToCurrentQos(state: State, { run: { partitionRequest, allocation } }: RunningJob): void {
  const listQosCounterIds = ({ counterIds, association }: ApplicableLimits): number[] =>
    counterIds.filter((id) => !listAncestry(association).some(({ counterId }) => counterId === id));
  const chargedIds = listQosCounterIds(partitionRequest.limits);
  const creditedIds = listQosCounterIds(getCurrentLimits(state.cluster, partitionRequest));
  for (const id of new Set([...partitionRequest.limits.counterIds, ...creditedIds]))
    chargeClamped(state, id, allocation.tres, Number(chargedIds.includes(id)) - Number(creditedIds.includes(id)));
}

/** Adds `sign` jobs with `tres` to a counter, and raises any negative amount to 0. */
export function chargeClamped(state: State, counterId: number, tres: readonly number[], sign: number): void {
  const usage = state.modifyUsage(counterId);
  usage.runningJobCount = Math.max(0, usage.runningJobCount + sign);
  usage.allocatedTres = usage.allocatedTres.map((amount, index) => Math.max(0, amount + sign * tres[index]));
}

export function hasBudgetEvent(events: readonly Event[]): boolean {
  return events.some(({ command }) => 'changes' in command && hasBudget(command.changes as object));
}

/** Starts to track budgets, with the usage from `source`, which has simulated the same past and tracked them. */
export function copyBudgetUsage(state: State, source: ReadonlyState): void {
  state.tracksBudgets = true;
  for (const [id, usage] of source.usageCounters.entries()) {
    if (usage?.budgetUsage) state.modifyUsage(id).budgetUsage = usage.budgetUsage;
    if (usage?.leakedRunSec) state.modifyUsage(id).leakedRunSec = usage.leakedRunSec;
  }
  for (const job of state.runningJobs.jobs) state.modifyJob(job).run = { ...job.run, isChargedToBudgets: true };
}

function chargeDecayedUsage(state: State, run: CurrentRun, sign: 1 | -1): void {
  const { association, qosGroupCounters } = run.partitionRequest.limits;
  for (let level = association; level !== undefined; level = level.parent) {
    changeRate(state, state.getUsage(level.counterId).fairShareUsage, state.decay, run, sign, run.billing);
    if (run.isChargedToBudgets) chargeBudgets(state, level.counterId, state.decay, run, sign);
  }
  if (!run.isChargedToBudgets) return;
  for (const { counterId, qos } of qosGroupCounters)
    chargeBudgets(state, counterId, qos.Flags.includes('NoDecay') ? state.noDecay : state.decay, run, sign);
}

function chargeBudgets(state: State, counterId: number, decay: DecaySchedule, run: CurrentRun, sign: 1 | -1): void {
  const usage = state.modifyUsage(counterId);
  const amounts = [...run.allocation.tres, 1];
  usage.budgetUsage ??= amounts.map(() => new DecayedUsage());
  for (const [index, budget] of usage.budgetUsage.entries())
    if (amounts[index] > 0) changeRate(state, budget, decay, run, sign, amounts[index]);
}

function changeRate(
  state: State,
  usage: DecayedUsage,
  decay: DecaySchedule,
  run: CurrentRun,
  sign: 1 | -1,
  amount: number,
): void {
  const rate = amount * run.partitionRequest.limits.qos.UsageFactor;
  const start = run.lastResize?.at ?? run.start;
  if (sign > 0) usage.addJob(decay, rate, start);
  // Without AccountingStorageEnforce=limits, the seconds between the last tick and a job's end are never charged.
  else usage.removeJob(decay, rate, start, state.cluster.enforces.limits ? state.now : start);
}
