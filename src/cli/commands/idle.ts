import type { Command } from 'commander';
import { computeIdle } from '../../api/idle.ts';
import { formatJsonDocument } from '../../report/json.ts';
import { createIdleData } from '../../report/why/idle-data.ts';
import { renderIdle } from '../../report/why/idle-text.ts';
import { formatIdleCsv } from '../../report/why/query-csv.ts';
import { addQueryOptions, formatExamplesHelp, LIVE_SCENARIO_HELP, TIME_HELP } from '../options.ts';
import { writeResult } from '../output.ts';
import { openQueryInput, type QueryOptions } from '../query-input.ts';
import { getStyle } from '../terminal.ts';

export function defineCommand(command: Command): void {
  command
    .argument('[scenario]', LIVE_SCENARIO_HELP)
    .option('--at <time>', `explain the state at this simulated time: ${TIME_HELP} (default: the last submission)`);
  addQueryOptions(command)
    .addHelpText('after', formatExamplesHelp('idle', 'idle cfca/example-1 --at 20m'))
    .action(executeIdle);
}

async function executeIdle(name: string | undefined, options: QueryOptions): Promise<void> {
  const { scenario, at: time } = await openQueryInput(name, options);
  const { report, at } = computeIdle(scenario, time);
  const formatters = {
    table: () => `${renderIdle(report, scenario, at, getStyle(options))}\n`,
    json: () => formatJsonDocument(createIdleData(report, scenario, at)),
    csv: () => formatIdleCsv(createIdleData(report, scenario, at)),
  };
  await writeResult(formatters[options.format](), options);
}
