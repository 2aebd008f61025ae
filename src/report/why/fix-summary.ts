// The summary of a fix: its actions, changes, costs and deadline.

import type { Cost, Fix, Quantity } from '../../explain/fixes/fix.ts';
import type { JobExplanation } from '../../explain/job-explanation.ts';
import type { Command } from '../../model/command.ts';
import { isMigType } from '../../model/gres-names.ts';
import { computeMinNodeCount } from '../../model/quantities.ts';
import type { JobRef } from '../../model/request.ts';
import type { Scenario } from '../../model/scenario.ts';
import { formatJobList } from '../../slurm/commands/format.ts';
import { formatIndices } from '../../slurm/hostlist.ts';
import { formatScenarioDuration } from '../../slurm/scenario-time.ts';
import { formatCount, formatInteger, formatList, formatRoundedDuration } from '../format.ts';
import { formatSubmission, listOptionChanges, type OptionChange } from './fix-commands.ts';
import { capitalize, formatMemorySize, formatTimeLimitMin, ScenarioFormatter } from './formatters.ts';

interface SummaryContext {
  readonly fix: Fix;
  readonly explanation: JobExplanation;
  readonly formatter: ScenarioFormatter;
}

function formatJobs(jobs: readonly JobRef[], maxItems?: number): string {
  return `job${jobs.length === 1 ? '' : 's'} ${formatList(formatJobList(jobs), 'and', maxItems)}`;
}

function formatOptionChange({ name, from, to }: OptionChange, { fix: { after, submission } }: SummaryContext): string {
  if (name === 'begin' && submission === undefined) return 'let it start before its --begin time';
  if (to === undefined) return `remove ${from}`;
  if (name === 'partition') return `use partition ${after.partitions}`;
  if (name === 'qos') return `use QOS ${after.qos}`;
  if (name === 'account') return `charge account ${after.account}`;
  if (name === 'time') return `set the time limit to ${formatTimeLimitMin(after.timeLimitMin ?? 0)}`;
  if (name === 'job-name') return `rename it to ${after.name}`;
  return from === undefined ? `use ${to}` : `use ${to} instead of ${from}`;
}

function formatLimitChanges(changes: object): string {
  const names = Object.keys(changes);
  return `${names.some((name) => name.startsWith('Min')) ? 'relax' : 'raise'} ${formatList(names)}`;
}

function formatAction(command: Command, { fix, explanation, formatter }: SummaryContext): string {
  const jobs = 'filter' in command ? (command.filter.jobs ?? []) : [];
  switch (command.kind) {
    case 'release':
      return `release ${formatJobs(jobs)}`;
    case 'cancel':
      return fix.editedJobs[0]?.id === jobs[0].id ? '' : `cancel your ${formatJobs(jobs)}`;
    case 'update-job':
      if (command.changes.priority !== undefined) return 'put the job first in the queue';
      return command.changes.arrayThrottle === 0 ? `let all tasks of array ${jobs[0].id} run at once` : '';
    case 'update-nodes':
      return `put ${formatter.formatNodes(command.nodes)} back in service`;
    case 'update-partition':
      return `change ${formatList(Object.keys(command.changes))} of partition ${command.name}`;
    case 'update-reservation': {
      const names = command.amendments?.map(({ field, add }) => `${field === 'Users' ? 'user' : 'account'} ${add}`);
      return `admit ${formatList(names ?? [])} to reservation ${command.name}`;
    }
    case 'modify-qos':
      return `${formatLimitChanges(command.changes)} of QOS ${command.names}`;
    case 'modify-account':
      return `${formatLimitChanges(command.changes)} for all users of account ${command.names}`;
    case 'modify-association':
      return command.amendments === undefined
        ? `${formatLimitChanges(command.changes)} for ${explanation.spec.user} in account ${command.account}`
        : `let ${explanation.spec.user} use QOS ${command.amendments[0].add} in account ${command.account}`;
    case 'add-association':
      return `add ${command.user} to account ${command.association.Account}`;
    default:
      return '';
  }
}

function listEditClauses(context: SummaryContext): string[] {
  const { before, after, editedJobs } = context.fix;
  // A resubmission implies the changes to --array and --hold.
  const isImplied = ({ name }: OptionChange): boolean => editedJobs.length > 0 && (name === 'array' || name === 'hold');
  return listOptionChanges(before, after, context.formatter.scenario)
    .filter((change) => !isImplied(change))
    .map((change) => formatOptionChange(change, context));
}

/** Formats the first sentence, which names every changed option and every command. */
function formatActions(context: SummaryContext): string {
  const { fix, formatter } = context;
  const { before, after, editedJobs, submission, prerequisite, alternatives, notBefore } = fix;
  if (notBefore !== undefined)
    return `Submit it at ${formatter.formatTime(notBefore)} or later, when enough jobs have left the queue.`;
  const edits = listEditClauses(context);
  const actions = fix.commands.map((command) => formatAction(command, context)).filter(Boolean);
  const isReleased = editedJobs.length > 0 && before.hold && !after.hold;
  const clauses =
    submission && fix.by === 'admin' ? actions : [...actions, ...(isReleased ? ['release it'] : []), ...edits];
  const text = `${formatList(clauses, 'and', Infinity)}${alternatives ? ` (or ${formatList(alternatives, 'or')})` : ''}`;
  if (prerequisite !== undefined && editedJobs.length > 0)
    return `For ${formatJobs(editedJobs)}, which it waits for, ${text}.`;
  if (prerequisite !== undefined) return `${capitalize(text)}. This job waits for ${formatJobs([prerequisite.ref])}.`;
  if (editedJobs.length > 1)
    return `For the ${formatCount(editedJobs.length, 'waiting task')} of array ${editedJobs[0].id}, ${text}.`;
  return `${capitalize(text)}.`;
}

const QUANTITY_FORMATTERS: Record<Quantity, (from: number, to: number) => string> = {
  tasks: (from, to) => `${formatCount(to, 'task')} instead of ${formatInteger(from)}`,
  nodes: (from, to) => `${formatCount(to, 'node')} instead of ${formatInteger(from)}`,
  cpus: (from, to) => `${formatCount(to, 'CPU')} instead of ${formatInteger(from)}`,
  gpus: (from, to) => `${formatCount(to, 'GPU')} instead of ${formatInteger(from)}`,
  gpuShares: (from, to) => `${formatCount(to, 'GPU share')} instead of ${formatInteger(from)}`,
  memoryMiB: (from, to) => `${formatMemorySize(to)} of memory instead of ${formatMemorySize(from)}`,
  timeLimitMin: (from, to) => `a time limit of ${formatTimeLimitMin(to)} instead of ${formatTimeLimitMin(from)}`,
};

function listChangeSentences({ fix }: SummaryContext): string[] {
  const { changes, edit, before, after, concurrency, editedJobs, prerequisite } = fix;
  const isTimeEdited = edit?.request?.timeLimitMin !== undefined;
  const amounts = changes
    .filter(({ quantity }) => quantity !== 'timeLimitMin' || !isTimeEdited)
    .map(({ quantity, from, to }) => QUANTITY_FORMATTERS[quantity](from, to));
  const isSeveralTasks = after.array !== undefined && editedJobs.length !== 1;
  const subject = isSeveralTasks ? 'Each task' : prerequisite ? 'That job' : 'The job';
  const hasChanged = (name: Quantity): boolean => changes.some(({ quantity }) => quantity === name);
  const isPerNode = hasChanged('gpus') && after.resources.gres && computeMinNodeCount(before.resources) > 1;
  const hasMemoryOption = (resources: object = {}): boolean =>
    Object.keys(resources).some((field) => field.startsWith('memory'));
  const isMemoryReduced =
    changes.some(({ quantity, from, to }) => quantity === 'memoryMiB' && to < from) ||
    !hasMemoryOption(before.resources);
  const keptTasks = new Set(after.array?.tasks);
  const omittedTasks = editedJobs.length > 0 ? [] : (before.array?.tasks.filter((task) => !keptTasks.has(task)) ?? []);
  return [
    concurrency &&
      `${formatInteger(concurrency.to)} tasks then run at once instead of ${formatInteger(concurrency.from)}.`,
    amounts.length > 0 &&
      `${subject} gets ${formatList(amounts, 'and', Infinity)}${isPerNode ? ' (--gres is per node)' : ''}.`,
    isTimeEdited && `${subject} is killed at that limit.`,
    hasMemoryOption(edit?.resources) && isMemoryReduced && 'It can be killed if it uses more memory.',
    omittedTasks.length > 0 &&
      `That leaves out ${formatCount(omittedTasks.length, 'task')} (${formatIndices(omittedTasks)}).`,
  ].filter((sentence) => typeof sentence === 'string');
}

/** How many jobs are named, of those that a fix changes for good. */
const MAX_CHANGED_JOB_COUNT = 30;

function formatCost(cost: Cost): string {
  switch (cost.kind) {
    case 'times-out':
      return `It needs ${formatScenarioDuration(cost.runtimeSec)}, so it would be stopped before it is done.`;
    case 'exhausts-budget':
      return `A budget runs out after ${formatRoundedDuration(cost.elapsedSec)}, which kills the job.`;
    case 'loses-work':
      return `${capitalize(formatJobs([cost.job]))} loses the ${formatRoundedDuration(cost.elapsedSec)} that it will have run.`;
    case 'breaks-dependants':
      return `The dependency of ${formatJobs(cost.jobs, MAX_CHANGED_JOB_COUNT)} can then never be satisfied.`;
    case 'releases-dependants':
      return `That changes the order: ${formatJobs(cost.jobs)} no longer wait${cost.jobs.length === 1 ? 's' : ''} for it.`;
    case 'skips-dependency':
      return cost.hasEnded
        ? `It then runs whatever the result of ${formatJobs(cost.jobs)} was. If that result is needed and missing, run ${formatJobs(cost.jobs)} again and depend on the new id instead.`
        : `That changes the order: it no longer waits for ${formatJobs(cost.jobs)}.`;
    case 'other-gpus': {
      const previous = cost.previousTypes.length > 0 ? ` instead of ${formatList(cost.previousTypes, 'or')}` : '';
      const slices = cost.types.filter(isMigType);
      const warning = slices.length > 0 ? ` ${formatList(slices, 'or')} is a MIG slice, only a part of a GPU.` : '';
      return `It ${cost.isCertain ? 'gets' : 'may get'} ${formatList(cost.types, 'or')} GPUs${previous}.${warning}`;
    }
    case 'resets-time-limits':
      return `Slurm then sets the time limit of ${formatJobs(cost.jobs, MAX_CHANGED_JOB_COUNT)} from MaxWall${cost.isCertain ? '' : ', unless the user chose it with --time'}.`;
    case 'shares-cores':
      return 'Other jobs can then run on the same cores (OverSubscribe), which slows it down.';
    case 'preemptible':
      return 'Other jobs can then preempt it.';
    case 'billing':
      return `It is billed at ${Number(cost.factor.toFixed(1))} times the rate.`;
    case 'preempts':
      return `It preempts ${formatJobs(cost.jobs)}.`;
    case 'delays':
      return `It delays ${formatJobs(cost.jobs)} by ${cost.jobs.length > 1 ? 'up to ' : ''}${formatRoundedDuration(cost.longestSec)}.`;
  }
}

/** Formats the scope and preconditions of an administrator's command. */
function formatScope(command: Command, { explanation }: SummaryContext): string {
  switch (command.kind) {
    case 'modify-qos':
      return 'A QOS is shared: this applies to all its users, on all clusters of the accounting database.';
    case 'update-partition':
      return 'This applies to all its users, until slurm.conf is read again.';
    case 'update-nodes': {
      const reasons = explanation.blockers.flatMap((blocker) =>
        blocker.cause === 'nodes-unavailable' ? blocker.nodeReasons : [],
      );
      return `Do so only when the cause${reasons.length > 0 ? ` (${formatList(reasons)})` : ''} is resolved: the command repairs nothing.`;
    }
    default:
      return '';
  }
}

function formatResubmission(context: SummaryContext): string[] {
  const { fix, formatter } = context;
  const { submission, editedJobs, after } = fix;
  if (submission === undefined) return [];
  if (fix.by === 'admin') {
    const edits = listOptionChanges(fix.before, after, formatter.scenario).flatMap(({ to }) => to ?? []);
    return [`You then submit the job${edits.length > 0 ? ` with ${edits.join(' ')}` : ''}.`];
  }
  if (editedJobs.length === 0) return [];
  const effect = after.array
    ? `${capitalize(formatJobs(editedJobs))} ${editedJobs.length === 1 ? 'is' : 'are'} resubmitted as a new array, with its own SLURM_ARRAY_JOB_ID and SLURM_ARRAY_TASK_COUNT.`
    : `${capitalize(formatJobs(editedJobs))} is resubmitted, so it gets a new id and loses its age in the queue.`;
  const reminder = 'Submit from the same directory, with any other options that you gave.';
  return formatter.scenario.snapshot === undefined ? [effect] : [effect, reminder];
}

function formatDeadline({ fix: { deadline, at }, formatter }: SummaryContext): string {
  if (deadline === undefined) return '';
  return deadline <= at
    ? `Do this at once, by ${formatter.formatTime(deadline)}.`
    : `Do this by ${formatter.formatTime(deadline)} (within ${formatter.formatTimeUntil(deadline)}).`;
}

export function formatFixSummary(fix: Fix, explanation: JobExplanation, scenario: Scenario): string {
  const context = { fix, explanation, formatter: new ScenarioFormatter(scenario, explanation.at) };
  const removals = fix.submission
    ? formatSubmission(explanation.spec.request, fix.submission.spec.request, scenario).scriptRemovals
    : [];
  const sentences = [
    removals.length > 0 ? `First remove ${formatList(removals)} from the script, if it is there.` : '',
    formatActions(context),
    ...fix.commands.map((command) => formatScope(command, context)),
    ...listChangeSentences(context),
    ...formatResubmission(context),
    ...fix.costs.map(formatCost),
    ...fix.caveats.map(({ setting, message }) => `Slurm may decide otherwise (${setting}: ${message}).`),
    formatDeadline(context),
  ];
  return [...new Set(sentences.filter(Boolean))].join(' ');
}
