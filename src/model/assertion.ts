// What a site tells its users, in a form that `test` can check.
import type { Request } from './request.ts';
import type { TresMap } from './units.ts';

export const ASSERTION_SCOPES = ['job', 'user', 'account', 'cluster'] as const;
export type AssertionScope = (typeof ASSERTION_SCOPES)[number];

export const EXPECTED_OUTCOMES = ['started', 'rejected', 'never'] as const;
export type ExpectedOutcome = (typeof EXPECTED_OUTCOMES)[number];

/** An assertion may bound these beside any TRES: the count of running jobs, and a job's time limit in minutes. */
export const JOB_COUNT = 'jobs';
export const TIME_LIMIT = 'time';

/** The jobs that an assertion is about. An absent list selects all. */
export interface JobSelection {
  readonly partitions?: readonly string[];
  readonly qos?: readonly string[];
  /** An account includes its descendants. */
  readonly accounts?: readonly string[];
  readonly users?: readonly string[];
  readonly exceptUsers?: readonly string[];
}

export interface AmountAssertion extends JobSelection {
  readonly kind: 'max' | 'reachable';
  readonly scope: AssertionScope;
  readonly amounts: TresMap;
  /** Options that every submission of the search has. */
  readonly requiredArgs: readonly string[];
}

export interface OutcomeAssertion extends Pick<JobSelection, 'users'> {
  readonly kind: 'expect';
  readonly outcome: ExpectedOutcome;
  readonly sbatch: string;
  readonly request: Request;
}

/** About the scenario's own jobs. */
export interface WaitAssertion extends JobSelection {
  readonly kind: 'wait';
  readonly maxWaitSec: number;
  readonly percentile: number;
}

export type Assertion = { readonly name: string } & (AmountAssertion | OutcomeAssertion | WaitAssertion);

export function isListed(names: readonly string[] | undefined, name: string | undefined): boolean {
  return names === undefined || (name !== undefined && names.includes(name));
}

export function isUserSelected({ users, exceptUsers }: JobSelection, user: string): boolean {
  return isListed(users, user) && !exceptUsers?.includes(user);
}
