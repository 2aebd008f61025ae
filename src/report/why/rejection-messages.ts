// A message for each cause of a rejection. A cause without one is a type error.

import type { BlockerOf } from '../../explain/blocker.ts';
import { FILTER_SETTING, formatFilterLine } from '../../model/job-submit.ts';
import type { NamedEntity, OptionAmount, RejectionCauseOf, RejectionKind } from '../../model/rejection.ts';
import { formatSbatchErrorLines } from '../../slurm/error-messages.ts';
import { foldHostlist } from '../../slurm/hostlist.ts';
import { formatScenarioDuration } from '../../slurm/scenario-time.ts';
import { findClosestMatch } from '../../util/closest-match.ts';
import { formatCount, formatInteger, formatList } from '../format.ts';
import type { LabeledRow } from '../layout.ts';
import { formatSettingName } from '../setting-names.ts';
import { formatTerm } from './dependency-messages.ts';
import { STATE_PHRASES } from './eligibility-messages.ts';
import { formatJobName, formatQuantity, formatTimeLimitMin } from './formatters.ts';
import type { BlockerMessage, MessageContext } from './message-context.ts';
import { formatMismatch } from './mismatch-messages.ts';
import { formatViolation } from './partition-messages.ts';
import { formatRuleConditions } from './rule-messages.ts';
import { formatOptionList, formatTimeSetting } from './value-messages.ts';

/** The first string completes "Job 3 was refused: …". The optional second string explains Slurm's rule. */
type Message = string | readonly [because: string, explanation: string];

const ENTITY_NOUNS: Record<NamedEntity, string> = {
  partition: 'partition',
  account: 'account',
  qos: 'QOS',
  reservation: 'reservation',
  node: 'node',
  feature: 'node feature',
  gres: 'generic resource',
  license: 'licence',
};

const AMOUNT_NAMES: Record<OptionAmount['name'], (amount: number) => string> = {
  gpus: (amount) => `${formatCount(amount, 'GPU')} in all`,
  gpusPerNode: (amount) => `${formatCount(amount, 'GPU')} per node`,
  gpusPerTask: (amount) => `${formatCount(amount, 'GPU')} per task`,
  nodes: (amount) => formatCount(amount, 'node'),
  tasks: (amount) => formatCount(amount, 'task'),
  tasksPerNode: (amount) => `${formatCount(amount, 'task')} per node`,
  tasksPerGpu: (amount) => `${formatCount(amount, 'task')} per GPU`,
};

/** `2 GPUs per node (--gres=gpu:2)`. An amount that other options or a setting imply has no option of its own. */
function formatAmount({ name, amount }: OptionAmount, context: MessageContext): string {
  const { resources } = context.spec.request;
  const { gres, gpusPerNode, minNodes, maxNodes, nodeList } = resources;
  const options =
    name === 'gpusPerNode'
      ? { gres, gpusPerNode }
      : name === 'nodes'
        ? { minNodes, maxNodes, nodeList }
        : { [name]: resources[name] };
  const source = formatOptionList(options, context);
  return AMOUNT_NAMES[name](amount) + (source && ` (${source})`);
}

/** `its --time of 2h`, or the default time limit if `defaultSetting` is set. */
function formatTimeLimit(timeLimitMin: number, defaultSetting: string | undefined): string {
  return defaultSetting === undefined
    ? `its --time of ${formatTimeLimitMin(timeLimitMin)}`
    : `its default time limit (${formatTimeSetting(defaultSetting, timeLimitMin)})`;
}

const MESSAGES: {
  readonly [Kind in RejectionKind]: (cause: RejectionCauseOf<Kind>, context: MessageContext) => Message;
} = {
  'parse-error': ({ option }, { spec: { request } }) =>
    request.parseErrors?.[option]?.message ??
    request.sbatchErrors?.join(' ') ??
    `its ${option} option has invalid syntax`,
  'site-rule': (cause) => `the site's rule ${cause.rule} rejects ${formatRuleConditions(cause)}`,
  'unknown-name': ({ entity, names, option }) =>
    `there is no ${ENTITY_NOUNS[entity]} named ${formatList(names)} (--${option}${entity === 'gres' ? '; it is not in GresTypes' : ''})`,

  'gpu-and-shared-gres': ({ name }) => `it asks for both whole GPUs and gres/${name}, which Slurm cannot combine`,
  'gres-typed-and-untyped': ({ name, type }) =>
    `it asks for both ${name}:${type} and ${name} without a type, which Slurm cannot combine`,
  'amount-exceeds-amount': ({ amount, maximum }, context) =>
    `it asks for ${formatAmount(amount, context)}, but only for ${formatAmount(maximum, context)}`,
  'amount-not-multiple': ({ dividend, divisor }, context) =>
    `${formatAmount(dividend, context)} is not a multiple of ${formatAmount(divisor, context)}`,
  'quotient-mismatch': ({ dividend, divisor, stated }, context) =>
    `${formatAmount(dividend, context)} ÷ ${formatAmount(divisor, context)} makes ${AMOUNT_NAMES[stated.name](dividend.amount / divisor.amount)}, but it asks for ${formatAmount(stated, context)}`,
  'missing-count': ({ options, missing }, context) =>
    `it has ${formatOptionList(options, context)}, but ${missing === 'gpus' ? 'asks for no GPU' : 'no task count (--ntasks)'}`,
  'option-needs-cons-tres': ({ options }, context) => [
    `${formatOptionList(options, context)} needs select/cons_tres, and this cluster has SelectType=select/linear`,
    'select/linear allocates whole nodes, and takes GPU requests only per node, as with --gres.',
  ],
  'fewer-tasks-than-nodes': ({ limit, requested }) =>
    `it has ${formatCount(limit, 'task')} for ${formatCount(requested, 'node')}, and every node needs a task`,
  'node-required-and-excluded': ({ nodeNames }) =>
    `--nodelist requires ${foldHostlist(nodeNames)}, which --exclude rules out`,
  'negative-nice': ({ requested }) => `--nice=${requested} is below 0, and only an administrator may raise a priority`,
  'array-index': ({ limit, requested }) =>
    limit === 0
      ? 'it has --array, and MaxArraySize=0 disables job arrays'
      : `its highest --array index is ${requested}, and MaxArraySize=${limit} allows indices up to ${limit - 1}`,
  'array-step': ({ limit, requested }) =>
    `its --array has a step of ${requested}, and MaxArraySize=${limit} allows steps up to ${limit - 1}`,
  'array-task-count': ({ limit, requested }) =>
    `its --array has ${formatCount(requested, 'task')}, and max_array_tasks=${limit} in SchedulerParameters allows ${formatInteger(limit)}`,
  'max-job-count': ({ limit, used, requested, capacity }) => [
    `the cluster has ${formatCount(used, 'job record')} and this job adds ${formatInteger(requested)}, which makes ${formatInteger(used + requested)}; MaxJobCount=${limit} allows ${formatInteger(capacity)}`,
    'MaxJobCount is for the whole cluster, not a limit of yours. It counts every array task of every user, and ended jobs until MinJobAge purges them.',
  ],
  'license-count': ({ resource, limit, requested }) =>
    `it asks for ${formatQuantity(resource, requested)}, and the cluster has ${limit} (Licenses=${resource.slice('license/'.length)}:${limit})`,

  filter: ({ location, caller, messages }, { formatter }) => {
    const source = location ? formatFilterLine(location) : formatter.scenario.jobSubmit?.fileName;
    const call = caller ? `, reached from ${formatFilterLine(caller)}` : '';
    return `the site's submit filter rejects it (${source}${call})${messages.length > 0 ? `: "${messages[0]}"` : ''}`;
  },
  'filter-error': ({ error }) => `the site's submit filter fails with a Lua error: ${error}`,

  'het-job': ({ rule }) =>
    ({
      array: 'a heterogeneous job cannot be an array',
      backfill: 'only backfill starts heterogeneous jobs, and SchedulerType is not sched/backfill',
      licenses: 'only the first component of a heterogeneous job may have --licenses',
    })[rule],
  'no-default-partition': () => 'it has no --partition, and no partition has Default=YES',
  'partition-closed': ({ partition, state }) => `partition ${partition} accepts no new jobs (State=${state})`,
  'partition-rule': (cause, context) => formatViolation(cause, context, true),

  'no-association': (_, { spec }) => [
    `user ${spec.user} has no account on this cluster`,
    'AccountingStorageEnforce requires an association, which an administrator adds with sacctmgr.',
  ],
  'account-not-granted': ({ account, isDefault }, { spec }) =>
    `user ${spec.user} has no association with account ${account} (${isDefault ? 'DefaultAccount' : '--account'})`,
  'account-not-in-partition': ({ account, partition, partitions }, { spec }) =>
    `it is for partition ${partition}, and ${spec.user} has account ${account} only in ${formatList(partitions)}`,
  'partition-association': ({ account, partition }, { spec }) => [
    `it lists several partitions, and the association of ${spec.user} with account ${account} has Partition=${partition}`,
    'All the partitions of a job must resolve to the same association.',
  ],
  'qos-not-granted': ({ qos, account, isDefault, allowed }, { spec }) =>
    `it ${isDefault ? `gets the default QOS, ${qos}` : `asks for --qos=${qos}`}, and the association of ${spec.user} with account ${account} has ${allowed.length > 0 ? `only QOS=${allowed.join(',')}` : 'no QOS'}`,
  'qos-requires-reservation': ({ qos }) => `it has no --reservation, and QOS ${qos} has Flags=RequiresReservation`,
  'accounting-limit': ({ name, resource, limit, used = 0, requested }) =>
    `it would make ${formatInteger(used + requested)}, against ${name}=${resource ? `${resource}=` : ''}${limit}`,

  'zero-time-limit': ({ setting }) =>
    `${setting === undefined ? 'its time limit' : `it has no --time, and ${formatSettingName(setting)}`} is 0`,
  'time-min-exceeds-time': ({ limit, requested, setting }) =>
    `its --time-min of ${formatTimeLimitMin(requested)} is longer than ${formatTimeLimit(limit, setting)}`,
  'time-min-exceeds-max-time': ({ partition, limit, requested }) =>
    `its --time-min is ${formatTimeLimitMin(requested)}, and partition ${partition} allows a job at most ${formatTimeLimitMin(limit)} (${formatTimeSetting('MaxTime', limit)})`,
  'deadline-before-start': ({ deadline, earliestStart }) =>
    `its --deadline is ${formatScenarioDuration(earliestStart - deadline)} before the earliest time at which it could start`,
  'deadline-too-early': ({ option, limit, requested, setting, deadline, earliestStart }, { formatter }) =>
    `${option === 'time' ? formatTimeLimit(requested, setting) : `its --time-min of ${formatTimeLimitMin(requested)}`} is longer than the ${formatTimeLimitMin(limit)} from its earliest start (${formatter.formatTime(earliestStart)}) to its --deadline (${formatter.formatTime(deadline)})`,

  'dependency-on-itself': ({ term }) => `${formatTerm(term)} names the ID that this job itself gets`,
  'dependency-unknown-job': ({ term }, { formatter: { scenario } }) => [
    `${formatTerm(term)} names ${formatJobName(term.job)}, of which Slurm has no record`,
    `${term.kind} needs the job's record, which exists from its submission until MinJobAge=${scenario.config.MinJobAge} seconds after its end.`,
  ],
  'dependency-unknown-task': ({ term }) =>
    `${formatTerm(term)} names task ${term.job.task}, which job ${term.job.id} does not have`,
  'dependency-purged': ({ term, state, endedAt }, { formatter }) => [
    `${formatTerm(term)} names ${formatJobName(term.job)}, which ${STATE_PHRASES[state]} ${formatScenarioDuration(formatter.now - endedAt)} earlier, and Slurm purges a job's record MinJobAge=${formatter.scenario.config.MinJobAge} seconds after its end`,
    `${term.kind} needs the record to test how the job ended. after and afterany are accepted without one, and count as met.`,
  ],

  'reservation-access': ({ reservation, list, entries, account }, { spec }) =>
    `reservation ${reservation} has ${list}=${entries.join(',')}, which does not admit ${
      { Users: `user ${spec.user}`, Accounts: `account ${account}`, Groups: `the groups of ${spec.user}` }[list]
    }`,
  'reservation-ended': ({ reservation, end }, { formatter }) =>
    `its reservation, ${reservation}, ended at ${formatter.formatTime(end)}`,
  'node-mismatch': ({ mismatch, partition }, context) => {
    const { requirement, capacity } = formatMismatch(mismatch, partition, context);
    return `it needs ${requirement}, and ${capacity}`;
  },
};

function formatCause<Kind extends RejectionKind>(cause: RejectionCauseOf<Kind>, context: MessageContext): Message {
  return MESSAGES[cause.kind as Kind](cause, context);
}

export function describeRejection(
  { refusal, choices = [], setting, isUnexplained }: BlockerOf<'rejected'>,
  context: MessageContext,
): BlockerMessage {
  const { cause } = refusal;
  const awaited = 'a change to the job';
  if (isUnexplained || cause === undefined)
    return { awaited, because: `the cluster's own sbatch says "${formatSbatchErrorLines(refusal)[0]}"`, rows: [] };
  const [because, explanation] = [formatCause(cause, context)].flat();
  const closestName = cause.kind === 'unknown-name' ? findClosestMatch(cause.names[0], choices) : undefined;
  // The message of a filter's rejection has the line in the filter itself.
  const location = setting === FILTER_SETTING ? undefined : context.formatter.findLocation(setting);
  const rows: (LabeledRow | undefined)[] = [
    location && setting ? { label: 'Setting', text: formatSettingName(setting), location: location } : undefined,
    explanation === undefined ? undefined : { label: 'The rule', text: explanation },
    closestName === undefined ? undefined : { label: 'Did you mean', text: `${closestName}?` },
    choices.length > (closestName === undefined ? 0 : 1)
      ? { label: 'Choose from', text: formatList(choices, 'or', 12) }
      : undefined,
  ];
  const minNodes =
    setting?.endsWith('.MinNodes') &&
    cause.kind !== 'partition-rule' &&
    context.formatter.scenario.partitions.find(({ name }) => name === cause.partition)?.MinNodes;
  const minNodesNote = minNodes
    ? `, since MinNodes=${minNodes} of partition ${cause.partition} raises its node count`
    : '';
  return { awaited, because: because + minNodesNote, rows: rows.filter((row) => row !== undefined) };
}
