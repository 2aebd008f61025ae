import type { Command } from 'commander';
import { isJobList } from '../../api/job-ids.ts';
import { computeWhy, generateWhyData } from '../../api/why.ts';
import { formatInteger } from '../../report/format.ts';
import { renderRecordedWaits } from '../../report/history/recorded-text.ts';
import { formatJsonList } from '../../report/json.ts';
import { joinSections } from '../../report/layout.ts';
import { ScenarioFormatter } from '../../report/why/formatters.ts';
import {
  formatPendingHeading,
  formatWaitsHeading,
  MAX_JOBS_IN_FULL,
  renderExplanations,
} from '../../report/why/groups-text.ts';
import { formatExplanationsCsv } from '../../report/why/query-csv.ts';
import { quoteInput } from '../../util/bad-value.ts';
import { addQueryOptions, formatExamplesHelp, LIVE_SCENARIO_HELP, STANDARD_STREAM, TIME_HELP } from '../options.ts';
import { writeResult } from '../output.ts';
import { openQueryInput } from '../query-input.ts';
import { isFile, isScenarioName } from '../scenario-name.ts';
import { getStyle, printNote } from '../terminal.ts';
import { UsageError } from '../usage-error.ts';
import type { WhyOptions } from '../why-ticket.ts';

export function defineCommand(command: Command): void {
  command
    .argument('[scenario]', LIVE_SCENARIO_HELP)
    .argument(
      '[job...]',
      'job IDs such as 5 or 5_2, or a Reason such as QOSMaxGRESPerUser (default: every pending job; on a live cluster, yours)',
    )
    .option('--at <time>', `explain the state at this simulated time: ${TIME_HELP} (default: the whole wait)`)
    .option('--user <name>', "explain this user's jobs")
    .option('--ticket <file>', 'explain the squeue lines or scontrol output in this text; - reads standard input');
  addQueryOptions(command)
    .addHelpText(
      'after',
      formatExamplesHelp(
        'why 12345',
        'why cfca/example-1 3 --at 20m',
        'why cfca/backfill',
        'why --user alice',
        'why cfca QOSMaxGRESPerUser',
        'why cfca --ticket mail.txt',
      ),
    )
    .action((_, __, options) => executeWhy(command.args, options));
}

async function executeWhy(args: readonly string[], options: WhyOptions): Promise<void> {
  const loadTicketModule = () => import('../why-ticket.ts');
  const isScenario = async (arg: string): Promise<boolean> =>
    !isJobList(arg) && (isScenarioName(arg) || !(/\s/.test(arg) || (await loadTicketModule()).isReasonLike(arg)));
  const name = args.length > 0 && (await isScenario(args[0])) ? args[0] : undefined;
  const ids = args.slice(name === undefined ? 0 : 1);
  if (options.ticket !== undefined) {
    if (ids.length > 0)
      throw new UsageError(`expected --ticket or ${quoteInput(ids[0])}, got both`, 'remove one of the two');
    return (await loadTicketModule()).executeWhyTicket(name, options.ticket, options);
  }
  if (ids.length === 0 || /^\d\S*$/.test(ids[0])) return explainJobs(name, ids, options);
  if (ids[0] === STANDARD_STREAM || isFile(ids[0]) || /^\W*\d+\S* |JobId=/.test(ids[0]))
    throw new UsageError(
      `${quoteInput(ids[0])} is not a job ID or a Reason`,
      'pass pasted text with --ticket FILE, or --ticket - for standard input',
    );
  // A Reason that is a sentence may have been pasted without quotes.
  return (await loadTicketModule()).executeWhyReason(name, ids.join(' '), options);
}

async function explainJobs(name: string | undefined, ids: readonly string[], options: WhyOptions): Promise<void> {
  const { format } = options;
  const jobs = ids.length > 0 ? ids : undefined;
  const { scenario, cluster, at: time } = await openQueryInput(name, options);
  const maxInFull = jobs === undefined ? 1 : MAX_JOBS_IN_FULL;
  const advised = { table: maxInFull, json: undefined, csv: 0 }[format];
  const result = computeWhy(
    scenario,
    { jobs, user: options.user, at: time },
    { cluster, maxFixSearchCount: advised, isLookaheadLimited: format === 'table' },
  );
  const { explanations: answers, omittedCount: leftOut, at, user, recorded } = result;
  const answerCount = answers.length + (recorded?.explanations.length ?? 0);
  if (leftOut > 0 && format !== 'table')
    printNote(`these are the ${answerCount} longest of ${formatInteger(answerCount + leftOut)} waits`);
  if (format === 'json')
    return writeResult(
      formatJsonList('jobs', generateWhyData(result, scenario), leftOut > 0 ? { omittedCount: leftOut } : {}),
      options,
    );
  if (format === 'csv') return writeResult(formatExplanationsCsv(generateWhyData(result, scenario)), options);
  const heading =
    at === undefined
      ? formatWaitsHeading(answers.length, leftOut, user)
      : formatPendingHeading(answers.length, new ScenarioFormatter(scenario, at), user);
  const text = renderExplanations(
    answers,
    scenario,
    getStyle(options),
    maxInFull,
    jobs && leftOut === 0 ? '' : heading,
  );
  const recordedText =
    recorded && (recorded.explanations.length > 0 || answers.length === 0)
      ? renderRecordedWaits(recorded, getStyle(options))
      : '';
  await writeResult(`${joinSections(recordedText, recorded && answers.length === 0 ? '' : text)}\n`, options);
}
