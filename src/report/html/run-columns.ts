// Converts a run's jobs to the numeric columns of `RunPageData`.
import type { JobRecord, Outcome } from '../../model/outcome.ts';
import { computeMinCpuCount, computeMinGpuCount } from '../../model/quantities.ts';
import type { Reason } from '../../model/reason.ts';
import type { Request } from '../../model/request.ts';
import type { Scenario } from '../../model/scenario.ts';
import { type Instant, MINUTE } from '../../model/units.ts';
import { formatSbatchErrorLines } from '../../slurm/error-messages.ts';
import { formatSqueueReason } from '../../slurm/reasons.ts';
import { formatScenarioDuration } from '../../slurm/scenario-time.ts';
import { getJobPartition, listRuns } from '../../study/job-metrics.ts';
import { escapeUnprintable } from '../../util/escape.ts';
import { formatCount } from '../format.ts';
import { formatRunNodes } from '../job-rows.ts';
import { NONE, type RunPageData } from './page/data.ts';

type JobColumns = Pick<RunPageData, 'nodes' | 'strings' | 'jobs' | 'bars' | 'gpuShares' | 'waits'>;

function formatRequestSummary({ resources, timeLimitMin }: Request): string {
  const gpuCount = computeMinGpuCount(resources);
  const timeLimit = timeLimitMin === undefined ? 'no time limit given' : formatScenarioDuration(timeLimitMin * MINUTE);
  return `${gpuCount > 0 ? `${formatCount(gpuCount, 'GPU')}, ` : ''}${formatCount(computeMinCpuCount(resources), 'CPU')}, ${timeLimit}`;
}

function createTimelineColumns(
  { nodes }: Scenario,
  jobs: readonly JobRecord[],
  gpuCounts: readonly number[],
  now: Instant,
): Pick<RunPageData, 'nodes' | 'bars' | 'gpuShares'> {
  const gpuShares: RunPageData['gpuShares'] = { job: [], from: [], until: [], node: [], gpu: [], fraction: [] };
  const bars: RunPageData['bars'] = { job: [], from: [], until: [], node: [], firstRow: [], rowCount: [] };
  const runs = jobs.flatMap((record, job) => listRuns(record).map((run) => ({ job, run })));
  /** By node, the time at which each of its rows for jobs without a GPU becomes free. */
  const rowEndTimes = nodes.map((): Instant[] => []);
  const allocateRow = (node: number, start: Instant, end: Instant): number => {
    const endTimes = rowEndTimes[node];
    const freeIndex = endTimes.findIndex((endTime) => endTime <= start);
    const index = freeIndex < 0 ? endTimes.length : freeIndex;
    endTimes[index] = end;
    return gpuCounts[node] + index;
  };
  for (const { job, run } of runs.sort((a, b) => a.run.start - b.run.start)) {
    const { start, end = now, shares } = run;
    for (const { node, gpus, gpuFractions = [] } of shares) {
      gpuFractions.forEach((fraction, gpu) => {
        if (fraction === 0) return;
        for (const [column, value] of Object.entries({ job, from: start, until: end, node, gpu, fraction }))
          gpuShares[column as keyof typeof gpuShares].push(value);
      });
      const rows = gpus.length > 0 ? gpus : [allocateRow(node, start, end)];
      rows.forEach((row, index) => {
        if (rows[index - 1] === row - 1) {
          bars.rowCount[bars.rowCount.length - 1]++;
          return;
        }
        bars.job.push(job);
        bars.from.push(start);
        bars.until.push(end);
        bars.node.push(node);
        bars.firstRow.push(row);
        bars.rowCount.push(1);
      });
    }
  }
  const minRowCount = gpuCounts.some(Boolean) ? 0 : 1;
  return {
    bars,
    gpuShares,
    nodes: nodes.map(({ name }, node) => ({
      name: escapeUnprintable(name),
      gpuCount: gpuCounts[node],
      rowCount: Math.max(minRowCount, gpuCounts[node] + rowEndTimes[node].length),
    })),
  };
}

function createWaitColumns(
  jobs: readonly JobRecord[],
  internReason: (reason: Reason) => number,
  now: Instant,
): RunPageData['waits'] {
  const waits: RunPageData['waits'] = { job: [], from: [], until: [], reason: [] };
  jobs.forEach((record, job) => {
    record.reasons?.forEach(({ at, reason }, index, changes) => {
      const waitEnd = listRuns(record).find(({ start }) => start >= at)?.start ?? record.end ?? now;
      const until = Math.min(changes[index + 1]?.at ?? now, waitEnd);
      if (until <= at) return;
      waits.job.push(job);
      waits.from.push(at);
      waits.until.push(until);
      waits.reason.push(internReason(reason));
    });
  });
  return waits;
}

export function createJobColumns(
  scenario: Scenario,
  { jobs }: Outcome,
  gpuCounts: readonly number[],
  now: Instant,
): JobColumns {
  const stringIndices = new Map<string, number>();
  const internString = (text: string | undefined): number => {
    if (text === undefined) return NONE;
    if (!stringIndices.has(text)) stringIndices.set(text, stringIndices.size);
    return stringIndices.get(text) as number;
  };
  // Omit the node list, or each distinct list would count as a separate Reason.
  const internReason = (reason: Reason): number =>
    internString(reason.note?.kind === 'unavailable-nodes' ? reason.code : formatSqueueReason(reason, scenario.nodes));
  const internCause = ({ refusal, state, reason }: JobRecord): number => {
    if (refusal !== undefined) return internString(formatSbatchErrorLines(refusal).join('; '));
    return state === 'PENDING' && reason !== undefined ? internReason(reason) : NONE;
  };
  const columns: RunPageData['jobs'] = {
    id: jobs.map(({ spec }) => spec.id),
    task: jobs.map(({ task }) => task ?? NONE),
    user: jobs.map(({ spec }) => internString(spec.user)),
    account: jobs.map(({ account }) => internString(account)),
    partition: jobs.map((job) => internString(getJobPartition(job, scenario))),
    name: jobs.map(({ spec }) => internString(spec.request.name)),
    request: jobs.map(({ spec }) => internString(formatRequestSummary(spec.request))),
    state: jobs.map(({ state }) => internString(state)),
    nodes: jobs.map(({ run }) => internString(run && formatRunNodes(run, scenario))),
    cause: jobs.map(internCause),
    backfilled: jobs.map(({ run }) => Number(run?.backfilled ?? false)),
    restarts: jobs.map(({ restarts }) => restarts),
    submit: jobs.map(({ spec }) => spec.at),
    start: jobs.map(({ run }) => run?.start ?? NONE),
    end: jobs.map(({ end }) => end ?? NONE),
  };
  const waits = createWaitColumns(jobs, internReason, now);
  return {
    ...createTimelineColumns(scenario, jobs, gpuCounts, now),
    jobs: columns,
    waits,
    strings: [...stringIndices.keys()].map(escapeUnprintable),
  };
}
