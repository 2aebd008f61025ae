// The library's Simulation: the engine's, plus the methods that take and return jobs in the terms of scenarios and results.

import { Simulation as EngineSimulation, type SimulationOptions } from '../engine/simulation.ts';
import type { JobRecord } from '../model/outcome.ts';
import type { Scenario } from '../model/scenario.ts';
import { createJobRow, type JobRow } from '../report/job-rows.ts';
import { parseExitCode, parseRuntime } from '../scenario/job-list.ts';
import { RequestCache } from '../scenario/request-cache.ts';
import { parseJobRef } from '../slurm/sbatch/dependency.ts';
import { getClusterContext } from '../slurm/sbatch/request-builder.ts';
import { parseName } from '../slurm/settings/values.ts';
import { checkSize } from '../slurm/size-limits.ts';
import { BadValue } from '../util/bad-value.ts';
import { assertArgument, assertOptions, createCheckedReader, TIME_TYPE, type Time } from './arguments.ts';

/** A job as in a scenario. It is submitted now, so it has no `at`. */
export interface SubmitOptions {
  readonly user: string;
  /** Seconds, a duration such as `'2h'`, or `'unknown'` for a job that runs to its time limit. */
  readonly runtime: Time;
  /** Options, as typed after `sbatch`. */
  readonly sbatch?: string;
  /** The path of a job script, which `read` returns. */
  readonly script?: string;
  readonly read?: (path: string) => string;
  readonly exit_code?: number;
  /** By default, one above the highest id so far, including those of the scenario's future jobs. */
  readonly id?: number;
}

export type JobEndListener = (job: JobRow) => void;

const SUBMIT_OPTION_TYPES = {
  user: 'a string',
  runtime: TIME_TYPE,
  sbatch: 'a string',
  script: 'a string',
  read: 'a function',
  exit_code: 'a whole number',
  id: 'a whole number',
} as const;

export class Simulation extends EngineSimulation {
  #listeners: readonly JobEndListener[] = [];
  #requests: RequestCache | undefined = undefined;
  #read: SubmitOptions['read'] = undefined;
  /** The records of a settled run, whose Reasons are computed by a further simulation. */
  #settledRecords: { readonly version: number; readonly byId: ReadonlyMap<number, JobRecord[]> } | undefined;

  /** Submits a job in the current second, and returns its id. If sbatch rejects it, its state is `REJECTED`. */
  submit(job: SubmitOptions): string {
    assertOptions(job, SUBMIT_OPTION_TYPES);
    const { user, runtime, sbatch = '', script, exit_code: exitCode, id = this.nextJobId } = job;
    assertArgument('user', user, 'a string');
    assertArgument('runtime', runtime, TIME_TYPE);
    if (script !== undefined) assertArgument('read', job.read, 'a function');
    if (id === 0) throw new RangeError('id must be at least 1');
    const at = this.nextSubmitTime;
    checkSize('submitSec', at);
    this.#read = job.read;
    this.#requests ??= this.#createRequestCache(this.scenario);
    const { request, caveats } = this.#requests.readSubmission(sbatch, at, script);
    const spec = {
      id,
      at,
      user: this.state.cluster.userIndex.has(user) ? user : parseName(user),
      runtimeSec: parseRuntime(typeof runtime === 'number' ? `${runtime}s` : runtime),
      exitCode: exitCode === undefined ? 0 : parseExitCode(String(exitCode)),
      request,
    };
    this.submitSpec(spec, caveats);
    return String(id);
  }

  /** The job as `resultOf` would list it now, or undefined if it has not been submitted. */
  getJob(id: number | string): JobRow | undefined {
    assertArgument('id', id, 'a job id');
    const record = this.getJobRecord(parseJobRef(String(id)));
    if (record?.state !== 'PENDING' || this.state.options.reasons || !this.isSettled)
      return record && this.#createRow(record, false);
    const { version } = this.state;
    if (this.#settledRecords?.version !== version)
      this.#settledRecords = { version, byId: Map.groupBy(this.outcome().jobs, ({ spec }) => spec.id) };
    const settledRecord = this.#settledRecords.byId.get(record.spec.id)?.find(({ task }) => task === record.task);
    return this.#createRow(settledRecord ?? record, true);
  }

  /** Calls `listener` in the second in which a job or a task ends. It may submit. Returns a function that removes it. */
  onJobEnd(listener: JobEndListener): () => void {
    assertArgument('listener', listener, 'a function');
    this.#listeners = [...this.#listeners, listener];
    this.setEndListener((record) => {
      for (const current of this.#listeners) current(this.#createRow(record, false));
    });
    return () => {
      this.#listeners = this.#listeners.filter((other) => other !== listener);
    };
  }

  /** An independent copy, without the listeners. */
  override fork(options: SimulationOptions = {}): Simulation {
    // Without `reasons`, the stored Reasons are not exact, so the past is simulated again.
    if (options.reasons && !this.state.options.reasons)
      return new Simulation(this.scenario, options).runUntil(this.now);
    return super.fork(options) as Simulation;
  }

  #createRow(record: JobRecord, settled: boolean): JobRow {
    const { cluster, calendar } = this.state;
    const context = { nodes: cluster.setup.nodes, epochSec: calendar.epochSec, timezone: calendar.timezone };
    return createJobRow(record, context, { tresNames: cluster.tres.names, settled });
  }

  #createRequestCache(scenario: Scenario): RequestCache {
    const read = createCheckedReader((path) => {
      if (this.#read === undefined) throw new BadValue(`cannot read ${path}: no read function was given`);
      return this.#read(path);
    });
    return new RequestCache({ calendar: scenario, ...getClusterContext(scenario) }, { read });
  }
}
