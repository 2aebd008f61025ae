// SVG line charts. Each curve has its own dash pattern as well as its own colour.
import { html, type Markup } from './markup.ts';
import { getColorVariable } from './palette.ts';

interface Point {
  /** Horizontal position, from 0 (left edge) to 1 (right edge). */
  readonly x: number;
  readonly y: number;
  readonly low?: number;
  readonly high?: number;
  readonly title?: string;
}

interface LineChart {
  readonly label: string;
  readonly curves: readonly (readonly Point[])[];
  readonly ticks: readonly { readonly x: number; readonly label: string }[];
  /** The tick step of the y axis is a round multiple of the largest of these units that fits. */
  readonly units: readonly number[];
  readonly formatValue: (value: number) => string;
}

const DASHES = ['none', '7 4', '2 4', '10 4 2 4'];

function formatStrokeStyle(index: number): string {
  return `color:var(${getColorVariable(index)});stroke-dasharray:${DASHES[index % DASHES.length]}`;
}

function computeTickStep(minStep: number, units: readonly number[]): number {
  const unit = units.findLast((candidate) => candidate <= minStep) ?? units[0];
  const decade = unit * 10 ** Math.floor(Math.log10(minStep / unit));
  return decade * ([1, 2, 5].find((multiple) => multiple * decade >= minStep) ?? 10);
}

export function renderLegend(names: readonly string[]): Markup {
  const renderLegendItem = (name: string, index: number): Markup =>
    html`<li><svg width="26" height="8" aria-hidden="true"><path class="curve" d="M0 4H26" style="${formatStrokeStyle(index)}"/></svg>${name}</li>`;
  return html`<ul class="legend">${names.map(renderLegendItem)}</ul>`;
}

/** Positions are percentages and only the curves are scaled, so text has the same size at every width. */
export function renderLineChart({ label, curves, ticks, units, formatValue }: LineChart): Markup {
  const maxValue = Math.max(...curves.flat().map(({ y, high }) => high ?? y)) || units[0];
  const step = computeTickStep(maxValue / 5, units);
  const stepCount = Math.ceil(maxValue / step);
  const toX = (x: number): string => (100 * x).toFixed(2);
  const toY = (y: number): string => (100 * (1 - Math.max(0, y) / (stepCount * step))).toFixed(2);
  const grid = Array.from({ length: stepCount + 1 }, (_, index) => index * step).map(
    (y) => html`<line class="grid" x2="100%" y1="${toY(y)}%" y2="${toY(y)}%"/>
      <text x="-8" y="${toY(y)}%" dy="4" text-anchor="end">${y === 0 ? 0 : formatValue(y)}</text>`,
  );
  const renderMarker = ({ x, y, low = y, high = y, title }: Point): Markup | false =>
    title !== undefined &&
    html`<line class="whisker" x1="${toX(x)}%" x2="${toX(x)}%" y1="${toY(low)}%" y2="${toY(high)}%"/>
      <circle cx="${toX(x)}%" cy="${toY(y)}%" r="4"><title>${title}</title></circle>`;
  const curveGroups = curves.map(
    (
      points,
      index,
    ) => html`<g style="${formatStrokeStyle(index)}"><svg viewBox="0 0 100 100" preserveAspectRatio="none">
      <path class="curve" d="M${points.map(({ x, y }) => `${toX(x)} ${toY(y)}`).join('L')}"/></svg>${points.map(renderMarker)}</g>`,
  );
  const labelWidth = Math.min(1, ...ticks.slice(1).map(({ x }, index) => x - ticks[index].x));
  const labels = ticks.map(
    (tick) =>
      html`<span style="margin-left:${toX(tick.x - labelWidth / 2)}%;width:${toX(labelWidth)}%">${tick.label}</span>`,
  );
  return html`<div class="chart"><svg role="img" aria-label="${label}">${grid}${curveGroups}</svg><div class="ticks">${labels}</div></div>`;
}
