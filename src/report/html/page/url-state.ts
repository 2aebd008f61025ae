// Keeps the zoom, the selected job and the timeline's options in the URL's fragment, for reloads and links.
import type { PageContext } from './chart.ts';
import { getElement } from './dom.ts';
import { showJob } from './job.ts';
import { findJob, formatJobId } from './job-text.ts';

const SELECT_IDS = ['colour', 'nodes'];

/** An invalid value is replaced by its default. */
function restoreState(page: PageContext): void {
  const { data, view } = page;
  const parameters = new URLSearchParams(location.hash.slice(1));
  for (const id of SELECT_IDS) {
    const select = getElement<HTMLSelectElement>(id);
    select.value = parameters.get(id) ?? '';
    select.selectedIndex = Math.max(0, select.selectedIndex);
  }
  const [from, until] = ['from', 'until'].map((name) => Number(parameters.get(name) ?? Number.NaN));
  if (Number.isFinite(until - from)) view.setRange(from, until);
  else view.resetRange();
  showJob(findJob(parameters.get('job') ?? '', data), page);
}

function saveState({ data, view }: PageContext): void {
  const parameters = new URLSearchParams();
  if (view.until - view.from < data.until - data.from) {
    parameters.set('from', `${Math.floor(view.from)}`);
    parameters.set('until', `${Math.floor(view.until)}`);
  }
  if (view.selectedJob !== undefined) parameters.set('job', formatJobId(view.selectedJob, data));
  for (const select of SELECT_IDS.map((id) => getElement<HTMLSelectElement>(id)))
    if (select.selectedIndex > 0) parameters.set(select.id, select.value);
  if (location.hash.slice(1) !== `${parameters}`) history.replaceState(null, '', `#${parameters}`);
}

export function bindStateToUrl(page: PageContext): void {
  if (location.hash !== '') restoreState(page);
  addEventListener('hashchange', () => restoreState(page));
  page.view.subscribe(() => saveState(page));
}
