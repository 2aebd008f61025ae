// The table of every job in the visible time range.
import type { PageContext } from './chart.ts';
import { NONE } from './data.ts';
import { createElement, getElement } from './dom.ts';
import { openJob } from './job.ts';
import { formatJobId, formatWait, getWaitOutcome } from './job-text.ts';
import { createPagedTable } from './paged-table.ts';
import { createReasonStrip } from './reasons.ts';

export function addJobList(page: PageContext): void {
  const { data, view } = page;
  const { waits, jobs, strings } = data;
  const waitSecByJob = new Float64Array(jobs.id.length);
  waits.job.forEach((job, interval) => {
    waitSecByJob[job] += waits.until[interval] - waits.from[interval];
  });
  const isBlockedForever = jobs.id.map((_, job) => ['never', 'rejected'].includes(getWaitOutcome(job, data)));
  const sortedJobs = [...jobs.id.keys()].sort(
    (a, b) => Number(isBlockedForever[b]) - Number(isBlockedForever[a]) || waitSecByJob[b] - waitSecByJob[a],
  );
  const getEndTime = (job: number): number => {
    if (getWaitOutcome(job, data) === 'rejected') return jobs.submit[job];
    return jobs.end[job] === NONE ? data.until : jobs.end[job];
  };
  let maxWaitSec = 0;
  const table = createPagedTable<number>([
    {
      title: 'Job',
      createCell: (job) =>
        createElement(
          'button',
          { className: 'link', onclick: () => openJob(job, page) },
          `Job ${formatJobId(job, data)}`,
        ),
    },
    { title: 'User', className: 'text', createCell: (job) => strings[jobs.user[job]] },
    { title: 'Partition', className: 'text', createCell: (job) => strings[jobs.partition[job]] },
    { title: 'Wait', className: 'text status', createCell: (job) => formatWait(job, data) },
    {
      title: 'Reasons',
      className: 'text plot',
      createCell: (job) =>
        isBlockedForever[job] ? (strings[jobs.cause[job]] ?? '') : createReasonStrip(job, maxWaitSec, data),
    },
  ]);
  getElement('job-list').append(table.element);
  let listedRange = '';
  view.subscribe(() => {
    // Selecting a job also redraws, and must keep the page of the table and the focused button.
    if (listedRange === `${view.from} ${view.until}`) return;
    listedRange = `${view.from} ${view.until}`;
    const visibleJobs = sortedJobs.filter((job) => jobs.submit[job] <= view.until && getEndTime(job) >= view.from);
    maxWaitSec = waitSecByJob[visibleJobs.find((job) => !isBlockedForever[job]) ?? 0];
    table.setItems(visibleJobs);
  });
}
