// Checks an assertion about waits against the outcome of the scenario's own jobs.
import { isListed, isUserSelected, type WaitAssertion } from '../model/assertion.ts';
import type { JobRecord, Outcome } from '../model/outcome.ts';
import type { Scenario } from '../model/scenario.ts';
import { computeEligibleWaitSec, getEligibleTime, getJobPartition } from '../study/job-metrics.ts';

export interface WaitCheck {
  readonly jobCount: number;
  /** The wait at the assertion's percentile, and the job that has it. Infinity if that job never starts. */
  readonly waitSec: number;
  readonly job?: JobRecord;
}

/** `names` and their descendants. A scenario lists each account after its parent. */
function listAccountTree({ accounts }: Scenario, names: readonly string[]): string[] {
  const selected = new Set(names);
  for (const { name, Parent = '' } of accounts) if (selected.has(Parent)) selected.add(name);
  return [...selected];
}

/** A wait starts when the job becomes eligible. A job that never does, such as a rejected one, has none. */
export function checkWaits(assertion: WaitAssertion, scenario: Scenario, { jobs, until }: Outcome): WaitCheck {
  const accounts = assertion.accounts && listAccountTree(scenario, assertion.accounts);
  const waits = jobs
    .filter(
      (job) =>
        getEligibleTime(job) !== undefined &&
        isUserSelected(assertion, job.spec.user) &&
        isListed(assertion.qos, job.qos) &&
        isListed(accounts, job.account) &&
        isListed(assertion.partitions, getJobPartition(job, scenario)),
    )
    .map((job) => ({ job, waitSec: job.state === 'PENDING' ? Infinity : computeEligibleWaitSec(job, until) }))
    .sort((a, b) => (a.waitSec === b.waitSec ? 0 : a.waitSec - b.waitSec));
  const rank = Math.ceil((waits.length * assertion.percentile) / 100);
  return { jobCount: waits.length, waitSec: 0, ...waits.at(rank - 1) };
}
