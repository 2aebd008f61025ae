import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { reportFailure } from './failure.ts';
import { formatExamplesHelp, resolveOutputOptions } from './options.ts';
import { addForceOption, setOverwritePolicy } from './overwrite-policy.ts';
import { printToStderr, printToStdout } from './terminal.ts';

interface CommandEntry {
  /** For the list in `--help`. A command without one is hidden. */
  readonly summary?: string;
  readonly load: () => Promise<{ defineCommand(command: Command): void }>;
}

/** In the order of `--help`. */
export const COMMANDS: Readonly<Record<string, CommandEntry>> = {
  init: { summary: 'write a short, commented scenario to start from', load: () => import('./commands/init.ts') },
  run: {
    summary: "simulate a scenario: each job's start, end and GPUs, then wait times and utilization",
    load: () => import('./commands/run.ts'),
  },
  why: {
    summary: 'explain why a job is pending, when it will start, and what would start it sooner',
    load: () => import('./commands/why.ts'),
  },
  check: {
    summary: 'test a job script before sbatch: whether it is accepted, and when and where it would start',
    load: () => import('./commands/check.ts'),
  },
  idle: {
    summary: 'explain why each free GPU is unused while jobs are pending',
    load: () => import('./commands/idle.ts'),
  },
  history: {
    summary: 'account for the waiting that a job log records, and find the limits and outages that the model lacks',
    load: () => import('./commands/history.ts'),
  },
  show: {
    summary: 'print the output of squeue, sinfo, sacct, sprio, sshare or scontrol show at a simulated time',
    load: () => import('./commands/show.ts'),
  },
  limits: {
    summary: 'print the limits that are in force in each partition, or what changes between two policies',
    load: () => import('./commands/limits.ts'),
  },
  test: {
    summary: "search for submissions that break the scenario's assertions; exits with 1 if there is one",
    load: () => import('./commands/test.ts'),
  },
  lint: {
    summary: 'find settings that do not have their apparent effect; exits with 1 if there is one',
    load: () => import('./commands/lint.ts'),
  },
  web: {
    summary: 'write one offline HTML page that shows the limits, checks a job script and explains pending jobs',
    load: () => import('./commands/web.ts'),
  },
  snapshot: {
    summary: 'save the current state of the live cluster as a scenario',
    load: () => import('./commands/snapshot.ts'),
  },
  import: {
    summary: "create a scenario from Slurm's files and saved output",
    load: () => import('./commands/import.ts'),
  },
  export: {
    summary: 'write the slurm.conf, gres.conf and sacctmgr script of a scenario',
    load: () => import('./commands/export.ts'),
  },
  compare: {
    summary: 'compare policies on the same jobs: who gains and who loses',
    load: () => import('./commands/compare.ts'),
  },
  sweep: { summary: 'rank a grid of settings, over many seeds', load: () => import('./commands/sweep.ts') },
  examples: {
    summary: 'list the bundled scenarios, or copy one to a file',
    load: () => import('./commands/examples.ts'),
  },
  schema: {
    summary: 'print the JSON Schema of scenarios, for completion in an editor',
    load: () => import('./commands/schema.ts'),
  },
  completion: {
    summary: "print a script that completes slurmsim's commands in a shell",
    load: () => import('./commands/completion.ts'),
  },
  complete: { load: () => import('./commands/complete.ts') },
};

/** Only the commands that `args` name are loaded, since start-up is most of a short run. */
export async function createProgram(args: readonly string[]): Promise<Command> {
  const program = new Command('slurmsim')
    .description("Simulates Slurm's partition limits and GPU quotas, decision for decision, and says why a job waits.")
    .version(manifest.version)
    .showHelpAfterError('(add --help for usage)')
    .configureHelp({ subcommandTerm: (command) => command.name(), minWidthToWrap: 20 })
    .configureOutput({ writeOut: (text) => void printToStdout([text]).catch(reportFailure), writeErr: printToStderr })
    .exitOverride()
    .hook('preAction', (_, command) => resolveOutputOptions(command))
    .hook('preAction', (_, command) => setOverwritePolicy(command))
    .addHelpText('after', formatExamplesHelp('examples', 'run cfca/example-1', 'why cfca/example-1 3', 'help sweep'));
  for (const [name, { summary, load }] of Object.entries(COMMANDS)) {
    const command = program.command(name, { hidden: summary === undefined }).summary(summary ?? '');
    if (!args.includes(name)) continue;
    (await load()).defineCommand(command);
    addForceOption(command);
  }
  return program;
}
