// Lists the values that a snapshot had to assume, because Slurm's clients print several values in the same way.

import type { Job, ReadonlyState } from '../engine/query.ts';
import type { Caveat } from '../model/caveat.ts';
import type { Request } from '../model/request.ts';
import { findSnapshotJob, type PastUsage, type Snapshot, type SnapshotJob } from '../model/snapshot.ts';
import { getFirstTask } from './jobs.ts';

/** A snapshot that is equally consistent with the clients' output. `caveat` names the difference. */
export interface Variant {
  readonly snapshot: Snapshot;
  readonly caveat: Caveat;
}

interface RequestAmbiguity extends Pick<Caveat, 'setting' | 'message'> {
  /** Undefined if the job's request is not ambiguous in this way. */
  findAlternative(job: Job, observed: SnapshotJob, state: ReadonlyState): Request | undefined;
}

const REQUEST_AMBIGUITIES: readonly RequestAmbiguity[] = [
  {
    setting: 'job.NumNodes',
    message: "scontrol does not show whether a job's maximum node count comes from -N, nor --use-min-nodes",
    findAlternative: ({ request }, { alternativeResources: resources }) => resources && { ...request, resources },
  },
  {
    setting: 'job.TimeLimit',
    message: "scontrol does not show whether a job's time limit comes from --time, or from MaxTime or MaxWall",
    findAlternative: (job, _, state) =>
      job.isPending && mayLackTimeOption(state, job) ? { ...job.request, timeLimitMin: undefined } : undefined,
  },
];

/** Each variant changes several jobs if more jobs than this have the same ambiguity. */
const MAX_VARIANTS_PER_AMBIGUITY = 6;

/** For a job without `--time`, scontrol prints its MaxWall, or else the MaxTime of any one of its partitions. */
export function mayLackTimeOption(
  { cluster }: ReadonlyState,
  { timeLimitMin, partitionRequests, firstListedPartition }: Job,
): boolean {
  const { partitions } = cluster.setup;
  return (
    timeLimitMin !== undefined &&
    partitions[firstListedPartition].DefaultTime === undefined &&
    partitionRequests.some(({ partition, limits }) =>
      [partitions[partition].MaxTime, limits.maxWallMin].includes(timeLimitMin),
    )
  );
}

function listRequestVariants(state: ReadonlyState, snapshot: Snapshot, ambiguity: RequestAmbiguity): Variant[] {
  const { setting, message } = ambiguity;
  const alternatives = state.listLiveJobs().flatMap((job) => {
    const observed = findSnapshotJob(snapshot, job.submission.spec.id, getFirstTask(job));
    const request = observed && ambiguity.findAlternative(job, observed, state);
    return observed && request ? [[observed, request] as const] : [];
  });
  const groups = Map.groupBy(alternatives, (_, index) => index % MAX_VARIANTS_PER_AMBIGUITY);
  return Array.from(groups.values(), (group) => {
    const requests = new Map(group);
    const jobs = snapshot.jobs.map((job) => (requests.has(job) ? { ...job, request: requests.get(job) } : job));
    const ids = [...new Set(group.map(([{ id }]) => id))];
    return { snapshot: { ...snapshot, jobs }, caveat: { setting, message, affects: 'timing', jobs: ids } };
  });
}

/** Slurm truncates the usage of GrpTRESMins to whole minutes, and prints that of GrpWall with two decimals. */
function createBudgetVariant(snapshot: Snapshot): Variant {
  const addRoundingError = <Usage extends PastUsage>(usage: Usage): Usage => ({
    ...usage,
    wallMin: usage.wallMin && usage.wallMin + 0.01,
    tresMin: new Map(usage.tresMin.entries().map(([name, minutes]) => [name, minutes && minutes + 0.99])),
  });
  const message =
    'Slurm shows the use of a budget in whole minutes, too coarsely to tell when enough of it has decayed';
  return {
    snapshot: {
      ...snapshot,
      associationUsage: snapshot.associationUsage.map(addRoundingError),
      qosUsage: snapshot.qosUsage.map(addRoundingError),
    },
    caveat: { setting: 'scontrol show assoc_mgr', message, affects: 'timing' },
  };
}

/** `state` has just been restored from `snapshot`. */
export function listVariants(state: ReadonlyState, snapshot: Snapshot): Variant[] {
  return [
    ...(state.tracksBudgets ? [createBudgetVariant(snapshot)] : []),
    ...REQUEST_AMBIGUITIES.flatMap((ambiguity) => listRequestVariants(state, snapshot, ambiguity)),
  ];
}
