// The placement test at submission. It rejects a job that could never run, and sets the first Reason of any other.

import type { SchedulerCode } from '../../model/reason.ts';
import type { Rejection, RejectionCause } from '../../model/rejection.ts';
import { type CandidateNodes, computeDurationSec } from '../admission/candidate-nodes.ts';
import { diagnoseFailure } from '../admission/failure-diagnosis.ts';
import { recordGpuMemory } from '../admission/gpu-memory-default.ts';
import { listPreemptableJobs } from '../admission/preemption.ts';
import { createFailure, type StartFailure } from '../admission/start-failure.ts';
import { createSwitchLimit } from '../admission/switch-wait.ts';
import { recordTrial } from '../admission/trial-effects.ts';
import type { NodeSet } from '../common/node-set.ts';
import { getReason, isClearedLimit, NONE, PARTITION_NODE_LIMIT, replaceReasonCode } from '../common/reasons.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { getMinNodeCount, getPartitionReason } from '../config/partition-rules.ts';
import { findPreSelectReason } from '../limits/limit-requests.ts';
import { findNodeMismatch } from '../placement/diagnosis/mismatch.ts';
import { findCandidates } from '../placement/request/candidates.ts';
import { computePartitionSizing, getRequestedSizing, type Sizing } from '../placement/request/memory-rules.ts';
import { createSelectionOptions } from '../placement/request/selection-options.ts';
import { createSelectionRequest } from '../placement/request/selection-request.ts';
import { applyReservations, getJobReservation, hasEnded } from '../resources/reservations.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { COMBINING_RULES, type PartitionVerdict, type SubmitResult, wasTested } from './partition-verdicts.ts';
import { describeViolation, listViolatedRules } from './partition-violations.ts';

const REASON_CODES: Partial<Record<SubmitResult, SchedulerCode>> = {
  busy: 'Resources',
  reserved: 'Reservation',
  denied: 'PartitionConfig',
  'partition-down': 'PartitionDown',
};

/** Slurm's upper bound on the node count of any job. */
const MAX_NODE_COUNT = 500_000;

export function testAtSubmission(state: State, candidates: CandidateNodes, job: Job): Rejection | undefined {
  const { cluster } = state;
  state.setSelectedNodeCount(job, 0);
  const verdicts = testPartitions(state, candidates, job);
  const last = verdicts[verdicts.length - 1];
  const result = COMBINING_RULES[cluster.config.EnforcePartLimits].combine(last, verdicts);
  if (result === 'impossible') {
    const { request, message } = verdicts.findLast(wasTested) as PartitionVerdict;
    const { eligibleNodes, options } = candidates;
    const isTopologyError = cluster.selector.failsOnTopology(last.request.selection, eligibleNodes, options);
    return {
      code: isTopologyError ? 'topology-configuration' : 'node-configuration',
      details: message === undefined ? listMismatchMessages(state, job, verdicts) : [message],
      cause: describeImpossible(state, job, request),
    };
  }
  if (result === 'denied' && cluster.config.EnforcePartLimits !== 'NO') {
    const rules = listViolatedRules(cluster, last.request, job.request, job.timeLimitMin);
    const rule = rules.find((violated) => violated !== 'State') ?? 'MaxNodes';
    const violation = describeViolation(cluster, last.request, rule, job.request, job.timeLimitMin);
    return { code: 'partition-configuration', cause: { kind: 'partition-rule', ...violation } };
  }
  const code = job.isHeld ? (job.request.hold ? 'JobHeldUser' : 'JobHeldAdmin') : REASON_CODES[result];
  if (code !== undefined) state.setReason(job, replaceReasonCode(job.reason, getReason(code)));
  return undefined;
}

/** Why the job can never run in the partition of `partitionRequest`. */
function describeImpossible(state: State, job: Job, partitionRequest: PartitionRequest): RejectionCause {
  const { selection, partition, maxNodeCount } = partitionRequest;
  const { selector, setup } = state.cluster;
  const reservation = getJobReservation(state, job);
  if (reservation !== undefined && hasEnded(state, reservation))
    return { kind: 'reservation-ended', reservation: reservation.name, end: reservation.end };
  const reservedNodes = reservation && state.cluster.hardware.partitionNodes[partition].clone();
  if (reservedNodes !== undefined)
    applyReservations(
      state,
      partitionRequest,
      reservation,
      state.now,
      computeDurationSec(state.cluster, partitionRequest, job.timeLimitMin),
      reservedNodes,
    );
  const options = createSelectionOptions({ maxNodes: maxNodeCount });
  const mismatch = findNodeMismatch({ selector, request: selection, options, reservedNodes, isTestOnly: true });
  return { kind: 'node-mismatch', partition: setup.partitions[partition].name, mismatch };
}

/**
 * sbatch's lines on why no node matches the request. They stand until a later tested partition has matching nodes
 * (recording: submit-misfit-of-tested).
 */
function listMismatchMessages(state: State, job: Job, verdicts: readonly PartitionVerdict[]): readonly string[] {
  const reservation = getJobReservation(state, job);
  const reservedNodes = reservation?.flags.includes('FLEX') ? undefined : reservation?.nodes;
  const tested = verdicts.filter((verdict) => wasTested(verdict) && verdict.request.accessDenial === undefined);
  let messages: readonly string[] = [];
  for (const [index, { request }] of tested.entries()) {
    const { details, partition, hardware } = request.selection;
    const sizing = getCarriedSizing(request, tested.slice(0, index + 1));
    const { kinds, errorMessages } = findCandidates(details, sizing, partition, hardware, reservedNodes);
    if (kinds.length > 0 || errorMessages.length > 0) messages = errorMessages;
  }
  return messages;
}

/** The verdicts up to the one that decides. With `--prefer`, only the preferred features are tested, or only the others under ignore_prefer_validation. */
function testPartitions(state: State, candidates: CandidateNodes, job: Job): PartitionVerdict[] {
  const { isDecided } = COMBINING_RULES[state.cluster.config.EnforcePartLimits];
  const verdicts: PartitionVerdict[] = [];
  const testsPreferred = job.request.resources.prefer !== undefined && !state.cluster.params.ignore_prefer_validation;
  for (const request of job.partitionRequests) {
    if (request.isPreferred !== testsPreferred) continue;
    const verdict = testPartition(state, candidates, job, request, verdicts);
    verdicts.push(verdict);
    if (isDecided(verdict, verdicts)) break;
  }
  return verdicts;
}

/** A failure's Reason is written to the job, where the next partition's test finds it. */
function testPartition(
  state: State,
  candidates: CandidateNodes,
  job: Job,
  request: PartitionRequest,
  earlierVerdicts: readonly PartitionVerdict[],
): PartitionVerdict {
  const { cluster } = state;
  const partitionReason = getPartitionReason(cluster, job, request, job.timeLimitMin);
  if (!COMBINING_RULES[cluster.config.EnforcePartLimits].isTested(partitionReason, cluster))
    return { request, partitionReason, status: 'untested', message: undefined };
  const testedRequest =
    partitionReason === NONE ? request : resizeRequest(job, request, getCarriedSizing(request, earlierVerdicts));
  const failure = tryPlacement(state, candidates, job, testedRequest);
  state.setReason(job, failure?.reason ?? job.reason);
  return { request: testedRequest, partitionReason, status: failure?.kind ?? 'runnable', message: failure?.message };
}

/**
 * MaxMemPerCPU raises a job's CPU count only in a partition that does not exclude the job. The next partitions see the
 * count as the last such partition of `verdicts` left it (recording: submit-raised-cpus-carry-over).
 */
function getCarriedSizing({ selection }: PartitionRequest, verdicts: readonly PartitionVerdict[]): Sizing {
  const { details, partition, hardware } = selection;
  const source = verdicts.findLast(({ partitionReason }) => partitionReason === NONE);
  return source === undefined
    ? getRequestedSizing(details, partition, hardware)
    : computePartitionSizing(details, source.request.partition, hardware);
}

function resizeRequest({ firstListedPartition }: Job, request: PartitionRequest, sizing: Sizing): PartitionRequest {
  const { details, partition, hardware, cpus, minCpusPerNode, memory } = request.selection;
  if (sizing.cpus === cpus && sizing.minCpusPerNode === minCpusPerNode && sizing.memory.perCpu === memory.perCpu)
    return request;
  const selection = createSelectionRequest(details, { partition, firstListedPartition }, hardware, sizing);
  return { ...request, selection, idleTrialSizes: new Map() };
}

/** Licenses and the limits on TRES are not tested yet. */
function tryPlacement(
  state: State,
  candidates: CandidateNodes,
  job: Job,
  request: PartitionRequest,
): StartFailure | undefined {
  const { cluster } = state;
  if (isClearedLimit(job.reason, state.cluster.behaviours)) state.setReason(job, NONE);
  const limit = findPreSelectReason(state, job, request);
  if (limit !== NONE) return createFailure('limit', limit);
  if (request.accessDenial !== undefined) return createFailure('denied', request.accessDenial.reason);
  if (job.isHeld) return undefined;

  const reservation = getJobReservation(state, job);
  // A reservation that has just ended rejects the job and holds it, so a further partition accepts it.
  if (reservation !== undefined && hasEnded(state, reservation)) state.setHeld(job, true);
  const earlyFailure = candidates.build(
    request,
    reservation,
    computeDurationSec(cluster, request, job.timeLimitMin),
    state.availableNodes,
  );
  if (earlyFailure !== undefined) return earlyFailure;
  if (
    Math.min(request.maxNodeCount, MAX_NODE_COUNT) <
    Math.max(request.selection.minNodes, getMinNodeCount(cluster, request))
  )
    return createFailure('denied', PARTITION_NODE_LIMIT);
  candidates.options.switchLimit = createSwitchLimit(state, job);
  recordGpuMemory(state, job, request);
  const sharedSize = candidates.findIdleSize(request, getSharedNodes(state, candidates, job, request));
  const { failure, size } =
    sharedSize !== null && sharedSize.nodeCount <= request.maxNodeCount
      ? { failure: undefined, size: sharedSize }
      : diagnoseFailure(state, candidates, job, request, true, false);
  if (size !== null) recordTrial(state, job, request, size);
  return failure;
}

/** The usable nodes that no exclusive job has, unless this job may preempt that job. */
function getSharedNodes(state: State, candidates: CandidateNodes, job: Job, request: PartitionRequest): NodeSet {
  const nodes = candidates.getUnclaimedNodes(request);
  if (!state.cluster.hasPreemption) return nodes;
  nodes.deleteAll(state.nodeUsage.exclusiveNodes);
  for (const { run } of listPreemptableJobs(state, job, request)) {
    for (const { node } of run.allocation.shares) if (candidates.usableNodes.has(node)) nodes.add(node);
  }
  return nodes;
}
