import type { Command } from 'commander';
import { compareLimits, type LimitsOptions, limits } from '../../api/limits.ts';
import type { Scenario } from '../../model/scenario.ts';
import { formatJsonDocument, formatJsonList } from '../../report/json.ts';
import { formatLimitChangesCsv, formatLimitsCsv } from '../../report/limits/limits-csv.ts';
import { formatLimitChangesMarkdown, formatLimitsMarkdown } from '../../report/limits/limits-markdown.ts';
import { renderLimitChanges, renderLimits } from '../../report/limits/limits-text.ts';
import { addQueryOptions, type Format, formatExamplesHelp, TIME_HELP } from '../options.ts';
import { type OutputText, writeResult } from '../output.ts';
import { openPolicy, splitPolicies } from '../policy-input.ts';
import type { QueryOptions } from '../query-input.ts';
import { parseTimeOption } from '../scenario.ts';
import { getStyle } from '../terminal.ts';
import { UsageError } from '../usage-error.ts';

interface LimitsCommandOptions extends Omit<QueryOptions, 'format'>, Pick<LimitsOptions, 'user'> {
  readonly format: Format | 'markdown';
}

type Formatters = Record<LimitsCommandOptions['format'], () => OutputText>;

export function defineCommand(command: Command): void {
  command
    .argument(
      '[files...]',
      "a scenario, or Slurm's files; with two of either, print what changes (default: the live cluster)",
    )
    .option('--user <name>', "only this user's limits, with their usage on a live cluster, in a snapshot or with --at")
    .option('--at <time>', `apply the scenario's events up to this time: ${TIME_HELP}`);
  addQueryOptions(command, ['markdown'])
    .addHelpText(
      'after',
      formatExamplesHelp(
        'limits --user alice',
        'limits cfca --format markdown',
        'limits cfca cfca/partition-wide-cap',
        'limits old/etc/slurm new/etc/slurm',
      ),
    )
    .action(executeLimits);
}

async function executeLimits(paths: readonly string[], options: LimitsCommandOptions): Promise<void> {
  const policies = splitPolicies(paths);
  if (policies.length > 2) throw new UsageError(`expected one or two policies, got ${policies.length}`);
  const scenario = await openPolicy(policies[0], options);
  const at = parseTimeOption('--at', options.at, scenario);
  const other = policies.length > 1 ? await openPolicy(policies[1], options) : undefined;
  const formatters = other ? createChangeFormatters(scenario, other, options) : createFormatters(scenario, at, options);
  await writeResult(formatters[options.format](), options);
}

function createFormatters(scenario: Scenario, at: number | undefined, options: LimitsCommandOptions): Formatters {
  const { user } = options;
  const data = limits(scenario, { user, at });
  const { limits: rows, ...otherFields } = data;
  return {
    table: () => renderLimits(data, user, getStyle(options)),
    markdown: () => formatLimitsMarkdown(data, user),
    json: () => formatJsonList('limits', rows, otherFields),
    csv: () => formatLimitsCsv(data),
  };
}

function createChangeFormatters(before: Scenario, after: Scenario, options: LimitsCommandOptions): Formatters {
  const { user, at } = options;
  const data = compareLimits(before, after, { user, at });
  return {
    table: () => renderLimitChanges(data, user, getStyle(options)),
    markdown: () => formatLimitChangesMarkdown(data, user),
    json: () => formatJsonDocument(data),
    csv: () => formatLimitChangesCsv(data),
  };
}
