// Compares the results of `why` and `check` with what Slurm showed and did. See docs/real-slurm.md.
import { findFixFaults } from './judge-fix.ts';
import {
  type Fault,
  formatTime,
  getStartByLimits,
  type Query,
  type QueuedJob,
  type Result,
  type Run,
  type StopRecord,
  toUnixTime,
} from './stop-record.ts';

/** slurmsim truncates a longer `heldBy`. */
const MAX_HOLDER_COUNT = 20;

/** The kinds of blocker that account for a Reason. Any job may show Priority, Resources or None. */
const KINDS_BY_REASON: [reason: RegExp, kinds: string[]][] = [
  [/^Dependency/, ['dependency']],
  [/^JobHeld|held state/, ['hold']],
  [/^BeginTime/, ['begin-time']],
  [/^Licenses/, ['resources']],
  [/^Partition(Down|Inactive|NodeLimit|TimeLimit)/, ['partition']],
];
const LIMIT_REASON = /^((QOS|Assoc)(Grp|Max|Min)|Max\w+Per(Account|User)|JobArrayTaskLimit)/;

function findStartFault(result: Result, runs: Run[], query: Query, stop: StopRecord): Fault | undefined {
  const { toleranceSec, hasPreemption } = stop;
  const endTime = query.validUntil ?? stop.endTime;
  const observedRuns = runs.filter(({ start }) => start >= query.time && start < endTime);
  const actual = observedRuns.length
    ? `started at ${observedRuns.map(({ start }) => formatTime(start)).join(' and ')}`
    : `had not started by ${formatTime(endTime)}`;
  if (result.verdict !== 'waits') {
    if (observedRuns.length === 0) return undefined;
    return { kind: 'verdict', message: `job ${result.id}: verdict is ${result.verdict}, but the job ${actual}` };
  }
  const start = getStartByLimits(result);
  const expected = toUnixTime(start ?? result.notBy ?? Infinity, result, query.time);
  // `start` is that of the last run, so a run that was requeued, or may still be, does not contradict it.
  const isLastRun = ({ end = Infinity, isRequeued }: Run): boolean => (end <= endTime ? !isRequeued : !hasPreemption);
  const isEarly = observedRuns.some((run) => run.start < expected - toleranceSec && isLastRun(run));
  const isDue = start !== undefined && expected + toleranceSec < endTime;
  const isLate = isDue && !observedRuns.some((run) => Math.abs(run.start - expected) <= toleranceSec);
  if (!isEarly && !isLate) return undefined;
  const predicted = expected < Infinity ? `${start === undefined ? 'after ' : ''}${formatTime(expected)}` : 'absent';
  return { kind: 'start', message: `job ${result.id}: predicted start is ${predicted}, but the job ${actual}` };
}

function findVerdictFault({ id, verdict }: Result, job: QueuedJob): Fault | undefined {
  const isPending = job.state === 'PENDING';
  // A held job that also has a lasting blocker is rightly `never`.
  const expected = isPending ? [job.isHeld ? 'held' : 'waits', 'never'] : ['started'];
  if (expected.includes(verdict)) return undefined;
  return { kind: 'verdict', message: `job ${id}: verdict is ${verdict}, but squeue shows ${job.state} ${job.reason}` };
}

function* findBlockerErrors(result: Result, job: QueuedJob, query: Query, stop: StopRecord): Generator<string> {
  const { blockers, staleReason } = result;
  if (blockers.length === 0) return yield 'the job is pending, but has no blocker';
  const kinds = KINDS_BY_REASON.find(([pattern]) => pattern.test(job.reason))?.[1];
  const isReasonExplained = LIMIT_REASON.test(job.reason)
    ? blockers.some(({ reason }) => reason === job.reason)
    : kinds === undefined || blockers.some(({ kind }) => kinds.includes(kind));
  if (!isReasonExplained && !staleReason) yield `no blocker accounts for Reason ${job.reason}`;

  const { kind, partition, setting = '', heldBy = [] } = blockers[0];
  if (partition !== undefined && !job.partitions.includes(partition))
    yield `the main blocker is in partition ${partition}, but the job is in ${job.partitions.join()}`;
  if (kind === 'hold' && !job.isHeld) yield 'the main blocker is a hold, but the priority is not 0';
  if (kind === 'dependency' && !job.dependency) yield 'the main blocker is a dependency, but the job has none';
  if (kind !== 'limit' && kind !== 'resources') return;
  const absentIds = heldBy.filter((id) => !query.jobs.some((holder) => holder.id === id));
  if (absentIds.length) return yield `heldBy lists ${absentIds.join()}, which squeue does not`;

  // Another partition, an unlisted holder, or the passing of time can also remove the blocker.
  const needsHolderToEnd =
    job.partitions.length === 1 && heldBy.length > 0 && heldBy.length < MAX_HOLDER_COUNT && !/Mins|Wall/.test(setting);
  const start = stop.runs[job.id]?.find((run) => run.start >= query.time)?.start ?? Infinity;
  const hasEnded = (id: string): boolean => stop.runs[id]?.some(({ end = Infinity }) => end <= start) ?? false;
  if (needsHolderToEnd && start < (query.validUntil ?? stop.endTime) && !heldBy.some(hasEnded))
    yield `the job started at ${formatTime(start)}, before any of heldBy ${heldBy.join()} ended`;
}

/** An error is a valid response to a failed client call, but a crash is not. */
function* findCommandFaults({ command, status, stderr, results }: Query, stop: StopRecord): Generator<Fault> {
  const isValidError = stop.failingCall !== undefined && status === 2 && !/has a bug|^\s+at /m.test(stderr);
  if (results === undefined && !isValidError)
    yield { kind: 'error', message: `${command} exited with status ${status}: ${stderr.trim()}` };
  if (results?.some(({ conclusive }) => typeof conclusive !== 'boolean'))
    yield { kind: 'error', message: `${command} printed a result without a boolean \`conclusive\`` };
}

function* findWhyFaults(query: Query, stop: StopRecord): Generator<Fault | undefined> {
  const { results, expectedIds, jobs, command } = query;
  if (results === undefined) return;
  const missingIds = expectedIds.filter((id) => !results.some((result) => result.id === id));
  if (missingIds.length) yield { kind: 'missing job', message: `${command} has no result for ${missingIds.join()}` };
  for (const result of results) {
    const { id, verdict, conclusive } = result;
    const job = jobs.find((candidate) => candidate.id === id);
    if (job === undefined) {
      // An array's id also selects its tasks that have ended.
      if (conclusive && (verdict === 'waits' || verdict === 'held'))
        yield { kind: 'verdict', message: `job ${id}: verdict is ${verdict}, but the job is not in the queue` };
    } else if (verdict === 'rejected') {
      yield { kind: 'invented rejection', message: `job ${id}: verdict is rejected, but the job is in the queue` };
    } else if (conclusive) {
      const verdictFault = findVerdictFault(result, job);
      yield verdictFault;
      if (verdictFault || job.state !== 'PENDING') continue;
      for (const error of findBlockerErrors(result, job, query, stop))
        yield { kind: 'blocker', message: `job ${id}: ${error}` };
      yield findStartFault(result, stop.runs[id] ?? [], query, stop);
    }
  }
}

function findCheckFault(stop: StopRecord): Fault | undefined {
  const { checkQuery, submission, failingCall } = stop;
  const scriptResult = checkQuery.results?.[0];
  if (scriptResult === undefined || submission === undefined) return undefined;
  const row = checkQuery.partitions?.find(({ partition }) => partition === submission.partition);
  const result: Result = row ? { id: 'new', at: scriptResult.at, blockers: [], fixes: [], ...row } : scriptResult;
  const { verdict, conclusive, errors = [] } = result;
  const isAccepted = submission.jobIds.length > 0;
  if (verdict === 'rejected') {
    // Only the script as it is gets an `sbatch --test-only`. Without one, slurmsim may be unable to tell.
    if (!conclusive && (row || failingCall?.startsWith('sbatch'))) return undefined;
    if (isAccepted) return { kind: 'invented rejection', message: 'check: verdict is rejected, but sbatch accepted' };
    // sbatch prefixes the last line differently with --test-only.
    const invented = errors.find((line) => !submission.stderr.includes(line.replace(/^allocation failure: /, '')));
    if (invented === undefined) return undefined;
    return {
      kind: 'invented rejection',
      message: `check: errors has '${invented}', not '${submission.stderr.trim()}'`,
    };
  }
  if (!conclusive) return undefined;
  if (!isAccepted)
    return { kind: 'verdict', message: `check: verdict is ${verdict}, but sbatch printed ${submission.stderr.trim()}` };
  // The start of an array is that of its first task.
  const runsByTask = submission.jobIds.map((id) => stop.runs[id] ?? []).filter((runs) => runs.length > 0);
  const [runs = []] = runsByTask.toSorted((a, b) => a[0].start - b[0].start);
  const prediction: Result = verdict === 'started' ? { ...result, verdict: 'waits' } : result;
  return findStartFault(prediction, runs, checkQuery, stop);
}

export function findFaults(stop: StopRecord): Fault[] {
  return [
    ...[...stop.whyQueries, stop.checkQuery].flatMap((query) => [...findCommandFaults(query, stop)]),
    ...stop.whyQueries.flatMap((query) => [...findWhyFaults(query, stop)]),
    findCheckFault(stop),
    ...findFixFaults(stop),
  ].filter((fault) => fault !== undefined);
}

export interface ResultCounts {
  total: number;
  conclusive: number;
}

/** Counts `check`'s result and each pending job's once. An error counts as one inconclusive result. */
export function countResults({ whyQueries, checkQuery }: StopRecord): ResultCounts {
  const isConclusiveById = new Map<string, boolean>();
  for (const { command, results, jobs } of [...whyQueries, checkQuery]) {
    if (results === undefined) isConclusiveById.set(command, false);
    for (const { id, conclusive } of results ?? []) {
      const isCounted = id === 'new' || jobs.some((job) => job.id === id && job.state === 'PENDING');
      if (isCounted) isConclusiveById.set(id, conclusive && isConclusiveById.get(id) !== false);
    }
  }
  return { total: isConclusiveById.size, conclusive: [...isConclusiveById.values()].filter(Boolean).length };
}
