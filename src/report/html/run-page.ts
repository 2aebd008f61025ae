// The static HTML of a run's page. page/main.ts draws its charts in the browser.
import type { Outcome } from '../../model/outcome.ts';
import { computeCapacity } from '../../model/quantities.ts';
import type { Scenario } from '../../model/scenario.ts';
import { HOUR, type TimeInterval } from '../../model/units.ts';
import { distributeIdleGpuHours, type IdleByCause, type SampledIdleCause } from '../../study/idle.ts';
import type { RunHistory } from '../../study/run-history.ts';
import { escapeUnprintable } from '../../util/escape.ts';
import { formatClusterSize } from '../cluster-size.ts';
import { formatCount, formatDecimal, formatInteger, formatPercent, formatRoundedDuration } from '../format.ts';
import type { RunHeader } from '../run-data.ts';
import { getIdleCauseLabel } from '../study/metric-format.ts';
import { renderDocument, renderSection, renderTile } from './document.ts';
import { type Content, html, Markup } from './markup.ts';
import type { RunPageData } from './page/data.ts';
import { getColorVariable } from './palette.ts';
import { createJobColumns } from './run-columns.ts';
import { createSampleData, sumIdleGpuSec } from './run-samples.ts';
import { renderTable } from './table.ts';

/** The bundle of page/main.ts, inlined by the build. */
declare const PAGE_SCRIPT: string;

export interface SimulatedRun {
  readonly scenario: Scenario;
  /** Must include each job's Reason history. */
  readonly outcome: Outcome;
  readonly header: RunHeader;
  readonly window: TimeInterval;
  readonly history: RunHistory;
  /** GPU-seconds that were idle while jobs were pending. */
  readonly idleGpuSec: number;
  /** GPU-seconds that were down, drained or removed. */
  readonly outageGpuSec: number;
}

interface RunPageOptions {
  /** The scenario's name. */
  readonly name: string;
  readonly command: string;
  /** The `slurmsim why` command line, up to the job ID. */
  readonly whyCommand: string;
  /** Compresses `json` with gzip, and encodes the result as base64. */
  readonly compressJson: (json: string) => string;
}

/** GPU-hours by cause, in the order of the chart's series. */
function computeIdleTotals({ history, idleGpuSec }: SimulatedRun): IdleByCause {
  return distributeIdleGpuHours(idleGpuSec / HOUR, sumIdleGpuSec(history));
}

function renderIdleTotals(run: SimulatedRun): Markup {
  const rows = Object.entries(computeIdleTotals(run)).map(([cause, gpuHours], index) => ({
    label: html`<i class="swatch" style="background:var(${getColorVariable(index)})"></i>${getIdleCauseLabel(cause as SampledIdleCause)}`,
    gpuHours,
  }));
  return renderTable(
    rows,
    [
      { title: 'Cause', renderCell: ({ label }) => label },
      { title: 'GPU-hours', renderCell: ({ gpuHours }) => formatDecimal(gpuHours) },
      { title: 'Share', renderCell: ({ gpuHours }) => formatPercent((gpuHours * HOUR) / run.idleGpuSec) },
    ],
    'compact',
  );
}

function renderTiles(run: SimulatedRun): Markup {
  const { scenario, outcome, header, idleGpuSec, outageGpuSec } = run;
  const { all, states } = header.summary;
  const { gpus } = computeCapacity(scenario.nodes);
  const formatWait = (seconds: number | undefined): string =>
    seconds === undefined ? '-' : formatRoundedDuration(seconds);
  const otherStates = Object.entries(states).filter(([state]) => state !== 'COMPLETED');
  const limitGpuHours = computeIdleTotals(run).limit;
  const unstartedNote = states.PENDING
    ? `; ${formatInteger(states.PENDING)} ${outcome.settled ? 'will never start' : 'still pending'}`
    : '';
  const [unit, utilisation, hours] =
    gpus > 0 ? ['GPU', all.gpuUtilisation, all.gpuHours] : ['CPU', all.cpuUtilisation, all.cpuHours];
  return html`<div class="tiles">
    ${renderTile('Jobs', formatInteger(outcome.jobs.length), otherStates.map(([state, jobCount]) => `${formatInteger(jobCount)} ${state}`).join(', ') || 'all completed')}
    ${renderTile('Mean wait', formatWait(all.wait?.mean), `median ${formatWait(all.wait?.median)}${unstartedNote}`)}
    ${renderTile('95th percentile wait', formatWait(all.wait?.p95), `longest ${formatWait(all.wait?.max)}`)}
    ${renderTile(`${unit} use`, formatPercent(utilisation ?? 0), `${formatDecimal(hours)} ${unit}-hours`)}
    ${gpus > 0 && renderTile('Idle while jobs waited', formatDecimal(idleGpuSec / HOUR), `GPU-hours; ${limitGpuHours ? formatDecimal(limitGpuHours) : 'none'} for limits`)}
    ${outageGpuSec > 0 && renderTile('Out of service', formatDecimal(outageGpuSec / HOUR), 'GPU-hours')}</div>`;
}

const CONTROLS = html`<div class="controls">
  <span><button id="zoom-in" aria-label="Zoom in">+</button> <button id="zoom-out" aria-label="Zoom out">&minus;</button>
  <button id="earlier" aria-label="Earlier">&larr;</button> <button id="later" aria-label="Later">&rarr;</button>
  <button id="all">All</button></span>
  <label>Colour by <select id="colour"><option>user<option>partition<option>account</select></label>
  <label>Nodes <select id="nodes"><option>all</select></label>
  <label>Job <input id="find" placeholder="id" autocomplete="off" aria-describedby="find-status"></label>
  <span id="find-status" class="error" role="status"></span><span id="range"></span></div>`;

function renderChartSections(run: SimulatedRun, data: RunPageData): Content {
  const { nodes, jobs, waits, limits, fairShare, sampledAt } = data;
  const hasRowsBelowGpus = nodes.some(({ gpuCount, rowCount }) => gpuCount > 0 && rowCount > gpuCount);
  const samplingNote = `As seen at ${formatInteger(sampledAt.length)} sample times.`;
  const renderContainer = (id: string): Markup => html`<div id="${id}"></div>`;
  return [
    renderSection(
      nodes.some(({ gpuCount }) => gpuCount > 0) ? 'Who held each GPU' : 'Who ran on each node',
      html`${hasRowsBelowGpus && 'Below the shaded GPUs of a node are its jobs that hold no whole GPU. '}<span class="screen-only" id="timeline-help">Drag across any chart to zoom. Select a job for its Reasons: click or tap it, or use the arrow keys and Enter.</span>`,
      [
        renderContainer('timeline-legend'),
        html`<div id="timeline" tabindex="0" role="application" aria-label="Timeline of jobs" aria-describedby="timeline-help"></div>
          <p id="timeline-status" class="hint screen-only" role="status"></p>`,
      ],
    ),
    waits.job.length > 0 &&
      renderSection('Pending jobs, by Reason', 'As squeue would have given it.', renderContainer('queue')),
    jobs.id.length > 0 && renderSection('Jobs in view', 'The longest waits come first.', renderContainer('job-list')),
    run.idleGpuSec > 0 &&
      renderSection(
        'GPUs idle while jobs waited, by cause',
        `The total of ${formatDecimal(run.idleGpuSec / HOUR)} GPU-hours is exact, and leaves out GPUs that were out of service. Its causes are as seen at ${formatInteger(sampledAt.length)} sample times.`,
        [renderIdleTotals(run), renderContainer('idle')],
      ),
    limits.length > 0 &&
      renderSection(
        'Usage against each limit',
        `The limits that blocked jobs for longest come first. A row's height is the part in use; a full row, in orange, is at the limit. ${samplingNote}`,
        renderContainer('limits'),
      ),
    fairShare.length > 0 &&
      renderSection(
        'Fair-share',
        `The factor of the busiest users; higher goes first. ${samplingNote}`,
        renderContainer('fair-share'),
      ),
  ];
}

export function renderRunPage(run: SimulatedRun, { name, command, whyCommand, compressJson }: RunPageOptions): string {
  const { scenario, outcome, window, history } = run;
  const { summary, caveats } = run.header;
  const data: RunPageData = {
    epochSec: scenario.epochSec,
    timezone: scenario.timezone,
    ...window,
    whyCommand: escapeUnprintable(whyCommand),
    partitions: scenario.partitions.map((partition) => ({
      name: escapeUnprintable(partition.name),
      nodes: partition.Nodes,
    })),
    isSettled: outcome.settled,
    outages: history.availability.outages,
    ...createJobColumns(scenario, outcome, history.availability.gpuCounts, window.until),
    ...createSampleData(history),
  };
  return renderDocument({
    kind: 'run',
    title: name,
    lead: `${formatCount(summary.users.length, 'user')} on ${formatClusterSize(scenario)}, over ${formatRoundedDuration(summary.spanSec)}, as Slurm ${scenario.release}.`,
    body: [
      renderTiles(run),
      CONTROLS,
      html`<noscript>The charts need JavaScript.</noscript>`,
      renderChartSections(run, data),
      html`<div id="job" role="dialog" aria-labelledby="job-title" tabindex="-1" hidden></div><div id="tooltip" hidden></div>
        <script id="data" type="text/plain">${new Markup(compressJson(JSON.stringify(data)))}</script>
        <script type="module">${new Markup(PAGE_SCRIPT)}</script>`,
    ],
    caveats,
    command,
  });
}
