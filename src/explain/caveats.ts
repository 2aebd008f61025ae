// Which caveats can change the result for a job. A result is conclusive if none can.

import {
  getHetJobId,
  isComponent,
  type Job,
  listAncestry,
  listLiveComponents,
  type QueryContext,
  type ReadonlyState,
} from '../engine/query.ts';
import { type Caveat, SCOPE_KINDS, type ScopeKind } from '../model/caveat.ts';
import { getSubmittedId } from '../model/het-job.ts';
import type { JobSpec } from '../model/scenario.ts';
import { findSnapshotJob } from '../model/snapshot.ts';
import type { Instant } from '../model/units.ts';
import { findPartitionPoint } from '../util/search.ts';
import type { Blocker } from './blocker.ts';

/** `job` is absent before the submission, after the end, and if Slurm cannot resolve the request. */
interface JobEntry {
  readonly spec: JobSpec;
  readonly job?: Job;
}

export interface CaveatQuery extends JobEntry {
  readonly blockers: readonly Blocker[];
  /** Whether the job is rejected, is held or never starts, independently of other jobs. */
  readonly isFinal: boolean;
  /** The simulated start. */
  readonly start?: Instant;
}

/** A caveat on the job itself is returned without `jobs`; one on another job names that job. */
export function findRelevantCaveats(context: QueryContext, caveats: readonly Caveat[], query: CaveatQuery): Caveat[] {
  const { spec, job, isFinal } = query;
  if (caveats.length === 0) return [];
  const { snapshot } = context.simulation.scenario;
  const observed = snapshot && findSnapshotJob(snapshot, spec.id);
  // No caveat invalidates a start that the cluster has reported. What follows a state such as SUSPENDED is unknown.
  const hasStarted = snapshot !== undefined && job?.run !== undefined && job.run.start <= snapshot.at;
  if (hasStarted && observed?.state === undefined) return [];
  return caveats.flatMap((caveat) => {
    const { affects } = caveat;
    if (affects === 'none' || (isFinal && (affects === 'timing' || affects === 'order'))) return [];
    if (affects === 'submission' && observed !== undefined) return [];
    if (spec.request.sbatchErrors !== undefined && caveat.jobs === undefined) return [];
    if (affects === 'order' && findCompetitor(context, query, undefined) === undefined) return [];
    if (isInScope(context.state, caveat, query)) return [caveat.jobs ? { ...caveat, jobs: undefined } : caveat];
    const competitor = affects === 'submission' ? undefined : findCompetitor(context, query, caveat);
    if (competitor === undefined) return [];
    return [{ ...caveat, affects: affects ?? 'timing', jobs: caveat.jobs && [competitor] }];
  });
}

/** Whether `blocker` may exist only because of what `caveat` leaves unknown. */
export function dependsOnCaveat(blocker: Blocker, { affects, setting }: Caveat): boolean {
  if (affects !== undefined) return false;
  // An sbatch option changes a job's allocation, but not its owner or its time limit.
  return !setting.startsWith('--') || blocker.cause === 'node-mismatch' || blocker.resource !== undefined;
}

const jobIdSets = new WeakMap<readonly number[], ReadonlySet<number>>();
const nameSets = new WeakMap<readonly string[], ReadonlySet<string>>();

function isInScope(state: ReadonlyState, { jobs, scope = {}, setting }: Caveat, entry: JobEntry): boolean {
  // A caveat on one component applies to the whole heterogeneous job.
  if (jobs !== undefined)
    return jobIdSets
      .getOrInsertComputed(jobs, () => new Set(jobs.map(getSubmittedId)))
      .has(getSubmittedId(entry.spec.id));
  if (setting.endsWith('.Groups') && !usesGroups(state, entry)) return false;
  const kinds = SCOPE_KINDS.filter((kind) => scope[kind] !== undefined);
  return (
    kinds.length === 0 ||
    kinds.some((kind) => {
      const scopeNames = scope[kind] as readonly string[];
      const names = nameSets.getOrInsertComputed(scopeNames, () => new Set(scopeNames));
      return getEntityNames(state, kind, entry)?.some((name) => names.has(name)) ?? true;
    })
  );
}

function usesGroups(state: ReadonlyState, entry: JobEntry): boolean {
  const { partitions } = state.cluster.setup;
  return (
    entry.spec.request.reservation !== undefined ||
    getPartitions(state, entry).some((index) => partitions[index].AllowGroups)
  );
}

function getPartitions(state: ReadonlyState, { spec, job }: JobEntry): number[] {
  const { cluster } = state;
  const jobs = job && (isComponent(job) ? [job, ...listLiveComponents(state, getHetJobId(job))] : [job]);
  const indices = jobs?.flatMap(({ partitionRequests }) => partitionRequests.map(({ partition }) => partition)) ??
    spec.request.partitions?.map((name) => cluster.partitionIndex.get(name) ?? -1) ?? [cluster.defaultPartition];
  return indices.filter((index) => index >= 0);
}

/** The entities of `kind` that the job can use; undefined if they are not resolved. */
function getEntityNames(state: ReadonlyState, kind: ScopeKind, entry: JobEntry): readonly string[] | undefined {
  const { spec, job } = entry;
  const { nodes, partitions } = state.cluster.setup;
  switch (kind) {
    case 'users':
      return [spec.user];
    case 'licenses':
      return [...((job ?? spec).request.licenses?.keys() ?? [])];
    case 'partitions':
      return [
        ...getPartitions(state, entry).map((index) => partitions[index].name),
        ...(spec.request.partitions ?? []),
      ];
    case 'nodes':
      return getPartitions(state, entry).flatMap((index) => partitions[index].Nodes.map((node) => nodes[node].name));
    case 'qos':
      return job?.partitionRequests.flatMap(({ limits }) => limits.qosGroupCounters.map(({ qos }) => qos.name));
    case 'accounts':
      return job?.partitionRequests.flatMap(({ limits }) =>
        listAncestry(limits.association).map(({ account }) => account),
      );
  }
}

/**
 * The id of a job in the scope of `caveat` that blocks the queried job, or can take its nodes before it starts.
 * Without `caveat`, that of any pending job that can.
 */
function findCompetitor(context: QueryContext, query: CaveatQuery, caveat: Caveat | undefined): number | undefined {
  const { state } = context;
  const { spec, blockers, isFinal, start = Infinity } = query;
  const { partitionNodes } = state.cluster.hardware;
  const isMatch = (entry: JobEntry): boolean =>
    caveat === undefined ? entry.job?.run === undefined : isInScope(state, caveat, entry);
  const blockingIds = new Set(blockers.flatMap(getBlockingIds));
  const blockingId = [...blockingIds].find((id) => {
    const job = state.submissions.get(id)?.members[0];
    return id !== spec.id && job !== undefined && isMatch({ spec: job.submission.spec, job });
  });
  if (blockingId !== undefined || isFinal) return blockingId;
  const ownPartitions = getPartitions(state, query);
  const isCompetitor = (entry: JobEntry): boolean =>
    getPartitions(state, entry).some((other) =>
      ownPartitions.some((own) => partitionNodes[own].overlaps(partitionNodes[other])),
    ) && isMatch(entry);
  const liveCompetitors = context.memoize(caveat ?? context, `competitors ${ownPartitions}`, () =>
    state.listLiveJobs((job) => isCompetitor({ spec: job.submission.spec, job })),
  );
  const competitor = liveCompetitors.find(({ submission }) => submission.spec !== spec);
  if (competitor !== undefined) return competitor.submission.spec.id;
  const { jobs } = context.simulation.scenario;
  // Once the job has started, the jobs that arrived during its wait may have ended.
  const since = start < state.now ? spec.at : state.now + 1;
  const [first, end] = [since, start + 1].map((time) =>
    findPartitionPoint(jobs.length, (index) => jobs[index].at >= time),
  );
  for (let index = first; index < end; index++) {
    if (jobs[index].id !== spec.id && isCompetitor({ spec: jobs[index] })) return jobs[index].id;
  }
  return undefined;
}

function getBlockingIds(blocker: Blocker): number[] {
  const refs = blocker.cause === 'dependency' ? blocker.chain.map(({ job }) => job) : (blocker.heldBy ?? []);
  return refs.map(({ id }) => id);
}
