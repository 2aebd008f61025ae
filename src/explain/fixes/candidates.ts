// All fix candidates for a job.
import { type Blocker, isLasting } from '../blocker.ts';
import type { WorkBudget } from '../work-budget.ts';
import { listAdminCandidateGroups } from './admin.ts';
import { findCorrections } from './corrections.ts';
import { listConcurrencyEdits, listEditCandidateGroups } from './edits.ts';
import { createEligibilityFix, findPrerequisite, listNameConflictFixes } from './eligibility.ts';
import { FIX_KINDS, type FixCandidate } from './fix.ts';
import { listCancellations, listPostponements } from './own-jobs.ts';
import { applyEdit, type FixTarget, listEditedFields, mergeEdits } from './target.ts';

function combineCandidates(first: FixCandidate, second: FixCandidate): FixCandidate {
  return {
    ...second,
    kind: FIX_KINDS[Math.max(FIX_KINDS.indexOf(first.kind), FIX_KINDS.indexOf(second.kind))],
    edit: mergeEdits(first.edit, second.edit),
    commands: [...(first.commands ?? []), ...(second.commands ?? [])],
    isCompound: true,
  };
}

/**
 * The changes without which the job cannot start: corrections if it is not queued, and removal of lasting eligibility
 * blockers.
 */
function findRequiredChange(target: FixTarget): FixCandidate | undefined {
  const edit = target.job === undefined ? findCorrections(target) : {};
  // A rejected job has no blocker for its --hold.
  const isUnsubmittedHold = target.job === undefined && target.request.hold;
  const holds: Blocker[] = isUnsubmittedHold ? [{ cause: 'hold', lasting: true, by: 'user' }] : [];
  const removal = createEligibilityFix(target, [...holds, ...target.blockers.filter(isLasting)]);
  if (listEditedFields(edit).length === 0) return removal;
  const correction: FixCandidate = { kind: 'correction', by: 'user', edit };
  return removal === undefined ? correction : combineCandidates(correction, removal);
}

/** The changes that the owner can make to the job itself. */
function listJobCandidateGroups(target: FixTarget): FixCandidate[][] {
  const { job, request, blockers } = target;
  const required = findRequiredChange(target);
  const temporaryRemoval = createEligibilityFix(
    target,
    blockers.filter(({ lasting }) => !lasting),
  );
  const removal = temporaryRemoval && createEligibilityFix(target, blockers);
  const removals = removal ? [[removal]] : [];
  if (required === undefined) return [...listEditCandidateGroups(target), ...removals];
  const needsEdit = job === undefined || blockers.some(({ lasting, partition }) => lasting && partition !== undefined);
  const candidateGroups = needsEdit
    ? listEditCandidateGroups({ ...target, request: applyEdit(request, required.edit) })
    : [];
  return [
    [required],
    ...candidateGroups.map((group) => group.map((edit) => combineCandidates(required, edit))),
    ...removals,
  ];
}

/** Each inner list holds alternatives, of which only the best is offered. */
export function listCandidateGroups(target: FixTarget, workBudget: WorkBudget): FixCandidate[][] {
  const prerequisite = findPrerequisite(target);
  const prerequisiteGroups =
    prerequisite === undefined
      ? []
      : [...listJobCandidateGroups(prerequisite), ...listAdminCandidateGroups(prerequisite)];
  const nameConflictFixes = listNameConflictFixes(target);
  // Renaming has the effect of removing the singleton dependency, and keeps it for later jobs of the new name.
  const isRedundant = ({ kind }: FixCandidate): boolean => nameConflictFixes.length > 0 && kind === 'make-eligible';
  return [
    ...prerequisiteGroups.map((group) => group.map((candidate) => ({ ...candidate, prerequisite }))),
    ...nameConflictFixes.map((candidate) => [candidate]),
    ...listJobCandidateGroups(target).filter((group) => !group.some(isRedundant)),
    listConcurrencyEdits(target),
    listPostponements(target, workBudget),
    listCancellations(target),
    ...listAdminCandidateGroups(target),
  ].filter((group) => group.length > 0);
}
