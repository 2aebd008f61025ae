// Builds the job log of a scenario: from the rows of its sacct traces, or else from the jobs with a recorded start.
import type { Caveat } from '../../model/caveat.ts';
import {
  getWaitEnd,
  type JobLog,
  type JobLogRow,
  type RecordedAttempt,
  type RecordedRequest,
  type RecordedSubmission,
} from '../../model/job-log.ts';
import type { JobArray, Request } from '../../model/request.ts';
import type { Scenario } from '../../model/scenario.ts';
import { type Instant, NEVER } from '../../model/units.ts';
import { isFreeReplayNote } from '../../slurm/files/sacct.ts';
import { HISTORY_FORMAT } from '../../slurm/files/sacct-columns.ts';
import { NodeNames } from '../../slurm/node-names.ts';
import { parseArray } from '../../slurm/sbatch/array.ts';
import { LimitCounter } from '../../slurm/size-limits.ts';
import { BadValue, catchBadValue } from '../../util/bad-value.ts';
import { memoize } from '../../util/memoize.ts';
import { findEligibilityCause, omitEligibilityOptions, RecordedRequestParser } from './recorded-requests.ts';

/** Each message is printed after the number of affected rows. */
const DEFECTS = {
  early: 'start or end before they are submitted; counted as no wait',
  unknownNodes: 'ran on nodes that the scenario does not have; placed on its own nodes',
  unknownPartition: 'are in a partition that the scenario does not have; left out',
  truncatedTasks: 'list array tasks that cannot be read (set SLURM_BITSTR_LEN=0 for sacct); counted as one task',
};

export interface ParsedJobLog extends JobLog {
  /** Those of the scenario that apply to a pinned replay, and those of the log. */
  readonly caveats: readonly Caveat[];
}

export function hasRecordedStarts({ logRows, jobs }: Scenario): boolean {
  return (
    logRows?.some(({ start }) => start !== undefined) || jobs.some(({ recordedStart }) => recordedStart !== undefined)
  );
}

/** Throws BadValue if the scenario has no recorded start. */
export function createJobLog(scenario: Scenario): ParsedJobLog {
  if (!hasRecordedStarts(scenario)) {
    throw new BadValue(
      scenario.jobs.length === 0 ? 'the scenario has no job log' : 'no job of the scenario has a recorded start',
      `give sacct's output, with the columns Start and End, as \`trace\` or --trace: sacct -a -X -D -P -S 2025-01-01 -o ${HISTORY_FORMAT}`,
    );
  }
  const log = scenario.logRows ? new JobLogBuilder(scenario).build(scenario.logRows) : convertJobSpecs(scenario);
  const caveats = scenario.caveats.filter(
    ({ affects, message }) => affects !== 'none' && affects !== 'submission' && !isFreeReplayNote(message),
  );
  return { ...log, caveats: [...caveats, ...log.caveats] };
}

function convertJobSpecs(scenario: Scenario): ParsedJobLog {
  const getRequest = memoize(
    (request: Request): RecordedRequest => ({
      inferred: omitEligibilityOptions(request),
      eligibilityCause: findEligibilityCause(request),
    }),
  );
  const ends = new Map<number, Instant>();
  let logEnd = 0;
  const submissions = scenario.jobs.flatMap(({ id, at, user, request, runtimeSec, recordedStart: start }) => {
    if (start === undefined) return [];
    const end = start + runtimeSec;
    const awaitedEnds = request.dependency?.terms.map((term) => ('job' in term && ends.get(term.job.id)) || at) ?? [];
    const eligible = Math.min(start, Math.max(at, ...awaitedEnds));
    ends.set(id, end);
    logEnd = Math.max(logEnd, end);
    return {
      id,
      user,
      attempts: [{ job: { id }, submit: at, eligible, start, end, request: getRequest(request), state: '' }],
    };
  });
  return { submissions, end: logEnd, caveats: [] };
}

interface SubmissionDraft {
  readonly id: number;
  readonly user: string;
  throttle?: number;
  readonly attemptsByTask: Map<number | undefined, RecordedAttempt[]>;
}

class JobLogBuilder {
  readonly #requests: RecordedRequestParser;
  readonly #nodeNames: NodeNames;
  readonly #partitionNames: ReadonlySet<string>;
  readonly #drafts = new Map<string, SubmissionDraft>();
  readonly #defectCounts = new Map<keyof typeof DEFECTS, number>();
  readonly #taskCounter = new LimitCounter('jobs');

  constructor(scenario: Scenario) {
    const created = scenario.events.flatMap(({ command }) =>
      command.kind === 'create-partition' ? command.partition : [],
    );
    this.#requests = new RecordedRequestParser(scenario);
    this.#nodeNames = new NodeNames(scenario.nodes);
    this.#partitionNames = new Set([...scenario.partitions, ...created].map(({ name }) => name));
  }

  build(rows: readonly JobLogRow[]): ParsedJobLog {
    for (const [index, row] of rows.entries()) this.#addRow(row, index + 1);
    const submissions = Array.from(this.#drafts.values(), createSubmission);
    const caveats = Array.from(this.#defectCounts, ([defect, rowCount]) => ({
      setting: 'trace',
      message: `${rowCount} of the rows ${DEFECTS[defect]}`,
    }));
    return {
      submissions: submissions.sort((a, b) => a.attempts[0].submit - b.attempts[0].submit || a.id - b.id),
      end: rows.reduce((end, { lastSeen }) => Math.max(end, lastSeen), 0),
      caveats,
    };
  }

  #countDefect(defect: keyof typeof DEFECTS): undefined {
    this.#defectCounts.set(defect, (this.#defectCounts.get(defect) ?? 0) + 1);
  }

  /** `text` is what follows the `_` of a job ID. */
  #parseTasks(text: string): JobArray {
    if (!text.startsWith('[')) return { tasks: [Number.parseInt(text, 10)] };
    const array = text.endsWith(']') ? catchBadValue(() => parseArray(text.slice(1, -1))) : undefined;
    return array ?? this.#countDefect('truncatedTasks') ?? { tasks: [Number.parseInt(text.slice(1), 10) || 0] };
  }

  #addRow(row: JobLogRow, defaultId: number): void {
    const { user, start, end, state, reason } = row;
    const request = this.#requests.parseRequest(row);
    if (request.inferred.partitions?.some((name) => this.#partitionNames.has(name)) === false) {
      this.#countDefect('unknownPartition');
      return;
    }
    const [, baseId, separator, suffix] = /^(\d+)(?:([_+])(.+))?$/.exec(row.jobId || row.rawJobId) ?? [];
    // The components of a heterogeneous job have consecutive IDs.
    const id =
      baseId === undefined ? defaultId : Number(baseId) + (separator === '+' ? Number.parseInt(suffix, 10) : 0);
    const array = separator === '_' ? this.#parseTasks(suffix) : undefined;
    const draft = this.#drafts.getOrInsertComputed(`${id} ${user} ${array === undefined}`, () => ({
      id,
      user,
      attemptsByTask: new Map(),
    }));
    if (array !== undefined)
      draft.throttle ??= array.throttle ?? this.#requests.parseSubmitLine(row.submitLine)?.array?.throttle;
    const waitEnd = getWaitEnd(row);
    if (waitEnd < row.submit) this.#countDefect('early');
    const submit = Math.max(0, Math.min(row.submit, waitEnd));
    const eligible = Math.max(submit, Math.min(row.eligible, start ?? NEVER));
    const hasNodeList = start !== undefined && row.nodeList !== '' && !row.nodeList.startsWith('None');
    const nodes = hasNodeList
      ? (catchBadValue(() => this.#nodeNames.parse(row.nodeList)) ?? this.#countDefect('unknownNodes'))
      : undefined;
    const rawId = array?.tasks.length === 1 ? Number(row.rawJobId) || undefined : undefined;
    this.#taskCounter.add(array?.tasks.length ?? 1);
    for (const task of array?.tasks ?? [undefined]) {
      const job = task === undefined ? { id } : { id, task };
      const attempt = { job, rawId, submit, eligible, start, end, request, state, nodes, reason };
      draft.attemptsByTask.getOrInsertComputed(task, () => []).push(attempt);
    }
  }
}

/** Reports for overlapping periods list an attempt twice, and the later one may know more of it. */
function linkAttempts(attempts: readonly RecordedAttempt[]): readonly RecordedAttempt[] {
  if (attempts.length === 1) return attempts;
  const countKnownTimes = ({ start, end }: RecordedAttempt): number =>
    Number(start !== undefined) + Number(end !== undefined);
  const sorted = attempts.toSorted((a, b) => a.submit - b.submit || countKnownTimes(a) - countKnownTimes(b));
  const distinct = sorted.filter(({ submit }, index) => sorted[index + 1]?.submit !== submit);
  let previous: RecordedAttempt | undefined;
  return distinct.map((attempt, index) => {
    const nextSubmit = distinct[index + 1]?.submit;
    const clipTime = (time: Instant | undefined): Instant | undefined =>
      nextSubmit === undefined ? time : Math.min(time ?? nextSubmit, nextSubmit);
    previous = { ...attempt, start: attempt.start && clipTime(attempt.start), end: clipTime(attempt.end), previous };
    return previous;
  });
}

function createSubmission({ id, user, throttle, attemptsByTask }: SubmissionDraft): RecordedSubmission {
  const attempts = [...attemptsByTask.values()].flatMap(linkAttempts).sort((a, b) => a.submit - b.submit);
  return { id, user, attempts, throttle: throttle ?? inferThrottle(attempts) };
}

/**
 * sacct prints an array's throttle only while it has pending tasks. Afterwards it shows in the Reason, or in tasks that
 * became eligible one by one. Its value is then the most tasks that ran at once.
 */
function inferThrottle(attempts: readonly RecordedAttempt[]): number | undefined {
  const [first] = attempts;
  if (first.job.task === undefined) return undefined;
  const runs = attempts.filter(({ start }) => start !== undefined);
  const endTimes = new Set(runs.map(({ end }) => end));
  const isThrottled = ({ reason, submit, eligible }: RecordedAttempt): boolean =>
    reason === 'JobArrayTaskLimit' ||
    (reason !== 'Dependency' &&
      submit === first.submit &&
      eligible > first.eligible &&
      (endTimes.has(eligible) || endTimes.has(eligible - 1)));
  if (runs.length === 0 || !attempts.some(isThrottled)) return undefined;
  const changes = runs.flatMap(({ start, end = NEVER }) => [
    [start as Instant, 1],
    [end, -1],
  ]);
  let runningCount = 0;
  return changes
    .sort((a, b) => a[0] - b[0] || a[1] - b[1])
    .reduce((peak, [, change]) => {
      runningCount += change;
      return Math.max(peak, runningCount);
    }, 1);
}
