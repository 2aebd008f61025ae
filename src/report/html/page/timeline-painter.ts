// Draws the timeline: nodes, outages, and a labelled bar for each allocation.
import { getColorVariable, SERIES_COLOR_COUNT } from '../palette.ts';
import { type Chart, FONT, measureTextWidth, type PageContext } from './chart.ts';
import { createElement, createSwatch, getCssColor, getElement } from './dom.ts';
import { formatJobId } from './job-text.ts';
import { rankKeysByDuration } from './ranking.ts';
import { getBarTop, type Layout } from './timeline-layout.ts';

export type ColorColumn = 'user' | 'partition' | 'account';

const MIN_LABEL_HEIGHT = 11;
const MIN_LABEL_WIDTH = 24;
const LABEL_PADDING = 4;
const HATCH_PERIOD = 7;
const MIN_SHARE_OPACITY = 0.15;

/**
 * Assigns the colours to the keys with the most time in view, and updates the legend. A key that has a colour in the
 * whole run keeps it.
 */
function assignColors(column: ColorColumn, layout: Layout, { data, view }: PageContext): Map<number, number> {
  const { bars, jobs, strings, outages } = data;
  const getKey = (bar: number): number => jobs[column][bars.job[bar]];
  const getWeight = (bar: number): number => (Number.isNaN(layout.tops[bars.node[bar]]) ? 0 : bars.rowCount[bar]);
  const overallKeys = rankKeysByDuration(bars, data, getKey, getWeight).slice(0, SERIES_COLOR_COUNT);
  const visibleKeys = rankKeysByDuration(bars, view, getKey, getWeight);
  const coloredKeys = visibleKeys.slice(0, SERIES_COLOR_COUNT);
  const freeIndices = [...Array(SERIES_COLOR_COUNT).keys()].filter(
    (index) => !coloredKeys.includes(overallKeys[index]),
  );
  const colorIndices = new Map(
    coloredKeys.map((key) => [
      key,
      overallKeys.includes(key) ? overallKeys.indexOf(key) : (freeIndices.shift() as number),
    ]),
  );
  const otherKeys = visibleKeys.slice(SERIES_COLOR_COUNT);
  const otherLabel = otherKeys.length > 1 ? `${otherKeys.length} others` : strings[otherKeys[0]];
  const hasOutage = outages.some(
    ({ node, from, until }) => from < view.until && until > view.from && layout.tops[node] >= 0,
  );
  getElement('timeline-legend').replaceChildren(
    createElement(
      'ul',
      { className: 'legend' },
      ...[...colorIndices].map(([key, index]) => createElement('li', {}, createSwatch(index), strings[key] ?? '')),
      otherKeys.length > 0 && createElement('li', {}, createSwatch(SERIES_COLOR_COUNT), otherLabel ?? ''),
      data.gpuShares.job.length > 0 &&
        createElement('li', {}, createElement('i', { className: 'swatch shared' }), 'GPU shared by the jobs below it'),
      hasOutage && createElement('li', {}, createElement('i', { className: 'swatch hatched' }), 'out of service'),
    ),
  );
  return colorIndices;
}

function createHatchPattern(canvas: CanvasRenderingContext2D): CanvasPattern {
  const size = Math.round(HATCH_PERIOD * devicePixelRatio);
  const tile = createElement('canvas', { width: size, height: size });
  const context = tile.getContext('2d') as CanvasRenderingContext2D;
  Object.assign(context, { strokeStyle: getCssColor('--faint'), lineWidth: devicePixelRatio });
  context.stroke(new Path2D(`M0 ${size}L${size} 0`));
  return canvas.createPattern(tile, 'repeat') as CanvasPattern;
}

/** Black or white, whichever has more contrast with `fillColor`, a colour as the canvas serializes it: `#rrggbb`. */
function selectLabelColor(fillColor: string): string {
  const [red, green, blue] = [1, 3, 5].map(
    (start) => (Number.parseInt(fillColor.slice(start, start + 2), 16) / 255) ** 2.2,
  );
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? '#000' : '#fff';
}

export interface TimelineState {
  readonly layout: Layout;
  readonly column: ColorColumn;
  /** The bar of the keyboard's cursor. */
  readonly cursorBar: number | undefined;
}

export function createTimelinePainter(getState: () => TimelineState, page: PageContext): Chart['draw'] {
  const { data, view } = page;
  const { bars, jobs, strings } = data;
  return (canvas, toX, toY) => {
    const { layout, column, cursorBar } = getState();
    const gapPixels = toY(1) - toY(0) > 5 * devicePixelRatio ? devicePixelRatio : 0;
    const getRect = (from: number, until: number, top: number, rowCount: number): [number, number, number, number] => {
      const width = toX(until) - toX(from);
      return [
        toX(from),
        toY(top),
        width > 4 * gapPixels ? width - gapPixels : Math.max(width, 0.2),
        toY(rowCount) - toY(0) - gapPixels,
      ];
    };
    const getBarRect = (bar: number): ReturnType<typeof getRect> =>
      getRect(bars.from[bar], bars.until[bar], getBarTop(bar, layout, data), bars.rowCount[bar]);
    const drawLabel = (bar: number): void => {
      const [x, y, width, height] = getBarRect(bar);
      if (width < MIN_LABEL_WIDTH * devicePixelRatio || height < MIN_LABEL_HEIGHT * devicePixelRatio) return;
      const name = strings[jobs[column][bars.job[bar]]] ?? '';
      const label = [`${name} · ${formatJobId(bars.job[bar], data)}`, name].find(
        (text) => measureTextWidth(text) + 2 * LABEL_PADDING <= width / devicePixelRatio,
      );
      if (label) canvas.fillText(label, x + LABEL_PADDING * devicePixelRatio, y + height / 2 + devicePixelRatio);
    };

    canvas.fillStyle = getCssColor('--plot-background');
    for (const node of layout.nodes)
      canvas.fillRect(
        ...getRect(view.from, view.until, layout.tops[node], data.nodes[node].gpuCount || data.nodes[node].rowCount),
      );
    canvas.fillStyle = createHatchPattern(canvas);
    for (const { node, from, until, firstGpu, isNodeClosed } of data.outages) {
      const { rowCount, gpuCount } = data.nodes[node];
      canvas.fillRect(
        ...getRect(from, until, layout.tops[node] + firstGpu, (isNodeClosed ? rowCount : gpuCount) - firstGpu),
      );
    }

    const { gpuShares } = data;
    canvas.fillStyle = getCssColor('--faint');
    gpuShares.fraction.forEach((fraction, share) => {
      // Concurrent shares of one GPU add up to a darker grey.
      canvas.globalAlpha = Math.max(MIN_SHARE_OPACITY, fraction);
      const top = layout.tops[gpuShares.node[share]] + gpuShares.gpu[share];
      canvas.fillRect(...getRect(gpuShares.from[share], gpuShares.until[share], top, 1));
    });
    canvas.globalAlpha = 1;

    const colorIndices = assignColors(column, layout, page);
    const visibleBars = [...bars.job.keys()].filter(
      (bar) => bars.until[bar] >= view.from && bars.from[bar] <= view.until && layout.tops[bars.node[bar]] >= 0,
    );
    Object.assign(canvas, {
      font: FONT.replace(/\d+/, (size) => `${Number(size) * devicePixelRatio}`),
      textAlign: 'left',
      textBaseline: 'middle',
    });
    // Grouped by colour, since changes of the fill style are slow.
    const layers = Map.groupBy(
      visibleBars,
      (bar) => colorIndices.get(jobs[column][bars.job[bar]]) ?? SERIES_COLOR_COUNT,
    );
    for (const [colorIndex, layer] of layers) {
      canvas.fillStyle = getCssColor(getColorVariable(colorIndex));
      for (const bar of layer) canvas.fillRect(...getBarRect(bar));
      canvas.fillStyle = selectLabelColor(canvas.fillStyle);
      layer.forEach(drawLabel);
    }
    Object.assign(canvas, { strokeStyle: getCssColor('--text'), lineWidth: 2 * devicePixelRatio });
    for (const bar of visibleBars)
      if (bar === cursorBar || bars.job[bar] === view.selectedJob) canvas.strokeRect(...getBarRect(bar));
  };
}
