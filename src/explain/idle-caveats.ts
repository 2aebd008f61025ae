// Which caveats can change the result of `idle`.
import { type Job, listFilterCaveats, type QueryContext } from '../engine/query.ts';
import { type Caveat, SCOPE_KINDS } from '../model/caveat.ts';
import { findRelevantCaveats } from './caveats.ts';
import { findReasonCaveats } from './reported-reason.ts';

/** `pendingJobs` has one job of each class that requests GPUs. */
export function findIdleCaveats(context: QueryContext, pendingJobs: readonly Job[]): Caveat[] {
  const { state, simulation } = context;
  const { setup, hardware } = state.cluster;
  const caveats = [...simulation.scenario.caveats, ...listFilterCaveats(state), ...findReasonCaveats(context)];
  if (caveats.length === 0) return [];
  const hasGpus = (node: number): boolean => hardware.kindByNode[node].gpuModels.length > 0;
  const gpuNodes = new Set(setup.nodes.filter((_, node) => hasGpus(node)).map(({ name }) => name));
  const gpuPartitions = new Set(setup.partitions.filter(({ Nodes }) => Nodes.some(hasGpus)).map(({ name }) => name));
  const canUseGpus = (id: number): boolean =>
    state.submissions
      .get(id)
      ?.members.some(({ partitionRequests }) =>
        partitionRequests.some(({ partition }) => gpuPartitions.has(context.getPartitionName(partition))),
      ) ?? false;
  const isRelevantToGpus = ({ affects, jobs, scope = {}, setting }: Caveat): boolean => {
    if ((affects !== undefined && affects !== 'timing') || setting.endsWith('.Groups')) return false;
    if (jobs !== undefined) return jobs.some(canUseGpus);
    if (SCOPE_KINDS.every((kind) => scope[kind] === undefined)) return gpuNodes.size > 0;
    return [
      ...(scope.nodes ?? []).map((name) => gpuNodes.has(name)),
      ...(scope.partitions ?? []).map((name) => gpuPartitions.has(name)),
    ].includes(true);
  };
  const isRelevantToJob = (caveat: Caveat, job: Job): boolean =>
    findRelevantCaveats(context, [caveat], {
      spec: job.submission.spec,
      job,
      blockers: [],
      isFinal: false,
      start: state.now,
    }).length > 0;
  return caveats.filter(
    (caveat) => isRelevantToGpus(caveat) || pendingJobs.some((job) => isRelevantToJob(caveat, job)),
  );
}
