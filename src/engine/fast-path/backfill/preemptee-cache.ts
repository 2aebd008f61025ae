import { canPreempt, listPreemptableJobs } from '../../admission/preemption.ts';
import type { NodeUsage } from '../../placement/nodes/node-usage.ts';
import type { RunningJob } from '../../state/job.ts';
import type { State } from '../../state/state.ts';
import type { ClassEntry } from '../queue/job-class.ts';

export const NO_JOBS: readonly RunningJob[] = [];

interface Preemptees {
  readonly jobs: readonly RunningJob[];
  /** The current usage without `jobs`. */
  usage: NodeUsage | undefined;
}

/** The jobs of one QOS in one partition may preempt the same jobs, until the running jobs or the time change. */
export class PreempteeCache {
  readonly #state: State;
  readonly #byQosAndPartition = new Map<string, Preemptees[]>();
  #version = -1;

  constructor(state: State) {
    this.#state = state;
  }

  /** Equal results are the same array, so that other caches can use it as a key. */
  listJobs(entry: ClassEntry): readonly RunningJob[] {
    return canPreempt(this.#state.cluster, entry.partitionRequest) ? this.#getPreemptees(entry).jobs : NO_JOBS;
  }

  /** The usage that would remain if the job preempted all that it may. */
  getRemainingUsage(entry: ClassEntry): NodeUsage {
    const { nodeUsage } = this.#state;
    if (this.listJobs(entry).length === 0) return nodeUsage;
    const preemptees = this.#getPreemptees(entry);
    if (preemptees.usage === undefined) {
      preemptees.usage = nodeUsage.clone();
      for (const { run } of preemptees.jobs) preemptees.usage.release(run.allocation);
    }
    return preemptees.usage;
  }

  #getPreemptees({ job, jobClass, partitionRequest }: ClassEntry): Preemptees {
    const state = this.#state;
    const version = state.passNumber + state.runningJobs.version;
    if (version !== this.#version || !jobClass.switches.preempteeCache) this.#byQosAndPartition.clear();
    this.#version = version;
    const byPartition = this.#byQosAndPartition.getOrInsert(partitionRequest.limits.qos.name, []);
    if (byPartition[partitionRequest.partition] === undefined) {
      const jobs = listPreemptableJobs(state, job, partitionRequest);
      byPartition[partitionRequest.partition] = { jobs: jobs.length === 0 ? NO_JOBS : jobs, usage: undefined };
    }
    return byPartition[partitionRequest.partition];
  }
}
