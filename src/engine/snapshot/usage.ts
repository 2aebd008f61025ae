// Restores the usage counters from a snapshot.

import type { Caveat } from '../../model/caveat.ts';
import type { AssociationUsage, PastUsage, QosUsage, Snapshot } from '../../model/snapshot.ts';
import { MINUTE } from '../../model/units.ts';
import { getApplicableLimits, getQosCounterId } from '../config/applicable-limits.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { getCommittedSec, listChargedJobs } from '../limits/measures.ts';
import { isPlannedForOneMinute } from '../scheduler/backfill/time-limits.ts';
import { DecayedUsage } from '../state/decayed-usage.ts';
import type { State } from '../state/state.ts';
import type { MutableUsageCounters } from '../state/usage-counters.ts';

/** Each usage record with the id of its counter. Records that name an entity which the scenario lacks are omitted. */
function listUsageRecords(
  cluster: CompiledConfig,
  { associationUsage, qosUsage }: Snapshot,
): [AssociationUsage | QosUsage, number][] {
  const getKey = ({ account, user, partition }: Partial<Record<'account' | 'user' | 'partition', string>>): string =>
    [account, user, partition].join('\n');
  const associations = new Map(cluster.associations.all.map((association) => [getKey(association), association]));
  const findQosCounterId = (usage: QosUsage): number | undefined => {
    const { account, user } = usage;
    if (account === undefined && user === undefined) return getQosCounterId(cluster, usage.qos);
    const [qos, userIndex] = [cluster.qos.get(usage.qos), cluster.userIndex.get(user ?? 'root')];
    if (qos === undefined || userIndex === undefined) return undefined;
    const { qosCounterIds } = getApplicableLimits(cluster, userIndex, associations.get(getKey({ account })), qos, 0);
    return user === undefined ? qosCounterIds.account : qosCounterIds.user;
  };
  return [
    ...associationUsage.map((usage) => [usage, associations.get(getKey(usage))?.counterId] as const),
    ...qosUsage.map((usage) => [usage, findQosCounterId(usage)] as const),
  ].flatMap(([usage, id]) => (id === undefined ? [] : [[usage, id]]));
}

/** To be called before the running jobs are restored. */
export function restorePastUsage(state: State, snapshot: Snapshot): void {
  const { cluster } = state;
  const createUsage = (total: number): DecayedUsage =>
    Object.assign(new DecayedUsage(), { tickAt: state.decay.tickAt, atTick: total, beforeTick: total });
  const restoreCounters = (counters: MutableUsageCounters, { raw, tresMin, wallMin }: PastUsage): void => {
    counters.fairShareUsage = createUsage(raw);
    if (tresMin.size === 0 && wallMin === 0) return;
    counters.budgetUsage = [...cluster.tres.names.map((name) => tresMin.get(name) ?? 0), wallMin].map((minutes) =>
      createUsage(minutes * MINUTE),
    );
  };
  for (const [usage, id] of listUsageRecords(cluster, snapshot)) restoreCounters(state.modifyUsage(id), usage);
  // PrivateData hides an account's own usage, which is at least the sum over its visible children.
  for (const association of cluster.associations.all.toReversed()) {
    const { counterId } = association;
    const children = cluster.associations.listChildren(association);
    const childUsage = children.reduce((sum, child) => sum + state.getUsage(child.counterId).fairShareUsage.atTick, 0);
    if (childUsage > 0 && state.getUsage(counterId).fairShareUsage.atTick === 0)
      state.modifyUsage(counterId).fairShareUsage = createUsage(childUsage);
  }
}

/**
 * Slurm can count more run minutes than its running jobs have left, since it leaks some when jobs end. The surplus is
 * stored as `leakedRunSec`. To be called after the running jobs are restored.
 */
export function restoreSurplusRunMinutes(state: State, snapshot: Snapshot): Caveat[] {
  const { cluster, decay } = state;
  const scope = { qos: [] as string[], accounts: [] as string[], users: [] as string[] };
  for (const [usage, id] of listUsageRecords(cluster, snapshot)) {
    const { tresRunMin, runningJobCount } = usage;
    if (tresRunMin === undefined) continue;
    const counters = state.getUsage(id);
    const committedSec = getCommittedSec(state, id);
    const surplusSec = cluster.tres.names.map(
      (name, index) => (tresRunMin.get(name) ?? 0) * MINUTE - committedSec[index],
    );
    // The count is as of the last priority calculation, whose time no client shows.
    const leakedSec = surplusSec.map((surplus, index) =>
      surplus > MINUTE + counters.allocatedTres[index] * 2 * decay.periodSec ? surplus : 0,
    );
    const hasLeaked = leakedSec.some((seconds) => seconds > 0);
    if (hasLeaked) {
      state.modifyUsage(id).leakedRunSec = leakedSec;
    }
    // Slurm stops counting down for a job that backfill started without a plan, and no client shows which job that is.
    const mayGrow =
      surplusSec.some((surplus) => surplus > MINUTE) &&
      listChargedJobs(state, id).some(({ run }) => isPlannedForOneMinute(cluster, run.partitionRequest));
    // A job that is hidden, or that started between two client calls, releases its minutes when it ends.
    const mayShrink = hasLeaked && runningJobCount !== counters.runningJobCount;
    if (!mayGrow && !mayShrink) continue;
    if (usage.user !== undefined) scope.users.push(usage.user);
    else if (usage.account !== undefined) scope.accounts.push(usage.account);
    else scope.qos.push((usage as QosUsage).qos);
  }
  const message =
    'Slurm counts more run minutes than the running jobs that were seen have left, and it is not known how many stay';
  return Object.values(scope).flat().length === 0 ? [] : [{ setting: 'TRESRunMins', message, scope }];
}
