// Text about one job of the run. `job` is an index in `RunPageData.jobs`.
import { formatComponentId, getSubmittedId, isComponentId } from '../../../model/het-job.ts';
import { formatRoundedDuration } from '../../format.ts';
import { NONE, type RunPageData } from './data.ts';
import { listReasonTotals } from './reasons.ts';

export function formatJobId(job: number, { jobs }: RunPageData): string {
  const id = jobs.id[job];
  if (isComponentId(id)) return formatComponentId(id);
  return jobs.task[job] === NONE ? `${id}` : `${id}_${jobs.task[job]}`;
}

/** The ID of an array finds its first task. */
export function findJob(query: string, data: RunPageData): number | undefined {
  const job = data.jobs.id.findIndex(
    (id, index) => `${getSubmittedId(id)}` === query || formatJobId(index, data) === query,
  );
  return job < 0 ? undefined : job;
}

export function computeWaitSec(job: number, data: RunPageData): number {
  return listReasonTotals(job, data).reduce((sum, { totalSec }) => sum + totalSec, 0);
}

type WaitOutcome = 'started' | 'rejected' | 'never' | 'pending' | 'ended-unstarted';

export function getWaitOutcome(job: number, { jobs, strings, isSettled }: RunPageData): WaitOutcome {
  const state = strings[jobs.state[job]];
  if (state === 'REJECTED') return 'rejected';
  if (state === 'PENDING') return isSettled ? 'never' : 'pending';
  return jobs.start[job] === NONE && jobs.restarts[job] === 0 ? 'ended-unstarted' : 'started';
}

export function formatWait(job: number, data: RunPageData): string {
  const waitSec = computeWaitSec(job, data);
  const duration = formatRoundedDuration(waitSec);
  const messages: Record<WaitOutcome, string> = {
    started: waitSec > 0 ? `Waited ${duration}` : 'Did not wait',
    rejected: 'Rejected by sbatch',
    never: data.jobs.restarts[job] > 0 ? 'Never starts again' : 'Never starts',
    pending: `Still pending after ${duration}`,
    'ended-unstarted': `Ended after ${duration}, and never started`,
  };
  return messages[getWaitOutcome(job, data)];
}

export function formatJobSummary(job: number, data: RunPageData): string {
  const { jobs, strings } = data;
  const heading = `Job ${formatJobId(job, data)} of ${strings[jobs.user[job]]}, in ${strings[jobs.partition[job]]}.`;
  return `${heading}\n${strings[jobs.request[job]]}. ${formatWait(job, data)}.`;
}
