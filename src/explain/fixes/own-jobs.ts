// Fixes for a job that is blocked by other jobs: cancel one of the user's own, or submit later.

import { findLiveJob, findSubmission, isRejected, listTaskRefs, roundUp } from '../../engine/query.ts';
import type { Command } from '../../model/command.ts';
import { isComponentId } from '../../model/het-job.ts';
import type { JobRef } from '../../model/request.ts';
import { MINUTE } from '../../model/units.ts';
import type { Blocker } from '../blocker.ts';
import { hasTrait } from '../blocker-descriptors.ts';
import { compareRefs } from '../jobs.ts';
import type { WorkBudget } from '../work-budget.ts';
import { hasDependants } from './dependants.ts';
import type { FixCandidate } from './fix.ts';
import type { FixTarget } from './target.ts';

const MAX_CANCELLED_JOBS = 3;

function isQueueLimit(blocker: Blocker): boolean {
  return blocker.cause === 'limit' ? blocker.measure === 'submitted-jobs' : blocker.rejection?.kind === 'max-job-count';
}

/**
 * Cancels single jobs or tasks, never a whole array: each alone, then several. Those that lose the least work come
 * first.
 */
export function listCancellations({ blockers, context: { state }, spec }: FixTarget): FixCandidate[] {
  const isOwn = ({ id }: JobRef): boolean =>
    id !== spec.id && !isComponentId(id) && findSubmission(state, { id })?.spec.user === spec.user;
  const blocker = blockers.find((candidate) => hasTrait(candidate, 'freed-by-cancel') && candidate.heldBy?.some(isOwn));
  if (blocker === undefined) return [];
  const listTasks = (ref: JobRef): JobRef[] =>
    ref.task !== undefined
      ? [ref]
      : (findSubmission(state, ref)?.members ?? []).flatMap((job) => listTaskRefs(job).slice(-MAX_CANCELLED_JOBS));
  const cancellableJobs = (blocker.heldBy ?? [])
    .filter(isOwn)
    .flatMap(listTasks)
    .map((ref) => ({ ref, start: findLiveJob(state, ref)?.run?.start }))
    .sort((a, b) => (b.start ?? state.now + 1) - (a.start ?? state.now + 1) || compareRefs(b.ref, a.ref))
    .slice(0, 2 * MAX_CANCELLED_JOBS)
    .map((cancellable) => ({ ...cancellable, dependantRank: Number(hasDependants(state, [cancellable.ref])) }))
    .sort((a, b) => a.dependantRank - b.dependantRank)
    .slice(0, MAX_CANCELLED_JOBS);
  const commands = cancellableJobs.map(
    ({ ref, start }): Command => ({
      kind: 'cancel',
      filter: { jobs: [ref], ...(start === undefined && { state: 'PENDING' }) },
    }),
  );
  const commandLists = [
    ...commands.map((command) => [command]),
    ...commands.slice(1).map((_, index) => commands.slice(0, index + 2)),
  ];
  return commandLists.map((commandList) => ({
    kind: 'cancel',
    by: 'user',
    commands: commandList,
    isCompound: commandList.length > 1,
  }));
}

/** For a job that is rejected because too many jobs are in the queue: submit it when enough of them have left. */
export function listPostponements(
  { context, at, spec, request, job, blockers }: FixTarget,
  workBudget: WorkBudget,
): FixCandidate[] {
  if (job !== undefined || !blockers.some(isQueueLimit)) return [];
  const fork = workBudget.fork(context.simulation);
  while (isRejected(fork.state, spec.user, request)) if (workBudget.isExhausted || !workBudget.advance(fork)) return [];
  return [{ kind: 'postpone', by: 'user', notBefore: Math.max(at, roundUp(fork.now, MINUTE)) }];
}
