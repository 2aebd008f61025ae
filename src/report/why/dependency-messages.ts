// Messages for dependencies that are not yet satisfied, or can never be.
import type { BlockerOf, DependencyLink } from '../../explain/blocker.ts';
import type { JobTerm } from '../../model/rejection.ts';
import type { DependencyTerm } from '../../model/request.ts';
import { formatDependency, formatJobRef } from '../../slurm/sbatch/dependency.ts';
import type { LabeledRow } from '../layout.ts';
import { STATE_PHRASES } from './eligibility-messages.ts';
import { formatJobName, formatTimeLimitMin } from './formatters.ts';
import { type BlockerMessage, getUnusualState, type MessageContext } from './message-context.ts';

type DependencyBlocker = BlockerOf<'dependency'>;

/** Formats what the pending job at the root of a chain waits for. */
export type RootFormatter = (link: DependencyLink) => string;

export function formatTerm(term: DependencyTerm): string {
  return `--dependency=${formatDependency({ needs: 'all', terms: [term] })}`;
}

function formatGoal(term: DependencyTerm): string {
  if (term.kind === 'after') return term.delayMin ? `have run for ${formatTimeLimitMin(term.delayMin)}` : 'start';
  return { singleton: 'end', afterany: 'end', afterok: 'succeed', aftercorr: 'succeed', afternotok: 'fail' }[term.kind];
}

function formatLinkState(link: DependencyLink, context: MessageContext, formatRoot: RootFormatter): string {
  const { job, state, endsAt, exitCode } = link;
  if (state === 'PENDING') return link.blocker === undefined ? 'is waiting too' : formatRoot(link);
  if (link.isCompleting) return `${STATE_PHRASES[state]}, and is still COMPLETING`;
  if (state === 'FAILED' && exitCode) return `failed with exit code ${exitCode}`;
  const unusualState = state === 'RUNNING' ? getUnusualState(job, context) : undefined;
  if (unusualState !== undefined) return `is ${unusualState}`;
  return state === 'RUNNING' && endsAt !== undefined
    ? `runs ${context.formatter.formatRemainingTime(endsAt)}`
    : STATE_PHRASES[state];
}

/** `outcome` describes the end state of `link`, the job or task that made `term` fail. */
function formatFailure(term: JobTerm, link: DependencyLink | undefined, outcome: string): string {
  const requirement = `it needs ${formatJobName(term.job)} to ${formatGoal(term)}`;
  if (link === undefined)
    return `${requirement}, but that job ${term.kind === 'afternotok' ? 'succeeded' : 'ended without success'}`;
  if (term.job.task !== undefined || link.job.task === undefined) return `${requirement}, but that job ${outcome}`;
  const task = `task ${formatJobRef(link.job)}`;
  if (term.kind === 'afternotok') return `it needs a task of job ${term.job.id} to fail, but every task succeeded`;
  return term.kind === 'aftercorr'
    ? `it needs the corresponding ${task} to succeed, but that task ${outcome}`
    : `it needs every task of job ${term.job.id} to succeed, but ${task} ${outcome}`;
}

function formatCause(
  { term, hasFailed, chain }: DependencyBlocker,
  { spec }: MessageContext,
  rootState: string,
): string {
  const [firstLink] = chain;
  const awaitedJobName = firstLink === undefined ? 'job' : formatJobName(firstLink.job);
  if (term.kind === 'singleton')
    return `it has --dependency=singleton, and your ${awaitedJobName} has the same name (${spec.request.name}) and cannot start`;
  if (hasFailed) return formatFailure(term, firstLink, rootState);
  return `it needs ${formatJobName(firstLink?.job ?? term.job)} to ${formatGoal(term)}, and that job cannot start`;
}

function formatChain(chain: readonly DependencyLink[], rootState: string): LabeledRow[] {
  if (chain.length < 2) return chain.map(() => ({ label: 'That job', text: rootState }));
  const links = chain.map(({ job }, index) =>
    index === 0 ? formatJobName(job) : `waits${index === 3 ? ', in the end,' : ''} for ${formatJobName(job)}`,
  );
  return [{ label: 'The chain', text: `${links.join(', which ')}, which ${rootState}` }];
}

export function describeDependency(
  blocker: DependencyBlocker,
  context: MessageContext,
  formatRoot: RootFormatter,
): BlockerMessage {
  const { term, chain, hasFailed, cancelledBy } = blocker;
  const awaitedJob = chain[0]?.job ?? (term.kind === 'singleton' ? undefined : term.job);
  const awaitedJobName = awaitedJob === undefined ? 'another job' : formatJobName(awaitedJob);
  const root = chain.at(-1);
  const rootState = root === undefined ? '' : formatLinkState(root, context, formatRoot);
  const { name, dependency } = context.spec.request;
  const rule =
    term.kind === 'singleton'
      ? `your jobs named ${name} run one at a time, in order of submission`
      : `${awaitedJobName} must first ${formatGoal(term)}`;
  const rows: LabeledRow[] = [
    { label: 'Dependency', text: rule, location: formatTerm(term) },
    ...formatChain(chain, rootState),
  ];
  if (cancelledBy !== undefined) {
    const source = cancelledBy === 'option' ? '--kill-on-invalid-dep=yes' : 'DependencyParameters=kill_invalid_depend';
    rows.push({ label: hasFailed ? 'Result' : 'Otherwise', text: 'Slurm cancels this job', location: source });
  }
  const hasAlternatives = hasFailed && dependency?.needs === 'any' && dependency.terms.length > 1;
  return {
    awaited: `${awaitedJobName} to ${formatGoal(term)}`,
    because:
      formatCause(blocker, context, rootState) + (hasAlternatives ? '; its other alternatives have failed too' : ''),
    rows,
  };
}
