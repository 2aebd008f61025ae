// The job fields that squeue, scontrol and sacct share.
import { getTermStatus } from '../engine/query.ts';
import type { GresCount } from '../model/cluster.ts';
import { formatGres, formatLicenses } from '../slurm/gres.ts';
import { foldHostlist } from '../slurm/hostlist.ts';
import { formatConstraint } from '../slurm/sbatch/constraint.ts';
import { formatDependency } from '../slurm/sbatch/dependency.ts';
import { formatMemory } from '../slurm/size.ts';
import { formatAllocatedTres } from '../slurm/tres.ts';
import { NULL } from './format.ts';
import type { JobView } from './job-view.ts';

/** The unsatisfied dependency terms, each followed by `(failed)` or `(unfulfilled)`. */
export function formatUnmetDependencies({ job, simulation: { state } }: JobView): string {
  const terms = job.unmetDependencies.map((term) => {
    const isWholeArray =
      'job' in term && term.job.task === undefined && state.submissions.get(term.job.id)?.spec.request.array;
    const termText = formatDependency({ needs: 'all', terms: [term] });
    const hasFailed =
      term.kind !== 'singleton' && getTermStatus(state, job, term) !== 'waiting' && job.reason.code !== 'Dependency';
    return `${isWholeArray ? termText.replace(/:\d+/, '$&_*') : termText}(${hasFailed ? 'failed' : 'unfulfilled'})`;
  });
  return terms.join(job.request.dependency?.needs === 'any' ? '?' : ',') || NULL;
}

export function formatJobFeatures({ job }: JobView): string {
  // A job that started with its --prefer features reports those.
  const { constraint } = job.run?.partitionRequest.selection.details.resources ?? job.request.resources;
  return constraint === undefined ? NULL : formatConstraint(constraint);
}

export function formatJobLicenses({ job }: JobView): string {
  return job.request.licenses === undefined ? NULL : formatLicenses(job.request.licenses);
}

export function formatNodeNames(names: readonly string[] | undefined): string {
  return foldHostlist(names ?? []);
}

export function formatGresLists(...lists: (readonly GresCount[] | undefined)[]): string {
  return lists.flatMap((counts) => counts?.map((count) => `gres/${formatGres([count])}`) ?? []).join(',');
}

export function formatGresPerNode({ job }: JobView): string {
  return formatGresLists(job.request.resources.gpusPerNode, job.request.resources.gres);
}

export function formatMinMemory({ partitionRequest }: JobView): string {
  return formatMemory(partitionRequest.selection.memory.perCpu || partitionRequest.selection.memory.perNode);
}

export function formatJobTres({ simulation }: JobView, amounts: readonly number[]): string {
  return formatAllocatedTres(simulation.state.cluster.tres.names, amounts);
}

export function getAccountName({ partitionRequest }: JobView): string {
  return partitionRequest.limits.association?.account ?? NULL;
}

export function getUid({ simulation, partitionRequest }: JobView): number {
  return simulation.state.cluster.setup.users[partitionRequest.limits.user].uid;
}

/** Without an explicit task count, a job has one task per node. */
export function getTaskCount({ partitionRequest, job }: JobView): number {
  return (
    partitionRequest.selection.details.tasks ||
    (job.run?.allocation.shares.length ?? partitionRequest.selection.details.minNodes)
  );
}
