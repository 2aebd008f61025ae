// Charts of usage against each limit: a curve for a shared limit, or one row per holder of a per-user or per-account
// limit.
import { formatPercent, formatRoundedDuration } from '../../format.ts';
import { addChart, type Chart, formatTime, type PageContext } from './chart.ts';
import type { LimitData } from './data.ts';
import { createElement, getCssColor, getElement } from './dom.ts';
import { addLineChart, findStepIndex } from './series.ts';

const ROW_HEIGHT = 16;
const INITIALLY_OPEN_COUNT = 3;

function addHolderRows(parent: HTMLElement, { title, holders }: LimitData, page: PageContext): void {
  const { sampledAt } = page.data;
  const rows = { count: holders.length, labels: new Map(holders.map(({ name }, row) => [row + 0.5, name])) };
  const draw: Chart['draw'] = (canvas, toX, toY) => {
    const [backgroundColor, belowLimitColor, atLimitColor] = ['--plot-background', '--series-0', '--series-1'].map(
      getCssColor,
    );
    const rowHeight = toY(1) - toY(0) - 2 * devicePixelRatio;
    holders.forEach(({ used, limit }, row) => {
      const drawBar = (from: number, until: number, fraction: number, color: string): void => {
        canvas.fillStyle = color;
        const left = Math.round(toX(from));
        canvas.fillRect(
          left,
          toY(row) + rowHeight * (1 - fraction),
          Math.round(toX(until)) - left,
          rowHeight * fraction,
        );
      };
      drawBar(page.view.from, page.view.until, 1, backgroundColor);
      for (let step = 0; step + 1 < sampledAt.length; step++) {
        const fraction = Math.min(1, used[step] / limit[step]);
        if (fraction > 0)
          drawBar(sampledAt[step], sampledAt[step + 1], fraction, fraction < 1 ? belowLimitColor : atLimitColor);
      }
    });
  };
  const formatTooltip: Chart['formatTooltip'] = (time, row) => {
    const [holder, step] = [holders[Math.floor(row)], findStepIndex(sampledAt, time)];
    const usageText = holder?.used[step] ? `${holder.used[step]} of ${holder.limit[step]}` : 'none';
    return holder && `${formatTime(sampledAt[step], page.data)}\n${holder.name}: ${usageText}`;
  };
  addChart(
    parent,
    {
      label: `Usage of ${title}`,
      getHeight: () => holders.length * ROW_HEIGHT,
      getRows: () => rows,
      draw,
      formatTooltip,
    },
    page,
  );
}

function addLimitChart(parent: HTMLElement, limitData: LimitData, page: PageContext): void {
  if (limitData.holderCount === 0) return;
  const [{ name, used, limit }] = limitData.holders;
  const series = [
    { name: `used by ${name}`, values: used },
    { name: 'the limit', values: limit },
  ];
  if (limitData.holderCount > 1) addHolderRows(parent, limitData, page);
  else addLineChart(parent, `Usage of ${limitData.title}`, { times: page.data.sampledAt, series }, page);
}

export function addLimitCharts(page: PageContext): void {
  page.data.limits.forEach((limitData, index) => {
    const { title, blockedSec, saturatedFraction, holders, holderCount } = limitData;
    const blockedText =
      blockedSec > 0 ? `blocked jobs for ${formatRoundedDuration(blockedSec)} in all` : 'not seen to block a job';
    const saturationText =
      saturatedFraction > 0 ? `reached ${formatPercent(saturatedFraction)} of the time` : 'not seen reached';
    const truncationText = holders.length < holderCount ? `; the nearest ${holders.length} of ${holderCount}` : '';
    const body = createElement('div');
    const details = createElement(
      'details',
      {},
      createElement(
        'summary',
        {},
        title,
        createElement('span', { className: 'faint' }, `${blockedText}; ${saturationText}${truncationText}`),
      ),
      body,
    );
    getElement('limits').append(details);
    details.addEventListener('toggle', () => addLimitChart(body, limitData, page), { once: true });
    details.open = index < INITIALLY_OPEN_COUNT;
  });
}
