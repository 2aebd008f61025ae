// The common parts of a time-series chart: axes, drag to zoom, and the tooltip.
import uPlot from 'uplot';
import type { Instant } from '../../../model/units.ts';
import { formatDate } from '../../../slurm/calendar.ts';
import { findPartitionPoint } from '../../../util/search.ts';
import type { RunPageData } from './data.ts';
import { getCssColor, getElement } from './dom.ts';
import type { View } from './view.ts';

export interface PageContext {
  readonly data: RunPageData;
  readonly view: View;
  /** The width in pixels of the longest row label of any chart. All charts have it, so that their times align. */
  readonly labelWidth: number;
}

export interface Chart {
  /** The text alternative. */
  readonly label: string;
  /** Returns the height of the plot area in pixels, excluding the x axis. */
  readonly getHeight: () => number;
  /** Returns the times, followed by the values of each series. */
  readonly getPoints?: () => number[][];
  readonly series?: readonly uPlot.Series[];
  /** For a chart whose rows run downwards: returns the row count, and the labels by y position. */
  readonly getRows?: () => { count: number; labels: ReadonlyMap<number, string> };
  readonly draw?: (
    canvas: CanvasRenderingContext2D,
    toX: (time: Instant) => number,
    toY: (row: number) => number,
  ) => void;
  readonly formatTooltip: (time: Instant, y: number) => string | undefined;
  readonly onClick?: (time: Instant, y: number) => void;
}

const AXIS_HEIGHT = 42;
const MIN_DRAG_PIXELS = 6;
const TOP_PADDING = 8;
export const FONT = '12px Inter, system-ui, sans-serif';
/** Pairs of a minimum tick spacing in seconds and the date format to use. */
const TICK_FORMATS = [
  [28 * 86_400, '{MMM}\n{YYYY}'],
  [86_400, '{D} {MMM}'],
  [60, '{HH}:{mm}\n{D} {MMM}'],
  [0, '{HH}:{mm}:{ss}\n{D} {MMM}'],
].map((format) => [...format, null, null, null, null, null, null, 1]);

export function formatTime(time: Instant, data: RunPageData): string {
  return formatDate(Math.floor(time), data);
}

const measuringCanvas = Object.assign(document.createElement('canvas').getContext('2d') as CanvasRenderingContext2D, {
  font: FONT,
});

export function measureTextWidth(text: string): number {
  return measuringCanvas.measureText(text).width;
}

/** Keeps the end of `text`, which distinguishes the names of nodes. */
function truncateLabel(text: string, maxWidth: number): string {
  if (measureTextWidth(text) <= maxWidth) return text;
  const start = findPartitionPoint(text.length, (index) => measureTextWidth(`…${text.slice(index)}`) <= maxWidth);
  return `…${text.slice(start)}`;
}

function createAxes({ getRows }: Chart, getLabelWidth: () => number): uPlot.Axis[] {
  const grid = { stroke: () => getCssColor('--line'), width: 1 };
  const commonOptions = { font: FONT, stroke: () => getCssColor('--faint'), grid, ticks: { show: false } };
  const formatLabel = (position: number): string =>
    truncateLabel(getRows?.().labels.get(position) ?? '', getLabelWidth());
  const rowAxis: uPlot.Axis = {
    grid: { show: false },
    splits: () => [...(getRows?.().labels.keys() ?? [])],
    values: (_, positions) => positions.map(formatLabel),
  };
  return [
    { ...commonOptions, size: AXIS_HEIGHT, space: 68, values: TICK_FORMATS },
    { ...commonOptions, size: () => getLabelWidth() + 8, space: 26, ...(getRows && rowAxis) },
  ];
}

function showTooltip(text: string | undefined, { clientX, clientY }: MouseEvent): void {
  const tooltip = getElement('tooltip');
  tooltip.hidden = text === undefined;
  tooltip.textContent = text ?? '';
  tooltip.style.left = `${Math.max(0, Math.min(clientX + 14, innerWidth - tooltip.offsetWidth - 20))}px`;
  tooltip.style.top = `${Math.min(clientY + 14, innerHeight - tooltip.offsetHeight - 8)}px`;
}

function addPointerListeners(plot: uPlot, chart: Chart, { data, view }: PageContext): void {
  const getPointerPosition = ({ clientX, clientY }: MouseEvent): [Instant, number] => {
    const { left, top } = plot.over.getBoundingClientRect();
    return [plot.posToVal(clientX - left, 'x') - data.epochSec, plot.posToVal(clientY - top, 'y')];
  };
  let isClickSuppressed = false;
  let drag: { readonly start: PointerEvent; hasMoved: boolean } | undefined;
  const showSelection = (fromX: number, toX: number): void => {
    const { left, width, height } = plot.over.getBoundingClientRect();
    const [start, end] = [Math.max(0, Math.min(fromX, toX) - left), Math.min(width, Math.max(fromX, toX) - left)];
    plot.setSelect({ left: start, width: end - start, top: 0, height }, false);
  };
  const updateTooltip = (event: PointerEvent): void =>
    showTooltip(chart.formatTooltip(...getPointerPosition(event)), event);
  const endDrag = (): void => {
    drag = undefined;
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
  };
  plot.over.onpointerdown = (event) => {
    if (!event.isPrimary || event.button !== 0) return;
    drag = { start: event, hasMoved: false };
    plot.over.setPointerCapture(event.pointerId);
  };
  plot.over.onpointermove = (event) => {
    if (drag) drag.hasMoved ||= Math.abs(event.clientX - drag.start.clientX) >= MIN_DRAG_PIXELS;
    if (drag?.hasMoved) showSelection(drag.start.clientX, event.clientX);
    if (event.pointerType !== 'touch') updateTooltip(event);
  };
  plot.over.onpointerup = (event) => {
    if (drag === undefined) return;
    const { left, width } = plot.select;
    if (drag.hasMoved)
      view.setRange(plot.posToVal(left, 'x') - data.epochSec, plot.posToVal(left + width, 'x') - data.epochSec);
    else if (event.pointerType === 'touch' && chart.onClick === undefined) updateTooltip(event);
    isClickSuppressed = drag.hasMoved;
    endDrag();
  };
  plot.over.onpointercancel = endDrag;
  plot.over.onpointerleave = (event) => {
    if (event.pointerType !== 'touch') showTooltip(undefined, event);
  };
  plot.over.onclick = (event) => {
    if (!isClickSuppressed) chart.onClick?.(...getPointerPosition(event));
  };
  plot.over.ondblclick = () => view.resetRange();
  plot.over.onwheel = (event) => {
    // An unmodified wheel event scrolls the page. Browsers report a pinch gesture as a wheel event with `ctrlKey`.
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    view.zoom(Math.exp(event.deltaY / 300), getPointerPosition(event)[0]);
  };
}

export function addChart(parent: HTMLElement, chart: Chart, page: PageContext): void {
  const { data, view } = page;
  const { epochSec, timezone } = data;
  const getSize = (): { width: number; height: number } => ({
    width: parent.clientWidth,
    height: chart.getHeight() + AXIS_HEIGHT + TOP_PADDING,
  });
  const draw = (plot: uPlot): void => {
    const { ctx, bbox } = plot;
    const pixelsPerSec = bbox.width / (view.until - view.from);
    const pixelsPerRow = bbox.height / (chart.getRows?.().count ?? 1);
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    ctx.clip();
    chart.draw?.(
      ctx,
      (time) => bbox.left + (Math.max(view.from, Math.min(view.until, time)) - view.from) * pixelsPerSec,
      (row) => bbox.top + row * pixelsPerRow,
    );
    ctx.restore();
  };
  const plot = new uPlot(
    {
      ...getSize(),
      padding: [TOP_PADDING, 26, 0, 0],
      tzDate: (unixSec) => uPlot.tzDate(new Date(unixSec * 1000), timezone),
      legend: { show: false },
      // uPlot's own drag supports only a mouse.
      cursor: {
        y: false,
        points: { show: false },
        bind: { mousedown: () => null, dblclick: () => null },
        drag: { click: () => {} },
      },
      scales: {
        x: { range: () => [epochSec + view.from, epochSec + view.until] },
        y: {
          dir: chart.getRows ? -1 : 1,
          range: (_, __, maxValue) => [0, chart.getRows?.().count ?? (maxValue || 1) * 1.05],
        },
      },
      axes: createAxes(chart, () => Math.min(page.labelWidth, parent.clientWidth / 3)),
      series: [{}, ...(chart.series ?? [{ show: true, paths: () => null, points: { show: false } }])],
      hooks: { draw: [draw] },
    },
    undefined,
    parent,
  );
  Object.assign(plot.ctx.canvas, { role: 'img', ariaLabel: chart.label });
  addPointerListeners(plot, chart, page);
  view.subscribe(() => {
    const [times, ...values] = chart.getPoints?.() ?? [
      [view.from, view.until],
      [0, 0],
    ];
    // `batch` draws before it returns, which printing requires.
    plot.batch(() => {
      plot.setSize(getSize());
      plot.setData([times.map((time) => epochSec + time), ...values]);
    });
  });
}
