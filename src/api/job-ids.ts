// Parses and validates the job IDs that `why` is given.
import { getSubmittedId, listComponentSpecs } from '../model/het-job.ts';
import type { JobRef } from '../model/request.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import { ScenarioFormatter } from '../report/why/formatters.ts';
import { parseJobList } from '../slurm/commands/scancel.ts';
import { formatJobRef } from '../slurm/sbatch/dependency.ts';
import { BadValue, quoteInput } from '../util/bad-value.ts';

export function isJobList(text: string): boolean {
  return /^\d[\d_+,:[\]%-]*$/.test(text);
}

/** Ids as squeue prints them, with any tasks that wait together in brackets. */
export function parseJobIds(text: string): JobRef[] {
  if (isJobList(text)) return parseJobList(text.replace(/%\d+(?=\])/g, ''));
  throw new BadValue(
    `${quoteInput(text)} is not a job ID`,
    'write it as squeue does: 12345, or 12345_7 for a task of an array',
  );
}

export function checkSubmitted(refs: readonly JobRef[], scenario: Scenario, at: Instant | undefined): void {
  const refsById = Map.groupBy(refs, ({ id }) => id);
  const submittedIds = new Set(refsById.keys().map(getSubmittedId));
  const specs = new Map(
    scenario.jobs
      .filter(({ id }) => submittedIds.has(getSubmittedId(id)))
      .flatMap(listComponentSpecs)
      .flatMap((spec) => [spec.id, getSubmittedId(spec.id)].map((id) => [id, spec] as const)),
  );
  for (const [id, jobRefs] of refsById) {
    const spec = specs.get(id);
    if (spec === undefined) throw createUnknownJobError(jobRefs[0], scenario);
    const tasks = new Set(spec.request.array?.tasks);
    const unknownTask = jobRefs.find(({ task }) => task !== undefined && !tasks.has(task));
    if (unknownTask !== undefined) throw createUnknownJobError(unknownTask, scenario);
    if (at !== undefined && spec.at > at) {
      throw new BadValue(
        `job ${formatJobRef({ id })} is not submitted until ${new ScenarioFormatter(scenario, at).formatTime(spec.at)}`,
        'give a later --at, or omit it to explain the whole wait',
      );
    }
  }
}

function createUnknownJobError(ref: JobRef, { snapshot }: Scenario): BadValue {
  const help = snapshot
    ? 'a snapshot has only pending and running jobs; `sacct -j` shows the others'
    : '`slurmsim run` lists the jobs';
  return new BadValue(`there is no job ${formatJobRef(ref)}`, help);
}
