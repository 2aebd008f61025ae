// Why a job does not fit its candidate nodes now. Slurm decides this by test-only selections on idle nodes.

import type { NodeIndex } from '../../model/cluster.ts';
import type { NodeSet } from '../common/node-set.ts';
import {
  getReason,
  LICENSES,
  MAINTENANCE,
  MAYBE_RESERVED,
  RESERVATION,
  RESOURCES,
  type StoredReason,
} from '../common/reasons.ts';
import type { PartitionRequest, TrialSize } from '../config/partition-request.ts';
import type { SelectionOptions } from '../placement/request/selection-options.ts';
import { hasMinMemory } from '../placement/resources/node-evaluation.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';
import type { CandidateNodes } from './candidate-nodes.ts';
import { listPreemptableJobs } from './preemption.ts';
import { createFailure, type StartFailure } from './start-failure.ts';

export interface Diagnosis {
  readonly failure: StartFailure;
  /** The size of the last test-only selection that succeeded. */
  readonly size: TrialSize | null;
}

export function diagnoseFailure(
  state: State,
  candidates: CandidateNodes,
  job: Job,
  request: PartitionRequest,
  hasLicenses: boolean,
  hasReservedNodes = candidates.reservationResult.hasRemovedNodes,
): Diagnosis {
  const { requiredNodes, minNodes } = request.selection;
  const { usableNodes, eligibleNodes, options } = candidates;
  if (requiredNodes && !usableNodes.includesAll(requiredNodes))
    return { failure: describeUnavailableNodes(state, candidates, request), size: null };
  const unclaimedNodes = candidates.getUnclaimedNodes(request);
  const usableSize = unclaimedNodes.count() >= minNodes ? candidates.findIdleSize(request, usableNodes) : null;
  const size = usableSize ?? candidates.findIdleSize(request, eligibleNodes);
  const fitsUsableNodes = usableSize !== null && usableSize.nodeCount <= options.maxNodes;
  let failure: StartFailure;
  if (size === null && hasReservedNodes) failure = createFailure('reserved', RESERVATION);
  else if (!hasLicenses && reachesLicenseTest(state, request, unclaimedNodes))
    failure = createFailure('licenses', LICENSES);
  else if (size === null) failure = createFailure('impossible', RESOURCES);
  else if (!fitsUsableNodes && unclaimedNodes.equals(usableNodes))
    failure = describeUnavailableNodes(state, candidates, request);
  else failure = createFailure('busy', findTopologyReason(state, job, request, unclaimedNodes, options) ?? RESOURCES);
  return { failure, size };
}

/**
 * Node selection can fail before it tests licenses: for too few nodes, or for the memory of a `--nodelist` node
 * (recording: request-licences-behind-nodes).
 */
function reachesLicenseTest({ cluster, nodeUsage }: State, { selection }: PartitionRequest, nodes: NodeSet): boolean {
  if (cluster.hardware.isLinear) return nodes.count() >= selection.minNodes;
  const lacksMemory = (node: NodeIndex): boolean =>
    nodes.has(node) && !hasMinMemory(selection, cluster.hardware.kindByNode[node], nodeUsage.getFreeMemoryMiB(node));
  return !(selection.rules.tracksMemory && selection.requiredNodes?.toArray().some(lacksMemory));
}

/**
 * The topology error of Slurm's last trial, which is made without the jobs that this one may preempt
 * (recording: preempt-topology-reason). It only adds a note to `Resources`, so it is needed only if Reasons are kept.
 */
function findTopologyReason(
  state: State,
  job: Job,
  request: PartitionRequest,
  nodes: NodeSet,
  options: SelectionOptions,
): StoredReason | undefined {
  const { cluster, nodeUsage } = state;
  const { selection } = request;
  if (!state.options.reasons || (selection.switchTree ?? selection.blockLayout) === undefined) return undefined;
  if (!cluster.behaviours.topologyErrorReplacesResources) return undefined;
  if (selection.requiredNodes !== undefined && !selection.isExclusive && !cluster.hasPreemption) return undefined;
  const preemptees = listPreemptableJobs(state, job, request);
  const remainingUsage = preemptees.length === 0 ? nodeUsage : nodeUsage.cloneForTrial();
  for (const { run } of preemptees) remainingUsage.release(run.allocation);
  const kind = cluster.selector.findTopologyError(selection, remainingUsage, nodes, options);
  return kind === undefined || kind === 'unfit' ? undefined : getReason('Resources', { kind });
}

function describeUnavailableNodes(
  state: State,
  candidates: CandidateNodes,
  { partition, selection }: PartitionRequest,
): StartFailure {
  if (candidates.reservationResult.status === 'partition') return createFailure('reserved', MAINTENANCE);
  const { kinds, partitionNodes } = state.cluster.hardware;
  const downNodes = state.downNodes.clone();
  if (state.power !== undefined) downNodes.addAll(state.power.forcedNodes);
  for (const { node, nodes } of kinds) if (node.invalidReason !== undefined) downNodes.addAll(nodes);
  if (state.cluster.behaviours.listsDrainedNodesAsUnavailable)
    for (const node of partitionNodes[partition].toArray()) if (!state.availableNodes.has(node)) downNodes.add(node);
  downNodes.intersectWith(partitionNodes[partition]);
  if (selection.requiredNodes !== undefined) downNodes.intersectWith(selection.requiredNodes);
  if (downNodes.isEmpty()) return createFailure('unavailable', MAYBE_RESERVED);
  return createFailure(
    'unavailable',
    getReason('ReqNodeNotAvail', { kind: 'unavailable-nodes', nodes: downNodes.toArray() }),
  );
}
