// What can be concluded about the jobs of a ticket, and which command would show the rest.

import type { JobExplanation, Verdict } from '../../explain/job-explanation.ts';
import type { Scenario } from '../../model/scenario.ts';
import type { PastedJob } from '../../slurm/ticket/pasted-job.ts';
import { formatJobIds } from '../format.ts';
import {
  type AnswerData,
  type BlockerData,
  createExplanationData,
  createMessageContext,
  summarizeBlocker,
} from '../why/explanation-data.ts';
import { formatShellCommand } from '../why/fix-commands.ts';
import type { FixData } from '../why/fix-data.ts';
import { capitalize } from '../why/formatters.ts';
import { formatLimitAmount } from '../why/limit-messages.ts';
import { SHOW_QOS } from './reason-guide.ts';
import type { ReasonData, ReasonEntry } from './reason-lookup.ts';
import { mergeUserValues, type SiteValue } from './site-values.ts';

/** What is known about one pasted job. */
export interface TicketEvidence {
  readonly job: PastedJob;
  /** The other pasted jobs with the same user, partition, Reason and request. */
  readonly similarIds: readonly string[];
  /** Absent if the Reason is missing, unknown, or truncated to several. */
  readonly entry?: ReasonEntry;
  /** The settings that can give this job its Reason. Absent without a scenario. */
  readonly values?: readonly SiteValue[];
  /** The job's whole request on the empty cluster, if the text has it. */
  readonly model?: { readonly explanation: JobExplanation; readonly scenario: Scenario };
  /** Set if the scenario is a snapshot that has the job. */
  readonly observed?: { readonly explanation: JobExplanation; readonly scenario: Scenario };
  /** The running jobs in the text. */
  readonly runningJobs: readonly PastedJob[];
  readonly notes: readonly string[];
}

export interface TicketJobData
  extends Pick<PastedJob, 'id' | 'state' | 'user' | 'partition' | 'reason' | 'expectedStart'> {
  readonly similarIds: readonly string[];
  readonly verdict: Verdict | 'ended';
  /** False if the text and the scenario leave the cause or the start open. */
  readonly conclusive: boolean;
  readonly summary: string;
  readonly advice?: string;
  /** The settings that can give this job its Reason. */
  readonly values: readonly SiteValue[];
  /** The running jobs in the text that count against the limit. */
  readonly heldBy: readonly string[];
  readonly blockers: readonly BlockerData[];
  readonly fixes: readonly Pick<FixData, 'by' | 'summary' | 'command'>[];
  readonly notes: readonly string[];
  /** The result of `why`, if the scenario is a snapshot that has the job. */
  readonly why?: AnswerData;
  readonly nextCommand?: string;
}

export interface TicketData {
  readonly conclusive: boolean;
  readonly jobs: readonly TicketJobData[];
  /** The jobs that are omitted from `jobs`, because the text has too many kinds. */
  readonly omittedCount?: number;
  /** The Reasons that a text without any job mentions. */
  readonly reasons: readonly ReasonData[];
  /** The one command to ask the user for. Absent if nothing more is needed. */
  readonly nextCommand?: string;
}

type Conclusion = Pick<TicketJobData, 'verdict' | 'conclusive' | 'summary'> & Partial<TicketJobData>;

/** The pending tasks of an array are named by the array's id. */
function getCommandId({ id }: Pick<PastedJob, 'id'>): string {
  return /^\d+(?:_\d+)?/.exec(id)?.[0] ?? id;
}

/** The user runs it, so `$USER` is right even where squeue has truncated the name. */
function fillCommand(template: string, job: PastedJob): string {
  const user =
    job.user !== undefined && (job.record !== undefined || job.user.length < 8)
      ? formatShellCommand([job.user])
      : '$USER';
  return template.replace(/JOBID|USER/g, (placeholder) => (placeholder === 'USER' ? user : getCommandId(job)));
}

function createRecordCommand(job: PastedJob): string {
  return `scontrol show job ${getCommandId(job)}`;
}

/** An update of an array would also reach its running tasks, and a new submission needs the script. */
function listSafeFixes({ id }: PastedJob, { fixes }: AnswerData): TicketJobData['fixes'] {
  const updates = id.includes('_') ? [] : fixes.filter(({ jobs }) => jobs.length === 0);
  return updates.map(({ by, summary, command }) => ({ by, summary, command }));
}

/** A lasting blocker on the empty cluster is certain only if Slurm's own Reason names it. */
function concludeFromModel({ job, entry, model }: TicketEvidence): Conclusion | undefined {
  if (model === undefined || model.explanation.verdict === 'started' || entry?.verdict === 'held') return undefined;
  const { explanation, scenario } = model;
  const lasting = explanation.blockers.filter((blocker) => blocker.lasting);
  const confirmed = lasting.find(({ reason }) => reason?.code === entry?.code && entry !== undefined);
  if (lasting.length === 0 || explanation.verdict === 'waits') return undefined;
  const data = createExplanationData(explanation, scenario);
  const cause = summarizeBlocker(confirmed ?? lasting[0], createMessageContext(explanation, scenario));
  const blockers = data.blockers.filter((blocker) => blocker.lasting);
  if (confirmed !== undefined) {
    const summary = `Job ${job.id} will never start unless someone acts: ${cause}.`;
    return { verdict: 'never', conclusive: true, summary, blockers, fixes: listSafeFixes(job, data) };
  }
  const outcome = explanation.verdict === 'rejected' ? 'would have been rejected' : 'can never start';
  const note = `By the scenario, the job ${outcome}: ${cause}. Slurm's Reason does not confirm that, so the scenario may differ from the cluster.`;
  return { ...concludeFromReason({ job, entry }), blockers, notes: [note] };
}

/** Whether `other` counts against the same limit as `job`. Of one user, a QOS or account that is not shown is taken as equal. */
function isUnderSameLimit(
  job: PastedJob,
  other: PastedJob,
  { setting, partitions }: SiteValue,
  scope: string | undefined,
): boolean {
  const mayBeEqual = (key: 'qos' | 'account'): boolean => (other[key] ?? job[key]) === (job[key] ?? other[key]);
  const isQosLimit = setting.startsWith('qos.');
  if (partitions.length > 0 ? !partitions.includes(other.partition ?? '') : isQosLimit && !mayBeEqual('qos'))
    return false;
  if (isQosLimit && scope === 'user') return other.user === job.user;
  if (isQosLimit && scope === 'group')
    return partitions.length > 0 || other.qos !== undefined || other.user === job.user;
  if (other.user === job.user) return mayBeEqual('account');
  return (
    scope !== 'user' && !setting.startsWith('users.') && other.account !== undefined && other.account === job.account
  );
}

/** For a limit on what runs at one time: compares it with the running jobs in the text. */
function concludeFromUsage({ job, entry, values = [], runningJobs }: TicketEvidence): Conclusion | undefined {
  const { measure, scope } = entry?.limit ?? {};
  if ((measure !== 'held' && measure !== 'running-jobs') || values.length !== 1) return undefined;
  const [{ setting, resource = '', limit = 0 }] = values;
  const getAmount = ({ tres }: PastedJob): number | undefined =>
    measure === 'held' ? tres && (tres.get(resource) ?? 0) : 1;
  const formatAmount = (amount: number): string => formatLimitAmount(measure, amount, resource);
  const isPerUser = scope === 'user' || setting.startsWith('users.');
  const holders = runningJobs.filter(
    (other) => getAmount(other) !== 0 && isUnderSameLimit(job, other, values[0], scope),
  );
  const heldBy = holders.map(({ id }) => id);
  const requested = getAmount(job);
  const used = holders.reduce((sum, holder) => sum + (getAmount(holder) ?? 0), 0);
  const limitText = `${isPerUser ? `${job.user ?? 'its user'}'s` : 'a shared'} limit of ${formatAmount(limit)}`;
  if (requested !== undefined && requested > limit && !job.partition?.includes(','))
    return {
      verdict: 'never',
      conclusive: true,
      summary: `Job ${job.id} will never start unless someone acts: it asks for ${formatAmount(requested)}, which exceeds ${limitText}.`,
    };
  const start = 'and its start cannot be determined from this text';
  if (requested !== undefined && used + requested > limit) {
    const summary = `Job ${job.id} waits for ${limitText}, ${start}. ${capitalize(formatJobIds(heldBy))} account${heldBy.length === 1 ? 's' : ''} for ${formatAmount(used)}, and it needs ${formatAmount(requested)} more.`;
    return {
      verdict: 'waits',
      conclusive: false,
      summary,
      heldBy,
      nextCommand: fillCommand('squeue --start -j JOBID', job),
    };
  }
  const usage =
    requested === undefined
      ? 'Either running jobs leave too little of it, or the job exceeds it by itself.'
      : `It needs ${formatAmount(requested)}, so running jobs had over ${formatAmount(limit - requested)} when Slurm last tried it.`;
  const summary = `Job ${job.id} is blocked by ${limitText}, ${start}. ${usage}`;
  return { verdict: 'waits', conclusive: false, summary, heldBy, nextCommand: fillCommand(entry?.command ?? '', job) };
}

function concludeFromReason({ job, entry }: Pick<TicketEvidence, 'job' | 'entry'>): Conclusion {
  const name = `Job ${job.id}`;
  if (entry === undefined) {
    const known =
      job.reason === undefined
        ? 'is pending'
        : `is pending with the Reason ${job.reason}, which slurmsim cannot identify`;
    const nextCommand =
      job.record === undefined || job.reason === undefined
        ? createRecordCommand(job)
        : fillCommand('squeue --start -j JOBID', job);
    return {
      verdict: 'waits',
      conclusive: false,
      summary: `${name} ${known}, and its cause cannot be determined from this text.`,
      nextCommand,
    };
  }
  const { meaning, command } = entry;
  const nextCommand = job.record === undefined ? createRecordCommand(job) : command && fillCommand(command, job);
  // With several partitions, the Reason is that of only one.
  const verdict =
    entry.verdict === 'ended' ||
    (entry.verdict === 'never' && job.partition?.includes(',') && entry.code !== 'DependencyNeverSatisfied')
      ? 'waits'
      : entry.verdict;
  if (verdict === 'waits')
    return {
      verdict,
      conclusive: false,
      summary: `${name} waits because ${meaning}, and its start cannot be determined from this text.`,
      nextCommand,
    };
  return {
    verdict,
    conclusive: true,
    summary: `${name} ${verdict === 'held' ? 'is held' : 'will never start unless someone acts'}: ${meaning}.`,
    nextCommand,
  };
}

function concludeNotPending({ job, entry }: TicketEvidence): Conclusion {
  const isActive = /^(?:RUNNING|CONFIGURING|SUSPENDED|STOPPED)$/.test(job.state);
  const cause = entry === undefined || entry.code === 'None' ? '' : `: ${entry.meaning}`;
  return {
    verdict: isActive ? 'started' : 'ended',
    conclusive: true,
    summary: `Job ${job.id} is not pending: it was ${job.state} when this text was copied${cause}.`,
  };
}

export function isPendingState(state: string): boolean {
  return /^(?:PENDING|REQUEUE|RESV_DEL_HOLD|SPECIAL_EXIT)/.test(state);
}

export function createTicketJobData(evidence: TicketEvidence): TicketJobData {
  const { job, similarIds, entry, values, observed } = evidence;
  const { id, state, user, partition, reason, expectedStart } = job;
  const fields = {
    id,
    state,
    user,
    partition,
    reason,
    expectedStart,
    similarIds,
    values: [],
    heldBy: [],
    blockers: [],
    fixes: [],
    notes: [],
  };
  if (observed !== undefined) {
    const why = createExplanationData(observed.explanation, observed.scenario);
    return {
      ...fields,
      verdict: why.verdict,
      conclusive: why.conclusive,
      summary: why.summary,
      blockers: why.blockers,
      why,
    };
  }
  if (!isPendingState(state)) return { ...fields, ...concludeNotPending(evidence) };
  const conclusion = concludeFromModel(evidence) ?? concludeFromUsage(evidence) ?? concludeFromReason(evidence);
  const isLimitMissing = entry?.limit !== undefined && values?.length === 0;
  const isContradicted =
    conclusion.verdict === 'never' &&
    evidence.model?.explanation.verdict === 'started' &&
    Boolean(values?.length) &&
    entry?.code !== 'DependencyNeverSatisfied';
  const dependency = job.record?.fields.get('Dependency');
  const notes = [
    ...(entry?.code.startsWith('Dependency') && dependency ? [`Its dependency is ${dependency}.`] : []),
    ...(isLimitMissing ? [`The scenario has no such ${entry.limit?.setting}, so it differs from the cluster.`] : []),
    ...(isContradicted
      ? ['By the scenario, the job could start. The Reason may be stale, or the scenario may differ from the cluster.']
      : []),
    ...(conclusion.notes ?? []),
    ...evidence.notes,
  ];
  const limitCommand =
    entry?.limit?.owner === 'qos' ? SHOW_QOS : fillCommand('sacctmgr -P show association user=USER', job);
  return {
    ...fields,
    advice: entry?.advice,
    values: mergeUserValues(values ?? []),
    ...conclusion,
    notes,
    ...(isLimitMissing && job.record !== undefined && { nextCommand: limitCommand }),
  };
}
