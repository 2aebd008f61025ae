// Orders the verified fixes, and removes those that a smaller change dominates.
import { type Cost, FIX_KINDS, type Fix } from './fix.ts';
import { listEditedFields } from './target.ts';

/** Costs that defeat the purpose of the job or of other jobs. */
const SEVERE_COSTS: ReadonlySet<Cost['kind']> = new Set(['times-out', 'breaks-dependants', 'releases-dependants']);

/** A compound or harmful fix is listed no earlier than this, after every simple edit. */
const COMPOUND_RANK = FIX_KINDS.indexOf('several');

function isSevere({ costs }: Fix): boolean {
  return costs.some(({ kind }) => SEVERE_COSTS.has(kind));
}

/** Cancelling a job and submitting it again counts as compound: the job loses its id and its age. */
function isCompound({ isCompound, submission, editedJobs }: Fix): boolean {
  return isCompound === true || (submission !== undefined && editedJobs.length > 0);
}

function computeRank(fix: Fix): number {
  const rank = FIX_KINDS.indexOf(fix.kind);
  // The fraction keeps the order of kinds among the fixes that are moved down.
  return isSevere(fix) && rank < COMPOUND_RANK ? COMPOUND_RANK + rank / FIX_KINDS.length : rank;
}

function isDominated(fix: Fix, other: Fix, isOtherEarlier: boolean): boolean {
  if (other === fix || other.by !== fix.by || other.start > fix.start || fix.concurrency !== undefined) return false;
  const isOtherLowImpact = isOtherEarlier || computeRank(other) < COMPOUND_RANK;
  if (isCompound(fix) && !isCompound(other) && other.concurrency === undefined) return isOtherLowImpact;
  const isSameJob = fix.prerequisite === other.prerequisite;
  const isSameOption = listEditedFields(fix.edit).join() === listEditedFields(other.edit).join();
  const isSameChange =
    fix.kind === other.kind || (isSameOption && fix.kind === 'gpu-type' && other.kind === 'partition');
  return isOtherEarlier && isSameJob && isSameChange;
}

export function rankFixes<Item extends { readonly fix: Fix }>(items: readonly Item[]): Item[] {
  const getTimeLimit = ({ edit }: Fix): number => edit?.request?.timeLimitMin ?? Number.MAX_VALUE;
  const ordered = items.toSorted(
    ({ fix: a }, { fix: b }) =>
      Number(a.by === 'admin') - Number(b.by === 'admin') ||
      computeRank(a) - computeRank(b) ||
      getTimeLimit(b) - getTimeLimit(a),
  );
  return ordered.filter(
    ({ fix }, index) => !ordered.some((other, otherIndex) => isDominated(fix, other.fix, otherIndex < index)),
  );
}
