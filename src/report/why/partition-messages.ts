// Messages for violations of a partition's limits and access rules.
import type { BlockerOf } from '../../explain/blocker.ts';
import type { PartitionRule, PartitionViolation } from '../../model/rejection.ts';
import { UNLIMITED } from '../../model/units.ts';
import { foldHostlist } from '../../slurm/hostlist.ts';
import { formatCount, formatList } from '../format.ts';
import type { LabeledRow } from '../layout.ts';
import { formatTimeLimitMin } from './formatters.ts';
import type { BlockerMessage, MessageContext } from './message-context.ts';
import { formatComparedAmounts, formatDerivation, formatTimeSetting, getSettingKey } from './value-messages.ts';

type ViolationValues = PartitionViolation & {
  readonly limit: number;
  readonly requested: number;
  readonly allowedList: string;
};

/** Each returns a clause that follows the partition's name, and optionally one that follows "it" (the job). */
const RULE_MESSAGES: Record<PartitionRule, (values: ViolationValues) => readonly [partition: string, job?: string]> = {
  MaxTime: ({ limit, requested }) => [
    `allows a job at most ${formatTimeLimitMin(limit)}`,
    requested === UNLIMITED ? 'asks for unlimited time' : `asks for ${formatTimeLimitMin(requested)}`,
  ],
  MaxNodes: ({ limit, requested }) => [
    `allows a job at most ${formatCount(limit, 'node')}`,
    `asks for ${formatCount(requested, 'node')}`,
  ],
  MinNodes: ({ limit, requested }) => [
    `takes only jobs of at least ${formatCount(limit, 'node')}`,
    `asks for ${formatCount(requested, 'node')}`,
  ],
  nodes: ({ limit, requested }) => [
    `has only ${formatCount(limit, 'node')}`,
    `asks for ${formatCount(requested, 'node')}`,
  ],
  cpus: ({ limit, requested }) => [
    `has only ${formatCount(limit, 'CPU')} for jobs`,
    `asks for ${formatCount(requested, 'CPU')}`,
  ],
  nodeList: ({ nodeNames = [] }) => [
    `does not have ${nodeNames.length === 1 ? 'that node' : 'those nodes'}`,
    `requires ${foldHostlist(nodeNames)} with --nodelist`,
  ],
  MaxMemPerNode: (values) => {
    const [requested, limit] = formatComparedAmounts('mem', values.requested, values.limit);
    return [`allows a job at most ${limit} on a node`, `asks for ${requested} on a node`];
  },
  ReqResv: () => ['takes only jobs that have a reservation'],
  RootOnly: () => ['takes only jobs that an administrator submits'],
  DisableRootJobs: () => ['takes no jobs from root'],
  AllocNodes: ({ allowedList }) => [`takes only jobs that are submitted from ${allowedList}`],
  State: ({ value }) => [`is ${value === 'DOWN' ? 'switched off (DOWN)' : 'closed (INACTIVE)'}, and starts no jobs`],
  QOS: ({ value, allowedList, isDefaultQos }) => [
    allowedList ? `admits only QOS ${allowedList}` : 'denies that QOS',
    isDefaultQos ? `has no --qos and so is in QOS ${value}` : `is in QOS ${value}`,
  ],
  account: ({ value, allowedList }) => [
    allowedList ? `admits only account ${allowedList}` : 'denies that account',
    `is charged to account ${value}`,
  ],
  group: ({ allowedList }) => [`admits only members of the Unix group ${allowedList}, and you are not one`],
};

function formatClauses(violation: PartitionViolation, context: MessageContext): { rule: string; request?: string } {
  const { limit = 0, requested = 0, allowed = [], derivation } = violation;
  const [rule, request] = RULE_MESSAGES[violation.rule]({
    ...violation,
    limit,
    requested,
    allowedList: formatList(allowed, 'or'),
  });
  return { rule, request: request && request + formatDerivation(derivation, context) };
}

/** `MaxTime=10:00:00`, in slurm.conf syntax. */
function formatSetting(
  { rule, setting = '', partition, limit = 0, allowed }: PartitionViolation,
  { formatter }: MessageContext,
): string {
  const key = getSettingKey(setting);
  if (rule === 'MaxTime') return formatTimeSetting(setting, limit);
  if (rule === 'ReqResv' || rule === 'RootOnly' || rule === 'DisableRootJobs') return `${key}=YES`;
  const settings = formatter.scenario.partitions.find(({ name }) => name === partition);
  if (key === 'Nodes') return settings?.Nodes.length ? `Nodes=${formatter.formatNodes(settings.Nodes)}` : key;
  const value =
    key === 'MaxCPUsPerNode' || key === 'DenyQos' || key === 'DenyAccounts' ? settings?.[key] : (allowed ?? limit);
  return value === undefined ? key : `${key}=${value}`;
}

export function formatViolation(violation: PartitionViolation, context: MessageContext, showsSetting: boolean): string {
  const { rule, request } = formatClauses(violation, context);
  const setting = showsSetting ? ` (${formatSetting(violation, context)})` : '';
  return `${request ? `it ${request}, and ` : ''}partition ${violation.partition} ${rule}${setting}`;
}

function formatGrantedQos([first, ...others]: readonly string[], partition: string): string {
  return first === undefined
    ? `you have no QOS that ${partition} admits. An administrator must grant you one.`
    : `you may use ${formatList([first, ...others])} there, with --qos=${first}.`;
}

export function describePartitionRule(blocker: BlockerOf<'partition-rule'>, context: MessageContext): BlockerMessage {
  const { partition, setting, grantedQos, rejection } = blocker;
  const { formatter, capacities } = context;
  const { rule, request } = formatClauses(blocker, context);
  const rows: LabeledRow[] = [
    { label: 'Partition', text: `${partition} ${rule}`, location: formatter.formatSettingSource(setting) },
  ];
  if (request) rows.push({ label: 'This job', text: `${request}.` });
  if (grantedQos) rows.push({ label: 'Your QOSs', text: formatGrantedQos(grantedQos, partition) });
  if (rejection && capacities.length > 1 && formatter.scenario.config.EnforcePartLimits === 'ALL')
    rows.push({
      label: 'The rule',
      text: 'Under EnforcePartLimits=ALL, every partition that a job lists must accept it.',
    });
  return {
    awaited: `a change to the job, or to partition ${partition}`,
    because: formatViolation(blocker, context, rejection !== undefined),
    rows,
  };
}
