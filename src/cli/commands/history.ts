import type { Command } from 'commander';
import { history } from '../../api/history.ts';
import type { Scenario } from '../../model/scenario.ts';
import type { Instant } from '../../model/units.ts';
import { DAY } from '../../model/units.ts';
import { renderHistoryPage } from '../../report/history/history-page.ts';
import { formatHistoryCsv, renderHistory } from '../../report/history/history-text.ts';
import { formatJsonDocument } from '../../report/json.ts';
import { parseTime } from '../../slurm/scenario-time.ts';
import { BadValue } from '../../util/bad-value.ts';
import { formatInvocation } from '../command-line.ts';
import { addQueryOptions, createReportOption, formatExamplesHelp, LIVE_SCENARIO_HELP } from '../options.ts';
import { checkOutputs, writeFileAtomically, writeResult } from '../output.ts';
import { openQueryInput, type QueryOptions } from '../query-input.ts';
import { getStyle, printNote } from '../terminal.ts';
import { UsageError } from '../usage-error.ts';

interface HistoryCommandOptions extends QueryOptions {
  readonly from?: string;
  readonly to?: string;
  readonly user?: string;
  readonly report?: string;
}

const DEFAULT_LIVE_PERIOD_SEC = 7 * DAY;

export function defineCommand(command: Command): void {
  command
    .description(
      'Replays a job log with every start and end as recorded, and finds what blocked each pending job. ' +
        'From the waiting that remains unexplained, it infers limits and outages that the scenario lacks.',
    )
    .argument('[scenario]', LIVE_SCENARIO_HELP)
    .option(
      '--from <time>',
      "a date, a time since the scenario's start, or on a live cluster a time before now such as -3d (default: the whole log; live, 7 days before --to)",
    )
    .option('--to <time>', 'the end of the period (default: the end of the log; live, now)')
    .option('--user <name>', "count only this user's waiting");
  addQueryOptions(command)
    .addOption(createReportOption())
    .addHelpText(
      'after',
      formatExamplesHelp('history --from -3d', 'history site.yaml --trace sacct.txt --report waits.html'),
    )
    .action(executeHistory);
}

function parsePeriodOption(option: string, text: string | undefined, scenario: Scenario): Instant | undefined {
  try {
    return text === undefined ? undefined : parseTime(text, scenario);
  } catch (error) {
    throw error instanceof BadValue ? new UsageError(`${option}: ${error.message}`, error.help) : error;
  }
}

async function executeHistory(name: string | undefined, options: HistoryCommandOptions): Promise<void> {
  const { scenario: opened, cluster } = await openQueryInput(name, options);
  checkOutputs(options);
  let from = parsePeriodOption('--from', options.from, opened);
  let to = parsePeriodOption('--to', options.to, opened);
  let scenario = opened;
  if (cluster !== undefined) {
    to = Math.min(to ?? Infinity, opened.snapshot?.at ?? 0);
    from ??= to - DEFAULT_LIVE_PERIOD_SEC;
    scenario = cluster.loadLog(from, to);
    [from, to] = [from, to].map((time) => time + opened.epochSec - scenario.epochSec);
  }
  const data = history(scenario, { from, to, user: options.user });
  if (options.report !== undefined)
    await writeFileAtomically(options.report, renderHistoryPage(data, scenario, formatInvocation()));
  if (options.format === 'table') return writeResult(renderHistory(data, getStyle(options)), options);
  if (options.format === 'json') return writeResult(formatJsonDocument(data), options);
  for (const { summary } of data.suggestions) printNote(summary);
  return writeResult(formatHistoryCsv(data), options);
}
