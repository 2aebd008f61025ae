// The text output of `run`.

import type { JobRecord, Outcome } from '../model/outcome.ts';
import type { Scenario } from '../model/scenario.ts';
import { formatScenarioDuration } from '../slurm/scenario-time.ts';
import { computeWaitSec } from '../study/job-metrics.ts';
import type { RunSummary } from '../study/run-summary.ts';
import { renderCaveats } from './caveats.ts';
import { formatClusterSize } from './cluster-size.ts';
import { formatCount, formatInteger, formatRoundedDuration, wrapText } from './format.ts';
import { joinSections } from './layout.ts';
import { renderReplay } from './replay.ts';
import type { RunHeader } from './run-data.ts';
import { renderFailures } from './run-failures.ts';
import { renderGroups } from './run-groups.ts';
import { renderJobs } from './run-jobs.ts';
import type { Style } from './style.ts';
import { renderTimeline } from './timeline.ts';

const MAX_JOBS_LISTED = 200;
const LONGEST_WAIT_COUNT = 10;

/** Whether the text output lists every job. If so, the simulation should record Reasons. */
export function canListAllJobs({ jobs }: Scenario): boolean {
  if (jobs.length > MAX_JOBS_LISTED) return false;
  return jobs.reduce((taskCount, { request }) => taskCount + (request.array?.tasks.length ?? 1), 0) <= MAX_JOBS_LISTED;
}

export function renderRun(
  scenario: Scenario,
  outcome: Outcome,
  { summary, replay, caveats }: RunHeader,
  style: Style,
): string {
  const text = joinSections(
    renderHeadline(scenario, outcome, summary, style),
    renderJobsSection(scenario, outcome, style),
    renderGroups(summary, style),
    renderTimeline(scenario, outcome, style),
    renderReplay(replay, style),
    ...renderFailures(scenario, outcome, style),
    renderCaveats(caveats, style),
  );
  return `${text}\n`;
}

function renderHeadline(scenario: Scenario, outcome: Outcome, { spanSec, states }: RunSummary, style: Style): string {
  const subject = `${formatCount(outcome.jobs.length, 'job')} on ${formatClusterSize(scenario)}, as Slurm ${scenario.release}`;
  if (scenario.jobs.length === 0)
    return wrapText(`${subject}. Add \`jobs\` or a \`workload\` to the scenario, or give --trace.`, style.width);
  const period = outcome.settled
    ? `over ${formatRoundedDuration(spanSec)}`
    : `up to ${formatScenarioDuration(outcome.until)}`;
  const stateCounts = Object.entries(states)
    .sort(([, a], [, b]) => b - a)
    .map(([state, jobCount]) => `${formatInteger(jobCount)} ${state}`);
  return style.colors.bold(
    wrapText(`${subject}, ${period}${stateCounts.length > 0 ? ': ' : ''}${stateCounts.join(', ')}`, style.width),
  );
}

function renderJobsSection(scenario: Scenario, outcome: Outcome, style: Style): string {
  if (outcome.jobs.length === 0) return '';
  if (outcome.jobs.length <= MAX_JOBS_LISTED) return renderJobs(outcome.jobs, scenario, outcome, style);
  const longest = findLongestWaits(outcome);
  if (longest.length === 0) return '';
  const hint = longest[0].reasons ? '' : ' (--reasons shows what for)';
  return `The longest waits${hint}\n${renderJobs(longest, scenario, outcome, style)}`;
}

/** Excludes jobs that never start, which `renderFailures` lists. */
function findLongestWaits({ jobs, until, settled }: Outcome): JobRecord[] {
  const longest: { job: JobRecord; wait: number }[] = [];
  let thresholdSec = 0;
  for (const job of jobs) {
    const wait = computeWaitSec(job, until);
    if (wait <= thresholdSec || job.state === 'REJECTED' || (settled && job.state === 'PENDING')) continue;
    longest.splice(longest.findLastIndex((other) => other.wait >= wait) + 1, 0, { job, wait });
    if (longest.length > LONGEST_WAIT_COUNT) longest.pop();
    thresholdSec = longest[LONGEST_WAIT_COUNT - 1]?.wait ?? 0;
  }
  return longest.map(({ job }) => job);
}
