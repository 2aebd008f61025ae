// One stop: query slurmsim, act on one of its results, let Slurm continue, and collect the evidence.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SeededRandom } from '../generator/seeded-random.ts';
import type { Cluster } from '../recorder/cluster.ts';
import { computeStepSec, getSchedulerPeriods, ScenarioRunner } from '../recorder/scenario-runner.ts';
import { epochOf } from '../scenario.ts';
import { readClusterState, readJobs } from './cluster-state.ts';
import { Continuation } from './continuation.ts';
import type { Workload } from './generate.ts';
import { formatScript, generateOptions, removeOptions } from './script.ts';
import {
  type AppliedFix,
  type Fix,
  getArrayId,
  getStartByLimits,
  type Query,
  type QueuedJob,
  type Result,
  type StopRecord,
  type Submission,
  toUnixTime,
} from './stop-record.ts';
import type { UserSession } from './user-session.ts';

const SCRIPT = 'check.sh';
const MAX_CONTINUATION_SEC = 3 * 3600;
/** How long a fix without a `deadline` must stay valid. */
const FIX_VALIDITY_SEC = 15 * 60;

export class Stop {
  readonly #cluster: Cluster;
  readonly #session: UserSession;
  readonly #workload: Workload;
  readonly #random: SeededRandom;
  readonly #outputDirectory: string;
  readonly #continuation: Continuation;
  readonly #user: string;
  readonly #options: string[];

  /** Runs `workload` up to its stop. */
  constructor(
    cluster: Cluster,
    session: UserSession,
    workload: Workload,
    random: SeededRandom,
    outputDirectory: string,
  ) {
    this.#cluster = cluster;
    this.#session = session;
    this.#workload = workload;
    this.#random = random;
    this.#outputDirectory = outputDirectory;
    const { scenario, stopSec, spareJobs } = workload;
    new ScenarioRunner(cluster, scenario, '').runUntil(stopSec);
    const epoch = epochOf(scenario);
    this.#continuation = new Continuation(cluster, epoch, computeStepSec(scenario), epoch + stopSec);
    const jobs = readJobs(cluster.sandbox);
    const runningJobs = jobs.filter(({ state }) => state === 'RUNNING');
    if (workload.hasSuspension && runningJobs.length) {
      cluster.sandbox.runCommand('scontrol', 'suspend', random.pick(runningJobs).id);
      this.#continuation.rerunSchedulers();
    }
    const pendingJobs = jobs.filter(({ state }) => state === 'PENDING');
    this.#user = random.pick<{ user: string }>(pendingJobs.length ? pendingJobs : spareJobs).user;
    this.#options = generateOptions(random, this.#user, spareJobs, jobs);
  }

  run(): StopRecord {
    const random = this.#random;
    const continuation = this.#continuation;
    const { scenario, unknowns, failingCall } = this.#workload;
    const script = formatScript(this.#options);
    this.#cluster.sandbox.writeFile(SCRIPT, script);
    writeFileSync(join(this.#outputDirectory, SCRIPT), `${script.join('\n')}\n`);
    this.#saveSnapshot('before');
    const checkQuery = this.#runQuery(['check', SCRIPT], () => false);
    let appliedFix = random.nextBoolean(0.25) ? this.#applyAnyFix(checkQuery) : undefined;
    const submission = appliedFix ? undefined : this.#submitScript(checkQuery);

    const whyQueries: Query[] = [];
    if (appliedFix === undefined && random.nextBoolean(0.55)) {
      whyQueries.push(this.#runQuery(['why'], ({ user, state }) => user === this.#user && state === 'PENDING'));
      appliedFix = this.#applyAnyFix(whyQueries[0]);
    }
    for (const query of [checkQuery, ...whyQueries]) query.validUntil = appliedFix?.time;
    this.#saveSnapshot('after');
    whyQueries.push(...this.#queryVisibleJobs());

    const toleranceSec = 60 + Math.max(...getSchedulerPeriods(scenario));
    const predictedStarts = [checkQuery, ...whyQueries].flatMap(({ results = [], partitions = [], time }) =>
      results.flatMap((result) =>
        [getStartByLimits(result), ...[...result.fixes, ...partitions].map(({ start }) => start)].map((start) =>
          toUnixTime(start ?? result.at, result, time),
        ),
      ),
    );
    const minEndTime = Math.max(continuation.time, ...predictedStarts) + FIX_VALIDITY_SEC + 2 * toleranceSec;
    const endTime = continuation.finish(minEndTime, checkQuery.time + MAX_CONTINUATION_SEC);
    return {
      user: this.#user,
      unknowns,
      failingCall,
      hasPreemption: scenario.config?.PreemptType !== undefined,
      toleranceSec,
      whyQueries,
      checkQuery,
      submission,
      appliedFix,
      runs: continuation.runs,
      endTime,
    };
  }

  /** Saves the user's snapshot, and what root sees of the jobs and the usage. */
  #saveSnapshot(name: string): void {
    const args = ['snapshot', '--keep-names'];
    const { stdout, stderr } = this.#session.runSlurmsim(args, this.#user, this.#workload.failingCall);
    writeFileSync(join(this.#outputDirectory, `${name}.yaml`), stdout || stderr);
    const views = ['job', 'assoc_mgr'].map((entity) =>
      this.#cluster.sandbox.runCommand('scontrol', '-d', 'show', entity),
    );
    writeFileSync(join(this.#outputDirectory, `${name}.txt`), views.join(''));
  }

  #runQuery(args: string[], isExpected: (job: QueuedJob) => boolean): Query {
    const jobs = readJobs(this.#cluster.sandbox);
    const { stdout, ...output } = this.#session.runSlurmsim(
      [...args, '--format', 'json'],
      this.#user,
      this.#workload.failingCall,
    );
    const { jobs: results, partitions } = stdout.startsWith('{') ? JSON.parse(stdout) : ({} as Record<string, never>);
    const expectedIds = jobs.filter(isExpected).map(({ id }) => id);
    return { ...output, results, partitions, time: this.#continuation.time, jobs, expectedIds };
  }

  /** Runs `why` with the id of every job that the user may see, if there is one. */
  #queryVisibleJobs(): Query[] {
    const areJobsPrivate = `${this.#workload.scenario.config?.PrivateData}`.includes('jobs');
    const isVisible = ({ user }: QueuedJob): boolean => user === this.#user || !areJobsPrivate;
    const ids = readJobs(this.#cluster.sandbox).flatMap((job) => (isVisible(job) ? job.id : []));
    return ids.length ? [this.#runQuery(['why', ...ids], isVisible)] : [];
  }

  /** Submits the script as it is, or to one of the partitions in `check`'s table. */
  #submitScript({ partitions = [] }: Query): Submission {
    const partition =
      partitions.length && this.#random.nextBoolean(0.2) ? this.#random.pick(partitions).partition : undefined;
    const options = partition === undefined ? '' : ` --partition=${partition}`;
    const output = this.#session.runShell(`sbatch --parsable${options} ${SCRIPT}`, this.#user);
    if (output.status !== 0) return { ...output, partition, jobIds: [] };
    const jobIds = readJobs(this.#cluster.sandbox).flatMap(({ id }) =>
      getArrayId(id) === output.stdout.trim() ? id : [],
    );
    this.#continuation.rerunSchedulers();
    return { ...output, partition, jobIds };
  }

  #applyAnyFix({ results = [] }: Query): AppliedFix | undefined {
    const choices = results.flatMap((result) =>
      result.fixes
        .filter(({ notBefore = result.at }) => notBefore - result.at <= MAX_CONTINUATION_SEC / 2)
        .map((fix): [Result, Fix] => [result, fix]),
    );
    return choices.length ? this.#applyFix(...this.#random.pick(choices)) : undefined;
  }

  /** Runs the fix's command at the first whole minute that it allows, or later within its validity. */
  #applyFix(result: Result, fix: Fix): AppliedFix {
    const continuation = this.#continuation;
    const { sandbox } = this.#cluster;
    const queryTime = continuation.time;
    const toTime = (time: number): number => toUnixTime(time, result, queryTime);
    const validFrom = toTime(fix.notBefore ?? result.at);
    const validUntil = Math.min(validFrom + FIX_VALIDITY_SEC, toTime(fix.deadline ?? Infinity));
    const firstMinute = Math.ceil(Math.max(validFrom, queryTime + 1) / 60);
    const lastMinute = Math.floor(validUntil / 60);
    const isLate = lastMinute > firstMinute && this.#random.nextBoolean(0.4);
    const time = 60 * (isLate ? this.#random.nextInt(firstMinute + 1, lastMinute) : firstMinute);
    return continuation.runAt(time, () => {
      sandbox.writeFile(SCRIPT, formatScript(removeOptions(this.#options, fix.summary)));
      const before = readClusterState(sandbox);
      const command = fix.command.replaceAll('<your script>', 'job.sh');
      const output = this.#session.runShell(command, fix.by === 'admin' ? 'root' : this.#user);
      this.#cluster.propagateChanges();
      const submission = /You then submit the job(?: with( .*?))?\.(?: |$)/.exec(fix.summary);
      if (submission && output.status === 0)
        Object.assign(output, this.#session.runShell(`sbatch${submission[1] ?? ''} ${SCRIPT}`, this.#user), {
          command,
        });
      return {
        ...output,
        fix,
        result,
        queryTime,
        time,
        delaySec: time - 60 * firstMinute,
        before,
        after: readClusterState(sandbox),
      };
    });
  }
}
