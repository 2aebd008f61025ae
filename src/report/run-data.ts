// A run as JSON and CSV, streamed one job at a time.

import type { CaveatData } from '../model/caveat.ts';
import type { Outcome } from '../model/outcome.ts';
import type { Release } from '../model/release.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import { formatCommandError } from '../slurm/error-messages.ts';
import { formatIndices } from '../slurm/hostlist.ts';
import { formatScenarioDuration } from '../slurm/scenario-time.ts';
import type { Replay } from '../study/replay.ts';
import type { RunSummary } from '../study/run-summary.ts';
import { formatCaveat } from './caveats.ts';
import { type CsvValue, formatCsvWithCaveats } from './csv.ts';
import { createJobRow } from './job-rows.ts';
import { formatJson } from './json.ts';

/** All fields of a run's result except `jobs`. */
export interface RunHeader {
  readonly slurm: Release;
  /** The last simulated second. */
  readonly until: Instant;
  /** True if no further event can occur, so a job that is still pending never starts. */
  readonly settled: boolean;
  readonly caveats: readonly CaveatData[];
  readonly refusedEvents: readonly { readonly at: Instant; readonly command: string; readonly error: string }[];
  readonly summary: RunSummary;
  /** The accuracy of the simulated starts, if the trace has recorded start times. */
  readonly replay?: Replay;
}

/** Writes one job per line, for grep and diff. */
export function* formatRunJson(scenario: Scenario, outcome: Outcome, header: RunHeader): Generator<string> {
  yield `${formatJson(header).slice(0, -1)},"jobs":[`;
  let separator = '\n';
  for (const job of outcome.jobs) {
    yield separator + formatJson(createJobRow(job, scenario, outcome));
    separator = ',\n';
  }
  yield '\n]}\n';
}

const CSV_HEADER = [
  ...['id', 'user', 'account', 'qos', 'name', 'state', 'submit', 'start', 'end', 'wait'],
  ...['partition', 'nodes', 'tres', 'gpus', 'backfilled', 'restarts', 'reason', 'reasons'],
  ...['eligible', 'gpu_count', 'time_limit', 'submit_date', 'start_date', 'end_date'],
];

/** Lists what the other formats show and the job rows cannot: caveats, rejected commands and an early stop. */
function listRunQualifications(caveats: readonly CaveatData[], { refusedEvents, settled, until }: Outcome): string[] {
  const rejections = refusedEvents.map(
    ({ event, refusal }) => `Slurm rejected \`${event.text}\`: ${formatCommandError(refusal)}`,
  );
  return [
    ...caveats.map(formatCaveat),
    ...new Set(rejections),
    ...(settled ? [] : [`the run was stopped at ${formatScenarioDuration(until)}`]),
  ];
}

export function formatRunCsv(scenario: Scenario, outcome: Outcome, caveats: readonly CaveatData[]): Iterable<string> {
  return formatCsvWithCaveats(CSV_HEADER, generateCsvRows(scenario, outcome), listRunQualifications(caveats, outcome));
}

function* generateCsvRows(scenario: Scenario, outcome: Outcome): Generator<CsvValue[]> {
  for (const job of outcome.jobs) {
    const row = createJobRow(job, scenario, outcome);
    let gpus = '';
    for (const node in row.gpus) gpus += `${gpus && ' '}${node}:${formatIndices(row.gpus[node])}`;
    yield [
      row.id,
      row.user,
      row.account,
      row.qos,
      row.name,
      row.state,
      row.submit,
      row.start,
      row.end,
      row.wait,
      row.partition,
      row.nodes,
      row.tres,
      gpus,
      row.backfilled,
      row.restarts,
      row.errors?.join('; ') ?? row.reason,
      row.reasons?.map(([at, reason]) => `${at}=${reason}`).join('; '),
      row.eligible,
      row.gpuCount,
      row.timeLimit,
      row.submitDate,
      row.startDate,
      row.endDate,
    ];
  }
}
