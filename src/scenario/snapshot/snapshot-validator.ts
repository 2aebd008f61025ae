// Validates a snapshot against the scenario's jobs and events: a user can edit it, and the engine does not check it.
import { isComponentId } from '../../model/het-job.ts';
import type { JobSpec, Scenario } from '../../model/scenario.ts';
import type { SnapshotJob, SnapshotRun } from '../../model/snapshot.ts';
import type { Instant } from '../../model/units.ts';
import { formatJobRef } from '../../slurm/sbatch/dependency.ts';
import { BadValue } from '../../util/bad-value.ts';

export class SnapshotValidator {
  readonly #scenario: Pick<Scenario, 'jobs' | 'events'>;
  readonly #snapshotTime: Instant;
  readonly #specsById: ReadonlyMap<number, JobSpec>;
  /** By job id, the tasks that no snapshot entry has listed yet. -1 represents a job that is not an array. */
  readonly #unlistedTasksById = new Map<number, Set<number>>();

  constructor(scenario: Pick<Scenario, 'jobs' | 'events'>, snapshotTime: Instant) {
    this.#scenario = scenario;
    this.#snapshotTime = snapshotTime;
    this.#specsById = new Map(scenario.jobs.map((job) => [job.id, job]));
  }

  /** Returns `job`, or throws BadValue. */
  validateJob(job: SnapshotJob): SnapshotJob {
    const spec = this.#specsById.get(job.id);
    if (spec === undefined)
      throw new BadValue(`JobId: expected the id of an entry under \`jobs\`, got ${formatJobRef(job)}`);
    if (spec.at > this.#snapshotTime)
      throw new BadValue(`job ${formatJobRef(job)} is listed in the snapshot, but has at > snapshot.at`);
    if (spec.request.laterComponents !== undefined)
      throw new BadValue(
        `job ${job.id} is heterogeneous`,
        `list each component under \`jobs\`, with ids such as ${job.id}+0`,
      );
    const unlistedTasks = this.#unlistedTasksById.get(job.id) ?? new Set(spec.request.array?.tasks ?? [-1]);
    this.#unlistedTasksById.set(job.id, unlistedTasks);
    // A job with invalid sbatch options is rejected as a whole, so its tasks are not checked.
    if (spec.request.sbatchErrors === undefined && !(job.tasks ?? [-1]).every((task) => unlistedTasks.delete(task))) {
      throw new BadValue(`job ${formatJobRef(job)} is listed twice, or its Tasks are not in its --array`);
    }
    if (job.run !== undefined) this.#validateRun(job.run, job.tasks?.length ?? 1);
    return job;
  }

  #validateRun({ start, shares }: SnapshotRun, taskCount: number): void {
    if (start > this.#snapshotTime)
      throw new BadValue('StartTime: expected a time at or before snapshot.at, got a later one');
    if (taskCount > 1) throw new BadValue(`Tasks: expected one task in each running entry, got ${taskCount}`);
    if (shares.some(({ node }, index) => shares[index - 1]?.node === node))
      throw new BadValue('Nodes: a node is listed twice');
  }

  /** Throws BadValue if an event, or a job or task that the snapshot omits, has `at <= snapshot.at`. */
  validateCompleteness(): void {
    const { jobs, events } = this.#scenario;
    const isOmitted = ({ id, at, request }: JobSpec): boolean =>
      this.#unlistedTasksById.has(id)
        ? request.sbatchErrors === undefined && Boolean(this.#unlistedTasksById.get(id)?.size)
        : at <= this.#snapshotTime || isComponentId(id);
    const job = jobs.find(isOmitted);
    const event = events.find((event) => 'at' in event && event.at <= this.#snapshotTime);
    const help = 'set its `at` to a time after `snapshot.at`';
    if (job !== undefined)
      throw new BadValue(
        `job ${formatJobRef(job)} has at <= snapshot.at, but snapshot.running, pending and ended omit it or some of its tasks`,
        help,
      );
    if (event !== undefined) throw new BadValue(`the event '${event.text}' has at <= snapshot.at`, help);
  }
}
