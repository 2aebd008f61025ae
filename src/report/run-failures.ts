// A run's failures: jobs that never start, and jobs and commands that Slurm rejected.
import type { JobRecord, Outcome } from '../model/outcome.ts';
import type { Scenario } from '../model/scenario.ts';
import { formatCommandError, formatSbatchErrorLines } from '../slurm/error-messages.ts';
import { formatSqueueReason } from '../slurm/reasons.ts';
import { formatScenarioDuration } from '../slurm/scenario-time.ts';
import { escapeUnprintable } from '../util/escape.ts';
import { formatCount, formatJobIds, formatList, wrapText } from './format.ts';
import { formatJobId } from './job-rows.ts';
import type { Style } from './style.ts';

const MAX_CAUSES = 10;

interface Failure {
  readonly subject: string;
  readonly cause: string;
}

/** Returns three sections, each of which may be empty. */
export function renderFailures(scenario: Scenario, outcome: Outcome, style: Style): string[] {
  const neverStarted: Failure[] = [];
  const rejectedJobs: Failure[] = [];
  const createFailure = (job: JobRecord, cause: string): Failure => ({ subject: formatJobId(job), cause });
  for (const job of outcome.jobs) {
    if (job.refusal) rejectedJobs.push(createFailure(job, formatSbatchErrorLines(job.refusal).join('; ')));
    else if (outcome.settled && job.state === 'PENDING')
      neverStarted.push(createFailure(job, formatSqueueReason(job.reason ?? { code: 'None' }, scenario.nodes)));
  }
  const rejectedCommands = outcome.refusedEvents.map(({ at, event, refusal }) => ({
    subject: formatScenarioDuration(at),
    cause: `${event.text}: ${formatCommandError(refusal)}`,
  }));
  return [
    renderFailureSection(
      `${formatCount(neverStarted.length, 'job')} can never start`,
      neverStarted,
      formatJobIds,
      style,
    ),
    renderFailureSection(
      `sbatch rejected ${formatCount(rejectedJobs.length, 'job')}`,
      rejectedJobs,
      formatJobIds,
      style,
    ),
    renderFailureSection(
      `Slurm rejected ${formatCount(rejectedCommands.length, 'command')}`,
      rejectedCommands,
      (times) => `at ${formatList(times)}`,
      style,
    ),
  ];
}

/** One line per cause, by descending frequency. */
function renderFailureSection(
  title: string,
  failures: readonly Failure[],
  formatSubjects: (subjects: string[]) => string,
  style: Style,
): string {
  if (failures.length === 0) return '';
  const causes = [...Map.groupBy(failures, ({ cause }) => cause)].sort(([, a], [, b]) => b.length - a.length);
  const lines = causes
    .slice(0, MAX_CAUSES)
    .map(([cause, group]) =>
      wrapText(
        `  ${formatSubjects(group.map(({ subject }) => subject))}: ${escapeUnprintable(cause)}`,
        style.width,
        '    ',
      ),
    );
  if (causes.length > MAX_CAUSES) lines.push(`  and ${formatCount(causes.length - MAX_CAUSES, 'other cause')}`);
  return [style.colors.red(title), ...lines].join('\n');
}
