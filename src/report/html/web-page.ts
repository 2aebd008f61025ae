// The static HTML of the page that `web` writes. src/web adds its forms in the browser.
import { stringify } from 'devalue';
import { getDefaultPartitionName } from '../../model/cluster.ts';
import type { Outcome } from '../../model/outcome.ts';
import { computeCapacity } from '../../model/quantities.ts';
import type { Scenario } from '../../model/scenario.ts';
import type { Instant } from '../../model/units.ts';
import { formatDate } from '../../slurm/calendar.ts';
import { formatMinutes } from '../../slurm/duration.ts';
import { joinShellArgs } from '../../slurm/getopt.ts';
import { formatSqueueReason } from '../../slurm/reasons.ts';
import { getJobPartition } from '../../study/job-metrics.ts';
import { escapeUnprintable } from '../../util/escape.ts';
import { formatClusterSize } from '../cluster-size.ts';
import { formatCount } from '../format.ts';
import { formatJobId } from '../job-rows.ts';
import type { LimitsData } from '../limits/limits-data.ts';
import { createLimitsSummary } from '../limits/limits-summary.ts';
import { renderDocument, renderSection } from './document.ts';
import { html, Markup } from './markup.ts';
import { renderTable } from './table.ts';

/** The bundles of src/web, from scripts/web-page.js. */
declare const WEB_BUNDLES: Readonly<Record<'app' | 'worker' | 'style', string>>;
/** As in src/lua/interpreter.ts. */
declare const LUA_MODULES: Readonly<Record<string, string>>;

/** A pending job, or the pending tasks of an array that have one Reason. */
export interface PendingJobRow {
  /** For an array, its first such task. */
  readonly id: string;
  readonly taskCount: number;
  readonly user: string;
  readonly name: string;
  readonly partition: string;
  readonly reason: string;
}

/** What the worker computes from. */
export interface EngineInput {
  /** The scenario, serialized by devalue. */
  readonly scenario: string;
  /** As `--at`. */
  readonly at?: Instant;
  /** Only if the scenario has a job_submit.lua. */
  readonly luaModules?: typeof LUA_MODULES;
}

export interface WebPageData {
  readonly workerSource: string;
  readonly input: EngineInput;
  readonly exampleScript: string;
  /** The user whom `check` assumes; undefined if it is one that the scenario does not name. */
  readonly defaultUser?: string;
  readonly hasGpus: boolean;
  /** Set for a snapshot, or if `input.at` is. */
  readonly pendingJobs?: readonly PendingJobRow[];
}

interface WebPage extends Pick<WebPageData, 'defaultUser'> {
  readonly scenario: Scenario;
  readonly title: string;
  readonly limits: LimitsData;
  readonly state?: { readonly at: Instant; readonly outcome: Outcome };
}

const EXAMPLE_TIME_LIMIT_MIN = 60;

function listPendingJobs(scenario: Scenario, { jobs }: Outcome): PendingJobRow[] {
  const pendingJobs = jobs.filter(({ state }) => state === 'PENDING');
  const groups = Map.groupBy(pendingJobs, ({ spec, reason }) => `${spec.id} ${reason?.code}`);
  return [...groups.values()].map((tasks) => {
    const [job] = tasks;
    return {
      id: formatJobId(job),
      taskCount: tasks.length,
      user: escapeUnprintable(job.spec.user),
      name: escapeUnprintable(job.spec.request.name),
      partition: escapeUnprintable(job.spec.request.partitions?.join() ?? getJobPartition(job, scenario)),
      reason: escapeUnprintable(formatSqueueReason(job.reason ?? { code: 'None' }, scenario.nodes)),
    };
  });
}

function createExampleScript({ partitions, nodes }: Scenario): string {
  const defaultName = getDefaultPartitionName(partitions);
  const { name, Nodes, MaxTime } = partitions.find((partition) => partition.name === defaultName) ?? partitions[0];
  const hasGpus = computeCapacity(Nodes.map((node) => nodes[node])).gpus > 0;
  const timeLimitMin = Math.min(MaxTime, EXAMPLE_TIME_LIMIT_MIN);
  const options = [
    `--partition=${joinShellArgs([name])}`,
    hasGpus ? '--gres=gpu:1' : '--ntasks=1',
    `--time=${formatMinutes(timeLimitMin)}`,
  ];
  return ['#!/bin/bash', ...options.map((option) => `#SBATCH ${option}`), '', 'srun ./my_program', ''].join('\n');
}

function renderLimitsSection(limits: LimitsData): Markup {
  const { header, rows, sentences } = createLimitsSummary(limits, undefined);
  const columns = header
    .map((title, index) => ({ title, className: 'text', renderCell: (row: readonly string[]) => row[index] }))
    .filter(({ renderCell }) => rows.some(renderCell));
  return renderSection('Limits', 'As Slurm enforces them, after its rules of precedence.', [
    rows.length > 0 ? renderTable(rows, columns, 'limits') : html`<p>No partition is accessible.</p>`,
    sentences.length > 0 && html`<ul class="notes">${sentences.map((sentence) => html`<li>${sentence}</li>`)}</ul>`,
    html`<div id="user-limits"></div>`,
  ]);
}

function formatLead({ scenario, state }: WebPage): string {
  const cluster = `${formatCount(scenario.partitions.length, 'partition')} on ${formatClusterSize(scenario)}, as Slurm ${scenario.release}.`;
  if (state === undefined)
    return `${cluster} A script is checked ${scenario.jobs.length > 0 ? "among the scenario's jobs" : 'on an empty cluster'}, so a real wait can be longer.`;
  const origin = state.at === scenario.snapshot?.at ? 'as it was' : 'as simulated';
  return `${cluster} The queue is ${origin} at ${formatDate(state.at, scenario)}, ${scenario.timezone}.`;
}

export function renderWebPage(page: WebPage): string {
  const { scenario, title, limits, state, defaultUser } = page;
  const data: WebPageData = {
    workerSource: WEB_BUNDLES.worker,
    input: {
      scenario: stringify(scenario),
      at: state?.at === scenario.snapshot?.at ? undefined : state?.at,
      luaModules: scenario.jobSubmit && LUA_MODULES,
    },
    exampleScript: createExampleScript(scenario),
    defaultUser,
    hasGpus: computeCapacity(scenario.nodes).gpus > 0,
    pendingJobs: state && listPendingJobs(scenario, state.outcome),
  };
  // The page of a queue is for a ticket, and the page of a policy for a guide.
  const sections = [renderLimitsSection(limits), html`<div id="app"></div>`];
  return renderDocument({
    kind: 'web',
    title,
    lead: formatLead(page),
    style: WEB_BUNDLES.style,
    body: [
      html`<noscript><p class="warning">Checking a script and explaining a job need JavaScript.</p></noscript>`,
      state === undefined ? sections : sections.toReversed(),
      html`<script id="data" type="application/json">${new Markup(JSON.stringify(data).replace(/<(?=[!/]|script)/gi, '\\u003c'))}</script>
        <script type="module">${new Markup(WEB_BUNDLES.app)}</script>`,
    ],
    caveats: limits.caveats,
    command: 'slurmsim web',
  });
}
