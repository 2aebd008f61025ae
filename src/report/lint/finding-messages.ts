// Messages for each lint finding: a summary, what its example shows, and the recommended change.

import type { Finding, FindingDetails, FindingOf, LimitSetting } from '../../explain/lint/finding.ts';
import { getLastRecord } from '../../explain/lint/finding.ts';
import { hasDatabase } from '../../model/config.ts';
import type { Scenario } from '../../model/scenario.ts';
import { BILLING, MEM } from '../../model/tres.ts';
import { UNLIMITED } from '../../model/units.ts';
import { formatSbatchErrorLines } from '../../slurm/error-messages.ts';
import { foldHostlist } from '../../slurm/hostlist.ts';
import { formatSqueueReason } from '../../slurm/reasons.ts';
import { formatCount, formatList, formatRoundedDuration } from '../format.ts';
import { formatRecordName, formatSettingName } from '../setting-names.ts';
import { formatMemorySize, formatTimeLimitMin } from '../why/formatters.ts';
import { formatLimitAmount } from '../why/limit-messages.ts';

export interface FindingMessage {
  readonly summary: string;
  readonly shows: string;
  readonly advice: string;
}

const formatAmount = ({ limit, resource = '' }: LimitSetting, amount: number): string =>
  formatLimitAmount(limit.measure, amount, resource);
const formatLimit = (limitSetting: LimitSetting): string =>
  `${formatSettingName(limitSetting.setting)} (${formatAmount(limitSetting, limitSetting.max)})`;

function formatExceededAmount({
  limitSetting,
  reachedAmount,
  example,
}: { limitSetting: LimitSetting; reachedAmount: number } & Pick<Finding, 'example'>): string {
  return `${example.jobs.length === 1 ? 'The job gets' : 'Together the jobs get'} ${formatAmount(limitSetting, reachedAmount)}.`;
}

/** Formats the outcome of the example's last job, which is rejected or never starts. */
function formatLastJobOutcome({ example }: Finding, { nodes }: Scenario): string {
  const { refusal, reason } = getLastRecord(example);
  if (refusal !== undefined) return `is rejected: ${formatSbatchErrorLines(refusal).at(-1)}`;
  return `is accepted, and waits for ever${reason ? ` as ${formatSqueueReason(reason, nodes)}` : ''}`;
}

const formatHostlist = (indices: readonly number[], { nodes }: Scenario): string =>
  foldHostlist(indices.map((node) => nodes[node].name));

function describeImplausibleUnit(finding: FindingOf<'implausible-unit'>, scenario: Scenario): FindingMessage {
  const { unit, amount, settings, example } = finding;
  const name = formatSettingName(settings[0]);
  const { run } = getLastRecord(example);
  if (unit === 'minutes') {
    return {
      summary: `${name} is ${formatCount(amount, 'minute')}. Slurm reads ${amount} and ${amount}:00 as minutes.`,
      shows: `A job of three hours ${formatLastJobOutcome(finding, scenario)}.`,
      advice: `Write ${amount}:00:00 for hours, or ${amount}-0 for days.`,
    };
  }
  if (unit === 'per-megabyte') {
    return {
      summary: `${name} charges ${amount} for each MB of memory.`,
      shows: `A job with 1 GB is billed ${run?.tres[BILLING]}.`,
      advice: `Write Mem=${amount}G to charge that for each GB.`,
    };
  }
  const isUnset = amount === 1 && settings[0].endsWith('.RealMemory');
  return {
    summary: `${name} is ${amount} MB${isUnset ? ", which is Slurm's default" : ''}. Slurm reads a bare number as MB.`,
    shows: run
      ? `A job without --mem gets ${formatMemorySize(run.tres[MEM])}.`
      : `A job that asks for ${formatMemorySize(example.jobs[0].request.resources.memoryPerNode ?? 1024)} ${formatLastJobOutcome(finding, scenario)}.`,
    advice: isUnset ? "Give the node's memory, in MB." : `For ${amount} GB, write ${amount * 1024}.`,
  };
}

const FINDING_MESSAGES: {
  [Code in keyof FindingDetails]: (finding: FindingOf<Code>, scenario: Scenario) => FindingMessage;
} = {
  'masked-limit': (finding) => ({
    summary: `${formatLimit(finding.limitSetting)} does not hold. Slurm tests a limit only where it is first set, and ${formatList(finding.by.map(({ setting }) => formatRecordName(setting)))} ${finding.by.length === 1 ? 'comes' : 'come'} first.`,
    shows: formatExceededAmount(finding),
    advice:
      finding.limitSetting.limit.setting === 'MaxTRESPerUser'
        ? "Write it as GrpTRES of each user's association, which MaxTRESPerUser does not mask."
        : 'Take the limit off the QOS that masks it, or make it as strict there.',
  }),
  'misread-setting': ({ settings, message }) => ({
    summary: `${formatSettingName(settings[0])}: ${message}.`,
    shows: '',
    advice: 'Correct the value.',
  }),
  'unattached-qos': (finding) => ({
    summary: `${formatLimit(finding.limitSetting)} applies to no one: qos ${finding.qos} is on no partition, account or user.`,
    shows: formatExceededAmount(finding),
    advice: `Set QOS=${finding.qos} on a partition, or make it the QOS and DefaultQOS of an account or user.`,
  }),
  'whole-node-allocation': ({ cpus }) => ({
    summary: 'SelectType=select/linear gives each job whole nodes, however little it requests.',
    shows: `Job 1 gets all ${cpus} CPUs of its node, so job 2 waits. Under select/cons_tres both start.`,
    advice: 'Set SelectType=select/cons_tres, with SelectTypeParameters=CR_Core_Memory and a DefMemPerCPU.',
  }),
  'typed-limit': (finding) => ({
    summary: `${formatLimit(finding.limitSetting)} does not stop a job that names no type. Slurm tests what a job asks for, and not what it gets.`,
    shows: formatExceededAmount(finding),
    advice: `Limit ${finding.limitSetting.resource?.split(':')[0]} in the QOS of a partition that has only this type, or have a submit filter ask for a type.`,
  }),
  'shares-bypass-limit': ({ sharedLimit, ...finding }) => ({
    summary: `${formatLimit(finding.limitSetting)} does not count ${sharedLimit.resource}, so jobs can occupy more GPUs in shares.`,
    shows: formatExceededAmount({ ...finding, limitSetting: sharedLimit }),
    advice: `Add ${sharedLimit.resource}=${sharedLimit.max} to that limit, and make sure that AccountingStorageTRES lists ${sharedLimit.resource}.`,
  }),
  'untracked-tres': (finding) => {
    const { limitSetting, isOnAnyNode, intendedResource, settings } = finding;
    return {
      summary: `${formatSettingName(settings[0])} limits ${limitSetting.resource} to ${limitSetting.max}, but ${isOnAnyNode ? 'Slurm does not track that TRES' : 'no node has that'}.`,
      shows: formatExceededAmount({ ...finding, limitSetting: { ...limitSetting, resource: intendedResource } }),
      advice: isOnAnyNode
        ? `Add ${limitSetting.resource} to AccountingStorageTRES.`
        : "Spell it as the nodes' Gres does.",
    };
  },
  'limits-not-enforced': (finding, { config }) => ({
    summary: `No limit of a QOS or an association is enforced, such as ${formatLimit(finding.limitSetting)}.`,
    shows: formatExceededAmount(finding),
    advice: `${hasDatabase(config) ? 'Add' : 'Run slurmdbd, and add'} limits to AccountingStorageEnforce.`,
  }),
  'qos-not-enforced': ({ qos, example }) => ({
    summary: 'Anyone may use any QOS, whichever they were given.',
    shows: `${example.jobs[0].user} does not have qos ${qos}, and the job runs in it.`,
    advice: 'Add qos to AccountingStorageEnforce.',
  }),
  'accounts-not-enforced': ({ settings, account, partition }) => ({
    summary: `${formatSettingName(settings[0])} denies access to no one.`,
    shows: `A job of account ${account} runs in ${partition}.`,
    advice: 'Add associations to AccountingStorageEnforce.',
  }),
  'never-starts': (finding, scenario) => ({
    summary: `sbatch accepts a job that ${formatSettingName(finding.settings[0])} will never let start.`,
    shows: `The job ${formatLastJobOutcome(finding, scenario)}.`,
    advice:
      finding.fixSetting === 'DenyOnLimit'
        ? "Set Flags=DenyOnLimit on the job's QOS or the partition's, so that sbatch rejects it."
        : 'Set EnforcePartLimits=ALL, so that sbatch rejects it.',
  }),
  'default-never-starts': (finding, scenario) => ({
    summary: `In partition ${finding.partition}, a job without --time is given a time limit that other limits do not allow.`,
    shows: `The job ${formatLastJobOutcome(finding, scenario)}. With a short --time it starts at once.`,
    advice: "Set a DefaultTime that the partition's MaxTime and the limits of its QOS allow.",
  }),
  'no-default-memory': ({ partitions, memoryMiB }) => ({
    summary: `In ${formatList(partitions)}, a job without --mem takes all the memory of its node.`,
    shows: `Job 1 gets ${formatMemorySize(memoryMiB)}, so job 2 waits beside idle CPUs.`,
    advice: 'Set DefMemPerCPU, in the partition or for the cluster.',
  }),
  'short-backfill-window': ({ windowMin, longestMin, requiredMin, delaySec }) => ({
    summary: `Backfill plans ${formatTimeLimitMin(windowMin)} ahead, but a job may run for ${longestMin === UNLIMITED ? 'ever' : formatTimeLimitMin(longestMin)}. Later jobs can keep overtaking one that waits for longer than the window.`,
    shows: `Job 3 overtakes job 2, which starts ${formatRoundedDuration(delaySec)} later than it would with a longer window.`,
    advice: `${longestMin === UNLIMITED ? 'Set a MaxTime, and a bf_window as long' : `Set bf_window=${requiredMin}`}. A larger bf_resolution keeps the cycle short.`,
  }),
  'fair-share-ignores-gpus': ({ partitions, gpus: [largerGpuCount, smallerGpuCount], billing }) => ({
    summary: `In ${formatList(partitions)}, fair-share does not count GPUs.`,
    shows: `Job 1 has ${formatCount(largerGpuCount, 'GPU')} and job 2 has ${smallerGpuCount || 'none'}, and each is billed ${Number(billing.toFixed(2))}.`,
    advice: 'Give gres/gpu a weight in TRESBillingWeights, and have it in AccountingStorageTRES.',
  }),
  'unreachable-gpus': (finding, scenario) => ({
    summary: `No job can have the ${formatCount(finding.gpus, 'GPU')} of ${formatHostlist(finding.nodes, scenario)}${finding.partitions.length === 0 ? ', which no partition holds' : ''}.`,
    shows: `The job ${formatLastJobOutcome(finding, scenario)}.`,
    advice:
      finding.partitions.length === 0
        ? 'Add the nodes to a partition.'
        : `Let some account and QOS use GPUs in ${formatList(finding.partitions, 'or')}.`,
  }),
  'capped-gpus': ({ gpus, maxGpus, nodes, example }, scenario) => ({
    summary: `At most ${maxGpus} of the ${gpus} GPUs of ${formatHostlist(nodes, scenario)} can be in use at once, since GrpTRES of a QOS counts all its users together.`,
    shows: `Job ${example.jobs.length} waits beside ${formatCount(gpus - maxGpus, 'idle GPU')}.`,
    advice: 'For a limit on each user, write MaxTRESPerUser.',
  }),
  'implausible-unit': describeImplausibleUnit,
  'ignored-priority': ({ qos, settings }) => ({
    summary: `The Priority of qos ${qos} has no effect.`,
    shows: `Job 3 is in ${qos}, and waits behind job 2.`,
    advice:
      settings[1] === 'config.PriorityType'
        ? 'Use priority/multifactor, and set PriorityWeightQOS.'
        : 'Set PriorityWeightQOS.',
  }),
  'ignored-preemption': ({ qos }) => ({
    summary: `The Preempt list of qos ${qos} has no effect.`,
    shows: `Job 2 is in ${qos}, and waits for job 1 to end.`,
    advice: 'Set PreemptType=preempt/qos, and a PreemptMode.',
  }),
};

export function describeFinding(finding: Finding, scenario: Scenario): FindingMessage {
  return (FINDING_MESSAGES[finding.code] as (finding: Finding, scenario: Scenario) => FindingMessage)(
    finding,
    scenario,
  );
}
