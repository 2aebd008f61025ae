// Every command, in every format and through the library, relative to a plain `run` of the same input at two sizes.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { BenchmarkCase } from '../benchmark-case.ts';
import { SLURMSIM_PATH } from '../measure.ts';
import { createCampusWorkload, createTrainingWorkload, type WorkloadWriter, writeJobScript } from '../workloads.ts';

interface Input {
  readonly name: string;
  readonly createWorkload: (name: string, scale: number) => WorkloadWriter;
  /** Late in the run, when jobs are pending. */
  readonly getQueryTime: (scale: number) => string;
}

const INPUTS: readonly Input[] = [
  { name: 'wide', createWorkload: createCampusWorkload, getQueryTime: () => '2d' },
  {
    name: 'long',
    createWorkload: (name, scale) =>
      createTrainingWorkload(name, { jobs: 4000 * scale, nodes: 64, users: 200, maxGpus: 64 }),
    getQueryTime: (scale) => `${40 * scale}d`,
  },
];

const expandFormats = (name: string, args: string, factor: number): [string, string, number][] => [
  [name, args, factor],
  [`${name} json`, `${args} --format json`, factor],
  [`${name} csv`, `${args} --format csv`, factor],
];

/** The arguments of `slurmsim`, and the maximum time relative to a plain `run` at the larger size. */
const COMMANDS: readonly (readonly [name: string, args: string, factor: number])[] = [
  ['run json', 'run INPUT --format json', 1.5],
  ['run csv', 'run INPUT --format csv', 1.5],
  ['run reasons', 'run INPUT --reasons', 3],
  ['run report', 'run INPUT --report DIRECTORY/run.html', 4],
  ...expandFormats('why one', 'why INPUT JOB --at AT', 3),
  ...expandFormats('why all', 'why INPUT --at AT', 3),
  ...expandFormats('why wait', 'why INPUT JOB', 3),
  ...expandFormats('why waits', 'why INPUT', 5),
  ...expandFormats('check', 'check INPUT SCRIPT --user u7 --at AT', 3),
  ...expandFormats('idle', 'idle INPUT --at AT', 1.5),
  ['lint', 'lint INPUT', 1],
  ['lint json', 'lint INPUT --format json', 1],
  ...[
    'squeue',
    'sinfo -N',
    'sacct -S now-999days',
    'sprio',
    'sshare -a',
    'scontrol show job',
    'scontrol show node',
  ].map((client) => [client.replace(/ -.*| show/, ''), `show INPUT --at AT -- ${client}`, 2] as const),
  ...expandFormats('compare', 'compare INPUT --set config.PriorityWeightAge=0 --report DIRECTORY/compare.html', 3),
  ...expandFormats('sweep', 'sweep INPUT --vary config.PriorityWeightAge=0,10000 --report DIRECTORY/sweep.html', 3),
];

const LIBRARY_MAX_RATIOS = { run: 1.5, why: 3, check: 3, idle: 1.5, lint: 1, show: 2, compare: 3 };

/** The ID of the pending job in the middle of the queue at time `at`. */
function findPendingJob(path: string, at: string): string {
  const args = [SLURMSIM_PATH, 'show', path, '--at', at, '--', 'squeue -h -t PD -o %F'];
  const ids = execFileSync(process.execPath, args, { encoding: 'utf8' }).trim().split('\n');
  return ids[ids.length >> 1];
}

function createCases({ name, createWorkload, getQueryTime }: Input, scale: number): BenchmarkCase[] {
  const input = `${name}-${scale}x`;
  let values: Record<string, string> | undefined;
  const substitutePlaceholders = (args: string, directory: string): string[] => {
    const path = values?.INPUT ?? createWorkload(input, scale)(directory);
    values ??= {
      INPUT: path,
      AT: getQueryTime(scale),
      JOB: findPendingJob(path, getQueryTime(scale)),
      SCRIPT: writeJobScript(directory),
    };
    return args
      .split(' ')
      .map((arg) => values?.[arg] ?? arg.replace(/^DIRECTORY(.*)/, (_, file) => join(directory, file)));
  };
  const createCase = (title: string, args: string, factor?: number): BenchmarkCase => ({
    name: `${input} ${title}`,
    prepareArgs: (directory) => substitutePlaceholders(args, directory),
    maxRatio: factor && scale > 1 ? { baseline: `${input} run`, factor } : undefined,
    isHeavy: scale > 1,
  });
  return [
    createCase('run', 'run INPUT'),
    ...COMMANDS.map((command) => createCase(...command)),
    ...Object.entries(LIBRARY_MAX_RATIOS).map(([call, factor]) => ({
      ...createCase(`library ${call}`, `${call} INPUT AT JOB`, factor),
      program: 'bench/library.js',
    })),
  ];
}

export const ALL_COMMAND_CASES: readonly BenchmarkCase[] = INPUTS.flatMap((input) =>
  [1, 10].flatMap((scale) => createCases(input, scale)),
);
