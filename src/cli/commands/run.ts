import type { Command } from 'commander';
import { computeRun, createRunHeader } from '../../api/run.ts';
import type { Outcome, PassCounts } from '../../model/outcome.ts';
import type { Scenario } from '../../model/scenario.ts';
import { formatInteger } from '../../report/format.ts';
import type { RunHeader } from '../../report/run-data.ts';
import { canListAllJobs, renderRun } from '../../report/run-text.ts';
import { formatScenarioDuration } from '../../slurm/scenario-time.ts';
import { listRunCaveats } from '../../study/run-caveats.ts';
import type { ResultOptions, ScenarioOptions } from '../options.ts';
import {
  addScenarioOptions,
  createFormatOption,
  createOutputOption,
  createReportOption,
  formatExamplesHelp,
  SCENARIO_HELP,
  TIME_HELP,
} from '../options.ts';
import { checkOutputs, type OutputText, writeResult } from '../output.ts';
import { startProgress } from '../progress.ts';
import { openScenario, parseTimeOption } from '../scenario.ts';
import { getStyle, printCaveats, printNote } from '../terminal.ts';

export function defineCommand(command: Command): void {
  command
    .argument('<scenario>', SCENARIO_HELP)
    .option('--until <time>', `stop at this simulated time: ${TIME_HELP}`)
    .option('--reasons', "record each change of every pending job's Reason")
    .option('--passes', 'print how many scheduling passes were run and skipped')
    .option('--no-skipping', 'run every scheduling pass, with no optimization; slower, same result');
  addScenarioOptions(command)
    .addOption(createReportOption())
    .addOption(createFormatOption())
    .addOption(createOutputOption())
    .addHelpText(
      'after',
      formatExamplesHelp(
        'run cfca/example-1',
        'run cfca/example-1 --set qos.ga-1gpu.MaxTRESPerUser=gres/gpu=3',
        'run cfca/month --report month.html',
        'run cfca --trace jobs.csv.gz -o result.csv',
      ),
    )
    .action(executeRun);
}

interface RunOptions extends ScenarioOptions, ResultOptions {
  readonly until?: string;
  readonly reasons?: boolean;
  readonly report?: string;
  readonly passes?: boolean;
  readonly skipping: boolean;
}

async function executeRun(name: string, options: RunOptions): Promise<void> {
  const { scenario, outcome } = simulateScenario(openScenario(name, options), options);
  if (options.until === undefined && !outcome.settled)
    printNote(
      `stopped at ${formatScenarioDuration(outcome.until)}, as the run would never end; use --until to set the end`,
    );
  // CSV has no summary, so the header is computed only if it is used.
  let header: RunHeader | undefined;
  const getHeader = (): RunHeader => (header ??= createRunHeader(scenario, outcome));
  if (options.report !== undefined) {
    const { computeRunReport } = await import('../../api/run-report.ts');
    const { writeRunReport } = await import('../run-report.ts');
    await writeRunReport(options.report, name, computeRunReport(scenario, outcome, getHeader()), options);
  }
  await writeResult(await formatRun(scenario, outcome, options, getHeader), options);
  if (options.passes) printNote(formatPassCounts(outcome.passes));
}

/** The returned `scenario` also has the caveats from restoring a snapshot. */
function simulateScenario(scenario: Scenario, options: RunOptions): { scenario: Scenario; outcome: Outcome } {
  const until = parseTimeOption('--until', options.until, scenario);
  checkOutputs(options);
  const reasons =
    options.reasons || options.report !== undefined || (options.format === 'table' && canListAllJobs(scenario));
  const progress = startProgress('jobs submitted');
  try {
    const simulation = computeRun(scenario, {
      until,
      reasons,
      skipping: options.skipping,
      onProgress: (done, total) => progress.update(done, total),
    });
    return { scenario: simulation.scenario, outcome: simulation.outcome() };
  } finally {
    progress.stop();
  }
}

async function formatRun(
  scenario: Scenario,
  outcome: Outcome,
  options: RunOptions,
  getHeader: () => RunHeader,
): Promise<OutputText> {
  if (options.format === 'table') return renderRun(scenario, outcome, getHeader(), getStyle(options));
  const { formatRunCsv, formatRunJson } = await import('../../report/run-data.ts');
  if (options.format === 'json') return formatRunJson(scenario, outcome, getHeader());
  const caveats = listRunCaveats(scenario, outcome);
  printCaveats(caveats);
  if (outcome.refusedEvents.length > 0) printNote('Slurm rejected some of the events; the column `caveats` lists them');
  return formatRunCsv(scenario, outcome, caveats);
}

function formatPassCounts({ mainRun, mainSkipped, backfillRun, backfillSkipped }: PassCounts): string {
  const formatCounts = (run: number, skipped: number): string =>
    `${formatInteger(run)} run and ${formatInteger(skipped)} skipped`;
  return `main passes: ${formatCounts(mainRun, mainSkipped)}; backfill cycles: ${formatCounts(backfillRun, backfillSkipped)}`;
}
