// Reconciles the model's result for a job with what the cluster reported, and with what is unknown.

import type { Job, QueryContext } from '../engine/query.ts';
import type { Caveat } from '../model/caveat.ts';
import { type Blocker, isLasting } from './blocker.ts';
import { hasTrait } from './blocker-descriptors.ts';
import { dependsOnCaveat, findRelevantCaveats } from './caveats.ts';
import type { JobExplanation } from './job-explanation.ts';
import { assessReason, createReasonCaveat, createReportedBlocker, findReasonCaveats } from './reported-reason.ts';
import { SensitivityTest } from './sensitivity.ts';
import { WorkBudget } from './work-budget.ts';

export function isConclusive({ caveats }: Pick<JobExplanation, 'caveats'>): boolean {
  return caveats.length === 0;
}

/** `explanation` is the model's result, and has no caveats yet. */
export function reconcileExplanation(
  context: QueryContext,
  job: Job | undefined,
  explanation: JobExplanation,
  runCaveats: readonly Caveat[],
): JobExplanation {
  const { spec, verdict, blockers, prediction } = explanation;
  const { caveats: initialCaveats, snapshot } = context.simulation.scenario;
  const scenarioCaveats = runCaveats.length === 0 ? initialCaveats : [...initialCaveats, ...runCaveats];
  if (scenarioCaveats.length === 0 && snapshot === undefined) return explanation;
  const query = { spec, job, blockers, isFinal: isFinal(explanation), start: prediction.start };
  const inputCaveats = findRelevantCaveats(context, scenarioCaveats, query);
  const pendingJob = explanation.state === 'PENDING' ? job : undefined;
  const reasonStatus = pendingJob && assessReason(context, pendingJob, blockers, inputCaveats.length === 0);
  if (pendingJob !== undefined && reasonStatus === 'unexplained') {
    const reported = createReportedBlocker(context, pendingJob);
    return {
      ...explanation,
      reasonStatus,
      verdict: 'waits',
      prediction: {},
      blockers: [reported, ...blockers.filter(isTemporaryBlocker)],
      caveats: [...inputCaveats, createReasonCaveat(reported.text)],
    };
  }
  if (verdict === 'held' && reasonStatus !== undefined) return { ...explanation, reasonStatus };
  if (verdict === 'never' && reasonStatus === 'confirmed' && isConfirmed(explanation))
    return { ...explanation, reasonStatus };
  const caveats = [
    ...inputCaveats,
    ...findRelevantCaveats(context, findReasonCaveats(context), query),
    ...findSensitivityCaveats(context, explanation),
  ];
  const isCaveatDependent = (blocker: Blocker): boolean => caveats.some((caveat) => dependsOnCaveat(blocker, caveat));
  const isUnproven = verdict === 'never' && blockers.length > 0 && blockers.filter(isLasting).every(isCaveatDependent);
  return { ...explanation, reasonStatus, caveats, verdict: isUnproven ? 'waits' : verdict };
}

function findSensitivityCaveats(
  context: QueryContext,
  { job, spec, state, verdict, prediction }: JobExplanation,
): Caveat[] {
  const { scenario } = context.simulation;
  const { start = Infinity, notBy, isApproximate } = prediction;
  const hasFutureStart =
    state === 'PENDING' ? verdict !== 'held' : start > (scenario.snapshot?.at ?? Infinity) && start < Infinity;
  if (scenario.snapshot === undefined || !hasFutureStart || notBy !== undefined || isApproximate) return [];
  return context
    .memoize(context, 'sensitivity', () => new SensitivityTest(context, scenario, new WorkBudget()))
    .findCaveats(job, start)
    .map((caveat) => (caveat.jobs?.includes(spec.id) ? { ...caveat, jobs: undefined } : caveat));
}

/** A rejection for a count of jobs is not final: it depends on when those jobs end. */
function isFinal({ verdict, blockers }: JobExplanation): boolean {
  if (verdict === 'rejected') return blockers.every(({ heldBy = [] }) => heldBy.length === 0);
  return verdict === 'held' || (verdict === 'never' && blockers.length > 0);
}

/** Whether Slurm's own Reason names a lasting blocker. `Dependency` does not say whether it can be satisfied. */
function isConfirmed({ blockers, reason }: JobExplanation): boolean {
  return (
    reason?.code !== 'Dependency' &&
    blockers.some((blocker) => blocker.lasting && blocker.reason?.code === reason?.code)
  );
}

function isTemporaryBlocker(blocker: Blocker): boolean {
  return !blocker.lasting && !hasTrait(blocker, 'no-blocker');
}
