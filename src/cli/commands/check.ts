import { statSync } from 'node:fs';
import type { Command } from 'commander';
import { computeCheck } from '../../api/check.ts';
import { MAX_SEED_COUNT, type PlanOptions } from '../../api/check-plan.ts';
import { formatJsonDocument } from '../../report/json.ts';
import { createCheckData } from '../../report/why/check-data.ts';
import { renderCheck } from '../../report/why/check-text.ts';
import { formatCheckCsv } from '../../report/why/query-csv.ts';
import { BUNDLED_SCENARIOS } from '../../scenario/bundled.ts';
import { isCommandList } from '../../slurm/sbatch/command-list.ts';
import type { Script } from '../../slurm/sbatch/script.ts';
import { EXIT_STATUS } from '../failure.ts';
import { readText } from '../input.ts';
import { addQueryOptions, createIntegerParser, formatExamplesHelp, LIVE_SCENARIO_HELP, TIME_HELP } from '../options.ts';
import { writeResult } from '../output.ts';
import { openQueryInput, type QueryOptions } from '../query-input.ts';
import { getStyle, printNote } from '../terminal.ts';
import { UsageError } from '../usage-error.ts';

export function defineCommand(command: Command): void {
  command
    .usage('[options] [scenario] <script...> [-- sbatch options]')
    .argument('[scenario]', LIVE_SCENARIO_HELP)
    .argument(
      '[script]',
      'the job script; several run as a chain. A file of sbatch commands, or - for standard input, is a chain too',
    )
    .argument('[sbatch options...]', "after --; they override the script's")
    .option('--at <time>', `the simulated time of the submission: ${TIME_HELP}`)
    .option('--user <name>', 'the user who submits the job (default on a live cluster: you)')
    .option('--runtime <time>', 'the real run time of each task or job: says when the whole array or chain ends')
    .option('--total-runtime <time>', 'split checkpointed work of this length into the segments that end soonest')
    .option('--restart-cost <time>', 'with --total-runtime: the time that each restart loses (default: 0)')
    .option('--by <time>', 'give the probability that the work has ended by this time or date')
    .option(
      '--seeds <n>',
      'the number of futures, where the future is uncertain (default: up to 19)',
      createIntegerParser(1, MAX_SEED_COUNT),
    );
  addQueryOptions(command)
    .showHelpAfterError("(put -- before sbatch's options, or add --help for usage)")
    .addHelpText(
      'after',
      formatExamplesHelp(
        'check train.sh',
        'check cfca/example-1 train.sh --user alice --at 20m -- --gres=gpu:2',
        'check sweep.sh --runtime 3h --by 2027-03-05T17:00',
        'check prepare.sh train.sh report.sh --runtime 1h,20h,10m',
        'check hydro.sh --total-runtime 30d --restart-cost 10m',
      ),
    )
    .action((_, __, ___, options) => executeCheck(command.args, options));
}

function readOptionFile(path: string): string | undefined {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? readText(path, 'scriptLength') : undefined;
}

function isScenarioLike(path: string): boolean {
  return /\.(?:ya?ml|json)$/i.test(path) || BUNDLED_SCENARIOS.some(({ name }) => name === path);
}

function isSbatchCommand(arg: string): boolean {
  return /^sbatch\s/.test(arg);
}

/** Whether the first of several paths is a script, and not a scenario. */
function isScriptArgument(path: string): boolean {
  if (isSbatchCommand(path) || /\.(?:sh|sbatch|slurm)$/.test(path)) return true;
  if (isScenarioLike(path) || !statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const text = readText(path, 'yamlLength');
  return !/^(?:extends|nodes|partitions):/m.test(text) && (text.startsWith('#!') || isCommandList(text));
}

/** Arguments that are sbatch commands are together one list. */
function readScripts(paths: readonly string[]): Script[] {
  if (paths.every(isSbatchCommand)) return [{ path: '<arguments>', text: paths.join('\n') }];
  const scenarioName = paths.find((path) => isScenarioLike(path) && !path.endsWith('.json'));
  if (scenarioName !== undefined)
    throw paths.length === 1 && paths[0] === scenarioName
      ? new UsageError(`${scenarioName} is a scenario, and no script is named`, 'name it after the scenario')
      : new UsageError(
          `${scenarioName} is a scenario, where a script is expected`,
          'name one scenario, before the scripts',
        );
  return paths.map((path) => ({ path, text: readText(path, 'scriptLength') }));
}

async function executeCheck(
  args: readonly string[],
  options: QueryOptions & PlanOptions & { user?: string },
): Promise<void> {
  const optionIndex = args.findIndex((arg) => /^-./.test(arg));
  const [paths, sbatch] = optionIndex < 0 ? [args, []] : [args.slice(0, optionIndex), args.slice(optionIndex)];
  if (paths.length === 0)
    throw new UsageError(
      'check expects [scenario] <script...>, got 0 paths',
      'name a job script, as in `slurmsim check train.sh`, and put any options of sbatch last, after --',
    );
  const name = paths.length > 1 && !isScriptArgument(paths[0]) ? paths[0] : undefined;
  const scripts = readScripts(paths.slice(name === undefined ? 0 : 1));
  const { scenario, cluster, at } = await openQueryInput(name, options);
  // With --ssh, sbatch sees neither this environment nor these files.
  const host = options.ssh === undefined ? { environment: process.env, read: readOptionFile } : {};
  const { user, runtime, totalRuntime, restartCost, by, seeds } = options;
  const result = computeCheck(
    scenario,
    { user, at, scripts, sbatch, runtime, totalRuntime, restartCost, by, seeds, ...host },
    { cluster, onNote: printNote, isHasty: options.format === 'table', readScript: readOptionFile },
  );
  const formatters = {
    table: () => `${renderCheck(result, result.scenario, getStyle(options))}\n`,
    json: () => formatJsonDocument(createCheckData(result, result.scenario)),
    csv: () => formatCheckCsv(createCheckData(result, result.scenario)),
  };
  await writeResult(formatters[options.format](), options);
  if (result.hasFailed) process.exitCode = EXIT_STATUS.checkFailed;
}
