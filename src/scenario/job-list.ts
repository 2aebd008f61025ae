// Collects a scenario's jobs from `jobs` and from traces.

import type { Caveat } from '../model/caveat.ts';
import { getSubmittedId, isComponentId } from '../model/het-job.ts';
import type { JobLogRow } from '../model/job-log.ts';
import type { JobSpec } from '../model/scenario.ts';
import { type Instant, UNLIMITED } from '../model/units.ts';
import type { Calendar } from '../slurm/calendar.ts';
import { formatJobRef, parseJobId } from '../slurm/sbatch/dependency.ts';
import { parseScenarioDuration, parseTime, parseTimeSinceStart } from '../slurm/scenario-time.ts';
import { parseInteger } from '../slurm/settings/values.ts';
import { checkSize, LimitCounter } from '../slurm/size-limits.ts';
import { BadValue } from '../util/bad-value.ts';
import type { DiagnosticCollector } from './diagnostic-collector.ts';
import type { FileAccess } from './document.ts';
import { RequestCache } from './request-cache.ts';
import type { NameRegistry } from './sections/name-registry.ts';
import type { ParseContext } from './sections/settings.ts';
import type { SourceSpan } from './source.ts';

export const JOB_KEYS = ['id', 'at', 'user', 'runtime', 'sbatch', 'script', 'exit_code'] as const;

export type JobKey = (typeof JOB_KEYS)[number];

/** An unparsed job: an entry of `jobs`, or a row of a CSV job list. */
export interface JobInput {
  getText(key: JobKey): string | undefined;
  /** Returns the location of the value of `key`, or of the whole job if `key` is omitted. */
  getLocation(key?: JobKey): SourceSpan;
}

export class JobList {
  readonly requests: RequestCache;
  readonly calendar: Calendar;
  readonly logRows: JobLogRow[] = [];
  readonly #names: NameRegistry;
  readonly #diagnostics: DiagnosticCollector;
  readonly #allowsNegativeTimes: boolean;
  readonly #jobs: JobSpec[] = [];
  /** Created lazily, on the first ID that is not in ascending order. */
  #ids: Set<number> | undefined;
  #highestId = 0;
  readonly #taskCounter = new LimitCounter('jobs');

  /** `allowsNegativeTimes` is for snapshots and resampled traces, whose jobs may precede the scenario start. */
  constructor(
    { clock, diagnostics }: ParseContext,
    files: FileAccess,
    names: NameRegistry,
    allowsNegativeTimes: boolean,
  ) {
    this.requests = new RequestCache(clock, files);
    this.calendar = clock.calendar;
    this.#names = names;
    this.#diagnostics = diagnostics;
    this.#allowsNegativeTimes = allowsNegativeTimes;
  }

  /** The default ID for the next job. */
  get nextId(): number {
    return getSubmittedId(this.#highestId) + 1;
  }

  /** Must be called for every job's user. Throws `BadValue` if `name` is invalid. */
  registerUser(name: string): string {
    return this.#names.registerUser(name);
  }

  hasId(id: number): boolean {
    if (id > this.#highestId) return false;
    this.#ids ??= new Set(this.#jobs.map((job) => job.id));
    return this.#ids.has(id);
  }

  /** Throws `BadValue` if `job.id` is a duplicate, or if `job.at` or the job count exceeds its size limit. */
  add(job: JobSpec, caveats?: readonly Caveat[]): void {
    if (this.hasId(job.id))
      throw new BadValue(`duplicate job ID ${formatJobRef({ id: job.id })}`, 'set a unique `id` for each job');
    checkSize('submitSec', job.at);
    this.#taskCounter.add(job.request.array?.tasks.length ?? 1);
    this.#jobs.push(job);
    this.#ids?.add(job.id);
    if (job.id > this.#highestId) this.#highestId = job.id;
    if (caveats !== undefined) for (const caveat of caveats) this.#diagnostics.addCaveat(caveat, job.id);
  }

  /** Parses and adds `job`, or reports an error for each invalid field. */
  addFromInput(job: JobInput, defaultId: number): void {
    const initialErrorCount = this.#diagnostics.errorCount;
    const id = this.#readField(job, 'id', this.#parseId, defaultId);
    const at = this.#readField(job, 'at', this.#parseSubmitTime, 0);
    const user = this.#readField(job, 'user', this.#parseUser, '');
    const runtimeSec = this.#readField(job, 'runtime', parseRuntime, 0);
    const exitCode = this.#readField(job, 'exit_code', parseExitCode, 0);
    const script = this.#readField(
      job,
      'script',
      (path) => this.requests.openScript(job.getLocation('script').source.resolvePath(path)).script.path,
      undefined,
    );
    let errorKey: JobKey = 'sbatch';
    try {
      const { request, caveats } = this.requests.readSubmission(job.getText('sbatch') ?? '', at, script);
      errorKey = this.hasId(id) ? 'id' : 'at';
      if (this.#diagnostics.errorCount === initialErrorCount)
        this.add({ id, at, user, runtimeSec, exitCode, request }, caveats);
    } catch (error) {
      this.#diagnostics.addThrownError(job.getLocation(errorKey), error);
    }
  }

  /** Sorted by submit time, then in order of insertion. */
  getSortedJobs(): JobSpec[] {
    const isSorted = this.#jobs.every((job, index) => index === 0 || this.#jobs[index - 1].at <= job.at);
    return isSorted ? this.#jobs : this.#jobs.sort((a, b) => a.at - b.at);
  }

  readonly #parseSubmitTime = (text: string): Instant =>
    (this.#allowsNegativeTimes ? parseTime : parseTimeSinceStart)(text, this.calendar);

  readonly #parseId = (text: string): number => {
    const id = parseJobId(text);
    if (this.#allowsNegativeTimes || !isComponentId(id)) return id;
    throw new BadValue(
      `only a snapshot lists a component such as ${text} as a job`,
      "separate the options of the components with ' : ' in one `sbatch` value",
    );
  };

  readonly #parseUser = (text: string): string => this.registerUser(text);

  #readField<Result>(job: JobInput, key: JobKey, parse: (text: string) => Result, fallback: Result): Result {
    try {
      const text = job.getText(key);
      if (text) return parse(text);
      if (key === 'user') throw new BadValue('expected a user name, got no value');
      if (key === 'runtime')
        throw new BadValue(
          'expected a duration, got no value',
          'write a duration such as 2h, or `unknown` to run the job to its time limit',
        );
    } catch (error) {
      this.#diagnostics.addThrownError(job.getLocation(key), error, key);
    }
    return fallback;
  }
}

/** Also accepts sacct's `CODE:SIGNAL` form with the signal 0, such as `1:0`. */
export function parseExitCode(text: string): number {
  return parseInteger(text.replace(/:0$/, ''), 0, 255);
}

export function parseRuntime(text: string): number {
  return /^un(?:known|limited)$/i.test(text) ? UNLIMITED : Math.max(1, parseScenarioDuration(text));
}
