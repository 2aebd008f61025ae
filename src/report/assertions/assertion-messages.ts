// The sentences for an assertion, and for the result of its check.
import type { AssertionCheck, GoalCheck } from '../../assertions/evaluate.ts';
import {
  type AmountAssertion,
  type Assertion,
  type ExpectedOutcome,
  isListed,
  JOB_COUNT,
  type JobSelection,
  TIME_LIMIT,
} from '../../model/assertion.ts';
import { hasGres } from '../../model/gres-names.ts';
import type { Scenario } from '../../model/scenario.ts';
import { formatScenarioDuration } from '../../slurm/scenario-time.ts';
import { formatCount, formatList } from '../format.ts';
import { formatExactQuantity } from '../limits/limit-phrases.ts';
import { formatTimeLimitMin } from '../why/formatters.ts';
import type { FailureDetails } from './test-data.ts';

const HOLDER_PHRASES = { job: 'a job', user: 'a user', account: 'an account', cluster: 'all jobs together' } as const;

const OUTCOME_PHRASES: Readonly<Record<ExpectedOutcome, string>> = {
  started: 'starts',
  rejected: 'is rejected',
  never: 'is accepted and never starts',
};

function formatAmount(resource: string, amount: number): string {
  if (resource === JOB_COUNT) return formatCount(amount, 'running job');
  if (resource === TIME_LIMIT)
    return amount < Infinity ? `a time limit of ${formatTimeLimitMin(amount)}` : 'unlimited time';
  return formatExactQuantity(resource, amount);
}

function formatSelection({ partitions, qos, accounts, users, exceptUsers }: JobSelection): string {
  return [
    partitions && ` in ${formatList(partitions)}`,
    qos && ` with QOS ${formatList(qos, 'or')}`,
    accounts && ` under account ${formatList(accounts, 'or')}`,
    users && `, for ${formatList(users)}`,
    exceptUsers && `, except for ${formatList(exceptUsers)}`,
  ].join('');
}

export function formatAssertion(assertion: Assertion): string {
  if (assertion.kind === 'expect')
    return `sbatch ${assertion.sbatch} ${OUTCOME_PHRASES[assertion.outcome]}${formatSelection(assertion)}`;
  if (assertion.kind === 'wait') {
    const share = assertion.percentile === 100 ? 'all' : `${assertion.percentile}% of`;
    return `${share} jobs wait at most ${formatScenarioDuration(assertion.maxWaitSec)}${formatSelection(assertion)}`;
  }
  const amounts = formatList([...assertion.amounts].map(([resource, amount]) => formatAmount(resource, amount)));
  const verb = assertion.kind === 'max' ? 'can have at most' : 'can have';
  return `${HOLDER_PHRASES[assertion.scope]} ${verb} ${amounts}${formatSelection(assertion)}`;
}

function formatReachedAmounts(goals: readonly GoalCheck[]): string {
  return formatList(goals.map(({ goal, best }) => formatAmount(goal.resource, best?.trial.amount ?? 0)));
}

function formatAmountSummary(
  { kind }: AmountAssertion,
  goals: readonly GoalCheck[],
  passed: boolean,
  { amount = 0, example }: FailureDetails,
): string {
  if (kind === 'reachable' && passed) return 'Reached.';
  if (kind === 'max' && !passed)
    return `${example?.jobs.length === 1 ? 'This submission gets' : 'Together these jobs get'} ${formatAmount(goals[0].goal.resource, amount)}.`;
  const submissionCount = goals.reduce((sum, { coverage }) => sum + coverage.submissionCount, 0);
  const result = `${passed ? 'No counterexample' : 'Not reached'} in ${formatCount(submissionCount, 'submission')}`;
  return goals.every(({ best }) => !best?.trial.amount)
    ? `${result}, none of which started a job that counts.`
    : `${result}; the most found is ${formatReachedAmounts(goals)}.`;
}

function formatRejectionAdvice({ explanation }: FailureDetails): string {
  const [section] = explanation?.blockers[0]?.setting?.split('.') ?? [];
  if (section === 'partitions') return ' With EnforcePartLimits=ALL, sbatch tests the limits of a partition.';
  return ['qos', 'accounts', 'users'].includes(section)
    ? " With Flags=DenyOnLimit on the job's QOS, sbatch tests such limits."
    : '';
}

export function formatCheckSummary(check: AssertionCheck, details: FailureDetails): string {
  const { assertion, passed } = check;
  const explanation = details.explanation === undefined ? '' : ` ${details.explanation.summary}`;
  if (check.kind === 'amount')
    return formatAmountSummary(assertion as AmountAssertion, check.goals, passed, details) + explanation;
  if (check.kind === 'outcome') {
    const result = `For ${check.example.jobs[0].user}, it ${OUTCOME_PHRASES[check.outcome]}.`;
    const needsRejection = assertion.kind === 'expect' && assertion.outcome === 'rejected' && check.outcome === 'never';
    return check.outcome === 'started'
      ? result
      : result + explanation + (needsRejection ? formatRejectionAdvice(details) : '');
  }
  if (check.jobCount === 0) return 'The scenario has no such job.';
  const wait = check.waitSec < Infinity ? formatScenarioDuration(check.waitSec) : 'endless';
  const rank =
    assertion.kind === 'wait' && assertion.percentile < 100 ? 'the wait at that percentile' : 'the longest wait';
  const pointer = details.jobId === undefined ? '' : `: job ${details.jobId}, which \`slurmsim why\` explains`;
  return `Of ${formatCount(check.jobCount, 'job')}, ${rank} is ${wait}${pointer}.`;
}

/** What limits the meaning of a `max` that passes. */
export function listCheckNotes(check: AssertionCheck, { nodes, partitions, users, newcomer }: Scenario): string[] {
  const { assertion } = check;
  if (check.kind !== 'amount' || assertion.kind !== 'max' || !check.passed) return [];
  const selected = partitions.filter(({ name }) => isListed(assertion.partitions, name));
  const resources = [...assertion.amounts.keys()];
  const uncountedSharing = ['gres/shard', 'gres/mps'].filter(
    (sharing) =>
      resources.some((resource) => resource.startsWith('gres/gpu')) &&
      !resources.includes(sharing) &&
      selected.some(({ Nodes }) => Nodes.some((node) => hasGres(nodes[node], sharing))),
  );
  const groups = new Set([...newcomer.Groups, ...users.flatMap(({ name, Groups }) => [name, ...Groups])]);
  const closedNames = selected.flatMap(({ name, AllowGroups }) =>
    AllowGroups?.some((group) => groups.has(group)) === false ? name : [],
  );
  return [
    ...uncountedSharing.map(
      (sharing) =>
        `Jobs can also use GPUs through ${sharing}, which gres/gpu does not count. Assert a maximum for it too.`,
    ),
    ...(closedNames.length === 0
      ? []
      : [
          `Not searched: ${formatList(closedNames)}, since no user is known to be in AllowGroups. Set a user's Groups.`,
        ]),
  ];
}
