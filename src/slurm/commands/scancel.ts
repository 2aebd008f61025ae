import type { Command, JobFilter } from '../../model/command.ts';
import type { JobRef } from '../../model/request.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { OptionReader, type OptionSyntax } from '../getopt.ts';
import { parseArray } from '../sbatch/array.ts';
import { parseJobRef } from '../sbatch/dependency.ts';
import { parseOptionSpec } from '../sbatch/option.ts';
import { formatNotModelled } from '../settings/table.ts';
import { checkSize } from '../size-limits.ts';
import type { CommandContext } from './context.ts';

/** Parses `5,6`, `5_2` or `5_[1-3,7]`. */
export function parseJobList(text: string): JobRef[] {
  let taskCount = 0;
  return (text.match(/[^,[]+(?:\[[^\]]*\])?|\[/g) ?? ['']).flatMap((item) => {
    const [, id, tasks] = /^(\d+)_(\[.*\]|\d+-\d+)$/.exec(item) ?? [];
    if (id === undefined) return parseJobRef(item);
    const indices = parseArray(tasks).tasks;
    taskCount += indices.length;
    checkSize('listedJobs', taskCount);
    const array = parseJobRef(id);
    return indices.map((task) => ({ id: array.id, task }));
  });
}

interface ScancelOption extends OptionSyntax {
  /** Returns the option's job filter, or the name of the unmodelled feature that it uses. */
  readonly read?: (value: string, context: CommandContext) => JobFilter | string;
}

function readState(text: string): JobFilter | string {
  if (/^(?:pd|pending)$/i.test(text)) return { state: 'PENDING' };
  if (/^(?:r|running)$/i.test(text)) return { state: 'RUNNING' };
  if (/^(?:s|suspended)$/i.test(text)) return { state: 'SUSPENDED' };
  throw new BadValue(`--state: expected PENDING, RUNNING or SUSPENDED, got ${quoteInput(text)}`);
}

function createFilterOption(short: string | undefined, name: string, read: ScancelOption['read']): ScancelOption {
  return { short, name, value: 'required', read };
}

const parseSyntax: (spec: string) => OptionSyntax = parseOptionSpec;

const OPTIONS: readonly ScancelOption[] = [
  createFilterOption('A', 'account', (value, context) => ({
    account: context.requireName('account', value.toLowerCase()),
  })),
  createFilterOption('n', 'name', (name) => ({ name })),
  createFilterOption(undefined, 'jobname', (name) => ({ name })),
  createFilterOption('p', 'partition', (value, context) => ({ partition: context.requireName('partition', value) })),
  createFilterOption('q', 'qos', (value, context) => ({ qos: context.requireName('QOS', value.toLowerCase()) })),
  createFilterOption('t', 'state', readState),
  createFilterOption('u', 'user', (value, context) => ({ user: context.declareUser(value) })),
  createFilterOption('s', 'signal', (value) =>
    /^(?:9|(?:sig)?kill)$/i.test(value) ? {} : "a job's response to a signal",
  ),
  createFilterOption('R', 'reservation', () => 'cancelling by reservation'),
  createFilterOption('w', 'nodelist', () => 'cancelling by node'),
  createFilterOption(undefined, 'wckey', () => 'cancelling by wckey'),
  { name: 'me', value: 'none', read: (_, { caller }) => ({ user: caller }) },
  createFilterOption(undefined, 'sibling', () => 'cancelling in a federation'),
  { short: 'i', name: 'interactive', value: 'none', read: () => 'a confirmation for each job' },
  // A scenario has one cluster, which is assumed to be the one named.
  ...['M|clusters=', 'cluster='].map(parseSyntax),
  // Inert: they select the processes to signal, features that have their own caveat (burst buffers), scrontab jobs, the
  // message path, or what is recorded and printed.
  ...'b|batch f|full H|hurry c|cron ctld admin-comment= Q|quiet v|verbose'.split(' ').map(parseSyntax),
];

export function readScancel(args: readonly string[], context: CommandContext): Command[] {
  let jobFilter: JobFilter = {};
  const jobLists: string[] = [];
  for (const argument of new OptionReader(OPTIONS).read(args)) {
    if (argument.option === undefined) {
      jobLists.push(argument.operand);
      continue;
    }
    const filterOrFeature = argument.option.read?.(argument.value ?? '', context);
    if (typeof filterOrFeature === 'string') {
      context.reportCaveat(formatNotModelled(filterOrFeature));
      return [];
    }
    jobFilter = { ...jobFilter, ...filterOrFeature };
  }
  if (jobLists.length > 0) jobFilter = { ...jobFilter, jobs: parseJobList(jobLists.join(',')) };
  if (Object.keys(jobFilter).length === 0)
    throw new BadValue('scancel requires a job ID or a filter', 'give job IDs, or a filter like -u alice');
  return [{ kind: 'cancel', filter: jobFilter }];
}
