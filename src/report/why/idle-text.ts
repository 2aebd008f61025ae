// The text output of `idle`.

import { IDLE_CAUSES, type IdleGpus, type IdleReport } from '../../explain/idle.ts';
import type { Scenario } from '../../model/scenario.ts';
import type { Instant } from '../../model/units.ts';
import { renderCaveats } from '../caveats.ts';
import { formatCount, formatInteger, selectIsOrAre } from '../format.ts';
import { IDLE_LABELS } from '../idle-labels.ts';
import { formatParagraph, joinSections, limitTextWidth } from '../layout.ts';
import type { Style } from '../style.ts';
import { renderTable } from '../table.ts';
import { formatJobNames, ScenarioFormatter } from './formatters.ts';
import { countIdleGpus, createIdleData } from './idle-data.ts';
import { SHORTAGE_PHRASES } from './resource-messages.ts';

const MAX_ROWS_PER_CAUSE = 3;

/** Caches formatted job lists, because many nodes share one long list. */
const jobListCache = new WeakMap<IdleGpus['jobs'], string>();

function formatDetail(
  { cause, jobs, blocker, shortage, reservation, nodeReason, from = 0 }: IdleGpus,
  formatter: ScenarioFormatter,
): string {
  if (cause === 'node-state') return nodeReason ?? '';
  const jobNames = jobs.length === 0 ? '' : jobListCache.getOrInsertComputed(jobs, () => formatJobNames(jobs));
  if (cause === 'promised') return `${jobNames}, planned to start in ${formatter.formatTimeUntil(from)}`;
  if (cause === 'reserved')
    return `${reservation}${from > formatter.now ? ` begins in ${formatter.formatTimeUntil(from)}, too soon for ${jobNames}` : ''}`;
  if (cause === 'stranded' && shortage !== undefined)
    return `${SHORTAGE_PHRASES[shortage]('GPUs')}${jobNames && ` for ${jobNames}`}`;
  const location = formatter.formatSettingSource(blocker?.setting);
  return location === undefined ? jobNames : `${jobNames} (${location})`;
}

/** Returns text without a trailing newline. */
export function renderIdle(report: IdleReport, scenario: Scenario, at: Instant, terminalStyle: Style): string {
  const style = limitTextWidth(terminalStyle);
  const formatter = new ScenarioFormatter(scenario, at);
  const { groups: idleGroups, caveats } = report;
  const { total, free, causes, conclusive } = createIdleData(report, scenario, at);
  if (total === 0) return 'This cluster has no GPUs.';
  const rows = IDLE_CAUSES.flatMap((cause) => {
    const byDetail = Map.groupBy(
      idleGroups.filter((group) => group.cause === cause),
      (group) => formatDetail(group, formatter),
    );
    const detailGroups = [...byDetail].sort(([, a], [, b]) => countIdleGpus(b) - countIdleGpus(a));
    const omittedGroups =
      detailGroups.length > MAX_ROWS_PER_CAUSE
        ? detailGroups.splice(MAX_ROWS_PER_CAUSE - 1).flatMap(([, members]) => members)
        : [];
    return [...detailGroups, ...(omittedGroups.length > 0 ? [['others', omittedGroups] as const] : [])].map(
      ([detail, members]) => ({
        cause,
        detail,
        members,
      }),
    );
  });
  const unrequestedCount = causes.unwanted ?? 0;
  const state =
    free === 0
      ? `${total === 1 ? 'the' : 'all'} ${formatCount(total, 'GPU')} ${selectIsOrAre(total)} in use`
      : `${formatInteger(free)} of the ${formatCount(total, 'GPU')} ${selectIsOrAre(free)} free`;
  const sliceCount = countIdleGpus(idleGroups.filter(({ migType }) => migType !== undefined));
  const slices = sliceCount > 0 ? `, counting ${formatCount(sliceCount, 'free MIG slice')}` : '';
  const isUnrequested = free > 0 && unrequestedCount === free;
  const verdict = conclusive
    ? isUnrequested
      ? ' No waiting job asks for them, so nothing is wrong.'
      : ''
    : ' That and the causes below are not certain: see the caveats.';
  const table = renderTable(
    rows,
    [
      { title: 'GPUS', formatCell: ({ members }) => formatInteger(countIdleGpus(members)), align: 'right' },
      {
        title: 'ON',
        formatCell: ({ members }) => formatter.formatNodes([...new Set(members.map(({ node }) => node))]),
      },
      {
        title: 'WHY THEY ARE FREE',
        formatCell: ({ cause, detail }) => `${IDLE_LABELS[cause]}${detail && `: ${detail}`}`,
      },
    ],
    style,
  );
  return joinSections(
    style.colors.bold(formatParagraph(`At ${formatter.formatTime(at)}, ${state}${slices}.${verdict}`, style)),
    free > 0 ? table : '',
    renderCaveats(caveats, style),
  );
}
