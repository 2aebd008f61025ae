// The table of a run's jobs.
import { getMaxSchedulerIntervalSec } from '../model/config.ts';
import type { JobRecord, JobState, Outcome, Run } from '../model/outcome.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import { formatIndices } from '../slurm/hostlist.ts';
import { formatScenarioDuration } from '../slurm/scenario-time.ts';
import { computeOverlapSec, computeWaitSec, countRunGpus, getJobPartition, listRuns } from '../study/job-metrics.ts';
import { formatRoundedDuration } from './format.ts';
import { formatJobId, formatRunNodes } from './job-rows.ts';
import type { Style, TextColor } from './style.ts';
import { type Column, renderTable } from './table.ts';

const MAX_REASONS = 2;
const MAX_ALLOCATION_LENGTH = 28;

const STATE_COLORS: Partial<Record<JobState, TextColor>> = { COMPLETED: 'dim', RUNNING: 'green', PENDING: 'yellow' };

export function renderJobs(jobs: readonly JobRecord[], scenario: Scenario, outcome: Outcome, style: Style): string {
  const formatTime = (instant: Instant | undefined): string =>
    instant === undefined ? '' : formatScenarioDuration(instant);
  const isPendingForever = (job: JobRecord): boolean => outcome.settled && job.state === 'PENDING';
  const hasGpus = jobs.some(({ run }) => run !== undefined && countRunGpus(run) > 0);
  const areAllCompleted = jobs.every(({ state }) => state === 'COMPLETED');
  const columns: Column<JobRecord>[] = [
    { title: 'JOB', formatCell: formatJobId, align: 'right' },
    { title: 'USER', formatCell: (job) => job.spec.user, dropOrder: 1 },
    { title: 'PARTITION', formatCell: (job) => getJobPartition(job, scenario), dropOrder: 3 },
    { title: 'SUBMIT', formatCell: (job) => formatTime(job.spec.at), align: 'right', dropOrder: 6 },
    { title: 'START', formatCell: (job) => formatTime(job.run?.start), align: 'right', dropOrder: 2 },
    { title: 'END', formatCell: (job) => formatTime(job.end), align: 'right', dropOrder: 5 },
    {
      title: 'WAIT',
      formatCell: (job) =>
        job.refusal ? '' : isPendingForever(job) ? 'for ever' : formatTime(computeWaitSec(job, outcome.until)),
      align: 'right',
      getColor: (job) => (computeWaitSec(job, outcome.until) > 0 || isPendingForever(job) ? 'bold' : 'dim'),
    },
    {
      title: 'STATE',
      formatCell: ({ state, transientState }) => (areAllCompleted ? '' : (transientState ?? state)),
      getColor: ({ state }) => STATE_COLORS[state] ?? 'red',
    },
    {
      title: hasGpus ? 'GPUS' : 'NODES',
      formatCell: ({ run }) => (run ? formatAllocation(run, scenario) : ''),
      dropOrder: 4,
    },
    { title: 'WAITED FOR', formatCell: (job) => formatWaitReasons(job, scenario, outcome), getColor: () => 'yellow' },
  ];
  return renderTable(jobs, columns, style);
}

/** `gxa[1-2]:0-3` if all nodes have the same GPU indices. Above `MAX_ALLOCATION_LENGTH`, gives counts instead. */
function formatAllocation(run: Run, scenario: Scenario): string {
  const indices = run.shares.map(({ gpus }) => formatIndices(gpus));
  const nodes = formatRunNodes(run, scenario);
  const fullText = indices.every((nodeIndices) => nodeIndices === indices[0])
    ? nodes + (indices[0] && `:${indices[0]}`)
    : run.shares.map(({ node }, index) => `${scenario.nodes[node].name}:${indices[index]}`).join(' ');
  if (fullText.length <= MAX_ALLOCATION_LENGTH || run.shares.length === 1) return fullText;
  const gpuCount = countRunGpus(run);
  return `${gpuCount > 0 ? `${gpuCount} on ` : ''}${run.shares.length} nodes`;
}

/** Formats the `MAX_REASONS` Reasons that `job` had for the longest time. */
function formatWaitReasons(job: JobRecord, { config }: Scenario, outcome: Outcome): string {
  if (outcome.settled && job.state === 'PENDING') return job.reason?.code ?? '';
  const rankedReasons = [...sumSecondsByReason(job, outcome.until)].sort(([, a], [, b]) => b - a);
  const labels = rankedReasons.slice(0, MAX_REASONS).map(([code, seconds]) => {
    // Slurm also shows None between its attempts to schedule a job that is blocked by a limit.
    const cause =
      code === 'None' && seconds <= 2 * getMaxSchedulerIntervalSec(config) ? "the scheduler's next pass" : code;
    return rankedReasons.length > 1 ? `${cause} ${formatRoundedDuration(seconds)}` : cause;
  });
  return [
    labels.join(', ') + (rankedReasons.length > MAX_REASONS ? ', …' : ''),
    job.run?.backfilled ? '(backfilled)' : '',
    job.restarts > 0 ? '(requeued)' : '',
  ]
    .filter(Boolean)
    .join(' ');
}

function sumSecondsByReason(job: JobRecord, now: Instant): Map<string, number> {
  const { reasons = [], run, end } = job;
  const seconds = new Map<string, number>();
  reasons.forEach(({ at, reason }, index) => {
    const intervalEnd = reasons[index + 1]?.at ?? run?.start ?? end ?? now;
    const runningSec = listRuns(job).reduce(
      (sum, jobRun) => sum + computeOverlapSec(jobRun.start, jobRun.end ?? now, { from: at, until: intervalEnd }),
      0,
    );
    seconds.set(reason.code, (seconds.get(reason.code) ?? 0) + intervalEnd - at - runningSec);
  });
  return seconds;
}
