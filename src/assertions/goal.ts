// The amount that a search tries to reach, and how it is measured in a simulation.
import { type Association, listAncestry, type ReadonlyState, type RunningJob } from '../engine/query.ts';
import { getHeldAmount } from '../explain/lint/limit-violation.ts';
import {
  type AmountAssertion,
  isListed,
  isUserSelected,
  JOB_COUNT,
  type JobSelection,
  TIME_LIMIT,
} from '../model/assertion.ts';
import type { TresMap } from '../model/units.ts';

export interface Goal {
  readonly assertion: AmountAssertion;
  /** A TRES name, JOB_COUNT or TIME_LIMIT. */
  readonly resource: string;
  /** One more than a `max`, or the amount of a `reachable`. */
  readonly amount: number;
  /** What a job must also hold in order to count. */
  readonly otherAmounts: TresMap;
}

/** One goal for each resource, except that one job must reach all its amounts at once. */
export function listGoals(assertion: AmountAssertion): Goal[] {
  const { kind, scope, amounts } = assertion;
  const goals = [...amounts].map(([resource, amount]) => ({
    assertion,
    resource,
    amount: kind === 'max' ? amount + 1 : amount,
    otherAmounts: new Map(),
  }));
  if (kind === 'max' || scope !== 'job') return goals;
  return [{ ...goals[0], otherAmounts: new Map([...amounts].slice(1)) }];
}

/** The account under which `selection` counts the jobs of `association`; undefined if it does not count them. */
export function findSelectedAccount({ accounts }: JobSelection, association?: Association): string | undefined {
  if (accounts === undefined) return association?.account ?? '';
  return listAncestry(association).findLast(({ account }) => accounts.includes(account))?.account;
}

function getJobAmount({ cluster }: ReadonlyState, job: RunningJob, resource: string): number {
  if (resource === JOB_COUNT) return 1;
  return resource === TIME_LIMIT ? job.timeLimitMin : getHeldAmount(cluster, job, resource);
}

/** The running jobs that count towards `goal`. */
export function listCountedJobs(state: ReadonlyState, { assertion, otherAmounts }: Goal): RunningJob[] {
  return state.runningJobs.jobs.filter((job) => {
    const { partition, limits } = job.run.partitionRequest;
    return (
      isListed(assertion.partitions, state.cluster.setup.partitions[partition].name) &&
      isListed(assertion.qos, limits.qos.name) &&
      isUserSelected(assertion, job.submission.spec.user) &&
      findSelectedAccount(assertion, limits.association) !== undefined &&
      otherAmounts.entries().every(([resource, amount]) => getJobAmount(state, job, resource) >= amount)
    );
  });
}

/** The largest amount that one job, one user, one account or the cluster holds now. */
export function measureAmount(state: ReadonlyState, goal: Goal): number {
  const { assertion, resource } = goal;
  const getHolder = (job: RunningJob): unknown => {
    if (assertion.scope === 'job') return job;
    if (assertion.scope === 'user') return job.submission.spec.user;
    return assertion.scope === 'account' && findSelectedAccount(assertion, job.run.partitionRequest.limits.association);
  };
  const sumAmounts = (jobs: readonly RunningJob[]): number =>
    resource === 'node'
      ? new Set(jobs.flatMap(({ run }) => run.allocation.shares.map(({ node }) => node))).size
      : jobs.reduce((sum, job) => sum + getJobAmount(state, job, resource), 0);
  return Map.groupBy(listCountedJobs(state, goal), getHolder)
    .values()
    .reduce((max, jobs) => Math.max(max, sumAmounts(jobs)), 0);
}
