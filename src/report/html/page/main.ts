// The entry point of the script in a run's page.

import { formatTime, measureTextWidth, type PageContext } from './chart.ts';
import type { RunPageData } from './data.ts';
import { getElement } from './dom.ts';
import { openJob, showJob } from './job.ts';
import { addJobList } from './job-list.ts';
import { findJob } from './job-text.ts';
import { addLimitCharts } from './limits.ts';
import { addLineChart, addStackedChart } from './series.ts';
import { addTimeline } from './timeline.ts';
import { bindStateToUrl } from './url-state.ts';
import { View } from './view.ts';
import { addQueueChart } from './waits.ts';

const MAX_LABEL_WIDTH = 160;

async function readData(): Promise<RunPageData> {
  const response = await fetch(`data:;base64,${getElement('data').textContent}`);
  return new Response(response.body?.pipeThrough(new DecompressionStream('gzip'))).json();
}

function addJobSearch(page: PageContext): void {
  const input = getElement<HTMLInputElement>('find');
  const searchJob = (show: typeof showJob): void => {
    const query = input.value.trim();
    const job = findJob(query, page.data);
    const isUnknown = query !== '' && job === undefined;
    input.ariaInvalid = `${isUnknown}`;
    getElement('find-status').textContent = isUnknown ? `This run has no job ${query}.` : '';
    show(job, page);
  };
  input.oninput = () => searchJob(showJob);
  input.addEventListener('keydown', ({ key }) => key === 'Enter' && searchJob(openJob));
}

/** A canvas does not follow the style sheet, so it is drawn again for each size, theme and medium. */
function addRedrawListeners({ view }: PageContext): void {
  addEventListener('resize', () => view.redraw());
  for (const query of ['(prefers-color-scheme: dark)', 'print']) matchMedia(query).onchange = () => view.redraw();
  for (const type of ['beforeprint', 'afterprint']) {
    addEventListener(type, () => {
      // The print styles do not apply yet, so this class selects the theme and width of paper.
      document.documentElement.classList.toggle('printing', type === 'beforeprint');
      view.redraw();
    });
  }
}

function computeLabelWidth({ nodes, limits }: RunPageData): number {
  const labels = [...nodes, ...limits.flatMap(({ holders }) => (holders.length > 1 ? holders : []))].map(
    ({ name }) => name,
  );
  return Math.min(
    MAX_LABEL_WIDTH,
    labels.reduce((max, label) => Math.max(max, measureTextWidth(label)), measureTextWidth('10,000')),
  );
}

function addControls(page: PageContext): void {
  const { data, view } = page;
  getElement('zoom-in').onclick = () => view.zoom(0.5);
  getElement('zoom-out').onclick = () => view.zoom(2);
  getElement('earlier').onclick = () => view.pan(-0.5);
  getElement('later').onclick = () => view.pan(0.5);
  getElement('all').onclick = () => view.resetRange();
  addJobSearch(page);
  addEventListener('keydown', ({ key }) => key === 'Escape' && showJob(undefined, page));
  for (const type of ['pointerdown', 'scroll']) {
    addEventListener(type, () => {
      getElement('tooltip').hidden = true;
    });
  }
  view.subscribe(() => {
    getElement('range').textContent =
      `${formatTime(view.from, data)} to ${formatTime(view.until, data)}, ${data.timezone}`;
  });
}

async function main(): Promise<void> {
  const data = await readData();
  const page = { data, view: new View(data.from, data.until), labelWidth: computeLabelWidth(data) };
  const { sampledAt: times, idle, fairShare } = data;
  addControls(page);
  addRedrawListeners(page);
  addTimeline(page);
  // The page has only the sections for which the run has data.
  const sections: Record<string, (parent: HTMLElement) => void> = {
    queue: () => addQueueChart(page),
    'job-list': () => addJobList(page),
    idle: (parent) => addStackedChart(parent, 'Idle GPUs over time, by cause', () => ({ times, series: idle }), page),
    limits: () => addLimitCharts(page),
    'fair-share': (parent) => addLineChart(parent, 'Fair-share factors over time', { times, series: fairShare }, page),
  };
  for (const [id, addSection] of Object.entries(sections)) {
    const parent = document.getElementById(id);
    if (parent !== null) addSection(parent);
  }
  bindStateToUrl(page);
  requestAnimationFrame(() => document.body.classList.add('drawn'));
}

void main();
