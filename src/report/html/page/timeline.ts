// The timeline of allocations, and its input by pointer and keyboard.
import type { Instant } from '../../../model/units.ts';
import { memoize } from '../../../util/memoize.ts';
import { formatJobIds } from '../../format.ts';
import { addChart, type PageContext } from './chart.ts';
import type { RunPageData } from './data.ts';
import { createElement, getElement } from './dom.ts';
import { openJob } from './job.ts';
import { formatJobId, formatJobSummary } from './job-text.ts';
import { type Cursor, computeDistanceSec, findMinCostBar, moveCursor } from './timeline-cursor.ts';
import { computeLayout, findRow, getBarTop, type Layout } from './timeline-layout.ts';
import { type ColorColumn, createTimelinePainter } from './timeline-painter.ts';

/** A click this near to a bar selects it, so that very short jobs can be selected. */
const TOLERANCE_PIXELS = matchMedia('(pointer: coarse)').matches ? 10 : 2;

/** Adds each partition and each node to `select`, and returns the nodes of each option by its value. */
function addNodeOptions(select: HTMLSelectElement, data: RunPageData): Map<string, readonly number[]> {
  const nodesByValue = new Map<string, readonly number[]>([['all', [...data.nodes.keys()]]]);
  const singleNodes = data.nodes.flatMap(({ name, rowCount }, node) => (rowCount > 0 ? [{ name, nodes: [node] }] : []));
  for (const [label, groups] of Object.entries({ partition: data.partitions, node: singleNodes })) {
    const options = groups.map(({ name, nodes }) => {
      nodesByValue.set(`${label}:${name}`, nodes);
      return new Option(name, `${label}:${name}`);
    });
    select.append(createElement('optgroup', { label }, ...options));
  }
  return nodesByValue;
}

function formatRowStatus(
  time: Instant,
  position: number,
  job: number | undefined,
  layout: Layout,
  data: RunPageData,
): string | undefined {
  const location = findRow(position, layout, data);
  if (location === undefined) return undefined;
  const { node, row } = location;
  const { name, gpuCount } = data.nodes[node];
  const label = row < gpuCount ? `${name}, GPU ${row}` : gpuCount > 0 ? `${name}, without a whole GPU` : name;
  if (job !== undefined) return `${label}:\n${formatJobSummary(job, data)}`;
  const outage = data.outages.find(
    (candidate) => candidate.node === node && candidate.from <= time && time < candidate.until,
  );
  if (outage?.isNodeClosed) return `${label}:\nthe node is down or drained`;
  if (row >= gpuCount) return label;
  const { gpuShares } = data;
  const sharingJobs = gpuShares.job.filter(
    (_, share) =>
      gpuShares.node[share] === node &&
      gpuShares.gpu[share] === row &&
      gpuShares.from[share] <= time &&
      time < gpuShares.until[share],
  );
  if (sharingJobs.length > 0)
    return `${label}:\nshared by ${formatJobIds(sharingJobs.map((sharer) => formatJobId(sharer, data)))}`;
  return `${label}:\n${outage && row >= outage.firstGpu ? 'not installed' : 'idle'}`;
}

export function addTimeline(page: PageContext): void {
  const { data, view } = page;
  const { bars } = data;
  const parent = getElement('timeline');
  const [colorSelect, nodeSelect] = ['colour', 'nodes'].map((id) => getElement<HTMLSelectElement>(id));
  const nodesByValue = addNodeOptions(nodeSelect, data);
  const getLayout = memoize((value: string) => computeLayout(data, nodesByValue.get(value) ?? []));
  const getRows = (): Layout => getLayout(nodeSelect.value);
  let cursor: Cursor | undefined;
  const setCursor = (newCursor: Cursor | undefined): void => {
    cursor = newCursor;
    const status =
      cursor && formatRowStatus(bars.from[cursor.bar], cursor.position, bars.job[cursor.bar], getRows(), data);
    getElement('timeline-status').textContent = status ?? '';
    if (cursor === undefined || (bars.until[cursor.bar] > view.from && bars.from[cursor.bar] < view.until))
      view.redraw();
    else view.pan((bars.from[cursor.bar] - view.from) / (view.until - view.from) - 0.5);
  };
  colorSelect.onchange = nodeSelect.onchange = () => setCursor(undefined);
  parent.onkeydown = (event) => {
    const moved = moveCursor(cursor, event.key, view.from, getRows(), data);
    if (moved !== undefined) setCursor(moved);
    else if (cursor !== undefined && ['Enter', ' '].includes(event.key)) openJob(bars.job[cursor.bar], page);
    else return;
    event.preventDefault();
  };

  const findJobAt = (time: Instant, position: number): number | undefined => {
    const layout = getRows();
    const toleranceSec = (TOLERANCE_PIXELS * (view.until - view.from)) / parent.clientWidth;
    const nearestBar = findMinCostBar(data, (bar) => {
      const [top, distanceSec] = [getBarTop(bar, layout, data), computeDistanceSec(bar, time, data)];
      return position >= top && position < top + bars.rowCount[bar] && distanceSec <= toleranceSec
        ? distanceSec
        : Number.NaN;
    });
    return nearestBar === undefined ? undefined : bars.job[nearestBar];
  };
  addChart(
    parent,
    {
      label: 'The jobs on each node over time. The table of jobs lists them too.',
      getHeight: () => getRows().height,
      getRows,
      draw: createTimelinePainter(
        () => ({ layout: getRows(), column: colorSelect.value as ColorColumn, cursorBar: cursor?.bar }),
        page,
      ),
      formatTooltip: (time, position) => formatRowStatus(time, position, findJobAt(time, position), getRows(), data),
      onClick: (time, position) => openJob(findJobAt(time, position), page),
    },
    page,
  );
}
