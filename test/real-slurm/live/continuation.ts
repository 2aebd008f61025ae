import type { Cluster, QueueRow } from '../recorder/cluster.ts';
import { runSchedulers, runStep } from '../recorder/step.ts';
import type { Run } from './stop-record.ts';

const parseDate = (date: string): number => Date.parse(`${date}Z`) / 1000;

/** Runs a stopped cluster on under the condition of slurmsim's predictions: no job exits before its time limit. */
export class Continuation {
  /** By job id. Includes the runs that were in progress at the stop. */
  readonly runs: Record<string, Run[]> = {};
  readonly #cluster: Cluster;
  readonly #epoch: number;
  readonly #stepSec: number;
  #time: number;
  #rows: QueueRow[] = [];

  constructor(cluster: Cluster, epoch: number, stepSec: number, stopTime: number) {
    this.#cluster = cluster;
    this.#epoch = epoch;
    this.#stepSec = stepSec;
    this.#time = stopTime;
    this.#recordRuns();
  }

  get time(): number {
    return this.#time;
  }

  /** Advances one step. `action` runs after the time limits are enforced, and before the schedulers. */
  #advance(action?: () => void): void {
    this.#time += this.#stepSec;
    const { hasChanged, rows } = runStep(this.#cluster, this.#epoch, this.#time - this.#epoch, { applyInput: action });
    if (hasChanged || action) this.#recordRuns(rows);
  }

  /** Advances to `time`, and runs `action` in that step. */
  runAt<T>(time: number, action: () => T): T {
    while (this.#time + this.#stepSec < time) this.#advance();
    const results: T[] = [];
    this.#advance(() => results.push(action()));
    return results[0];
  }

  /**
   * Advances until no job is pending, or until none is running after `minTime`, or until `maxTime`.
   * Returns the time before which `runs` has every start.
   */
  finish(minTime: number, maxTime: number): number {
    const hasJobs = (state: string): boolean => this.#rows.some(({ State }) => State === state);
    while (hasJobs('PENDING')) {
      const isOver = (): boolean => this.#time >= (hasJobs('RUNNING') ? maxTime : Math.min(minTime, maxTime));
      if (isOver()) this.#recordRuns();
      if (isOver()) return this.#time;
      this.#advance();
    }
    return maxTime;
  }

  /** Runs the schedulers again in the same second, after a submission. */
  rerunSchedulers(): void {
    this.#recordRuns(runSchedulers(this.#cluster).rows);
  }

  #recordRuns(rows = this.#cluster.readStableQueue().rows): void {
    this.#rows = rows;
    for (const row of rows) {
      const run = this.runs[row.JobArrayID]?.at(-1);
      const isActive = row.State === 'RUNNING' || row.State === 'SUSPENDED';
      const start = parseDate(row.StartTime);
      if (run !== undefined && run.end === undefined && !(isActive && run.start === start))
        Object.assign(run, { end: this.#time, isRequeued: isActive || row.State === 'PENDING' });
      // Slurm 26.05 does not log a start by backfill, so a run may be seen only when its end is logged.
      const hasEnded = /^(TIMEOUT|PREEMPTED)$/.test(row.State) && parseDate(row.EndTime) === this.#time;
      if (!(isActive || hasEnded) || run?.start === start) continue;
      if (isActive) this.#cluster.waitForLaunch(row);
      const newRun = isActive ? { start } : { start, end: this.#time };
      this.runs[row.JobArrayID] = [...(this.runs[row.JobArrayID] ?? []), newRun];
    }
  }
}
