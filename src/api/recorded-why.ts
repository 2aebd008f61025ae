// `why` for the jobs whose waits a log records.
import { explainRecordedWaits, listAttempts } from '../explain/history/recorded-why.ts';
import { compareRefs } from '../explain/jobs.ts';
import { getWaitEnd, type JobLog, type RecordedAttempt } from '../model/job-log.ts';
import type { JobRef } from '../model/request.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import type { RecordedWhyResult } from '../report/history/recorded-text.ts';
import { createJobLog, hasRecordedStarts } from '../scenario/job-log/job-log.ts';
import { formatJobRef } from '../slurm/sbatch/dependency.ts';

const MAX_EXPLAINED_WAITS = 200;

interface RecordedWhyOptions {
  readonly jobs?: readonly JobRef[];
  readonly user?: string;
  readonly at?: Instant;
}

export interface RecordedWhy extends RecordedWhyResult {
  /** The queried jobs that the log has. */
  readonly foundJobs: ReadonlySet<JobRef>;
}

function listLastAttempts(submissions: JobLog['submissions']): RecordedAttempt[] {
  const attempts = submissions.flatMap((submission) => submission.attempts);
  const earlierAttempts = new Set(attempts.map(({ previous }) => previous));
  return attempts.filter((attempt) => !earlierAttempts.has(attempt));
}

/** An array's ID selects all of its tasks. A task also has the ID that sacct prints as JobIDRaw. */
function createJobFinder(jobs: readonly RecordedAttempt[]): (ref: JobRef) => RecordedAttempt[] {
  const byId = Map.groupBy(jobs, ({ job }) => job.id);
  const byTask = Map.groupBy(jobs, ({ job }) => formatJobRef(job));
  return (ref) =>
    (ref.task === undefined ? byId.get(ref.id) : byTask.get(formatJobRef(ref))) ??
    jobs.filter(({ rawId }) => ref.task === undefined && rawId === ref.id);
}

/** Undefined if the scenario has no recorded starts. Without `jobs`, the jobs that waited longest are explained. */
export function computeRecordedWhy(
  scenario: Scenario,
  { jobs: refs, user, at }: RecordedWhyOptions,
): RecordedWhy | undefined {
  if (!hasRecordedStarts(scenario)) return undefined;
  const log = createJobLog(scenario);
  const allJobs = listLastAttempts(
    log.submissions.filter((submission) => submission.user === (user ?? submission.user)),
  );
  const getWaitSec = (job: RecordedAttempt): number =>
    listAttempts(job).reduce((sum, attempt) => sum + Math.min(getWaitEnd(attempt), log.end) - attempt.submit, 0);
  const isSelected = (job: RecordedAttempt): boolean =>
    at === undefined
      ? getWaitSec(job) > 0
      : listAttempts(job).some((attempt) => attempt.submit <= at && at < getWaitEnd(attempt));
  const findJobs = refs && createJobFinder(allJobs);
  const selected = findJobs
    ? [...new Set(refs.flatMap(findJobs))]
    : allJobs.filter(isSelected).sort((a, b) => getWaitSec(b) - getWaitSec(a));
  const jobs = selected.slice(0, refs ? undefined : MAX_EXPLAINED_WAITS).sort((a, b) => compareRefs(a.job, b.job));
  return {
    explanations: explainRecordedWaits(scenario, log, { jobs, at, caveats: log.caveats }),
    omittedCount: selected.length - jobs.length,
    at,
    scenario,
    foundJobs: new Set(refs?.filter((ref) => findJobs?.(ref).length)),
  };
}
