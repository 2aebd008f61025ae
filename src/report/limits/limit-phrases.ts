// The phrases that every format of `limits` shares.
import { type Audience, UNLISTED_USER } from '../../explain/limits/audience.ts';
import type { EffectiveLimit, LimitScope } from '../../explain/limits/effective-limit.ts';
import { DAY, HOUR, MINUTE } from '../../model/units.ts';
import { formatCount, formatInteger, formatList } from '../format.ts';
import { formatMemorySize, formatQuantity, formatTimeLimitMin, getUnitName } from '../why/formatters.ts';

export const SCOPE_LABELS: Readonly<Record<LimitScope, string>> = {
  job: 'per job',
  user: 'per user',
  account: 'per account',
  all: 'all users',
};

const MAX_LISTED_NAMES = 3;

/** `2 days`, or `1d12h` if no single unit fits. */
function formatWallTime(minutes: number): string {
  const seconds = minutes * MINUTE;
  if (seconds >= DAY && seconds % DAY === 0) return formatCount(seconds / DAY, 'day');
  if (seconds >= HOUR && seconds % HOUR === 0) return formatCount(seconds / HOUR, 'hour');
  return seconds < HOUR ? formatCount(minutes, 'minute') : formatTimeLimitMin(minutes);
}

/** A limit on memory is not rounded: `16 GB of memory`, or `9,600 MB of memory`. */
export function formatExactQuantity(resource: string, amount: number): string {
  return resource === 'mem' && amount % 1024 !== 0
    ? `${formatInteger(amount)} MB of memory`
    : formatQuantity(resource, amount);
}

/** `2 GPUs`, `at least 1 GPU`, `600 CPU-minutes in total`. */
export function formatLimitValue({ measure, resource = '', limit }: EffectiveLimit): string {
  const formatTresMinutes = (): string => formatCount(limit, `${getUnitName(resource)}-minute`);
  switch (measure) {
    case 'time-limit':
      return formatWallTime(limit);
    case 'wall-used':
      return `a budget of ${formatWallTime(limit)} of run time`;
    case 'running-jobs':
      return formatCount(limit, 'running job');
    case 'submitted-jobs':
      return formatCount(limit, 'submitted job');
    case 'tasks':
      return formatCount(limit, 'task');
    case 'array-tasks':
      return formatCount(limit, 'array task');
    case 'minutes-of-job':
      return formatTresMinutes();
    case 'minutes-spent':
      return `a budget of ${formatTresMinutes()}`;
    case 'minutes-committed':
      return `${formatTresMinutes()} left to run`;
    case 'minimum':
      return `at least ${formatExactQuantity(resource, limit)}`;
    case 'of-node':
      return `${formatExactQuantity(resource, limit)} per node`;
    case 'per-cpu':
      return `${formatExactQuantity(resource, limit)} per CPU`;
    case 'per-gpu':
      return `${formatExactQuantity(resource, limit)} per GPU`;
    default:
      return formatExactQuantity(resource, limit);
  }
}

export function formatUsedAmount({ measure, resource, used }: EffectiveLimit): string {
  if (used === undefined) return '';
  if (measure === 'wall-used') return formatWallTime(used);
  return measure === 'held' && resource === 'mem' ? formatMemorySize(used) : formatInteger(used);
}

export function formatNames(names: readonly string[]): string {
  return formatList(names, 'and', MAX_LISTED_NAMES);
}

/** `account theory, QOS high`; '' if there is no restriction. */
export function formatAudience({ qos, accounts, users, exceptUsers }: Audience): string {
  const formatUsers = (names: readonly string[]): string =>
    formatNames(names.map((name) => (name === UNLISTED_USER ? 'unlisted users' : name)));
  return [
    users && formatUsers(users),
    accounts?.length && `account${accounts.length > 1 ? 's' : ''} ${formatNames(accounts)}`,
    exceptUsers && `all but ${formatUsers(exceptUsers)}`,
    qos && `QOS ${formatList(qos, 'or', MAX_LISTED_NAMES)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** A row that merges the associations of several users has the path of the first. It is shown without that name. */
export function formatSettingPath(setting: string, { users }: Audience, isForOneUser: boolean): string {
  const isExact = isForOneUser || users?.length === 1 || setting.startsWith(`users.${UNLISTED_USER}.`);
  return isExact ? setting : setting.replace(/^users\..*\./, 'users.*.');
}
