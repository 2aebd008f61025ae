import { createHash } from 'node:crypto';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { MAX_RUNS, type Study } from '../../api/study.ts';
import { planSweep } from '../../api/sweep.ts';
import { formatCount, formatInteger } from '../../report/format.ts';
import { renderSweepPage } from '../../report/html/sweep-page.ts';
import { formatJsonDocument } from '../../report/json.ts';
import { formatSweepCsv, listQualifications } from '../../report/study/csv.ts';
import { formatSweepDetails, formatSweepHeadline } from '../../report/study/study-messages.ts';
import { renderSweep } from '../../report/study/sweep-text.ts';
import { joinShellArgs } from '../../slurm/getopt.ts';
import type { PolicyRuns } from '../../study/policy-summary.ts';
import type { Sweep } from '../../study/sweep.ts';
import { readBundle } from '../bundle.ts';
import { formatInvocation, formatOptionArgs, type GivenOptions } from '../command-line.ts';
import {
  addScenarioOptions,
  collectValues,
  createIntegerParser,
  formatExamplesHelp,
  SCENARIO_HELP,
} from '../options.ts';
import { checkOutputs, type OutputText, writeFileAtomically, writeResult } from '../output.ts';
import { FILE_SOURCE, toApiOptions } from '../scenario.ts';
import { checkNoStandardInput, formatJobArrayScript, planJobArray } from '../study/job-array.ts';
import type { StudyCommandOptions } from '../study/options.ts';
import { addStudyOptions, toStudyOptions } from '../study/options.ts';
import { runStudyTasks } from '../study/pool.ts';
import { SavedRuns } from '../study/saved-runs.ts';
import { getStyle, printNote } from '../terminal.ts';

interface Shard {
  /** From 1. */
  readonly index: number;
  readonly count: number;
}

function parseShard(text: string): Shard {
  const [, index = 0, count = 0] = /^(\d{1,9})\/(\d{1,9})$/.exec(text)?.map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError('Expected a shard from 1/n to n/n, such as 2/8.');
}

/** The value of each option on the command line, by its long name. */
function listGivenOptions(command: Command): GivenOptions {
  const given = command.options.filter((option) => command.getOptionValueSource(option.attributeName()) === 'cli');
  return Object.fromEntries(given.map((option) => [option.name(), command.getOptionValue(option.attributeName())]));
}

export function defineCommand(command: Command): void {
  command
    .description(
      'Simulates every combination of the settings with every seed, and ranks them. ' +
        'Finished runs are saved as they end, so the same command resumes a sweep or merges its shards.',
    )
    .argument('<scenario>', SCENARIO_HELP)
    .option('--vary <path=a,b,c>', 'a setting and its values, the current one first; may be repeated', collectValues)
    .option(
      '--require <condition>',
      "rank only the settings that meet it: 'p95-wait<=2d', 'group:p95-wait<=baseline' or assertions; may be repeated",
      collectValues,
    )
    .option(
      '--runs <directory>',
      'save the runs in this directory, and keep them (default: slurmsim-runs, until the sweep is done)',
    )
    .addOption(
      new Option('--shard <i/n>', 'run and save only shard i of n')
        .argParser(parseShard)
        .conflicts(['output', 'report']),
    )
    .addOption(
      new Option('--sbatch <n>', 'print a job-array script that runs up to n shards')
        .argParser(createIntegerParser(1, MAX_RUNS))
        .conflicts('shard'),
    );
  addStudyOptions(addScenarioOptions(command))
    .addHelpText(
      'after',
      formatExamplesHelp(
        'sweep cfca/month --vary qos.ga-1gpu.MaxTRESPerUser=gres/gpu=2,3,4 --aim p95-wait',
        'sweep cfca/month --vary workload.scale=0.8,1,1.2 --vary config.PriorityWeightFairshare=10000,0 -o runs.csv',
        "sweep cfca/month --vary workload.scale=1,1.2,1.4 --require 'p95-wait<=2d'",
        'sweep cfca/month --vary config.PriorityWeightAge=0,1000,10000 --seeds 5000 --sbatch 20 | sbatch',
      ),
    )
    .action((name, options) => executeSweep(name, options, listGivenOptions(command)));
}

interface SweepOptions extends StudyCommandOptions {
  readonly vary?: readonly string[];
  readonly require?: readonly string[];
  readonly runs?: string;
  readonly shard?: Shard;
  readonly sbatch?: number;
}

const DEFAULT_RUNS_DIRECTORY = 'slurmsim-runs';

function computeFingerprint(inputs: readonly string[]): string {
  const hash = createHash('sha256').update(readBundle());
  for (const text of inputs) hash.update(`${text}\0`);
  return hash.digest('hex').slice(0, 16);
}

/** Runs the tasks of this shard that are not saved. Returns whether `saved` has runs that the study does not use. */
async function runMissingTasks(study: Study, saved: SavedRuns, options: SweepOptions): Promise<boolean> {
  const { index, count: shardCount } = options.shard ?? { index: 1, count: 1 };
  let hasUnusedRuns = false;
  for (const run of saved.read()) {
    if (study.includes(run)) study.record(run, run.result);
    else hasUnusedRuns = true;
  }
  const shardTasks = study.listTasks().filter((_, taskIndex) => taskIndex % shardCount === index - 1);
  const tasks = shardTasks.filter((task) => !study.hasResult(task));
  if (tasks.length < shardTasks.length)
    printNote(
      `${formatInteger(shardTasks.length - tasks.length)} of ${formatCount(shardTasks.length, 'run')} found in ${saved.directory}`,
    );
  await runStudyTasks(study, tasks, options.threads, (task, result) => saved.add({ ...task, result }));
  return hasUnusedRuns;
}

async function executeSweep(name: string, options: SweepOptions, given: GivenOptions): Promise<void> {
  const { runs, shard, sbatch } = options;
  if (sbatch !== undefined) checkNoStandardInput([name, options.trace]);
  const apiOptions = {
    ...toApiOptions(options),
    ...toStudyOptions(options),
    vary: options.vary,
    require: options.require,
  };
  const { study, inputs, summarize } = planSweep(name, apiOptions, FILE_SOURCE);
  checkOutputs(options);
  const listArgs = (...omitted: string[]): string[] => [
    'sweep',
    name,
    ...formatOptionArgs(Object.fromEntries(Object.entries(given).filter(([option]) => !omitted.includes(option)))),
  ];
  // With --sbatch, -o, --force and --threads apply to the script.
  const scriptOptions = ['sbatch', 'shard', 'output', 'force', 'threads'];
  const mergeCommand = joinShellArgs(['slurmsim', ...listArgs(...scriptOptions)]);
  if (sbatch !== undefined) {
    const array = planJobArray(sbatch, study.policies.length * study.design.seeds, study.baseline, options.threads);
    if (array.taskCount < sbatch)
      printNote(
        `the array has ${formatCount(array.taskCount, 'task')}: at most one for each run, and no more than the default MaxArraySize allows`,
      );
    printNote(`when the array has ended, this merges its runs and repeats any that are missing: ${mergeCommand}`);
    return writeResult(formatJobArrayScript(listArgs(...scriptOptions, 'report'), array), options);
  }
  const saved = new SavedRuns(runs ?? DEFAULT_RUNS_DIRECTORY, computeFingerprint(inputs), shard?.index);
  const hasUnusedRuns = await runMissingTasks(study, saved, options);
  if (shard)
    return printNote(
      `shard ${shard.index}/${shard.count} is saved in ${saved.directory}; to merge the shards: ${mergeCommand}`,
    );
  const result = summarize();
  if (options.report !== undefined)
    await writeFileAtomically(options.report, renderSweepPage(result, formatInvocation()));
  await writeResult(formatSweepOutput(result, study.policies, options), options);
  if (runs === undefined && !hasUnusedRuns) saved.discardUnlessSharded();
}

function formatSweepOutput(result: Sweep, policies: readonly PolicyRuns[], options: SweepOptions): OutputText {
  if (options.format === 'table') return renderSweep(result, getStyle(options));
  if (options.format === 'json') return formatJsonDocument(result);
  if (result.withheld.length === 0) printNote(`${formatSweepHeadline(result)} ${formatSweepDetails(result)}`);
  for (const text of listQualifications(result)) printNote(text);
  return formatSweepCsv(result, policies);
}
