// `why --ticket`: what the text of a ticket and the site's scenario allow to be concluded.

import { ensureUser } from '../explain/hypothetical-job.ts';
import {
  createSingleJobScenario,
  explainSingleJob,
  listApplicableSettings,
} from '../explain/reasons/idle-cluster-test.ts';
import type { Scenario } from '../model/scenario.ts';
import { findSnapshotJob } from '../model/snapshot.ts';
import {
  createReasonData,
  findReason,
  listMatchingReasons,
  listSiteValues,
  type ReasonEntry,
} from '../report/reasons/reason-lookup.ts';
import {
  createTicketJobData,
  isPendingState,
  type TicketData,
  type TicketEvidence,
} from '../report/reasons/ticket-data.ts';
import type { PastedJob } from '../slurm/ticket/pasted-job.ts';
import { parseTicket } from '../slurm/ticket/ticket.ts';
import { BadValue, quoteInput } from '../util/bad-value.ts';
import { assertArgument, assertOptions, assertScenario } from './arguments.ts';
import { createTicketRequest, resolvePastedNames } from './ticket-request.ts';
import { computeWhy } from './why.ts';

export interface TicketOptions {
  /** Only this user's jobs are explained. */
  readonly user?: string;
}

/** Each costs a short simulation. */
const MAX_EXPLAINED_GROUPS = 10;

/** What `why --ticket` prints as JSON. Without `scenario`, it goes by Slurm's Reasons alone. */
export function explainTicket(text: string, scenario?: Scenario, options: TicketOptions = {}): TicketData {
  return computeTicket(text, scenario, options).data;
}

/** `evidence` has an entry for each of `data.jobs`. */
export function computeTicket(
  text: string,
  scenario: Scenario | undefined,
  options: TicketOptions,
): { data: TicketData; evidence: TicketEvidence[] } {
  assertArgument('text', text, 'a string');
  if (scenario !== undefined) assertScenario(scenario);
  assertOptions(options, { user: 'a string' });
  const ticket = parseTicket(text);
  if (ticket.jobs.length === 0)
    return { data: explainMentions(ticket.reasonTokens, ticket.mentionedId, scenario), evidence: [] };
  const allJobs = ticket.jobs.map((job) => {
    const reason = job.reason ?? job.tokens?.findLast((token) => /^[A-Z]/.test(token) && findReason(token));
    return scenario === undefined ? { ...job, reason } : resolvePastedNames({ ...job, reason }, scenario);
  });
  const groups = groupJobs(selectJobs(allJobs, options.user));
  const runningJobs = allJobs.filter(({ state }) => state === 'RUNNING');
  const evidence = groups.slice(0, MAX_EXPLAINED_GROUPS).map(([job, ...others]) => ({
    ...collectEvidence(job, scenario),
    similarIds: others.map(({ id }) => id),
    runningJobs,
  }));
  const jobs = evidence.map(createTicketJobData);
  const omittedCount = groups.slice(MAX_EXPLAINED_GROUPS).flat().length;
  const { nextCommand } =
    jobs.find((job) => !job.conclusive && job.nextCommand) ?? jobs.find((job) => job.nextCommand) ?? {};
  const conclusive = omittedCount === 0 && jobs.every((job) => job.conclusive);
  return { data: { conclusive, jobs, omittedCount: omittedCount || undefined, reasons: [], nextCommand }, evidence };
}

function explainMentions(
  tokens: readonly string[],
  id: string | undefined,
  scenario: Scenario | undefined,
): TicketData {
  const entries = new Set(tokens.flatMap((token) => findReason(token) ?? []));
  const nextCommand = id === undefined ? 'squeue -u $USER -l' : `scontrol show job ${id}`;
  if (entries.size === 0)
    throw new BadValue(
      'the text has no line of squeue, no output of `scontrol show job`, and no Reason',
      `ask the user for the output of: ${nextCommand}`,
    );
  return {
    conclusive: false,
    jobs: [],
    reasons: Array.from(entries, (entry) => createReasonData(entry, scenario)),
    nextCommand,
  };
}

/** The pending jobs, or all jobs if none is pending. */
function selectJobs(jobs: readonly PastedJob[], user: string | undefined): readonly PastedJob[] {
  const isOwner = (name = ''): boolean => name === user || (name.length === 8 && user?.startsWith(name) === true);
  const ownJobs = user === undefined ? jobs : jobs.filter((job) => isOwner(job.user));
  if (ownJobs.length === 0) throw new BadValue(`the text has no job of user ${quoteInput(user ?? '')}`);
  const pendingJobs = ownJobs.filter(({ state }) => isPendingState(state));
  return pendingJobs.length > 0 ? pendingJobs : ownJobs;
}

/** A job whose record was pasted is what the ticket is about, so those come first, each in a group of its own. */
function groupJobs(jobs: readonly PastedJob[]): PastedJob[][] {
  const groups = Map.groupBy(
    jobs,
    (job) => job.record ?? [job.state, job.user, job.partition, job.qos, job.reason, [...(job.tres ?? [])]].join('\n'),
  );
  return [...groups.values()].sort(([a], [b]) => Number(a.record === undefined) - Number(b.record === undefined));
}

/** A snapshot that has the job, under the same user or a pseudonym, gives the full result of `why`. */
function findObservedJob(job: PastedJob, scenario: Scenario): TicketEvidence['observed'] {
  const { snapshot } = scenario;
  const [id, task] =
    /^(\d+)(?:_(\d+))?/
      .exec(job.id)
      ?.slice(1)
      .map((text) => (text === undefined ? text : Number(text))) ?? [];
  const records = snapshot?.jobs.filter(
    (record) => record.id === id && record.run === undefined && record.ended === undefined,
  );
  const record = snapshot && (task === undefined ? records?.[0] : findSnapshotJob(snapshot, id, task));
  const owner = record && scenario.jobs.find((spec) => spec.id === id)?.user;
  if (!record || !records?.includes(record) || (snapshot?.hasRealNames && job.user !== undefined && owner !== job.user))
    return undefined;
  const firstTask = task ?? record.tasks?.[0];
  const [explanation] = computeWhy(scenario, {
    jobs: [firstTask === undefined ? id : `${id}_${firstTask}`],
  }).explanations;
  return { explanation, scenario };
}

function collectEvidence(
  job: PastedJob,
  site: Scenario | undefined,
): Omit<TicketEvidence, 'similarIds' | 'runningJobs'> {
  const entries = job.reason === undefined ? [] : listMatchingReasons(job.reason);
  const entry = entries.length === 1 ? entries[0] : undefined;
  if (site === undefined || !isPendingState(job.state)) return { job, entry, notes: [] };
  const observed = findObservedJob(job, site);
  if (observed !== undefined) return { job, entry, observed, notes: [] };
  const { spec, isComplete, notes } = createTicketRequest(job, site);
  const scenario = spec && createSingleJobScenario(ensureUser(site, spec.user), spec);
  const isUserKnown = scenario?.users.some(({ name, associations }) => name === spec?.user && associations.length > 0);
  const model =
    scenario && isComplete && isUserKnown ? { explanation: explainSingleJob(scenario), scenario } : undefined;
  const values = entry && selectValues(entry, job, scenario ?? site, scenario !== undefined);
  const userNotes =
    scenario && !isUserKnown ? [`The scenario has no user ${spec.user}, so their associations are not known.`] : [];
  return { job, entry, values, model, notes: [...notes, ...userNotes] };
}

/** The values that apply to the job, or all of the site's where that is not known. `scenario` has it if `hasJob`. */
function selectValues(
  entry: ReasonEntry,
  job: PastedJob,
  scenario: Scenario,
  hasJob: boolean,
): TicketEvidence['values'] {
  const values = listSiteValues(scenario, entry);
  if (!hasJob) return values;
  const partitions = job.partition?.split(',') ?? [];
  if (entry.limit === undefined)
    return values.filter(
      ({ setting }) =>
        setting.startsWith('config.') || partitions.some((name) => setting.startsWith(`partitions.${name}.`)),
    );
  const settings = listApplicableSettings(scenario, entry.code);
  const isInPartition = (value: (typeof values)[number]): boolean =>
    value.partitions.length === 0 || value.partitions.some((name) => partitions.includes(name));
  const applicable = values.filter(
    (value) => settings.includes(value.setting) && (value.setting.startsWith('qos.') || isInPartition(value)),
  );
  // squeue's default format hides the QOS, so any that is not tied to another partition may be the job's.
  const mayBeJobQos = (value: (typeof values)[number]): boolean =>
    job.qos === undefined && value.setting.startsWith('qos.') && value.partitions.length === 0;
  const candidates = values.filter((value) => applicable.includes(value) || mayBeJobQos(value));
  return candidates.length > 0 ? candidates : values.filter(isInPartition);
}
