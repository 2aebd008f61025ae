import { split } from 'shlex';
import type { Output, Recording } from '../recording.ts';
import { type Event, epochOf, type Job, type Scenario, seconds, withIds } from '../scenario.ts';
import type { Cluster } from './cluster.ts';
import { JobTracker } from './job-tracker.ts';
import { hasFailed } from './sandbox.ts';
import { runStep } from './step.ts';

/** Without `--until`, a recording stops once nothing has run, and nothing has been due, for this long. */
const IDLE_TIMEOUT_SEC = 7200;

const computeGcd = (a: number, b: number): number => (b ? computeGcd(b, a % b) : a);

/** `bf_interval` and `sched_interval`, in seconds. */
export function getSchedulerPeriods({ config }: Scenario): number[] {
  const getValue = (name: string): string | undefined => `${config?.SchedulerParameters}`.match(`${name}=(\\d+)`)?.[1];
  return [Number(getValue('bf_interval') ?? 30), Number(getValue('sched_interval') ?? 60)];
}

/** The longest step, up to a minute, that lands on every submission, job end, command and periodic pass. */
export function computeStepSec(scenario: Scenario): number {
  const { jobs, events = [] } = scenario;
  const periods = getSchedulerPeriods(scenario);
  // A reservation is removed, and its jobs are ended, by the first 30-second check after its end.
  if (events.some(({ command }) => /create res/i.test(command))) periods.push(30);
  // That check also ends a job that has started on an exhausted GrpTRESMins or GrpWall.
  if (/GrpTRESMins|GrpWall/i.test(JSON.stringify(scenario))) periods.push(30);
  // It also ends a running job whose time limit has been lowered below its run time.
  if (events.some(({ command }) => /JobId=.*TimeLimit/i.test(command))) periods.push(30);
  const times = [...jobs.flatMap((job) => [job.at, job.runtime]), ...events.map((event) => event.at)];
  return [...periods, ...times.map((time) => seconds(time))].reduce(computeGcd, 60);
}

const sortByTime = <T extends { at?: string }>(items: T[]): T[] =>
  items.toSorted((a, b) => seconds(a.at) - seconds(b.at));

function takeDueItems<T extends { at?: string }>(items: T[], now: number): T[] {
  const firstLaterIndex = items.findIndex(({ at }) => seconds(at) > now);
  return items.splice(0, firstLaterIndex < 0 ? items.length : firstLaterIndex);
}

/** Runs a scenario on a cluster, one step of the clock at a time. */
export class ScenarioRunner {
  readonly #cluster: Cluster;
  readonly #scenario: Scenario;
  readonly #tracker: JobTracker;
  readonly #submissions: Job[];
  readonly #events: Event[];
  readonly #viewRequests: Event[];
  readonly #views: Output[] = [];
  readonly #refused: Output[] = [];

  /** A comment line `#> 20m squeue --start` in the scenario's text records that command's output. */
  constructor(cluster: Cluster, scenario: Scenario, text: string) {
    this.#cluster = cluster;
    this.#scenario = scenario;
    this.#tracker = new JobTracker(cluster, epochOf(scenario));
    this.#submissions = sortByTime(withIds(scenario.jobs));
    this.#events = sortByTime(scenario.events ?? []);
    this.#viewRequests = sortByTime(
      [...text.matchAll(/^#> *(\S+) +(.*)/gm)].map(([, at, command]) => ({ at, command })),
    );
  }

  runUntil(stop?: number): Recording {
    const step = computeStepSec(this.#scenario);
    let until = 0;
    for (let now = 0, busyAt = 0; now <= (stop ?? busyAt + IDLE_TIMEOUT_SEC); now += step) {
      this.#runStep(now);
      until = now;
      if (
        this.#tracker.hasRunningJobs ||
        this.#cluster.lifecycle.isBusy ||
        this.#submissions.length + this.#events.length + this.#viewRequests.length
      )
        busyAt = now;
      else if (stop === undefined && !this.#tracker.hasPendingJobs) break;
    }
    const refused = this.#refused.length > 0 && { refused: this.#refused };
    return { slurm: this.#cluster.version, until, jobs: this.#tracker.records, ...refused, views: this.#views };
  }

  #runStep(now: number): void {
    const tracker = this.#tracker;
    const events = takeDueItems(this.#events, now);
    const jobs = takeDueItems(this.#submissions, now);
    const { lifecycle } = this.#cluster;
    const wasBusy = lifecycle.isBusy;
    const { hasChanged, rows } = runStep(this.#cluster, epochOf(this.#scenario), now, {
      endJobs: () => tracker.endDueJobs(now),
      applyInput: () => {
        for (const event of events) this.#runEvent(event, now);
        for (const job of jobs) tracker.submitJob(job);
      },
    });
    if (hasChanged || wasBusy || events.length || jobs.length || tracker.hasPendingJobs)
      tracker.recordQueue(rows ?? this.#cluster.readStableQueue().rows, now);
    lifecycle.scheduleScriptEnds(now);
    for (const { command } of takeDueItems(this.#viewRequests, now)) this.#recordView(command, now);
  }

  #runEvent({ command, user }: Event, now: number): void {
    const { sandbox } = this.#cluster;
    const [program, ...args] = this.#tracker.translateJobIds(command);
    const result = sandbox.tryCommand([program, ...(program === 'sacctmgr' ? ['-i'] : []), ...args], user);
    if (hasFailed(program, result))
      this.#refused.push({ at: now, command, output: (result.stdout + result.stderr).trim() });
    this.#cluster.propagateChanges();
  }

  #recordView(command: string, now: number): void {
    const { sandbox } = this.#cluster;
    if (command.startsWith('sacct ')) sandbox.waitUntilQuiet(1000);
    const { stdout, stderr } = sandbox.tryCommand(split(command));
    const hostSpecificFields = /\b(CPULoad|FreeMem|BootTime)=\S+|\bOS=.*/g;
    this.#views.push({ at: now, command, output: (stdout + stderr).replace(hostSpecificFields, '') });
  }
}
