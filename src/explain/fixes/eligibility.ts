// Fixes for a hold, a dependency, a begin time and an array's throttle.
import { findLiveJob, getTermStatus, type Job } from '../../engine/query.ts';
import type { Command } from '../../model/command.ts';
import type { JobRef } from '../../model/request.ts';
import { type Blocker, isLasting } from '../blocker.ts';
import { findJobBlockers } from '../job-blockers.ts';
import type { Edit, FixCandidate } from './fix.ts';
import { listPendingTasks, selectWholeArray } from './steps.ts';
import { createQueuedTarget, type FixTarget, listEditedFields, mergeEdits } from './target.ts';

/** Releases the whole array if every task is held, or else the one task. */
export function createRelease(target: FixTarget): Command {
  const { ref, job } = target;
  const tasks = job === undefined ? [] : listPendingTasks(job);
  const isWholeArray = tasks.length === job?.request.array?.tasks.length;
  return { kind: 'release', filter: { jobs: isWholeArray ? selectWholeArray(target, tasks) : [ref] } };
}

/** Removes the terms of the given blockers and keeps those that still wait. */
function createDependencyEdit({ context, job, request }: FixTarget, blockers: readonly Blocker[]): Edit {
  const { dependency } = request;
  const removed = blockers.flatMap((blocker) => (blocker.cause === 'dependency' ? JSON.stringify(blocker.term) : []));
  if (dependency === undefined || removed.length === 0) return {};
  // Slurm rejects a satisfied afterok term if it has purged the job.
  const terms = dependency.terms.filter(
    (term) =>
      !removed.includes(JSON.stringify(term)) &&
      (job === undefined || getTermStatus(context.state, job, term) === 'waiting'),
  );
  return { request: { dependency: terms.length > 0 ? { ...dependency, terms } : null } };
}

/** Removes those of `blockers` that the job's owner can remove. Undefined if there are none. */
export function createEligibilityFix(target: FixTarget, blockers: readonly Blocker[]): FixCandidate | undefined {
  const { ref, job } = target;
  let edit = createDependencyEdit(target, blockers);
  const commands: Command[] = [];
  for (const blocker of blockers) {
    if (blocker.cause === 'begin-time' && !blocker.isRequeued)
      edit = mergeEdits(edit, { request: { begin: job ? { afterSec: 0 } : null } });
    if (blocker.cause === 'hold' && blocker.by !== 'admin' && blocker.by !== 'scheduler') {
      if (job === undefined) edit = mergeEdits(edit, { request: { hold: null } });
      else commands.push(createRelease(target));
    }
    if (blocker.cause === 'throttle' && job !== undefined)
      commands.push({ kind: 'update-job', filter: { jobs: [{ id: ref.id }] }, changes: { arrayThrottle: 0 } });
  }
  const changes = [...listEditedFields(edit), ...commands.map(({ kind }) => kind)];
  if (changes.length === 0) return undefined;
  const isRelease = changes.every((change) => change === 'release' || change === 'hold');
  return { kind: isRelease ? 'release' : 'make-eligible', by: 'user', edit, commands, isCompound: changes.length > 1 };
}

/** The pending job that the main dependency among `blockers` waits for. */
function findAwaitedRef(blockers: readonly Blocker[]): JobRef | undefined {
  if (blockers[0]?.cause === 'component') return { id: blockers[0].spec.id };
  const link = blockers.find((blocker) => blocker.cause === 'dependency')?.chain[0];
  return link?.state === 'PENDING' ? link.job : undefined;
}

/** The first pending job of the dependency chain that the target waits for, or the component that it waits for, if it has the same owner. */
export function findPrerequisite({ context, at, spec, blockers }: FixTarget): FixTarget | undefined {
  const visited = new Set<Job>();
  let root: { job: Job; ref: JobRef } | undefined;
  for (let ref = findAwaitedRef(blockers); ref !== undefined;) {
    const job = findLiveJob(context.state, ref);
    if (job === undefined || visited.has(job)) break;
    visited.add(job);
    root = { job, ref };
    ref = findAwaitedRef(findJobBlockers(context, job).blockers);
  }
  return root?.job.submission.spec.user === spec.user ? createQueuedTarget(context, at, root.job, root.ref) : undefined;
}

/** For a singleton job that waits for a job of the same name which cannot start: cancel that job, or use another name. */
export function listNameConflictFixes({ context, spec, request, blockers }: FixTarget): FixCandidate[] {
  const nameConflict = blockers
    .filter(isLasting)
    .find((blocker) => blocker.cause === 'dependency' && blocker.term.kind === 'singleton');
  const other = nameConflict && findAwaitedRef([nameConflict]);
  if (other === undefined) return [];
  const usedNames = new Set(
    context.state.listLiveJobs(({ submission }) => submission.spec.user === spec.user).map(getName),
  );
  let suffix = 2;
  while (usedNames.has(`${request.name}-${suffix}`)) suffix++;
  return [
    { kind: 'rename', by: 'user', edit: { request: { name: `${request.name}-${suffix}` } } },
    { kind: 'cancel', by: 'user', commands: [{ kind: 'cancel', filter: { jobs: [other], state: 'PENDING' } }] },
  ];
}

function getName({ request }: Job): string {
  return request.name;
}
