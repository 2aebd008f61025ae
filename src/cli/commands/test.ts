import type { Command } from 'commander';
import { test } from '../../api/test.ts';
import type { Scenario } from '../../model/scenario.ts';
import type { TestData } from '../../report/assertions/test-data.ts';
import { formatTestCsv, renderTest } from '../../report/assertions/test-text.ts';
import { formatJsonDocument } from '../../report/json.ts';
import { EXIT_STATUS } from '../failure.ts';
import { addQueryOptions, collectValues, createIntegerParser, formatExamplesHelp } from '../options.ts';
import { writeResult } from '../output.ts';
import { openPolicy, POLICY_HELP } from '../policy-input.ts';
import { startProgress } from '../progress.ts';
import type { QueryOptions } from '../query-input.ts';
import { getStyle } from '../terminal.ts';

export function defineCommand(command: Command): void {
  command
    .argument('[files...]', POLICY_HELP)
    .option('--assertions <file>', 'a YAML file with further assertions; may be repeated', collectValues)
    .option(
      '--budget <n>',
      'how many submissions to simulate for each asserted amount (default: 3000)',
      createIntegerParser(100),
    );
  addQueryOptions(command)
    .addHelpText(
      'after',
      formatExamplesHelp(
        'test cfca',
        'test cfca/partition-wide-cap',
        'test /etc/slurm dump.cfg qos.txt guide.yaml',
        'test --assertions guide.yaml',
      ),
    )
    .action(executeTest);
}

interface TestCommandOptions extends QueryOptions {
  readonly assertions?: readonly string[];
  readonly budget?: number;
}

function testWithProgress(scenario: Scenario, budget: number | undefined): TestData {
  const progress = startProgress('assertions checked');
  try {
    return test(scenario, { budget, onProgress: progress.update });
  } finally {
    progress.stop();
  }
}

async function executeTest(paths: readonly string[], options: TestCommandOptions): Promise<void> {
  const scenario = await openPolicy(paths, options, options.assertions);
  const data = testWithProgress(scenario, options.budget);
  if (data.assertions.some(({ passed }) => !passed)) process.exitCode = EXIT_STATUS.checkFailed;
  const formatters = {
    table: () => renderTest(data, getStyle(options)),
    json: () => formatJsonDocument(data),
    csv: () => formatTestCsv(data),
  };
  await writeResult(formatters[options.format](), options);
}
