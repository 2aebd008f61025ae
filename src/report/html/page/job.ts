// The job panel: the job's fields, its Reasons, and the `why` command that explains it.
import type { Instant } from '../../../model/units.ts';
import { formatIndices } from '../../../slurm/hostlist.ts';
import { formatScenarioDuration } from '../../../slurm/scenario-time.ts';
import { formatCount, formatList, formatRoundedDuration } from '../../format.ts';
import { formatTime, type PageContext } from './chart.ts';
import { copyText } from './clipboard.ts';
import { NONE, type RunPageData } from './data.ts';
import { createElement, getElement } from './dom.ts';
import { computeWaitSec, formatJobId, formatWait, getWaitOutcome } from './job-text.ts';
import { createPagedTable } from './paged-table.ts';
import {
  createReasonStrip,
  createReasonSwatch,
  findWaitIntervals,
  listReasonTotals,
  type ReasonTotal,
} from './reasons.ts';

const MAX_LISTED_NODES = 8;

/** The element that gets the focus back when the panel closes. */
let opener: Element | null = null;

/** The GPU indices of the job's last run, by node: `gxa1:0-3`. */
function formatGpus(job: number, { bars, jobs, nodes }: RunPageData): string {
  const gpuBars = [...bars.job.keys()].filter(
    (bar) =>
      bars.job[bar] === job &&
      bars.from[bar] === jobs.start[job] &&
      bars.firstRow[bar] < nodes[bars.node[bar]].gpuCount,
  );
  const listGpus = (bar: number): number[] =>
    Array.from({ length: bars.rowCount[bar] }, (_, row) => bars.firstRow[bar] + row);
  const texts = [...Map.groupBy(gpuBars, (bar) => bars.node[bar])].map(
    ([node, nodeBars]) => `${nodes[node].name}:${formatIndices(nodeBars.flatMap(listGpus))}`,
  );
  return formatList(texts, 'and', MAX_LISTED_NODES);
}

function createJobFields(job: number, data: RunPageData): HTMLElement {
  const { jobs, strings } = data;
  const formatColumnTime = (column: number[]): string => (column[job] === NONE ? '' : formatTime(column[job], data));
  const fields = Object.entries({
    State: strings[jobs.state[job]],
    Name: strings[jobs.name[job]],
    User: strings[jobs.user[job]],
    Account: strings[jobs.account[job]],
    Partition: strings[jobs.partition[job]],
    Requested: strings[jobs.request[job]],
    Nodes: strings[jobs.nodes[job]],
    GPUs: formatGpus(job, data),
    Submitted: formatColumnTime(jobs.submit),
    Started: formatColumnTime(jobs.start) + (jobs.backfilled[job] ? ', backfilled' : ''),
    Requeued: jobs.restarts[job] > 0 && formatCount(jobs.restarts[job], 'time'),
    Ended: formatColumnTime(jobs.end),
  }).flatMap(([label, text]) => (text ? [createElement('dt', {}, label), createElement('dd', {}, text)] : []));
  return createElement('dl', {}, ...fields);
}

/** The total for each Reason, and then every change. Each Reason is a button that calls `setQueryTime`. */
function createReasonTables(job: number, data: RunPageData, setQueryTime: (time: Instant) => void): HTMLElement[] {
  const { waits, strings } = data;
  const [totals, history] = [listReasonTotals(job, data), findWaitIntervals(job, data)];
  if (totals.length === 0) return [];
  const createReasonButton = (reason: number, time: Instant): HTMLElement =>
    createElement(
      'button',
      { className: 'link', onclick: () => setQueryTime(time) },
      createReasonSwatch(reason, data),
      strings[reason],
    );
  const totalsTable = createPagedTable<ReasonTotal>(
    [
      { title: 'Reason', createCell: ({ reason, longestFrom }) => createReasonButton(reason, longestFrom) },
      { title: 'Total', createCell: ({ totalSec }) => formatRoundedDuration(totalSec) },
    ],
    'compact totals',
  );
  const historyTable = createPagedTable<number>(
    [
      { title: 'Reason', createCell: (interval) => createReasonButton(waits.reason[interval], waits.from[interval]) },
      {
        title: 'From',
        createCell: (interval) => formatTime(waits.from[interval], data).slice('2024-'.length).replace('T', ' '),
      },
      { title: 'For', createCell: (interval) => formatRoundedDuration(waits.until[interval] - waits.from[interval]) },
    ],
    'compact',
  );
  totalsTable.setItems(totals);
  historyTable.setItems(history);
  const summary = createElement('summary', {}, `In order of time: ${formatCount(history.length, 'interval')}`);
  return [
    createReasonStrip(job, computeWaitSec(job, data), data),
    totalsTable.element,
    createElement('details', {}, summary, historyTable.element),
  ];
}

function createPanelContent(job: number, page: PageContext): (HTMLElement | string)[] {
  const { data } = page;
  const command = createElement('code', { className: 'command' });
  const copyStatus = createElement('span', { role: 'status' });
  const setQueryTime = (time: Instant): void => {
    command.textContent = `${data.whyCommand} ${formatJobId(job, data)} --at ${formatScenarioDuration(Math.max(data.from, time))}`;
    copyStatus.textContent = '';
  };
  const copyCommand = async (): Promise<void> => {
    copyStatus.textContent = await copyText(command);
  };
  const outcome = getWaitOutcome(job, data);
  const totals = listReasonTotals(job, data);
  setQueryTime(totals[0]?.longestFrom ?? data.jobs.submit[job]);
  const cause = data.strings[data.jobs.cause[job]];
  // In a settled run, the wait of a job that never starts ends only where the run does.
  const isCauseSufficient = outcome === 'never' && totals.length < 2;
  return [
    createElement(
      'div',
      { className: 'title' },
      createElement('h2', { id: 'job-title' }, `Job ${formatJobId(job, data)}`),
      createElement('button', { onclick: () => showJob(undefined, page) }, 'Close'),
    ),
    createJobFields(job, data),
    createElement('h3', {}, formatWait(job, data)),
    cause ? createElement('p', { className: 'cause' }, outcome === 'rejected' ? cause : `Reason: ${cause}`) : '',
    ...(isCauseSufficient ? [] : createReasonTables(job, data, setQueryTime)),
    createElement('h3', {}, totals.length > 1 ? 'Ask why, at the Reason that you select' : 'Ask why'),
    command,
    createElement(
      'p',
      { className: 'pager hint' },
      createElement('button', { onclick: copyCommand }, 'Copy'),
      copyStatus,
    ),
  ];
}

/** Closes the panel if `job` is undefined. */
export function showJob(job: number | undefined, page: PageContext): void {
  const panel = getElement('job');
  if (panel.contains(document.activeElement) && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  panel.hidden = job === undefined;
  panel.replaceChildren(...(job === undefined ? [] : createPanelContent(job, page)));
  panel.scrollTop = 0;
  page.view.selectedJob = job;
  page.view.redraw();
}

/** As `showJob`, and moves the focus to the panel. */
export function openJob(job: number | undefined, page: PageContext): void {
  showJob(job, page);
  opener = document.activeElement;
  getElement('job').focus({ preventScroll: true });
}
