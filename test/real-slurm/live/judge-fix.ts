// Checks that a fix does what it says, and nothing else.
import {
  type AppliedFix,
  CLUSTER_NAME,
  type Fault,
  formatTime,
  getArrayId,
  type QueuedJob,
  type StopRecord,
  toUnixTime,
} from './stop-record.ts';

const findChangedKeys = (before: Record<string, string>, after: Record<string, string>): string[] =>
  Object.keys({ ...before, ...after }).filter((key) => before[key] !== after[key]);

const findJob = (jobs: QueuedJob[], id: string): QueuedJob | undefined => jobs.find((job) => job.id === id);

const findNewJobs = ({ before, after }: AppliedFix): QueuedJob[] =>
  after.jobs.filter(({ id }) => !findJob(before.jobs, id));

function* findDatabaseEffects({ before, after, fix, result }: AppliedFix, user: string): Generator<string> {
  const settings = result.blockers.flatMap(({ setting }) => setting ?? []);
  // A result lists only its own blockers, and not the limits that block the job that it depends on.
  const hasPrerequisite = result.blockers.some(({ kind }) => kind === 'dependency');
  const blocksJob = (account: string): boolean =>
    settings.some((setting) => setting.startsWith(`accounts.${account}.`)) ||
    (hasPrerequisite && new RegExp(`for all users of account ${account}\\b`).test(fix.summary));
  let userAssociationCount = 0;
  for (const key of findChangedKeys(before.associations, after.associations)) {
    const [cluster, account, owner] = key.split('|');
    // A job runs under exactly one of its user's associations.
    const isBlocking = owner
      ? owner === user && cluster === CLUSTER_NAME && ++userAssociationCount === 1
      : cluster === CLUSTER_NAME && blocksJob(account);
    if (!isBlocking) yield `changed association ${key}`;
  }
  const hasOtherCluster = Object.keys(before.associations).some((key) => !key.startsWith(`${CLUSTER_NAME}|`));
  for (const name of findChangedKeys(before.qos, after.qos)) {
    if (hasOtherCluster && !/\bclusters?\b/.test(fix.summary)) yield `changed QOS ${name} on every cluster`;
  }
}

/** Omits the dependency terms on jobs that are not in `queuedJobs`: Slurm removes those by itself, some time after the end. */
function formatRequest({ request, dependency }: QueuedJob, queuedJobs: QueuedJob[]): string {
  const isQueued = (id: string): boolean => queuedJobs.some((job) => getArrayId(job.id) === id);
  const terms = dependency.split(',').filter((term) => term.match(/(?<=:)\d+/g)?.some(isQueued) ?? true);
  return `${request.replace(dependency || '(null)', '')} ${terms.join()}`;
}

function* findJobEffects(applied: AppliedFix): Generator<string> {
  const { before, after, fix, result } = applied;
  const namedIds = new Set(fix.summary.match(/\b\d+(_\d+)?\b/g));
  if (/\b(tasks?|array)\b/.test(fix.summary)) namedIds.add(getArrayId(result.id));
  const isNamed = (id: string): boolean => id === result.id || namedIds.has(id) || namedIds.has(getArrayId(id));
  const cancelledIds = before.jobs.map(({ id }) => id).filter((id) => !findJob(after.jobs, id));
  for (const job of before.jobs.filter(({ id }) => !isNamed(id))) {
    const updated = findJob(after.jobs, job.id);
    const prerequisites = [...job.dependency.matchAll(/after(?:ok|corr):([\d_]+?)(?:_\*)?\(unfulfilled/g)];
    if (updated === undefined) yield `cancelled job ${job.id}`;
    else if (formatRequest(updated, before.jobs) !== formatRequest(job, before.jobs) || updated.isHeld !== job.isHeld)
      yield `changed job ${job.id}`;
    else if (prerequisites.some(([, id]) => cancelledIds.some((other) => id === other || id === getArrayId(other))))
      yield `broke the dependency of job ${job.id}`;
  }
  if (findJob(before.jobs, result.id)?.state !== 'RUNNING') return;
  if (cancelledIds.includes(result.id)) yield `cancelled job ${result.id}, which had started meanwhile`;
  else if (findNewJobs(applied).length) yield `submitted a copy of job ${result.id}, which had started meanwhile`;
}

function findBrokenPromise(applied: AppliedFix, stop: StopRecord): string | undefined {
  const { fix, result, queryTime, time, delaySec, status, stderr } = applied;
  const hasStarted = stop.runs[result.id]?.some(({ start }) => start < time);
  // A caveat may concern only the changed job, and then only the fix states it.
  const isConclusive = result.conclusive && !fix.summary.includes('Slurm may decide otherwise');
  if (!isConclusive || hasStarted) return undefined;
  if (status !== 0) return `exited with status ${status}: ${stderr.trim()}`;
  const promised = toUnixTime(fix.start, result, queryTime) + delaySec;
  const ids = [result.id, ...findNewJobs(applied).map(({ id }) => id)];
  const start = Math.min(...ids.flatMap((id) => stop.runs[id] ?? []).map((run) => run.start));
  if (Math.min(start, stop.endTime) <= promised + stop.toleranceSec) return undefined;
  const actual =
    start < Infinity ? `started at ${formatTime(start)}` : `had not started by ${formatTime(stop.endTime)}`;
  return `promised a start by ${formatTime(promised)}, but the job ${actual}`;
}

export function findFixFaults(stop: StopRecord): Fault[] {
  const { appliedFix: applied, user } = stop;
  if (applied === undefined) return [];
  const subject = `job ${applied.result.id}: \`${applied.command}\` at ${formatTime(applied.time)}`;
  const brokenPromise = findBrokenPromise(applied, stop);
  const faults = [...findDatabaseEffects(applied, user), ...findJobEffects(applied)].map(
    (effect): Fault => ({ kind: 'side effect', message: `${subject} ${effect}, but says: ${applied.fix.summary}` }),
  );
  return brokenPromise ? [...faults, { kind: 'fix', message: `${subject} ${brokenPromise}` }] : faults;
}
