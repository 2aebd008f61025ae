import type { Command } from 'commander';
import { computeLint, type LintOptions } from '../../api/lint.ts';
import { formatJsonDocument } from '../../report/json.ts';
import { formatLintCsv } from '../../report/lint/lint-csv.ts';
import { renderLint } from '../../report/lint/lint-text.ts';
import { EXIT_STATUS } from '../failure.ts';
import { addQueryOptions, collectValues, formatExamplesHelp } from '../options.ts';
import { writeResult } from '../output.ts';
import { openPolicy, POLICY_HELP } from '../policy-input.ts';
import type { QueryOptions } from '../query-input.ts';
import { getStyle } from '../terminal.ts';

export function defineCommand(command: Command): void {
  command
    .argument('[files...]', POLICY_HELP)
    .option('--ignore <codes>', 'leave out the findings with these codes; may be repeated', collectValues);
  addQueryOptions(command)
    .addHelpText(
      'after',
      formatExamplesHelp('lint', 'lint cfca', 'lint /etc/slurm dump.cfg qos.txt --ignore never-starts'),
    )
    .action(executeLint);
}

async function executeLint(paths: readonly string[], options: QueryOptions & LintOptions): Promise<void> {
  const scenario = await openPolicy(paths, options);
  // The lines of a live cluster's snapshot are in no file.
  const located = paths.length === 0 ? { ...scenario, sources: new Map() } : scenario;
  const { faults, caveats } = computeLint(located, { ignore: options.ignore });
  if (faults.some(({ accepted }) => !accepted)) process.exitCode = EXIT_STATUS.checkFailed;
  const formatters = {
    table: () => renderLint(faults, caveats, getStyle(options)),
    json: () => formatJsonDocument({ faults, caveats }),
    csv: () => formatLintCsv(faults, caveats, located),
  };
  await writeResult(formatters[options.format](), options);
}
