import type { Command } from 'commander';
import { computeShow } from '../../api/show.ts';
import type { ScenarioOptions } from '../options.ts';
import { addScenarioOptions, formatExamplesHelp, SCENARIO_HELP, TIME_HELP } from '../options.ts';
import { writeResult } from '../output.ts';
import { openScenario, parseTimeOption } from '../scenario.ts';
import { printCaveats } from '../terminal.ts';

export function defineCommand(command: Command): void {
  command
    .usage('<scenario> --at <time> [options] -- <client> [its options]')
    .argument('<scenario>', SCENARIO_HELP)
    .argument('<client...>', "the client's command line, after --")
    .option('--at <time>', `the simulated time to show: ${TIME_HELP} (default for a snapshot: when it was taken)`);
  addScenarioOptions(command)
    .showHelpAfterError("(put -- before the client's command line, or add --help for usage)")
    .addHelpText(
      'after',
      formatExamplesHelp(
        'show cfca/example-1 --at 20m -- squeue --start',
        'show cfca/example-1 --at 20m -- sinfo -s',
        'show cfca/example-1 --at 1d -- sacct -X -j 3 -o JobID,Submit,Start,State',
      ),
    )
    .action(executeShow);
}

async function executeShow(
  name: string,
  args: readonly string[],
  options: ScenarioOptions & { at?: string },
): Promise<void> {
  const scenario = openScenario(name, options);
  const { output, caveats } = computeShow(scenario, parseTimeOption('--at', options.at, scenario), args);
  await writeResult(output);
  printCaveats(caveats);
}
