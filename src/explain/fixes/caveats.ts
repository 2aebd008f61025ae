// The caveats that a fix adds to those of the explanation.
import { listFilterCaveats } from '../../engine/query.ts';
import type { Caveat } from '../../model/caveat.ts';
import { findRelevantCaveats } from '../caveats.ts';
import { findReasonCaveats } from '../reported-reason.ts';
import { SensitivityTest } from '../sensitivity.ts';
import { WorkBudget } from '../work-budget.ts';
import type { Fix } from './fix.ts';
import { createProbeJob, type FixTarget, listEditedFields } from './target.ts';
import type { Trial } from './trial.ts';

/** About 50 ms for each fix. */
const SENSITIVITY_WORK_UNITS = 150_000;

function removeReportedCaveats({ caveats: reported = [] }: FixTarget, caveats: readonly Caveat[]): Caveat[] {
  return caveats.filter(({ setting }) => !reported.some((caveat) => caveat.setting === setting));
}

/**
 * The caveats that can change the start with the fix, and that the explanation does not report. An explanation has none
 * on timing if the job is held, is rejected or never starts.
 */
export function listAddedCaveats(queried: FixTarget, { candidate, steps, start, fork, ref }: Trial): Caveat[] {
  const target = candidate.prerequisite ?? queried;
  const { context } = target;
  const caveats = [...context.simulation.scenario.caveats, ...findReasonCaveats(context)];
  const filterCaveats = listFilterCaveats(fork.state)
    .filter(({ jobs }) => jobs?.includes(ref.id))
    .map(({ setting, message }) => ({ setting, message }));
  if (caveats.length === 0) return removeReportedCaveats(queried, filterCaveats);
  const isEdited = listEditedFields(candidate.edit).length > 0;
  const job = (isEdited ? undefined : target.job) ?? createProbeJob(target, steps.after);
  // An edited job gets the id of a new one, because a submit filter also inspects an update.
  const spec = isEdited ? { ...target.spec, id: -1, request: steps.after } : target.spec;
  const query = { spec, job, blockers: [], isFinal: false, start };
  return removeReportedCaveats(queried, [...filterCaveats, ...findRelevantCaveats(context, caveats, query)]);
}

/** The same for the ambiguities of a snapshot, which cost further simulations. They are charged to `workBudget`. */
export function listSensitivityCaveats(
  target: FixTarget,
  { fork, ref, start }: Trial,
  workBudget: WorkBudget,
): Caveat[] {
  const test = new SensitivityTest(target.context, fork.scenario, new WorkBudget(SENSITIVITY_WORK_UNITS, workBudget));
  return removeReportedCaveats(target, test.findCaveats(ref, start));
}

/** Whether the fix's edit adds a caveat that may deny a real job access, or prevent it from ever starting. */
export function mayBeDenied({ context }: FixTarget, { caveats, edit }: Fix): boolean {
  return (
    listEditedFields(edit).length > 0 &&
    context.simulation.scenario.snapshot !== undefined &&
    caveats.some(({ affects }) => affects === undefined)
  );
}
