import { computeBilling } from '../config/billing.ts';
import { addLicensesAndBilling } from '../config/partition-request.ts';
import { chargeRun } from '../limits/charges.ts';
import { createAllocation, type NodeShare } from '../placement/nodes/allocation.ts';
import type { RunningJob } from '../state/job.ts';
import type { State } from '../state/state.ts';

/** A running job continues on `remainingShares`, and is charged only for those from now on. */
export function shrinkJob(state: State, job: RunningJob, remainingShares: readonly NodeShare[]): void {
  const { cluster } = state;
  const { partitionRequest, lastResize } = job.run;
  const previousAllocation = job.run.allocation;
  const allocation = createAllocation(remainingShares, previousAllocation, cluster.hardware);
  const billing = computeBilling(
    cluster,
    partitionRequest.partition,
    addLicensesAndBilling(cluster, partitionRequest, allocation.tres),
  );
  chargeRun(state, job, -1);
  state.releaseResources(job);
  state.modifyJob(job).run = {
    ...job.run,
    allocation,
    billing,
    lastResize: { at: state.now, from: lastResize?.from ?? previousAllocation },
  };
  state.allocateResources(job, job.expectedEnd);
  chargeRun(state, job, 1);
}
