import { parse } from 'node:path';
import type { Command } from 'commander';
import { readCluster } from '../../api/live.ts';
import { createLoadOptions } from '../../api/load.ts';
import { web } from '../../api/web.ts';
import { findBundledPath } from '../../scenario/bundled.ts';
import { createConnection } from '../clients.ts';
import {
  addClientOptions,
  addScenarioOptions,
  createOutputOption,
  formatExamplesHelp,
  LIVE_SCENARIO_HELP,
  STANDARD_STREAM,
  TIME_HELP,
} from '../options.ts';
import { checkWritable, writeResult } from '../output.ts';
import { openQueryInput, type QueryOptions } from '../query-input.ts';
import { FILE_SOURCE, parseTimeOption } from '../scenario.ts';
import { printNote } from '../terminal.ts';
import { UsageError } from '../usage-error.ts';

interface WebCommandOptions extends Omit<QueryOptions, 'format'> {
  readonly title?: string;
  readonly keepNames?: boolean;
}

export function defineCommand(command: Command): void {
  command
    .argument('[scenario]', LIVE_SCENARIO_HELP)
    .option('--title <text>', "the page's heading (default: the name of the scenario or the cluster)")
    .option('--at <time>', `explain the pending jobs and idle GPUs at this simulated time: ${TIME_HELP}`)
    .option('--keep-names', "on a live cluster, keep other people's user, account and job names");
  addClientOptions(addScenarioOptions(command))
    .addOption(createOutputOption())
    .addHelpText('after', formatExamplesHelp('web cfca -o cfca.html', 'web -o ticket.html'))
    .action(executeWeb);
}

/** Unlike the other queries, a page is passed on, so a live cluster is read with a snapshot's pseudonyms. */
function readLiveInput(options: WebCommandOptions): Awaited<ReturnType<typeof openQueryInput>> {
  checkWritable(options.output);
  const loadOptions = { ...createLoadOptions(options, FILE_SOURCE), onNote: printNote };
  const { scenario } = readCluster(createConnection(options), loadOptions, options.keepNames ?? false);
  return { scenario, at: parseTimeOption('--at', options.at, scenario) };
}

function getDefaultTitle(name: string | undefined): string | undefined {
  if (name === undefined || name === STANDARD_STREAM) return undefined;
  return findBundledPath(name) === undefined ? parse(name).name : name;
}

async function executeWeb(name: string | undefined, options: WebCommandOptions): Promise<void> {
  if (options.output === undefined && process.stdout.isTTY)
    throw new UsageError('web writes an HTML page, and standard output is a terminal', 'add -o FILE.html');
  const { scenario, at } = name === undefined ? readLiveInput(options) : await openQueryInput(name, options);
  await writeResult(web(scenario, { at, title: options.title ?? getDefaultTitle(name) }), options);
}
