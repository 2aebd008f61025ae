// What a fix costs its user and other jobs.
import { findJobRecord, findLiveJob, getJobRef, type Simulation } from '../../engine/query.ts';
import type { JobRecord, Run } from '../../model/outcome.ts';
import type { JobRef } from '../../model/request.ts';
import { type Instant, MINUTE, UNLIMITED } from '../../model/units.ts';
import { compareRefs, getJobKey } from '../jobs.ts';
import { WorkBudget } from '../work-budget.ts';
import { findDependants, isOverlapping } from './dependants.ts';
import type { Cost } from './fix.ts';
import type { FixTarget } from './target.ts';
import type { Trial } from './trial.ts';

function listCancelledJobs({ steps: { commands, editedJobs, submission } }: Trial): readonly JobRef[] {
  if (submission !== undefined && editedJobs.length > 0) return editedJobs;
  return commands.flatMap((command) => (command.kind === 'cancel' ? (command.filter.jobs ?? []) : []));
}

/** The costs that are known when the job starts. */
export function listImmediateCosts(target: FixTarget, trial: Trial): Cost[] {
  const { state } = target.context;
  const { spec } = trial.candidate.prerequisite ?? target;
  const { before, after, editedJobs } = trial.steps;
  const cancelled = listCancelledJobs(trial);
  const costs: Cost[] = [];
  const limitMin = (trial.candidate.prerequisite ? after : (trial.record.run as Run)).timeLimitMin ?? UNLIMITED;
  const isLimitEdited = after.timeLimitMin !== before.timeLimitMin;
  if (isLimitEdited && spec.runtimeSec < UNLIMITED && spec.runtimeSec > limitMin * MINUTE)
    costs.push({ kind: 'times-out', runtimeSec: spec.runtimeSec });
  for (const job of cancelled) {
    const start = findLiveJob(state, job)?.run?.start;
    if (start !== undefined) costs.push({ kind: 'loses-work', job, elapsedSec: target.at - start });
  }
  costs.push(...listSkippedDependencies(trial.candidate.prerequisite ?? target, trial));
  const isOther = (job: JobRef): boolean => job.id !== target.ref.id;
  const { broken, released } = findDependants(state, cancelled);
  // A renamed job leaves its singleton chain.
  const singletonSuccessors = after.name === before.name ? [] : findDependants(state, editedJobs).released;
  const isSingleton = (job: JobRef): boolean =>
    findLiveJob(state, job)?.unmetDependencies.some(({ kind }) => kind === 'singleton') ?? false;
  const releasedJobs = [...released, ...singletonSuccessors.filter(isSingleton)].filter(isOther);
  if (broken.length > 0) costs.push({ kind: 'breaks-dependants', jobs: broken });
  if (releasedJobs.length > 0) costs.push({ kind: 'releases-dependants', jobs: releasedJobs });
  return costs;
}

/** The prerequisites that the job no longer waits for. */
function listSkippedDependencies({ context: { state }, blockers }: FixTarget, trial: Trial): Cost[] {
  const { before, after } = trial.steps;
  const remainingTerms = after.dependency?.terms ?? [];
  const skipped = (before.dependency?.terms ?? []).flatMap((term) => {
    if (term.kind !== 'singleton') return remainingTerms.includes(term) ? [] : [term.job];
    if (remainingTerms.includes(term) && before.name === after.name) return [];
    return blockers.flatMap((blocker) =>
      blocker.cause === 'dependency' && blocker.term.kind === 'singleton' ? (blocker.heldBy ?? []) : [],
    );
  });
  return [...Map.groupBy(skipped, (job) => findLiveJob(state, job) === undefined)].map(([hasEnded, jobs]) => ({
    kind: 'skips-dependency',
    jobs,
    hasEnded,
  }));
}

/** The costs that arise while the job runs. Advances `baseline`, the simulation without a fix, and the trial's fork. */
export function listRunCosts(target: FixTarget, trial: Trial, baseline: Simulation, workBudget: WorkBudget): Cost[] {
  const { fork, ref } = trial;
  const end = findJobRecord(fork.state, ref)?.end ?? findLiveJob(fork.state, ref)?.endTime ?? fork.now;
  while (!workBudget.isExhausted && workBudget.advance(fork, end));
  // A job without a time limit can take `fork` a year ahead in one step, while `baseline` has a pass every minute.
  const baselineBudget = new WorkBudget();
  while (!baselineBudget.isExhausted && baselineBudget.advance(baseline, fork.now));
  const { editedJobs } = trial.steps;
  const fixedJobs = [target.ref, ref, ...(editedJobs.length > 1 ? [{ id: editedJobs[0].id }] : editedJobs)];
  const cancelled = listCancelledJobs(trial);
  const excluded = [...fixedJobs, ...cancelled, ...findDependants(target.context.state, cancelled).broken];
  const isOther = (job: JobRef): boolean => !excluded.some((other) => isOverlapping(other, job));
  return [
    ...findBudgetKill(findJobRecord(fork.state, ref)),
    ...findPreemptions(target, trial),
    ...findDelays(target, fork, baseline, isOther, workBudget),
  ];
}

/** A job that times out before its time limit was killed because a budget ran out. */
function findBudgetKill(record: JobRecord | undefined): Cost[] {
  if (record?.state !== 'TIMEOUT' || record.run?.end === undefined) return [];
  const elapsedSec = record.run.end - record.run.start;
  return elapsedSec < record.run.timeLimitMin * MINUTE ? [{ kind: 'exhausts-budget', elapsedSec }] : [];
}

/** The running jobs that are preempted on the job's nodes between the fix and the job's start. */
function findPreemptions({ context: { state } }: FixTarget, { fork, record, steps, start }: Trial): Cost[] {
  if (!state.cluster.hasPreemption) return [];
  const nodes = new Set(record.run?.shares.map(({ node }) => node));
  const isPreemptedRun = ({ end = Infinity, shares }: Run): boolean =>
    end >= steps.at && end <= start && shares.some(({ node }) => nodes.has(node));
  const jobs = state.runningJobs.jobs.map(getJobRef).filter((job) => {
    const outcome = findJobRecord(fork.state, job);
    const lastRuns = outcome?.state === 'PREEMPTED' && outcome.run ? [outcome.run] : [];
    return [...(outcome?.requeuedRuns ?? []), ...lastRuns].some(isPreemptedRun);
  });
  return jobs.length > 0 ? [{ kind: 'preempts', jobs: jobs.sort(compareRefs) }] : [];
}

/** The jobs that start at or after `time`, by key. */
function collectStarts({ state }: Simulation, time: Instant): Map<string, { ref: JobRef; start: Instant }> {
  const starts = new Map<string, { ref: JobRef; start: Instant }>();
  const addStart = (ref: JobRef, start: Instant): void => {
    if (start >= time) starts.set(getJobKey(ref), { ref, start });
  };
  for (const record of state.records)
    if (record?.run) addStart({ id: record.spec.id, task: record.task }, record.run.start);
  for (const job of state.runningJobs.jobs) addStart(getJobRef(job), job.run.start);
  return starts;
}

/** The jobs that start in `baseline` while the fixed job runs, and start later in `fork`. */
function findDelays(
  { at }: FixTarget,
  fork: Simulation,
  baseline: Simulation,
  isOther: (job: JobRef) => boolean,
  workBudget: WorkBudget,
): Cost[] {
  const expected = [...collectStarts(baseline, at).values()].filter(
    ({ ref, start }) => isOther(ref) && start <= fork.now,
  );
  const isPending = (job: JobRef): boolean => findLiveJob(fork.state, job)?.isPending === true;
  for (const { ref } of expected) while (isPending(ref) && !workBudget.isExhausted && workBudget.advance(fork));
  const starts = collectStarts(fork, at);
  const delayed = expected
    .map(({ ref, start }) => ({
      ref,
      delaySec: (starts.get(getJobKey(ref))?.start ?? (isPending(ref) ? fork.now : 0)) - start,
    }))
    .filter(({ delaySec }) => delaySec >= MINUTE);
  if (delayed.length === 0) return [];
  const jobs = delayed.map(({ ref }) => ref).sort(compareRefs);
  return [{ kind: 'delays', jobs, longestSec: delayed.reduce((max, { delaySec }) => Math.max(max, delaySec), 0) }];
}
