import type { Job } from './job.ts';

/** The pending and running jobs of one user that have one name, in the order of their ids. */
export interface NameGroup {
  readonly jobs: ReadonlySet<Job>;
  readonly runningCount: number;
}

interface MutableNameGroup {
  jobs: Set<Job>;
  runningCount: number;
  maxJobId: number;
}

/** For `--dependency=singleton`. A name is indexed from its first singleton on, so other jobs cost one failed lookup. */
export class NameIndex {
  /** By name, then by user. */
  readonly #groups = new Map<string, Map<string, MutableNameGroup>>();

  findGroup({ request, submission }: Job): NameGroup | undefined {
    return this.#groups.get(request.name)?.get(submission.spec.user);
  }

  createGroup({ request, submission }: Job, jobs: readonly Job[]): NameGroup {
    const group = { jobs: new Set<Job>(), runningCount: 0, maxJobId: -1 };
    this.#groups.getOrInsertComputed(request.name, () => new Map()).set(submission.spec.user, group);
    for (const job of jobs.toSorted(compareJobIds)) this.add(job);
    return group;
  }

  add(job: Job): void {
    const group = this.findGroup(job) as MutableNameGroup | undefined;
    if (group === undefined) return;
    group.jobs.add(job);
    if (job.slurmJobId < group.maxJobId) group.jobs = new Set([...group.jobs].sort(compareJobIds));
    group.maxJobId = Math.max(group.maxJobId, job.slurmJobId);
    if (job.state === 'RUNNING') group.runningCount++;
  }

  delete(job: Job): void {
    const group = this.findGroup(job) as MutableNameGroup | undefined;
    if (group?.jobs.delete(job) && job.state === 'RUNNING') group.runningCount--;
  }

  /** To be called before the state of `job` becomes `next`. */
  updateState(job: Job, next: Job['state']): void {
    const group = this.findGroup(job) as MutableNameGroup | undefined;
    if (group === undefined) return;
    if (next === 'ENDED') this.delete(job);
    else if (job.state === 'ENDED') this.add(job);
    else group.runningCount += next === 'RUNNING' ? 1 : -1;
  }
}

function compareJobIds(a: Job, b: Job): number {
  return a.slurmJobId - b.slurmJobId;
}
