// Options that `compare` and `sweep` share.

import { type Command, Option } from 'commander';
import { MAX_RUNS, type StudyPlanOptions } from '../../api/study.ts';
import { parseScenarioDuration } from '../../slurm/scenario-time.ts';
import { AIMS, type Aim, DEFAULT_AIM } from '../../study/metrics.ts';
import {
  createFormatOption,
  createIntegerParser,
  createOutputOption,
  createReportOption,
  type ResultOptions,
  type ScenarioOptions,
} from '../options.ts';
import { printNote } from '../terminal.ts';

const MAX_THREADS = 1024;

export interface StudyCommandOptions extends ScenarioOptions, ResultOptions {
  readonly aim: Aim;
  readonly seeds?: number;
  readonly warmUp?: string;
  readonly threads?: number;
  readonly report?: string;
}

export function addStudyOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--aim <aim>', 'the metric that the verdict is based on')
        .choices(Object.keys(AIMS))
        .default(DEFAULT_AIM),
    )
    .option(
      '--seeds <n>',
      'number of samples of the workload or trace (default: 30; a trace runs once, unchanged)',
      createIntegerParser(1, MAX_RUNS),
    )
    .option(
      '--warm-up <time>',
      'exclude jobs submitted in this first period from the metrics (default: a quarter of the time, up to 7d)',
    )
    .option('--threads <n>', 'number of parallel runs (default: one per core)', createIntegerParser(1, MAX_THREADS))
    .addOption(createReportOption())
    .addOption(createFormatOption())
    .addOption(createOutputOption());
}

export function toStudyOptions({ aim, seeds, warmUp }: StudyCommandOptions): StudyPlanOptions {
  return { aim, seeds, warmUpSec: warmUp === undefined ? undefined : parseScenarioDuration(warmUp), onNote: printNote };
}
