import type { Mutable } from '../common/mutable.ts';
import type { NodeSet } from '../common/node-set.ts';
import { DecayedUsage } from './decayed-usage.ts';

/** The usage of one association, of one QOS, or of one user or account within a QOS. */
export class UsageCounters {
  readonly submittedJobCount: number = 0;
  readonly accruingJobCount: number = 0;
  readonly runningJobCount: number = 0;
  readonly hasRun: boolean = false;
  /** By TRES index. */
  readonly allocatedTres: readonly number[];
  /** Billing seconds. */
  readonly fairShareUsage: DecayedUsage = new DecayedUsage();
  /** Seconds of each TRES, followed by wall time. Undefined unless the state tracks budgets. */
  readonly budgetUsage: readonly DecayedUsage[] | undefined = undefined;
  /** By TRES index, the run seconds that Slurm failed to release, or released twice. */
  readonly leakedRunSec: readonly number[] | undefined = undefined;

  // Sums over the running jobs. limits/measures.ts computes them on demand, and `State.modifyUsage` clears them.
  cachedNodes: NodeSet | undefined = undefined;
  cachedCommittedSec: readonly number[] | undefined = undefined;

  constructor(tresCount: number) {
    this.allocatedTres = new Array(tresCount).fill(0);
  }

  copy(): UsageCounters {
    const copy: Mutable<UsageCounters> = new UsageCounters(0);
    copy.submittedJobCount = this.submittedJobCount;
    copy.accruingJobCount = this.accruingJobCount;
    copy.runningJobCount = this.runningJobCount;
    copy.hasRun = this.hasRun;
    copy.allocatedTres = this.allocatedTres.slice();
    copy.fairShareUsage = this.fairShareUsage.copy();
    copy.budgetUsage = this.budgetUsage?.map((usage) => usage.copy());
    copy.leakedRunSec = this.leakedRunSec;
    return copy;
  }
}

export type MutableUsageCounters = Mutable<Omit<UsageCounters, 'allocatedTres'>> & { allocatedTres: number[] };
