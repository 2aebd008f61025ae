// Updates the usage counters when a partition gets another QOS, or an account another parent, while jobs run.

import type { ApplicableLimits } from '../config/applicable-limits.ts';
import { type Association, listAncestry } from '../config/associations.ts';
import { chargeRun, getCurrentLimits, recountSubmitted } from '../limits/charges.ts';
import { DecayedUsage } from '../state/decayed-usage.ts';
import type { State } from '../state/state.ts';
import type { UsageCounters } from '../state/usage-counters.ts';

/**
 * A reconfigure counts the running jobs again. `scontrol update` leaves them in their previous counters
 * (recording: limit-partition-qos-replaced).
 */
export function recountForPartitionQos(state: State, partition: string, isReconfigure: boolean): void {
  const index = state.cluster.partitionIndex.get(partition);
  const jobs = state.runningJobs.jobs.filter(({ run }) => run.partitionRequest.partition === index);
  if (jobs.length === 0 || !state.cluster.enforces.limits) return;
  if (!isReconfigure) {
    state.hasMiscountedUsage = true;
    return;
  }
  for (const job of jobs) {
    const { partitionRequest, allocation, lastResize } = job.run;
    chargeRun(state, job, -1);
    state.modifyJob(job).run = {
      ...job.run,
      partitionRequest: { ...partitionRequest, limits: getCurrentLimits(state.cluster, partitionRequest) },
      lastResize: { at: state.now, from: lastResize?.from ?? allocation },
    };
    chargeRun(state, job, 1);
  }
}

/** An account's jobs and all its past usage move to its new parent (recording: limit-account-moved). */
export function recountForNewParent(state: State): void {
  const { associations } = state.cluster;
  const listAncestorIds = (association: Association | undefined): number[] =>
    listAncestry(association).map(({ counterId }) => counterId);
  const moveLimits = (limits: ApplicableLimits): ApplicableLimits => {
    const association = associations.findByCounterId(limits.association?.counterId);
    const previousIds = listAncestorIds(limits.association);
    return {
      ...limits,
      association,
      counterIds: [...limits.counterIds.filter((id) => !previousIds.includes(id)), ...listAncestorIds(association)],
    };
  };
  for (const job of state.runningJobs.jobs) {
    const limits = moveLimits(job.run.partitionRequest.limits);
    state.modifyJob(job).run = { ...job.run, partitionRequest: { ...job.run.partitionRequest, limits } };
    recountSubmitted(state, job, limits.counterIds);
  }
  for (const job of state.listPendingJobs()) {
    if (job.accrualLimits === undefined) continue;
    const limits = moveLimits(job.accrualLimits);
    state.addAccruingJobs(job.accrualLimits, -job.taskCount);
    state.modifySchedulingFields(job).accrualLimits = limits;
    state.addAccruingJobs(limits, job.taskCount);
  }
  for (const account of associations.all.toReversed()) if (account.user === undefined) sumChildUsage(state, account);
}

function sumChildUsage(state: State, account: Association): void {
  const { decay } = state;
  const children = state.cluster.associations.listChildren(account).map(({ counterId }) => state.getUsage(counterId));
  const sumChildren = (getAmount: (child: UsageCounters) => number): number =>
    children.reduce((sum, child) => sum + getAmount(child), 0);
  const usage = state.modifyUsage(account.counterId);
  usage.runningJobCount = sumChildren(({ runningJobCount }) => runningJobCount);
  usage.allocatedTres = usage.allocatedTres.map((_, index) => sumChildren(({ allocatedTres }) => allocatedTres[index]));
  usage.fairShareUsage = DecayedUsage.computeSum(
    decay,
    children.map(({ fairShareUsage }) => fairShareUsage),
  );
  const budgets = children.flatMap(({ budgetUsage }) => (budgetUsage ? [budgetUsage] : []));
  usage.budgetUsage = budgets[0]?.map((_, index) =>
    DecayedUsage.computeSum(
      decay,
      budgets.map((totals) => totals[index]),
    ),
  );
}
