// The amounts that Slurm tests against the limits for a pending job.

import { BILLING, CPU, MEM } from '../../model/tres.ts';
import { UNLIMITED } from '../../model/units.ts';
import type { NodeSet } from '../common/node-set.ts';
import { NONE, type StoredReason } from '../common/reasons.ts';
import type { LimitCheck } from '../config/applicable-limits.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { isWallLimit } from '../config/limit-table.ts';
import { addLicensesAndBilling, type PartitionRequest, sumNodeGres } from '../config/partition-request.ts';
import type { Allocation } from '../placement/nodes/allocation.ts';
import { estimateNonGpuMemory, estimateTres } from '../placement/request/selection-request.ts';
import type { Job } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';
import { findViolatedCheck, type LimitRequest } from './measures.ts';

const NO_TRES: readonly number[] = [];

/**
 * The minutes that limits count. Without a time limit or DefaultTime they are unlimited, not MaxTime
 * (recording: limit-no-time-given).
 */
export function computeChargedMinutes(
  state: ReadonlyState,
  partitionRequest: PartitionRequest,
  timeLimitMin: number | undefined,
): number {
  const { qos } = partitionRequest.limits;
  const minutes = timeLimitMin ?? state.cluster.setup.partitions[partitionRequest.partition].DefaultTime ?? UNLIMITED;
  return partitionRequest.limits.readsTime && qos.Flags.includes('UsageFactorSafe')
    ? Math.floor(Math.min(minutes, 2 ** 32) * qos.UsageFactor)
    : minutes;
}

/**
 * The request that is tested before node selection. A job without a time limit passes MaxWall. So does one whose time
 * limit came from a limit: for this test only, it is capped at the wall limits
 * (recording: limit-unasked-time-and-free-qos).
 */
export function createPreSelectRequest(
  state: ReadonlyState,
  job: Job,
  partitionRequest: PartitionRequest,
): LimitRequest {
  const wallChecks =
    job.timeLimitSource === 'limit'
      ? partitionRequest.limits.preSelectChecks.filter(({ limit }) => isWallLimit(limit))
      : [];
  const minutes = job.timeLimitMin && Math.min(job.timeLimitMin, ...wallChecks.map(({ max }) => max));
  const timeMin = minutes === undefined ? 1 : computeChargedMinutes(state, partitionRequest, minutes);
  return { tres: NO_TRES, timeMin, isWallLimitWaived: job.timeLimitSource === 'admin', nodes: undefined };
}

/** The placement that limits assume for a job without an allocation. */
export interface EstimatedPlacement {
  readonly nodeCount: number;
  /** Set if a trial placement has just selected nodes. */
  readonly trialNodes?: NodeSet | undefined;
  readonly wholeNodeGres?: readonly number[] | undefined;
}

/**
 * Replaces the requested GRES in `tres` with those of whole nodes, except for the explicit GRES
 * (recording: request-explicit-gres).
 */
function applyWholeNodeGres({ hardware }: CompiledConfig, tres: number[], wholeNodeGres: readonly number[]): void {
  for (let index = BILLING + 1; index < tres.length; index++) {
    if (!hardware.explicitTres.has(index)) tres[index] = wholeNodeGres[index];
  }
}

export function createEstimatedRequest(
  state: ReadonlyState,
  job: Job,
  partitionRequest: PartitionRequest,
  placement: EstimatedPlacement,
  timeLimitMin?: number,
): LimitRequest {
  const tres = partitionRequest.tres.slice();
  const cpus = job.trialCpuCount || partitionRequest.selection.cpus;
  const isAfterTrial = placement.trialNodes !== undefined;
  estimateTres(partitionRequest.selection, placement.nodeCount, cpus, tres, isAfterTrial);
  // The GRES of whole nodes replace the requested ones, so memory per GPU is not counted
  // (recording: limit-exclusive-gpu-memory).
  if (placement.wholeNodeGres !== undefined)
    tres[MEM] = estimateNonGpuMemory(partitionRequest.selection, placement.nodeCount, cpus, isAfterTrial);
  tres[MEM] = job.allocatedMemoryMiB ?? tres[MEM];
  // Per-node GRES are counted for the node count of the last trial, not the current one
  // (recording: limit-gpus-before-trial).
  const gresNodeCount = job.trialNodeCount || partitionRequest.selection.minNodes;
  if (placement.wholeNodeGres !== undefined) {
    applyWholeNodeGres(state.cluster, tres, placement.wholeNodeGres);
  } else if (gresNodeCount !== placement.nodeCount) {
    const trialTres = tres.slice();
    estimateTres(partitionRequest.selection, gresNodeCount, cpus, trialTres);
    for (let index = BILLING + 1; index < tres.length; index++) tres[index] = trialTres[index];
  }
  addLicensesAndBilling(state.cluster, partitionRequest, tres);
  const staleTrialNodes = state.cluster.hardware.isLinear ? undefined : (placement.trialNodes ?? job.staleTrialNodes);
  return {
    tres,
    timeMin: computeChargedMinutes(state, partitionRequest, timeLimitMin),
    nodes: partitionRequest.selection.requiredNodes,
    staleTrialNodes,
  };
}

/**
 * Limits test the requested GRES, so an untyped request passes a limit on the type that it is allocated
 * (recording: limit-typed-gpu).
 */
export function computeTestedTres(
  cluster: CompiledConfig,
  partitionRequest: PartitionRequest,
  { shares, tres }: Allocation,
): readonly number[] {
  const testedTres = tres.slice();
  estimateTres(partitionRequest.selection, shares.length, tres[CPU], testedTres);
  testedTres[MEM] = tres[MEM];
  // select/linear allocates no GRES, but all the GRES of its nodes are tested (recording: limit-gres-on-whole-nodes).
  if (partitionRequest.selection.isExclusive) {
    const nodes = shares.map(({ node }) => node);
    applyWholeNodeGres(
      cluster,
      testedTres,
      cluster.hardware.isLinear ? sumNodeGres(cluster, nodes, partitionRequest.selection) : tres,
    );
  }
  return addLicensesAndBilling(cluster, partitionRequest, testedTres);
}

export function findLimitReason(state: State, checks: readonly LimitCheck[], request: LimitRequest): StoredReason {
  return findViolatedCheck(state, checks, request)?.reason ?? NONE;
}

/** The Reason of the first violated limit that Slurm tests before it selects nodes, or NONE. */
export function findPreSelectReason(state: State, job: Job, request: PartitionRequest): StoredReason {
  const checks = request.limits.preSelectChecks;
  return checks.length === 0 ? NONE : findLimitReason(state, checks, createPreSelectRequest(state, job, request));
}
