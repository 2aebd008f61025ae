// The jobs that a job depends on, down to the root of the dependency chain.

import {
  DEPENDENCY,
  findAwaitedJob,
  findCompletion,
  getJobRef,
  isCancelledOnFailure,
  type Job,
  listFailedTerms,
  listUnmetTerms,
  NEVER_SATISFIED,
  type QueryContext,
  type ReadonlyState,
} from '../../engine/query.ts';
import type { JobRecord } from '../../model/outcome.ts';
import type { DependencyTerm, Request } from '../../model/request.ts';
import { NEVER } from '../../model/units.ts';
import type { Blocker, BlockerOf, DependencyLink } from '../blocker.ts';
import { getEndTime } from '../jobs.ts';

/** Returns the main blocker of a pending prerequisite, and whether it stays blocked without intervention. */
export type AwaitedJobResolver = (job: Job) => { readonly blocker: Blocker | undefined; readonly isStuck: boolean };

/** A longer chain keeps only its first links and its root. */
const MAX_CHAIN_LENGTH = 4;

export function findDependencyBlockers(context: QueryContext, job: Job, resolveAwaited: AwaitedJobResolver): Blocker[] {
  const { state } = context;
  if (job.reason === NEVER_SATISFIED)
    return listFailedTerms(context, job).map((term) =>
      createFailedBlocker(context, job.request, term, getJobRef(job).task),
    );
  const needsAny = job.request.dependency?.needs === 'any';
  const blockers = listUnmetTerms(state, job).map(({ term, hasFailed }) =>
    createTermBlocker(state, job.request, term, hasFailed, buildChain(context, job, term, resolveAwaited)),
  );
  const satisfiable = blockers.filter(({ lasting }) => !lasting);
  const getWaitEnd = ({ chain: [first] }: BlockerOf<'dependency'>): number => first?.endsAt ?? NEVER;
  // If one term is sufficient, the first to be satisfied determines the wait; otherwise the last does.
  if (needsAny && satisfiable.length > 0) return satisfiable.sort((a, b) => getWaitEnd(a) - getWaitEnd(b));
  return blockers.sort((a, b) => getWaitEnd(b) - getWaitEnd(a));
}

/** The blockers of a job that Slurm has cancelled because its dependency failed. Empty for any other record. */
export function findFailedDependencies(
  context: QueryContext,
  { spec, task, run, failedDependencies = [] }: JobRecord,
): Blocker[] {
  return run === undefined
    ? failedDependencies.map((term) => createFailedBlocker(context, spec.request, term, task))
    : [];
}

function createFailedBlocker(
  context: QueryContext,
  request: Request,
  term: DependencyTerm,
  task: number | undefined,
): Blocker {
  return createTermBlocker(context.state, request, term, true, {
    chain: listEndedLinks(context, term, task),
    isStuck: true,
  });
}

function createTermBlocker(
  { cluster }: ReadonlyState,
  request: Request,
  term: DependencyTerm,
  hasFailed: boolean,
  { chain, isStuck }: ReturnType<typeof buildChain>,
): BlockerOf<'dependency'> {
  const heldBy = chain.slice(0, 1).map((link) => link.job);
  const isCancelled = isCancelledOnFailure(cluster, request, term);
  return {
    cause: 'dependency',
    lasting: hasFailed || isStuck,
    reason: hasFailed ? NEVER_SATISFIED : DEPENDENCY,
    heldBy,
    term,
    hasFailed,
    chain,
    cancelledBy: isCancelled ? (request.killOnInvalidDependency ? 'option' : 'config') : undefined,
  };
}

function buildChain(
  context: QueryContext,
  job: Job,
  term: DependencyTerm,
  resolveAwaited: AwaitedJobResolver,
): { chain: DependencyLink[]; isStuck: boolean } {
  const awaited = findAwaitedJob(context, job, term);
  if (awaited === undefined) return { chain: listEndedLinks(context, term, getJobRef(job).task), isStuck: false };
  if (!awaited.isPending)
    return { chain: [{ job: getJobRef(awaited), state: 'RUNNING', endsAt: getEndTime(awaited) }], isStuck: false };
  const { blocker, isStuck } = resolveAwaited(awaited);
  const link: DependencyLink = { job: getJobRef(awaited), state: 'PENDING' };
  if (blocker?.cause !== 'dependency') return { chain: [{ ...link, blocker }], isStuck };
  const chain = [link, ...blocker.chain];
  return { chain: chain.length > MAX_CHAIN_LENGTH ? chain.toSpliced(MAX_CHAIN_LENGTH - 1, 1) : chain, isStuck };
}

/** For an array, prefers a task that did not succeed. `ownTask` is the index of the waiting task, for `aftercorr`. */
function listEndedLinks(context: QueryContext, term: DependencyTerm, ownTask: number | undefined): DependencyLink[] {
  if (term.kind === 'singleton') return [];
  const task = (term.kind === 'aftercorr' ? ownTask : undefined) ?? term.job.task;
  const records = context
    .getRecords(term.job.id)
    .filter((record) => task === undefined || (record.task ?? task) === task);
  const record = records.find((candidate) => candidate.state !== 'COMPLETED') ?? records[0];
  return record === undefined
    ? []
    : [
        {
          job: { id: term.job.id, task: record.task },
          state: record.state,
          endsAt: record.end,
          exitCode: record.spec.exitCode,
          isCompleting: findCompletion(context.state, term.job.id) !== undefined,
        },
      ];
}
