// `npm run bench -- --help`. To add cases, create a file in cases/ and list it in cases/index.ts.
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { collectValues, createIntegerParser } from '../src/cli/options.ts';
import { BENCHMARK_CASES } from './cases/index.ts';
import { createScenarioCases } from './cases/run.ts';
import { compareBuilds } from './compare-builds.ts';
import { compareOptimizations } from './optimizations.ts';
import { compareSkipping } from './skipping.ts';
import { timeAllCases } from './timing.ts';

interface Options {
  readonly only?: RegExp;
  readonly quick?: boolean;
  readonly list?: boolean;
  readonly runs: number;
  readonly peer?: readonly string[];
  readonly against?: string;
  readonly skipping?: boolean;
  readonly optimizations?: boolean;
  readonly days?: number;
  readonly until?: string;
  readonly write?: string;
}

/** npm runs scripts from the project root; INIT_CWD is the user's working directory. */
function resolveUserPath(path: string): string {
  return resolve(process.env.INIT_CWD ?? '.', path);
}

function listScenarioPaths(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path).filter((name) => /\.ya?ml$/.test(name));
  return names.sort().map((name) => join(path, name));
}

function runBenchmark(paths: readonly string[], options: Options): void {
  const isSelected = (name: string): boolean => options.only?.test(name) ?? true;
  const scenarioCases = paths.map(resolveUserPath).flatMap(listScenarioPaths).flatMap(createScenarioCases);
  const benchmarkCases = [...scenarioCases, ...BENCHMARK_CASES].filter(
    ({ name, isHeavy }) => isSelected(name) && !(isHeavy && options.quick),
  );
  if (options.list) {
    for (const { name } of benchmarkCases) console.log(name);
  } else if (options.write) {
    const directory = resolveUserPath(options.write);
    mkdirSync(directory, { recursive: true });
    for (const benchmarkCase of benchmarkCases)
      console.log(`${benchmarkCase.name}: slurmsim ${benchmarkCase.prepareArgs(directory).join(' ')}`);
  } else {
    const directory = mkdtempSync(join(tmpdir(), 'slurmsim-bench-'));
    process.on('exit', () => rmSync(directory, { recursive: true }));
    if (options.skipping) compareSkipping(benchmarkCases, directory, options.until);
    else if (options.optimizations) compareOptimizations(benchmarkCases, directory, options.days);
    else if (options.against) compareBuilds(benchmarkCases, directory, resolveUserPath(options.against), options.runs);
    else
      timeAllCases(
        { benchmarkCases, includesStartUp: isSelected('start-up'), peers: options.peer ?? [], runCount: options.runs },
        directory,
      );
  }
}

new Command('npm run bench --')
  .description(
    'Times slurmsim against targets scaled by a calibration loop. The exit status is 1 if a target is missed.',
  )
  .argument('[scenarios...]', 'scenario files, or directories of them, to time as well; their rows are given/NAME')
  .option('--only <pattern>', 'run only the rows whose names match this regular expression', (text) => new RegExp(text))
  .option('--quick', 'skip the heavy rows')
  .option('--list', 'print the names of the rows')
  .option('--runs <n>', 'number of runs per row; the median is reported', createIntegerParser(1), 3)
  .option('--peer <command>', "time another simulator's shell command in the same run; may be repeated", collectValues)
  .option('--against <checkout>', 'compare each row with its time in another built checkout')
  .option('--skipping', 'check that --no-skipping gives identical output, instead of timing')
  .option('--until <time>', 'with --skipping, stop each run at this simulated time')
  .option('--optimizations', 'measure what each optimization of the engine gains, instead of timing')
  .option('--days <n>', 'with --optimizations, simulate only this many days', createIntegerParser(1))
  .option('--write <directory>', 'write the generated inputs to this directory, instead of timing')
  .action(runBenchmark)
  .parse();
