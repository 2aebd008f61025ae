// The Standard Workload Format of the Parallel Workloads Archive: a line of 18 numbers for each job.

import type { Request } from '../../model/request.ts';
import { MINUTE } from '../../model/units.ts';
import { UNNAMED_SCRIPT } from '../../slurm/sbatch/submission.ts';
import { MAX_SLURM_UINT32 } from '../../slurm/settings/values.ts';
import { checkSize, SIZE_LIMITS } from '../../slurm/size-limits.ts';
import { BadValue } from '../../util/bad-value.ts';
import { copyWith } from '../../util/copy-with.ts';
import { memoize } from '../../util/memoize.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import type { JobList } from '../job-list.ts';
import type { Source, SourceSpan } from '../source.ts';
import { type AddCaveat, createCaveatWriter } from './caveats.ts';
import { computeShiftSec } from './shift.ts';
import type { TraceFormat, TraceSetup } from './trace.ts';

/**
 * Field indexes. The other fields do not affect a replay: used CPU time and memory are measurements, and the group,
 * executable, queue and partition numbers refer to nothing in a scenario.
 */
const FIELD = {
  id: 0,
  submit: 1,
  wait: 2,
  run: 3,
  allocated: 4,
  processors: 7,
  limit: 8,
  memory: 9,
  status: 10,
  user: 11,
  preceding: 16,
  thinkTime: 17,
} as const;
const FIELD_COUNT = 18;

/** 2 to 4 are the partial executions of a job that was checkpointed or swapped out. */
const STATUS = { failed: 0, completed: 1, continued: 2, lastPartCompleted: 3, lastPartFailed: 4, canceled: 5 } as const;

/** Differences between the replay and the file. Each message is prefixed with the count of affected records. */
const DEVIATIONS = {
  unrunnable: 'have a negative time or no processors; left out',
  unstarted: 'were canceled before they started; left out',
  userless: 'have no user; replayed as jobs of one user, called u-1',
  overrun: 'completed after their requested time; the replay enforces the limit',
  memory: 'request memory; replayed with the default memory',
  partial: 'are jobs that ran in several parts; each is replayed as one run',
  preceding: 'name a preceding job that is not replayed, or have extra fields; replayed without a dependency',
  thinkTime: 'have a think time; replayed as eligible when the preceding job ends',
};

export function createSwfFormat(setup: TraceSetup): TraceFormat {
  return {
    canRead: (head) => /^[ \t]*\d+(?:[ \t]+-?[\d.]+){11}/m.test(head) || /^;\s*Version:/.test(head),
    read: (source, jobs, diagnostics) => new SwfReader(source, setup, jobs, diagnostics).read(),
  };
}

const [NEWLINE, SPACE, HASH, MINUS, POINT, ZERO, NINE, SEMICOLON] = Array.from('\n #-.09;', (sign) =>
  sign.charCodeAt(0),
);

/**
 * Stores the integer parts of a line's numbers in `numbers`, and returns their count; -1 for non-numeric text. Extra
 * columns after the standard ones are ignored. Logs have millions of lines, so this allocates no strings.
 */
function scanNumbers(text: string, start: number, end: number, numbers: number[]): number {
  let count = 0;
  for (let index = start; index < end; index++) {
    let code = text.charCodeAt(index);
    if (code <= SPACE) continue;
    if (code === SEMICOLON || code === HASH) break;
    const sign = code === MINUS ? -1 : 1;
    if (sign < 0) code = text.charCodeAt(++index);
    if (!(code >= ZERO && code <= NINE)) return -1;
    let value = 0;
    for (; code >= ZERO && code <= NINE; code = text.charCodeAt(++index)) value = value * 10 + code - ZERO;
    if (code === POINT)
      do code = text.charCodeAt(++index);
      while (code >= ZERO && code <= NINE);
    if (code > SPACE) return -1;
    numbers[count++] = value === 0 ? 0 : sign * value;
    if (code === NEWLINE || count === FIELD_COUNT) break;
  }
  return count;
}

/** Some logs have Unix times instead of seconds from their start. Those exceed the duration of any log. */
function isUnixTime(seconds: number): boolean {
  return seconds > SIZE_LIMITS.submitSec.max / 2;
}

function findEarliestUnixTime(text: string, firstSubmit: number): number {
  let earliestTime = firstSubmit;
  for (const [, submit] of text.matchAll(/^[ \t]*[\d.]+[ \t]+(\d+)/gm))
    if (isUnixTime(Number(submit))) earliestTime = Math.min(earliestTime, Number(submit));
  return earliestTime;
}

/** The location of a line, and its parsed fields. */
interface SwfRecord extends SourceSpan {
  readonly numbers: number[];
}

class SwfReader {
  readonly #source: Source;
  readonly #jobs: JobList;
  readonly #diagnostics: DiagnosticCollector;
  readonly #addCaveat: AddCaveat;
  readonly #schedulesMemory: boolean;
  /** Undefined if job numbers are used as IDs, which they are unless the scenario has other jobs. */
  readonly #idsByJobNumber: Map<number, number> | undefined;
  readonly #getUserName = memoize((jobNumber: number) => this.#jobs.registerUser(`u${jobNumber}`));
  /** By job number, the first partial execution, with the total run time of all parts. */
  readonly #mergedParts = new Map<number, SwfRecord>();
  readonly #deviationCounts = new Map<keyof typeof DEVIATIONS, number>();
  /** The offset added to each submit time. It is computed from the first record. */
  #offsetSec: number | undefined;
  #hasUnixTimes = false;

  constructor(source: Source, { config }: TraceSetup, jobs: JobList, diagnostics: DiagnosticCollector) {
    this.#source = source;
    this.#jobs = jobs;
    this.#diagnostics = diagnostics;
    this.#addCaveat = createCaveatWriter(source, diagnostics);
    this.#schedulesMemory = config.SelectTypeParameters.some((flag) => flag.endsWith('Memory'));
    this.#idsByJobNumber = jobs.nextId === 1 ? undefined : new Map();
  }

  read(): void {
    const source = this.#source;
    const { text } = source;
    const lineEnd = text.includes('\n') ? '\n' : '\r';
    const record = { source, offset: 0, length: 0, numbers: new Array<number>(FIELD_COUNT).fill(0) };
    let hasSeenRecord = false;
    for (let start = 0, end = 0; start < text.length; start = end + 1) {
      end = text.indexOf(lineEnd, start);
      if (end < 0) end = text.length;
      const count = scanNumbers(text, start, end, record.numbers);
      // Text before the first record is a title or a shell prompt.
      if (count === 0 || (count < 0 && !hasSeenRecord && !/^\s*-?\d+\s+-?\d/.test(text.slice(start, end)))) continue;
      hasSeenRecord = true;
      record.offset = start;
      record.length = end - start;
      const status = record.numbers[FIELD.status];
      try {
        if (count < FIELD_COUNT)
          throw new BadValue(
            `expected ${FIELD_COUNT} numbers in an SWF record, got ${count < 0 ? 'non-numeric text' : count}`,
          );
        if (status >= STATUS.continued && status <= STATUS.lastPartFailed) this.#mergePart(record);
        else this.#addJob(record);
      } catch (error) {
        this.#diagnostics.addThrownError(record, error);
      }
    }
    for (const [jobNumber, merged] of this.#mergedParts) {
      this.#countDeviation('partial');
      // Under `Preemption: Double`, a job also has a summary record for its parts.
      if (this.#findId(jobNumber) === undefined) this.#diagnostics.tryRead(merged, () => this.#addJob(merged));
    }
    for (const [deviation, count] of this.#deviationCounts)
      this.#addCaveat(`${count} of the records ${DEVIATIONS[deviation]}`, 'timing');
  }

  #countDeviation(deviation: keyof typeof DEVIATIONS): void {
    this.#deviationCounts.set(deviation, (this.#deviationCounts.get(deviation) ?? 0) + 1);
  }

  /** Returns the ID of the job with `jobNumber` in the log, if it has been added. */
  #findId(jobNumber: number): number | undefined {
    return this.#idsByJobNumber === undefined && this.#jobs.hasId(jobNumber)
      ? jobNumber
      : this.#idsByJobNumber?.get(jobNumber);
  }

  #mergePart(record: SwfRecord): void {
    const { numbers } = record;
    const merged = this.#mergedParts.get(numbers[FIELD.id])?.numbers;
    if (merged === undefined) this.#mergedParts.set(numbers[FIELD.id], { ...record, numbers: [...numbers] });
    else {
      merged[FIELD.run] += Math.max(0, numbers[FIELD.run]);
      merged[FIELD.status] = numbers[FIELD.status];
    }
  }

  #addJob(record: SwfRecord): void {
    const { numbers } = record;
    const submit = numbers[FIELD.submit];
    const wait = numbers[FIELD.wait];
    const run = numbers[FIELD.run];
    const status = numbers[FIELD.status];
    const tasks = numbers[FIELD.processors] > 0 ? numbers[FIELD.processors] : numbers[FIELD.allocated];
    const isCanceledBeforeStart =
      status === STATUS.canceled && (run < 0 || (run === 0 && numbers[FIELD.allocated] <= 0));
    if (isCanceledBeforeStart || submit < 0 || run < 0 || tasks <= 0) {
      this.#countDeviation(isCanceledBeforeStart ? 'unstarted' : 'unrunnable');
      return;
    }
    checkSize('durationSec', Math.max(submit, wait, run, numbers[FIELD.limit]));
    this.#offsetSec ??= this.#computeOffsetSec(submit);
    if (this.#hasUnixTimes && !isUnixTime(submit))
      throw new BadValue(`submit time: expected a Unix time as in the first record, got ${submit}`);
    const at = submit + this.#offsetSec;
    if (at < 0) throw new BadValue(`submit time: ${submit} is before the scenario starts`, 'set an earlier `start`');
    const id = this.#idsByJobNumber === undefined ? numbers[FIELD.id] : this.#jobs.nextId;
    if (id < 0 || id > MAX_SLURM_UINT32) throw new BadValue(`job number: expected 0 to ${MAX_SLURM_UINT32}, got ${id}`);
    const limitMin = Math.max(0, Math.ceil(numbers[FIELD.limit] / MINUTE));
    const request = this.#getRequestFactory(tasks)(limitMin);
    this.#jobs.add({
      id,
      at,
      user: this.#getUserName(numbers[FIELD.user]),
      runtimeSec: Math.max(1, run),
      exitCode: status === STATUS.failed || status === STATUS.lastPartFailed ? 1 : 0,
      request: numbers[FIELD.preceding] > 0 ? this.#addDependency(request, record) : request,
      recordedStart: wait < 0 ? undefined : at + wait,
    });
    this.#idsByJobNumber?.set(numbers[FIELD.id], id);
    if (numbers[FIELD.user] < 0) this.#countDeviation('userless');
    if (this.#schedulesMemory && numbers[FIELD.memory] > 0) this.#countDeviation('memory');
    if (status === STATUS.completed && limitMin > 0 && run > limitMin * MINUTE) this.#countDeviation('overrun');
  }

  /** Logs with extra fields after the standard ones use the preceding-job field for other purposes. */
  #addDependency(request: Request, { numbers, offset, length }: SwfRecord): Request {
    const fields = this.#source.text.slice(offset, offset + length).replace(/[;#].*/, '');
    const id = fields.trim().split(/\s+/).length > FIELD_COUNT ? undefined : this.#findId(numbers[FIELD.preceding]);
    if (id === undefined) {
      this.#countDeviation('preceding');
      return request;
    }
    if (numbers[FIELD.thinkTime] > 0) this.#countDeviation('thinkTime');
    return { ...request, dependency: { needs: 'all', terms: [{ kind: 'afterany', job: { id } }] } };
  }

  /** Submit times are Unix times, or relative to the header's UnixStartTime, or else to the scenario's start. */
  #computeOffsetSec(firstSubmit: number): number {
    const { calendar } = this.#jobs;
    const { head, text } = this.#source;
    this.#hasUnixTimes = isUnixTime(firstSubmit);
    if (this.#hasUnixTimes) {
      const earliestTime = findEarliestUnixTime(text, firstSubmit) - calendar.epochSec;
      return computeShiftSec(earliestTime, calendar, this.#addCaveat) - calendar.epochSec;
    }
    const unixStartTime = Number(/^[ \t]*;[ \t]*UnixStartTime[ \t]*:[ \t]*(\d{1,10})\b/im.exec(head)?.[1] ?? 0);
    if (unixStartTime === 0) {
      if (/^[ \t]*;[ \t]*StartTime[ \t]*:/im.test(head))
        this.#addCaveat(
          "the header has StartTime but no UnixStartTime, so times count from the scenario's start",
          'timing',
        );
      return 0;
    }
    // An excerpt of a log keeps the header, so only its own first job must follow the scenario's start.
    const logStart = unixStartTime - calendar.epochSec;
    const shiftSec = logStart + firstSubmit >= 0 ? 0 : computeShiftSec(logStart, calendar, this.#addCaveat);
    checkSize('submitSec', Math.abs(logStart + shiftSec));
    // A floating-point offset would make V8 allocate every job's times on the heap.
    return (logStart + shiftSec) | 0;
  }

  /** Creates the request `sbatch -n TASKS -t MINUTES`, without `-t` if `minutes` is 0. */
  readonly #getRequestFactory = memoize((tasks: number) => {
    checkSize('cpus', tasks);
    const baseRequest: Request = { name: UNNAMED_SCRIPT, resources: this.#jobs.requests.internResources({ tasks }) };
    return memoize((minutes: number) =>
      minutes === 0 ? baseRequest : copyWith(baseRequest, { timeLimitMin: minutes }),
    );
  });
}
