// A request in one partition, by one association in one QOS. Equal requests share one PartitionRequest.

import type { Rejection } from '../../model/rejection.ts';
import type { Request, Resources } from '../../model/request.ts';
import { isSharedGres } from '../../model/shared-gres.ts';
import { BILLING } from '../../model/tres.ts';
import { UNLIMITED } from '../../model/units.ts';
import { NodeSet } from '../common/node-set.ts';
import type { StoredReason } from '../common/reasons.ts';
import type { NodeSelection } from '../placement/node-selector.ts';
import { GPU, type GresModel } from '../placement/nodes/node-kind.ts';
import { createJobDetails, type JobDetails } from '../placement/request/job-details.ts';
import {
  createSelectionRequest,
  type PartitionContext,
  type SelectionRequest,
} from '../placement/request/selection-request.ts';
import type { ApplicableLimits } from './applicable-limits.ts';
import { computeBilling } from './billing.ts';
import type { CompiledConfig } from './compiled-config.ts';
import { checkPartitionAccess, hasQosFlag } from './partition-rules.ts';
import { type ConstantPriorityTerms, computeConstantTerms } from './priority-weights.ts';
import { getUserCache } from './user-cache.ts';

/** The size of a trial placement. */
export interface TrialSize {
  readonly nodeCount: number;
  readonly cpus: number;
  /** For an exclusive job, all the GRES of its nodes, by TRES. */
  readonly wholeNodeGres: readonly number[] | undefined;
}

export interface PartitionRequest {
  readonly partition: number;
  readonly tier: number;
  readonly selection: SelectionRequest;
  /** The partition's nodes, without those of `--exclude`. */
  readonly allowedNodes: NodeSet;
  readonly limits: ApplicableLimits;
  /** The maximum node count under the partition and the limits. */
  readonly maxNodeCount: number;
  /** Whether it is the attempt with the features of `--prefer`. */
  readonly isPreferred: boolean;
  readonly licenses: Request['licenses'];
  readonly licenseChoice: Request['licenseChoice'];
  /** As requested, with billing and licences. */
  readonly tres: readonly number[];
  /**
   * As sbatch tests it in every partition: billed by the weights of the first listed one
   * (recording: submit-list-billing-and-alternate).
   */
  readonly submittedTres: readonly number[];
  readonly priorityTerms: ConstantPriorityTerms;
  /** Defined if the partition denies access, with the Reason if Slurm sets one. */
  readonly accessDenial: { readonly reason: StoredReason | undefined } | undefined;
  /** Whether a limit or a priority reads the size of a trial placement. */
  readonly readsTrials: boolean;
  /** Whether that is because the job's GRES count depends on a variable node count. */
  readonly readsTrialNodes: boolean;
  /** Trial placements on all of `selection.candidates`, by maximum node count; null where none exists. */
  readonly idleTrialSizes: Map<number, TrialSize | null>;
  /** The TRES of the last run that was recorded, which the records of equal runs share. */
  recordedTres: readonly number[];
}

export interface SelectionCacheEntry {
  readonly selection: SelectionRequest;
  readonly idleTrialSizes: PartitionRequest['idleTrialSizes'];
}

/** Everything that has been compiled from one Resources object. */
export interface CompiledRequest {
  readonly resources: Resources;
  readonly details: JobDetails;
  /** By partition, and then by the pair of `firstListedPartition` and `firstTriedPartition`. */
  readonly selectionCache: SelectionCacheEntry[][];
  /** The variant with the features of `--prefer` in place of `--constraint`. */
  readonly preferred: CompiledRequest | undefined;
  /** By node count, the variants whose minimum has been raised to a partition's MinNodes. */
  readonly widenedByNodeCount: Map<number, CompileResult>;
}

type CompileResult = CompiledRequest | { readonly rejection: Rejection };

export type RequestCache = Map<Resources, CompileResult>;

function compileRequest(
  cluster: CompiledConfig,
  resources: Resources,
  minNodeCount: number,
  checksFeatures = true,
): CompileResult {
  const details = createJobDetails(resources, cluster.hardware, minNodeCount, checksFeatures);
  if ('rejection' in details) return details;
  const { prefer } = resources;
  const preferred =
    prefer &&
    compileRequest(
      cluster,
      { ...resources, constraint: prefer, prefer: undefined },
      minNodeCount,
      !cluster.params.ignore_prefer_validation,
    );
  if (preferred && 'rejection' in preferred) {
    const { cause } = preferred.rejection;
    return {
      rejection: {
        code: 'invalid-prefer',
        cause: cause.kind === 'unknown-name' ? { ...cause, option: 'prefer' } : cause,
      },
    };
  }
  return { resources, details, selectionCache: [], preferred, widenedByNodeCount: new Map() };
}

/** Raises the minimum node count to `minNodeCount`, if the job's maximum allows. */
export function getCompiledRequest(cluster: CompiledConfig, resources: Resources, minNodeCount = 0): CompileResult {
  let compiledRequest = cluster.requestCache.get(resources);
  if (compiledRequest === undefined) {
    compiledRequest = compileRequest(cluster, resources, 0);
    cluster.requestCache.set(resources, compiledRequest);
  }
  if ('rejection' in compiledRequest) return compiledRequest;
  const { details, widenedByNodeCount } = compiledRequest;
  if (minNodeCount <= details.minNodes || minNodeCount > (details.maxNodes || minNodeCount)) return compiledRequest;
  const widened = widenedByNodeCount.get(minNodeCount) ?? compileRequest(cluster, resources, minNodeCount);
  widenedByNodeCount.set(minNodeCount, widened);
  return widened;
}

/** Adds the job's licences and its billing to `tres`, which placement has computed, and returns it. */
export function addLicensesAndBilling(
  cluster: CompiledConfig,
  partitionRequest: Pick<PartitionRequest, 'partition' | 'licenses'>,
  tres: number[],
): number[] {
  if (partitionRequest.licenses !== undefined) {
    for (const [name, count] of partitionRequest.licenses) {
      const tresIndex = cluster.tres.indexOf(`license/${name}`);
      if (tresIndex >= 0) tres[tresIndex] = count;
    }
  }
  tres[BILLING] = Math.floor(computeBilling(cluster, partitionRequest.partition, tres));
  return tres;
}

/** All the GRES of `nodes`, by TRES. GPUs count in shares if `request` has shards or MPS, and otherwise whole. */
export function sumNodeGres(
  { hardware, tres }: CompiledConfig,
  nodes: readonly number[],
  request: SelectionRequest,
): number[] {
  const isExcluded = (model: GresModel): boolean =>
    request.gres[0]?.isShared ? model.name === GPU : isSharedGres(model);
  const totals = tres.createZeros();
  for (const node of nodes) {
    hardware.kindByNode[node].gresCounts.forEach((count, model) => {
      if (isExcluded(hardware.gresModels[model])) return;
      for (const tresIndex of hardware.gresModels[model].tresIndices) totals[tresIndex] += count;
    });
  }
  return totals;
}

export function getTrialSize(cluster: CompiledConfig, request: PartitionRequest, selection: NodeSelection): TrialSize {
  const { nodes } = selection;
  const wholeNodeGres = request.selection.isExclusive
    ? sumNodeGres(cluster, nodes.toArray(), request.selection)
    : undefined;
  return { nodeCount: nodes.count(), cpus: selection.countCpus(), wholeNodeGres };
}

export interface PartitionRequestOptions extends Required<PartitionContext> {
  readonly limits: ApplicableLimits;
  readonly licenses: Request['licenses'];
  readonly licenseChoice?: boolean;
  readonly isPreferred: boolean;
}

function computeAllowedNodes(
  { hardware, setup }: CompiledConfig,
  partition: number,
  { excludedNodes }: Resources,
): NodeSet {
  if (excludedNodes === undefined) return hardware.partitionNodes[partition];
  const excludedNames = new Set(excludedNodes);
  const allowedNodes = setup.partitions[partition].Nodes.filter((node) => !excludedNames.has(setup.nodes[node].name));
  return NodeSet.of(hardware.nodeCount, allowedNodes);
}

function computeMaxNodes(
  cluster: CompiledConfig,
  { partition, maxNodes, selectionMaxNodes }: SelectionRequest,
  limits: ApplicableLimits,
): number {
  // PartitionMaxNodes applies only to a job with a maximum of its own (recording: limit-waived-nodes-from-tasks).
  const isWaived = selectionMaxNodes > 0 && hasQosFlag({ limits }, 'PartitionMaxNodes');
  const partitionMax = isWaived ? selectionMaxNodes : Math.min(maxNodes, cluster.setup.partitions[partition].MaxNodes);
  return Math.min(partitionMax, limits.nodeCountCheck?.max ?? UNLIMITED);
}

export function getPartitionRequest(
  cluster: CompiledConfig,
  compiledRequest: CompiledRequest,
  options: PartitionRequestOptions,
): PartitionRequest {
  const { details, selectionCache } = compiledRequest;
  const { partition, firstListedPartition, firstTriedPartition, limits, licenses, isPreferred } = options;
  const pairIndex =
    firstListedPartition +
    (firstTriedPartition === firstListedPartition ? 0 : (firstTriedPartition + 1) * cluster.setup.partitions.length);
  selectionCache[partition] ??= [];
  selectionCache[partition][pairIndex] ??= {
    selection: createSelectionRequest(details, options, cluster.hardware),
    idleTrialSizes: new Map(),
  };
  const entry = selectionCache[partition][pairIndex];
  const { selection, idleTrialSizes } = entry;
  const { requests } = getUserCache(cluster, limits.user, limits.qos, partition);
  const siblings = requests.get(entry) ?? [];
  for (const sibling of siblings) if (sibling.limits === limits && sibling.licenses === licenses) return sibling;

  const tres = addLicensesAndBilling(cluster, options, selection.requestedTres.slice());
  const wholePartition = { partition, licenses: cluster.config.Licenses };
  const partitionTres = addLicensesAndBilling(
    cluster,
    wholePartition,
    cluster.hardware.partitionTres[partition].slice(),
  );
  const readsTrialNodes =
    !selection.hasFixedNodeCount &&
    selection.gres.some((gres) => gres.total === 0) &&
    limits.postSelectChecks.some((check) => check.tres >= BILLING);
  const partitionRequest: PartitionRequest = {
    partition,
    tier: cluster.setup.partitions[partition].PriorityTier,
    selection,
    allowedNodes: computeAllowedNodes(cluster, partition, compiledRequest.resources),
    limits,
    maxNodeCount: computeMaxNodes(cluster, selection, limits),
    isPreferred,
    licenses,
    licenseChoice: options.licenseChoice,
    tres,
    submittedTres:
      firstListedPartition === partition
        ? tres
        : addLicensesAndBilling(cluster, { partition: firstListedPartition, licenses }, tres.slice()),
    priorityTerms: computeConstantTerms(cluster, limits, partition, tres, partitionTres),
    accessDenial: checkPartitionAccess(cluster, partition, limits),
    readsTrials: limits.readsCpus || cluster.weights.size > 0 || readsTrialNodes,
    readsTrialNodes,
    idleTrialSizes,
    recordedTres: [],
  };
  requests.set(entry, [...siblings, partitionRequest]);
  return partitionRequest;
}
