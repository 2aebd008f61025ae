// Messages for the limits of a QOS or an association.

import type { BlockerOf } from '../../explain/blocker.ts';
import { isCumulativeLimit, type Measure } from '../../model/measure.ts';
import { UNLIMITED } from '../../model/units.ts';
import { formatScenarioDuration } from '../../slurm/scenario-time.ts';
import { formatWholeMemory } from '../../slurm/size.ts';
import { formatCount, formatInteger, formatList, selectIsOrAre } from '../format.ts';
import type { LabeledRow } from '../layout.ts';
import { formatRecordName } from '../setting-names.ts';
import {
  formatJobNames,
  formatMemorySize,
  formatQuantity,
  formatResourceName,
  formatTimeLimitMin,
  getUnitName,
} from './formatters.ts';
import { type BlockerMessage, formatHolders, type MessageContext } from './message-context.ts';
import { formatDerivation, formatTimeSetting } from './value-messages.ts';

type LimitBlocker = BlockerOf<'limit'>;

interface MeasurePhrases {
  /** Formats an amount of the limited quantity. */
  readonly formatAmount: (value: number, resource: string) => string;
  /** Formats the kind of limit, as in "your own GPU quota". */
  readonly formatNoun: (resource: string) => string;
  /** Follows "You". Set only for a limit that also counts other jobs. */
  readonly verb?: string;
  readonly suffix?: string;
}

const formatResourceNoun = (resource: string): string => (resource === 'mem' ? 'memory' : getUnitName(resource));
const formatTresAmount = (value: number, resource: string): string => formatQuantity(resource, value);
const formatTresMinutes = (value: number, resource: string): string =>
  value === UNLIMITED ? 'unlimited time' : formatCount(value, `${getUnitName(resource)}-minute`);

// biome-ignore format: one line per measure
const MEASURE_PHRASES: Record<Measure, MeasurePhrases> = {
  'running-jobs': { formatAmount: (value) => formatCount(value, 'running job'), formatNoun: () => 'limit on running jobs', verb: 'run' },
  'submitted-jobs': { formatAmount: (value) => formatCount(value, 'job'), formatNoun: () => 'limit on submitted jobs', verb: 'have', suffix: ', running or waiting' },
  'wall-used': { formatAmount: (value) => `${formatTimeLimitMin(value)} of run time`, formatNoun: () => 'budget of run time', verb: 'used' },
  'time-limit': { formatAmount: (value) => `${formatTimeLimitMin(value)}${value < UNLIMITED ? ' of run time' : ''}`, formatNoun: () => 'limit on run time' },
  'minutes-spent': { formatAmount: formatTresMinutes, formatNoun: (resource) => `${formatResourceNoun(resource)}-time budget`, verb: 'used' },
  'minutes-committed': { formatAmount: formatTresMinutes, formatNoun: (resource) => `limit on booked ${formatResourceNoun(resource)} time`, verb: 'booked', suffix: ', booked at any one time' },
  'minutes-of-job': { formatAmount: formatTresMinutes, formatNoun: (resource) => `limit on a job's ${formatResourceNoun(resource)} time` },
  held: { formatAmount: formatTresAmount, formatNoun: (resource) => `${formatResourceNoun(resource)} quota`, verb: 'hold' },
  'of-job': { formatAmount: formatTresAmount, formatNoun: (resource) => `limit on a job's ${formatResourceName(resource)}` },
  'of-node': { formatAmount: (value, resource) => `${formatTresAmount(value, resource)} on each node`, formatNoun: (resource) => `limit on ${formatResourceName(resource)} for each node` },
  minimum: { formatAmount: formatTresAmount, formatNoun: (resource) => `minimum of ${formatResourceName(resource)}` },
};

/** `2 GPUs`, or `600 CPU-minutes`. */
export function formatLimitAmount(measure: Measure, value: number, resource: string): string {
  return MEASURE_PHRASES[measure].formatAmount(value, resource);
}

function formatScope({ owner, partitions, partition, scope }: LimitBlocker): string {
  if (partitions.length === 0) return owner.kind === 'qos' && owner.name !== 'normal' ? ` in QOS ${owner.name}` : '';
  return scope === 'job' || partitions.length === 1 ? ` in ${partition}` : ` in ${formatList(partitions)} together`;
}

/** `2 GPUs a user in ga80-1gpu and ga40-1gpu together`. */
function formatLimit(blocker: LimitBlocker): string {
  const { measure, scope, owner, account, limit = 0, resource = '' } = blocker;
  const { formatAmount, suffix = '' } = MEASURE_PHRASES[measure];
  if (scope === 'job')
    return `a job${formatScope(blocker)} ${measure === 'minimum' ? 'must have at least' : 'may have at most'} ${formatAmount(limit, resource)}`;
  const scopeText = {
    user: owner.kind === 'user' ? 'for you' : 'a user',
    account: owner.kind === 'qos' ? 'an account' : `for account ${account}`,
    'all-users': 'among all users',
  }[scope];
  return `${formatAmount(limit, resource)} ${scopeText}${formatScope(blocker)}${suffix}`;
}

function formatShortAmount({ measure, resource = '' }: LimitBlocker, value: number): string {
  if (measure === 'held' && resource === 'mem') return formatMemorySize(value);
  return measure === 'held' || measure.endsWith('-jobs')
    ? formatInteger(value)
    : MEASURE_PHRASES[measure].formatAmount(value, resource);
}

function formatConsumers(blocker: LimitBlocker, context: MessageContext): string {
  const { measure, holders, heldBy = [], resource = '', isSafe } = blocker;
  if (measure === 'submitted-jobs') return `: ${formatJobNames(heldBy)}`;
  if (isCumulativeLimit(blocker))
    return measure === 'minutes-spent' && isSafe && holders.length > 0
      ? ', counting all that running jobs may still use'
      : '';
  if (holders.length === 0) return ', which Slurm did not take off its books when earlier jobs ended';
  const showsAmounts = measure === 'held' && holders.length > 1 && holders.some(({ amount }) => amount !== 1);
  return `: ${formatHolders(holders, context, showsAmounts ? resource : undefined)}`;
}

function createUsageRows(blocker: LimitBlocker, context: MessageContext): LabeledRow[] {
  const { measure, scope, account, used = 0, limit = 0 } = blocker;
  const { verb } = MEASURE_PHRASES[measure];
  if (verb === undefined || used === 0) return [];
  const label = scope === 'user' ? `You ${verb}` : isCumulativeLimit(blocker) ? 'Used' : 'In use';
  const accountSuffix = scope === 'account' ? ` by account ${account}` : '';
  const excessNote =
    measure === 'held' && used > limit
      ? '. Slurm tests a limit only as a job starts, and not for every job, so it can be exceeded.'
      : '';
  return [
    {
      label,
      text: `${formatShortAmount(blocker, used)}${accountSuffix}${formatConsumers(blocker, context)}${excessNote}`,
    },
  ];
}

/** Formats how the requested TRES-minutes follow from the job's time limit. */
function formatMinutesDerivation(
  { measure, requested = 0, resource = '' }: LimitBlocker,
  { effectiveRequest }: MessageContext,
): string {
  if (!measure.startsWith('minutes') || effectiveRequest === undefined) return '';
  if (requested === UNLIMITED) return ', which is how this limit reads a job without --time';
  const unitCount = requested / effectiveRequest.timeLimitMin;
  return Number.isInteger(unitCount)
    ? ` (${formatQuantity(resource, unitCount)} for its time limit of ${formatTimeLimitMin(effectiveRequest.timeLimitMin)})`
    : '';
}

function formatRequirement(blocker: LimitBlocker, context: MessageContext): string {
  const { measure, requested = 0, used = 0, limit = 0, resource = '' } = blocker;
  if (isCumulativeLimit(blocker) && requested === 1) return 'needs some of the budget to be left';
  if (measure === 'submitted-jobs')
    return requested === 1 ? 'would be one more' : `counts as ${formatInteger(requested)}, one for each task`;
  const requestText =
    used > 0 && requested <= limit
      ? `needs ${formatShortAmount(blocker, requested)} more`
      : `asks for ${MEASURE_PHRASES[measure].formatAmount(requested, resource)}`;
  return `${requestText}${formatDerivation(blocker.derivation, context)}${blocker.isEstimate ? ', as Slurm reckons it at submission' : formatMinutesDerivation(blocker, context)}`;
}

function formatBudgetRenewal({ recovery }: LimitBlocker, { formatter }: MessageContext): string {
  const { PriorityDecayHalfLife, PriorityUsageResetPeriod: period } = formatter.scenario.config;
  if (recovery === 'reset') return ` What was used is reset ${period.toLowerCase()}.`;
  return recovery === 'decay'
    ? ` What was used counts for half as much every ${formatScenarioDuration(PriorityDecayHalfLife)}.`
    : '';
}

function formatAvailability(blocker: LimitBlocker, context: MessageContext): string {
  const { lasting, freeAt, partition, resource } = blocker;
  const { formatter, capacities, effectiveRequest } = context;
  const capacity = capacities.find((candidate) => candidate.partition === partition);
  if (lasting) return '';
  if (isCumulativeLimit(blocker)) return formatBudgetRenewal(blocker, context);
  if (!capacity?.fitsNow)
    return freeAt === undefined ? '' : ` Enough comes back in ${formatter.formatTimeUntil(freeAt)}.`;
  const [{ free, total }, name] =
    effectiveRequest?.gpuCount && resource !== 'cpu'
      ? [capacity.gpus, `${capacity.gpus.type ?? ''} GPU`.trim()]
      : [capacity.cpus, 'CPU'];
  return ` ${formatInteger(free)} of the ${formatCount(total, name)} in ${partition} ${selectIsOrAre(free)} free.`;
}

/** ` (MaxTRESPerJob=gres/gpu=2 of qos normal)`, for the limit that has rejected the job. */
function formatRejectingSetting({ rejection, name, resource, limit = 0, measure, setting = '' }: LimitBlocker): string {
  if (rejection === undefined) return '';
  const amount = resource === 'mem' && !measure.startsWith('minutes') ? formatWholeMemory(limit) : limit;
  const isTime = measure === 'time-limit' || measure === 'wall-used';
  const assignment = isTime ? formatTimeSetting(name, limit) : `${name}=${resource ? `${resource}=` : ''}${amount}`;
  return ` (${assignment} of ${formatRecordName(setting)}${measure === 'submitted-jobs' ? '' : ', under DenyOnLimit'})`;
}

function formatCause(blocker: LimitBlocker, awaited: string, context: MessageContext): string {
  const { measure, scope, requested = 0, used = 0, limit = 0, resource = '' } = blocker;
  const rule = scope === 'job' ? formatLimit(blocker) : `the limit is ${formatLimit(blocker)}`;
  if (measure === 'submitted-jobs') return `it would make ${formatCount(used + requested, 'job')}, and ${rule}`;
  if (measure === 'running-jobs') return rule;
  const derivationText =
    formatDerivation(blocker.derivation, context) ||
    (blocker.rejection ? formatMinutesDerivation(blocker, context) : '');
  return used > 0 && requested <= limit
    ? `too little is left of ${awaited}`
    : `it asks for ${MEASURE_PHRASES[measure].formatAmount(requested, resource)}${derivationText}, and ${rule}`;
}

export function describeLimit(blocker: LimitBlocker, context: MessageContext): BlockerMessage {
  const { measure, scope, account, requested = 0, limit = 0, resource = '', setting } = blocker;
  const noun = MEASURE_PHRASES[measure].formatNoun(resource);
  const awaited = {
    job: `the ${noun}`,
    user: `your own ${noun}`,
    account: `account ${account}'s ${noun}`,
    'all-users': `a shared ${noun}`,
  }[scope];
  return {
    awaited,
    because: formatCause(blocker, awaited, context) + formatRejectingSetting(blocker),
    rows: [
      { label: 'The limit', text: formatLimit(blocker), location: context.formatter.formatSettingSource(setting) },
      ...(requested > limit && measure !== 'submitted-jobs' ? [] : createUsageRows(blocker, context)),
      { label: 'This job', text: `${formatRequirement(blocker, context)}.${formatAvailability(blocker, context)}` },
    ],
  };
}
