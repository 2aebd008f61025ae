// Reduces a long queue to the jobs that compete with the queried ones, so that an approximation simulates fewer jobs.

import { findLiveJob, type Job, type PartitionRequest, type ReadonlyState, type Simulation } from '../engine/query.ts';
import type { JobRef } from '../model/request.ts';

function listRequests(job: Job): readonly PartitionRequest[] {
  return job.run === undefined ? job.partitionRequests : [job.run.partitionRequest];
}

/**
 * The jobs in the partitions of `jobs`, in the partitions that share nodes or jobs with those, and in the partitions of
 * their prerequisites, transitively.
 */
function findCompetitors(state: ReadonlyState, jobs: readonly Job[]): Set<Job> {
  const { partitionNodes } = state.cluster.hardware;
  const jobsByPartition = partitionNodes.map((): Job[] => []);
  for (const job of state.listLiveJobs())
    for (const { partition } of listRequests(job)) jobsByPartition[partition].push(job);
  const competitors = new Set(jobs);
  const partitions = new Set<number>();
  const singletonNames = new Set<string | undefined>();
  for (const job of competitors) {
    for (const { partition } of listRequests(job)) {
      if (partitions.has(partition)) continue;
      partitions.add(partition);
      for (const [other, nodes] of partitionNodes.entries())
        if (nodes.overlaps(partitionNodes[partition]))
          for (const member of jobsByPartition[other]) competitors.add(member);
    }
    for (const term of job.unmetDependencies) {
      if (term.kind === 'singleton' && singletonNames.has(job.request.name)) continue;
      if (term.kind === 'singleton') singletonNames.add(job.request.name);
      const prerequisites =
        term.kind === 'singleton'
          ? state.listLiveJobs(({ request }) => request.name === job.request.name)
          : state.submissions.get(term.job.id)?.members;
      for (const prerequisite of prerequisites ?? []) competitors.add(prerequisite);
    }
  }
  return competitors;
}

/** The usage counters that the limits of `jobs` read. */
function findLimitedCounters(jobs: readonly Job[]): Set<number> {
  return new Set(
    [...new Set(jobs.flatMap(listRequests).map(({ limits }) => limits))]
      .flatMap(({ preSelectChecks, postSelectChecks }) => [...preSelectChecks, ...postSelectChecks])
      .flatMap(({ limit, counterId }) => (limit.scope === 'job' ? [] : counterId)),
  );
}

/** A fork with the competitors of `refs`, and the jobs that count against their limits or hold licenses. */
export function forkRelevantJobs(simulation: Simulation, refs: readonly JobRef[]): Simulation {
  const { state } = simulation;
  const queriedJobs = [...new Set(refs.flatMap((ref) => findLiveJob(state, ref) ?? []))];
  const competitors = findCompetitors(state, queriedJobs);
  const counterIds = findLimitedCounters(queriedJobs);
  const sharesResource = ({ limits, licenses }: PartitionRequest): boolean =>
    licenses !== undefined || limits.counterIds.some((id) => counterIds.has(id));
  const isRelevant = (job: Job): boolean => competitors.has(job) || listRequests(job).some(sharesResource);
  // A submission whose jobs have ended can still be the target of a dependency.
  const ids = state.submissions
    .values()
    .filter(({ members }) => members.length === 0 || members.some(isRelevant))
    .map(({ spec }) => spec.id);
  return simulation.forkApproximation(new Set(ids));
}
