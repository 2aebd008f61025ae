// What the site's job_submit.lua can read of the state.
import type { Controller, JobView, ReservationView } from '../../lua/controller.ts';
import type { Partition } from '../../model/cluster.ts';
import { getInherited } from '../config/associations.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { listGroups } from '../config/partition-rules.ts';
import { listEndedMembers } from '../jobs/requeue.ts';
import type { FilterState } from '../state/filter-state.ts';
import type { Job } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';

/** Beyond Slurm's job IDs, so that an array task has a key of its own in `slurm.jobs`. */
const FIRST_TASK_JOB_ID = 2 ** 26;

function getJobId({ submission: { spec }, unsplitTaskIndices, slurmJobId }: Job): number {
  return spec.request.array === undefined || unsplitTaskIndices !== undefined
    ? spec.id
    : FIRST_TASK_JOB_ID + slurmJobId;
}

export function createJobView({ cluster, records }: ReadonlyState, job: Job): JobView {
  const { submission, request, partitionRequests, unsplitTaskIndices } = job;
  const { nodes, partitions, users } = cluster.setup;
  const record = job.state === 'ENDED' ? records[submission.firstRecordIndex + job.taskIndices[0]] : undefined;
  const { limits, tres } = job.run?.partitionRequest ?? partitionRequests[0];
  const run = job.run === undefined ? record?.run : { start: job.run.start, ...job.run.allocation };
  const partitionIndices = job.run === undefined ? partitionRequests : [job.run.partitionRequest];
  const tasks = unsplitTaskIndices ? { taskCount: job.taskCount } : { taskId: request.array?.tasks[job.taskIndex] };
  return {
    id: getJobId(job),
    array: request.array && { id: submission.spec.id, ...tasks },
    user: users[limits.user],
    state: record?.state ?? (job.isPending ? 'PENDING' : 'RUNNING'),
    request,
    account: limits.association?.account,
    qos: limits.qos.name,
    partitions: record?.run
      ? [record.run.partition]
      : [...new Set(partitionIndices.map(({ partition }) => partitions[partition].name))],
    timeLimitMin: job.timeLimitMin,
    isHeld: job.isHeld,
    restartCount: job.restartCount,
    submitTime: job.submittedAt,
    tresNames: cluster.tres.names,
    requestedTres: tres,
    run: run && { start: run.start, nodeNames: run.shares.map(({ node }) => nodes[node].name), tres: run.tres },
  };
}

const partitionCache = new WeakMap<CompiledConfig, Map<string, Partition[]>>();

function listUsablePartitions(cluster: CompiledConfig, user: number, isCallerRoot: boolean): Partition[] {
  const { partitions, users } = cluster.setup;
  const isUsable = ({ RootOnly, AllowGroups }: Partition): boolean =>
    (isCallerRoot || !RootOnly) && AllowGroups?.some((group) => listGroups(cluster, user).includes(group)) !== false;
  return partitionCache
    .getOrInsertComputed(cluster, () => new Map())
    .getOrInsertComputed(`${user} ${isCallerRoot}`, () =>
      partitions.filter((partition) => users[user].uid === 0 || isUsable(partition)),
    );
}

export class ControllerView implements Controller {
  readonly setup: Controller['setup'];
  readonly calendar: Controller['calendar'];
  readonly now: number;
  readonly user: Controller['user'];
  readonly callerUid: number;
  readonly tracesLines: boolean;
  readonly isSnapshot: boolean;
  readonly #state: ReadonlyState;
  readonly #userIndex: number;
  readonly #listedJobCount: number;

  constructor(state: ReadonlyState, filter: FilterState, userIndex: number, isAdmin: boolean) {
    this.#state = state;
    this.#userIndex = userIndex;
    this.#listedJobCount = filter.listedJobCount;
    this.setup = state.cluster.setup;
    this.calendar = state.calendar;
    this.now = state.now;
    this.user = state.cluster.setup.users[userIndex];
    this.callerUid = isAdmin ? 0 : this.user.uid;
    this.tracesLines = filter.tracesLines;
    this.isSnapshot = filter.isSnapshot;
  }

  listPartitions(): readonly Partition[] {
    return listUsablePartitions(this.#state.cluster, this.#userIndex, this.callerUid === 0);
  }

  listJobs(): Map<string, () => JobView> {
    const state = this.#state;
    const views = new Map<string, () => JobView>();
    for (const submission of state.submissions.values()) {
      for (const job of [...submission.members, ...listEndedMembers(state, submission)]) {
        if (job.listOrder >= this.#listedJobCount) continue;
        let view: JobView | undefined;
        views.set(String(getJobId(job)), () => (view ??= createJobView(state, job)));
      }
    }
    return views;
  }

  listReservations(): Map<string, ReservationView> {
    const { reservations, cluster } = this.#state;
    return new Map(
      reservations.map((reservation) => [
        reservation.name,
        { ...reservation, nodeNames: reservation.nodes.toArray().map((node) => cluster.setup.nodes[node].name) },
      ]),
    );
  }

  findAssociation(account = this.user.DefaultAccount, partition = ''): ReturnType<Controller['findAssociation']> {
    const association = this.#state.cluster.associations.find(this.user.name, account, partition);
    const defaultQos = getInherited(association, (settings) => settings.DefaultQOS);
    return association && { qosNames: association.qos, defaultQos };
  }
}
