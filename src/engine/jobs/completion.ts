// COMPLETING: the time from the end of a run until its epilog has finished. With no EpilogDuration it takes no time.
import type { NodeIndex } from '../../model/cluster.ts';
import type { Instant } from '../../model/units.ts';
import type { Completion } from '../state/completion.ts';
import { isSuspended, type Job, type RunningJob } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';

/** A job that is killed in its prolog waits for that first. */
function computeCompletionEnd({ cluster, now }: State, { run }: RunningJob): Instant {
  return (run.isConfiguring ? now : Math.max(now, run.scriptStart)) + cluster.config.EpilogDuration;
}

/** To be called when `job` has released its nodes. One that is down or has not booted runs no epilog. */
export function beginCompletion(state: State, job: RunningJob, until = computeCompletionEnd(state, job)): void {
  const { power, now } = state;
  if (until <= now && power === undefined) {
    state.isPassRequested = true;
    return;
  }
  const { allocation, partitionRequest } = job.run;
  const nodes = allocation.shares
    .map(({ node }) => node)
    .filter((node) => !state.downNodes.has(node) && power?.states[node] === undefined);
  if (nodes.length === 0) return;
  if (until <= now) {
    releaseNodes(state, nodes);
    return;
  }
  const { partition, licenses } = partitionRequest;
  const { id } = job.submission.spec;
  state.setCompletions([
    ...state.completions,
    {
      id,
      taskIndex: job.taskIndex,
      partition,
      nodes,
      activeCoreMasks: isSuspended(job) ? undefined : allocation.coreMasks,
      licenses,
      runEnd: now,
      until,
    },
  ]);
}

/** It is the end of the epilog that requests a pass, and from which a node counts as idle. */
function releaseNodes(state: State, nodes: readonly NodeIndex[]): void {
  const { power, cluster, now } = state;
  state.isPassRequested = true;
  if (power === undefined) return;
  for (const node of nodes) {
    power.forcedNodes.delete(node);
    if (power.states[node] !== undefined || !isNodeIdle(state, node)) continue;
    const isFlagged = power.flaggedNodes.has(node);
    if (isFlagged) state.setNodeWithheld(node, true);
    power.changeTimes[node] = now;
    power.scheduleScan(isFlagged ? now : now + cluster.powerPolicy.suspendTimes[node] + 1);
  }
}

export function isNodeIdle({ nodeUsage, completions, completingNodes }: ReadonlyState, node: NodeIndex): boolean {
  return nodeUsage.idleNodes.has(node) && !(completions.length > 0 && completingNodes.has(node));
}

export function endDueCompletions(state: State): void {
  const { completions, now } = state;
  if (completions.length === 0 || completions[0].until > now) return;
  state.setCompletions(completions.filter(({ until }) => until > now));
  for (const { id, taskIndex, nodes } of completions.filter(({ until }) => until <= now)) {
    releaseNodes(state, nodes);
    const submission = state.submissions.get(id);
    if (submission === undefined) continue;
    // Dependencies on the job can now be met, and squeue shows the Reason of a job that was requeued.
    state.modifySubmission(submission);
    if (state.options.reasons)
      state.jobsWithNewReason.push(...submission.members.filter((job) => job.taskIndex === taskIndex));
  }
  state.markUpdated();
}

/** slurmctld does not wait for the epilog on a node that goes down. */
export function cancelEpilogs(state: State, downNode: NodeIndex): void {
  if (!state.completingNodes.has(downNode)) return;
  state.setCompletions(
    state.completions.map((completion) => {
      const nodes = completion.nodes.filter((node) => node !== downNode);
      return { ...completion, nodes, until: nodes.length === 0 ? state.now : completion.until };
    }),
  );
  endDueCompletions(state);
}

/** Without `taskIndex`, the last completion of any task of job `id`. */
export function findCompletion({ completions }: ReadonlyState, id: number, taskIndex?: number): Completion | undefined {
  if (completions.length === 0) return undefined;
  return completions.findLast((other) => other.id === id && other.taskIndex === (taskIndex ?? other.taskIndex));
}

export function findJobCompletion(state: ReadonlyState, { submission, taskIndex }: Job): Completion | undefined {
  return findCompletion(state, submission.spec.id, taskIndex);
}

/** The completions for which the schedulers wait: those of the runs that have ended within CompleteWait. */
export function listAwaitedCompletions({ completions, cluster, clock }: ReadonlyState): readonly Completion[] {
  const { CompleteWait } = cluster.config;
  if (completions.length === 0) return completions;
  return completions.filter(({ runEnd }) => CompleteWait > 0 && !clock.hasReached(runEnd + CompleteWait + 1));
}
