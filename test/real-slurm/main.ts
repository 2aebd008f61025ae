// The developer's tool that tests slurmsim against real Slurm. See docs/real-slurm.md.
import { Command, InvalidArgumentError, Option } from 'commander';
import { EXTENSIONS } from './generator/extensions/extensions.ts';
import { runHistoryTest } from './history/run.ts';
import { runDifferentialTest } from './hunt.ts';
import { extendConformanceCases, saveConformanceCase } from './keep.ts';
import { runCluster, runLiveTest } from './live/run.ts';
import { installSuite } from './recorder/install.ts';
import { recordInSandbox, recordIsolated, runIsolated } from './recorder/record.ts';
import { getSuite } from './recorder/releases.ts';
import { DEFAULT_RELEASE, seconds } from './scenario.ts';
import { shrinkScenario } from './shrink.ts';
import { sweepOnSlurm } from './sweep.ts';

function requireNonNegativeInteger(value: number): number {
  if (!Number.isInteger(value) || value < 0) throw new InvalidArgumentError('');
  return value;
}

const parseCount = (text: string): number => requireNonNegativeInteger(Number(text));
const slurmOption = new Option(
  '--slurm <release>',
  '22.05, 24.11, 26.05, a Debian suite such as sid, or the directory of an installed Slurm',
);
const untilOption = new Option('--until <time>', 'stop this long after the start, such as 90m').argParser((text) =>
  requireNonNegativeInteger(seconds(text)),
);
const program = new Command('npm run -s real-slurm --');

program
  .command('install')
  .description('install Slurm and MariaDB, and rebuild the clock shim; the other commands install what they lack')
  .addOption(slurmOption)
  .action((options) => installSuite(getSuite(options.slurm ?? DEFAULT_RELEASE)));

program
  .command('record <scenario>')
  .description('run a scenario on real Slurm and print the recording')
  .addOption(slurmOption)
  .addOption(untilOption)
  .option('--log <file>', "copy slurmctld's log here")
  .option('--job-submit <file>', 'load this Lua script as the submit filter')
  .option('--slurmdbd <settings...>', 'add lines to slurmdbd.conf, such as PrivateData=accounts,users')
  .option('--exec <command>', "run a shell command instead of printing, with the stopped cluster's clients on PATH")
  .action((file, options) => {
    process.exitCode = recordIsolated(file, options, 'inherit').status ?? 1;
  });

program
  .command('hunt')
  .description('run random scenarios on real Slurm and on slurmsim, and compare')
  .addOption(slurmOption)
  .addOption(
    new Option('--shape <shape>', 'small: 2 to 9 nodes; production: 12 to 48')
      .choices(['small', 'production'])
      .default('small'),
  )
  .addOption(new Option('--with <features...>', 'add these features to each scenario').choices(Object.keys(EXTENSIONS)))
  .option('--from <seed>', 'the first seed', parseCount, 1)
  .option('--count <number>', 'how many scenarios', parseCount, 50)
  .option('--folder <path>', 'where scenarios and recordings are kept', '.real-slurm')
  .action((options) => {
    process.exitCode = runDifferentialTest(options) ? 0 : 1;
  });

program
  .command('live')
  .description('stop random clusters, run `why` and `check` as a user, apply a fix, and compare with what Slurm does')
  .addOption(slurmOption)
  .option('--from <seed>', 'the seed of the first cluster', parseCount, 1)
  .option('--count <number>', 'how many stops', parseCount, 20)
  .option('--directory <path>', 'where the evidence of each fault is kept', '.real-slurm/live')
  .action((options) => {
    process.exitCode = runLiveTest(options) ? 0 : 1;
  });

program
  .command('history')
  .description('run `history` on the accounting of random clusters, with the true model and with parts of it hidden')
  .option('--from <seed>', 'the first seed', parseCount, 1)
  .option('--count <number>', 'how many clusters', parseCount, 20)
  .option('--without <columns...>', "remove these columns from sacct's output, such as SubmitLine")
  .option('--directory <path>', 'where scenarios and recordings are kept', '.real-slurm/history')
  .action((options) => {
    process.exitCode = runHistoryTest(options) ? 0 : 1;
  });

program
  .command('shrink <scenario>')
  .description('minimize a scenario on which slurmsim differs, into NAME.small.yaml')
  .addOption(slurmOption)
  .addOption(untilOption)
  .option('--budget <number>', 'the most recordings to spend', parseCount, 40)
  .action(shrinkScenario);

program
  .command('keep <scenario> <name>')
  .description('record a scenario on 24.11 and 26.05, or only on --slurm, as a case in test/conformance')
  .addOption(slurmOption)
  .addOption(untilOption)
  .action(saveConformanceCase);

program
  .command('extend <slurm> <names...>')
  .description('record existing cases of test/conformance on a further release')
  .action(extendConformanceCases);

program
  .command('sweep')
  .description('run a sweep as a job array on the ordinary clock, kill a task, and compare with a local sweep')
  .addOption(slurmOption)
  .action((options) => {
    process.exitCode =
      runIsolated(options.slurm ?? DEFAULT_RELEASE, (root) => ['sweep-in', root], 'inherit').status ?? 1;
  });

program.command('sweep-in <root>', { hidden: true }).action(sweepOnSlurm);
program.command('live-in <task>', { hidden: true }).action((task) => runCluster(JSON.parse(task)));
program.command('record-in <task>', { hidden: true }).action((task) => recordInSandbox(JSON.parse(task)));

try {
  program.parse();
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 2;
}
