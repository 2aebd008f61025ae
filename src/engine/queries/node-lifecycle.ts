// The nodes that are in service, but take no job for a time: COMPLETING, powering down or booting.
import type { NodeIndex } from '../../model/cluster.ts';
import type { JobRef } from '../../model/request.ts';
import type { Instant } from '../../model/units.ts';
import type { NodeSet } from '../common/node-set.ts';
import { listAwaitedCompletions } from '../jobs/completion.ts';
import type { Completion } from '../state/completion.ts';
import type { RunningJob } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';

export interface CompletionWait {
  readonly jobs: readonly JobRef[];
  readonly nodes: readonly NodeIndex[];
  /** When the last of `jobs` stops being an obstacle. */
  readonly until: Instant;
}

export function findNodeTransition(state: ReadonlyState, node: NodeIndex): 'completing' | 'powering-down' | undefined {
  if (state.power?.withheldNodes.has(node)) return 'powering-down';
  return state.completions.length > 0 && state.completingNodes.has(node) ? 'completing' : undefined;
}

/** A copy of `nodes` without those that have a transition. */
export function omitTransitionalNodes({ power, completions, completingNodes }: ReadonlyState, nodes: NodeSet): NodeSet {
  const readyNodes = nodes.clone();
  if (power !== undefined) readyNodes.deleteAll(power.withheldNodes);
  return completions.length > 0 ? readyNodes.deleteAll(completingNodes) : readyNodes;
}

function describeCompletions(
  { submissions }: ReadonlyState,
  completions: readonly Completion[],
  getEnd: (completion: Completion) => Instant,
): CompletionWait | undefined {
  if (completions.length === 0) return undefined;
  return {
    jobs: completions.map(({ id, taskIndex }) => ({
      id,
      task: submissions.get(id)?.spec.request.array?.tasks[taskIndex],
    })),
    nodes: [...new Set(completions.flatMap(({ nodes }) => nodes))].sort((a, b) => a - b),
    until: completions.reduce((latest, completion) => Math.max(latest, getEnd(completion)), 0),
  };
}

export function findCompletionsOnNodes(state: ReadonlyState, nodes: readonly NodeIndex[]): CompletionWait | undefined {
  const nodeSet = new Set(nodes);
  const completions = state.completions.filter((completion) => completion.nodes.some((node) => nodeSet.has(node)));
  return describeCompletions(state, completions, ({ until }) => until);
}

/** The jobs for which CompleteWait stops the scheduling of `partition`. */
export function findCompleteWait(state: ReadonlyState, partition: number): CompletionWait | undefined {
  const { config, params, hardware } = state.cluster;
  const completions = listAwaitedCompletions(state).filter(
    (completion) =>
      !params.reduce_completing_frag ||
      hardware.partitionNodes[partition].overlaps(hardware.partitionNodes[completion.partition]),
  );
  return describeCompletions(state, completions, ({ runEnd, until }) =>
    Math.min(until, runEnd + config.CompleteWait + 1),
  );
}

/** When the last of `nodes`, which are powering down, can take a job again. */
export function computePowerDownEnd({ power, cluster, now }: ReadonlyState, nodes: readonly NodeIndex[]): Instant {
  const getStart = (node: NodeIndex): Instant =>
    power?.states[node] === 'POWERING_DOWN' ? power.changeTimes[node] : now;
  return nodes.reduce(
    (end, node) => Math.max(end, getStart(node) + cluster.powerPolicy.suspendTimeouts[node] + 1),
    now,
  );
}

/** The nodes of a CONFIGURING job that are not up, or all of them if it only waits for the next check. */
export function listBootingNodes({ power }: ReadonlyState, { run }: RunningJob): NodeIndex[] {
  const nodes = run.allocation.shares.map(({ node }) => node);
  const bootingNodes = nodes.filter((node) => power?.states[node] !== undefined);
  return bootingNodes.length > 0 ? bootingNodes : nodes;
}
