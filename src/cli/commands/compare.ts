import { type Command, Option } from 'commander';
import { planComparison } from '../../api/compare.ts';
import { PolicyLoader } from '../../api/policy-loader.ts';
import { renderComparePage } from '../../report/html/compare-page.ts';
import { formatJsonDocument } from '../../report/json.ts';
import { renderComparison } from '../../report/study/compare-text.ts';
import { formatComparisonCsv, listQualifications } from '../../report/study/csv.ts';
import type { Comparison, Contrast, Policy } from '../../study/compare.ts';
import { formatInvocation } from '../command-line.ts';
import { EXIT_STATUS } from '../failure.ts';
import { addScenarioOptions, formatExamplesHelp, SCENARIO_HELP } from '../options.ts';
import { checkOutputs, type OutputText, writeFileAtomically, writeResult } from '../output.ts';
import { FILE_SOURCE, toApiOptions } from '../scenario.ts';
import type { StudyCommandOptions } from '../study/options.ts';
import { addStudyOptions, toStudyOptions } from '../study/options.ts';
import { runStudyTasks } from '../study/pool.ts';
import { getStyle, printNote } from '../terminal.ts';
import { UsageError } from '../usage-error.ts';

/** The conclusions that fail the command, by the value of `--fail-on`. */
const FAILING_CONCLUSIONS: Readonly<Record<string, readonly Contrast['conclusion'][]>> = {
  worse: ['worse', 'loses-jobs'],
  'trade-off': ['worse', 'loses-jobs', 'trade-off'],
  undetermined: ['worse', 'loses-jobs', 'trade-off', 'undetermined'],
};

export function defineCommand(command: Command): void {
  command
    .description(
      'Simulates the same jobs under each policy, and reports who gains, who loses and what is not significant. ' +
        'With one scenario, --set defines the alternative policy; with several, it applies to them all.',
    )
    .argument('<baseline>', SCENARIO_HELP)
    .argument('[policies...]', 'scenarios to compare with the baseline')
    .addOption(
      new Option(
        '--fail-on <conclusion>',
        'exit with 1 if a policy is at least this bad; worse includes a loss of jobs',
      ).choices(Object.keys(FAILING_CONCLUSIONS)),
    );
  addStudyOptions(addScenarioOptions(command))
    .addHelpText(
      'after',
      formatExamplesHelp(
        'compare cfca/month --set qos.ga-4gpu.MaxTRESPerUser=gres/gpu=6',
        'compare today.yaml proposal.yaml --seeds 100 --report proposal.html',
      ),
    )
    .action(executeCompare);
}

function openPolicies(baseline: string, alternatives: readonly string[], options: StudyCommandOptions): Policy[] {
  const { set = [] } = options;
  if (alternatives.length === 0 && set.length === 0) {
    throw new UsageError('there is nothing to compare', 'name a second scenario, or change a setting with --set');
  }
  const loader = new PolicyLoader(baseline, toApiOptions(options), FILE_SOURCE);
  const openPolicy = (name: string, settings: readonly string[]): Policy => ({
    name,
    scenario: loader.load(name, settings),
    title: loader.getTitle(name),
  });
  if (alternatives.length > 0) return [baseline, ...alternatives].map((name) => openPolicy(name, set));
  return [openPolicy(baseline, []), { name: set.join(' '), scenario: loader.load(baseline, set) }];
}

async function executeCompare(
  baseline: string,
  alternatives: readonly string[],
  options: StudyCommandOptions & { readonly failOn?: string },
): Promise<void> {
  const { study, summarize } = planComparison(openPolicies(baseline, alternatives, options), toStudyOptions(options));
  checkOutputs(options);
  await runStudyTasks(study, study.listTasks(), options.threads);
  const comparison = summarize();
  if (options.failOn !== undefined) applyFailOn(comparison, options.failOn);
  if (options.report !== undefined)
    await writeFileAtomically(options.report, renderComparePage(comparison, formatInvocation()));
  await writeResult(formatComparisonOutput(comparison, options), options);
}

function applyFailOn({ contrasts }: Comparison, failOn: string): void {
  for (const { policy, conclusion } of contrasts) {
    const hasFailed = FAILING_CONCLUSIONS[failOn].includes(conclusion);
    if (hasFailed) process.exitCode = EXIT_STATUS.checkFailed;
    else if (conclusion === 'undetermined')
      printNote(`${policy} has no verdict, so it does not fail; --fail-on undetermined fails then too`);
  }
}

function formatComparisonOutput(comparison: Comparison, options: StudyCommandOptions): OutputText {
  if (options.format === 'table') return renderComparison(comparison, getStyle(options));
  if (options.format === 'json') return formatJsonDocument(comparison);
  for (const text of listQualifications(comparison)) printNote(text);
  return formatComparisonCsv(comparison);
}
