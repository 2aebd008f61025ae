import type { NodeSet } from '../../common/node-set.ts';
import type { BlockLayout } from '../nodes/block-layout.ts';
import type { Hardware } from '../nodes/hardware.ts';
import type { SelectionRules } from '../nodes/selection-rules.ts';
import type { SwitchTree } from '../nodes/switch-tree.ts';
import type { JobDetails } from './job-details.ts';
import type { JobGres } from './job-gres.ts';
import type { MemoryRequest } from './memory-rules.ts';

/** The tasks that one node may run. */
export interface TaskRange {
  readonly min: number;
  readonly max: number;
  /** If not 0, a further maximum for each socket or core of the node. */
  readonly maxPerSocket: number;
  readonly maxPerCore: number;
}

/** The fields of a SelectionRequest from which its PlacementInvariants follow. A count of 0 is unset. Memory is in MiB. */
export interface BaseSelectionRequest {
  readonly hardware: Hardware;
  readonly details: JobDetails;
  readonly partition: number;
  readonly rules: SelectionRules;
  /** Set under topology/block. */
  readonly blockLayout: BlockLayout | undefined;
  /** The partition's switches. Under TopoOptional, only a job with `--switches` has them. */
  readonly switchTree: SwitchTree | undefined;
  readonly minNodes: number;
  /** UNLIMITED if unset. */
  readonly maxNodes: number;
  readonly isNodeCountGiven: boolean;
  /** The maximum that selection applies, which a release may derive from the task count. */
  readonly selectionMaxNodes: number;
  readonly prefersMaxNodes: boolean;
  /** The node count that the job prefers, before any limit. */
  readonly preferredNodeCount: number;
  /** Over all nodes. */
  readonly cpus: number;
  readonly cpusPerTask: number;
  readonly minCpusPerNode: number;
  readonly taskRange: TaskRange;
  /** The CPUs that `--cpus-per-gpu` or its default requires on every node. */
  readonly gpuCpusPerNode: number;
  /** The partition's MaxCPUsPerNode. */
  readonly partitionMaxCpusPerNode: number;
  readonly memory: MemoryRequest;
  /** If set, the job's memory is per GPU, and `memory` does not apply. */
  readonly memoryPerGpu: number;
  readonly exceedsMemoryLimit: boolean;
  readonly gres: readonly JobGres[];
  /** Whether some GRES is requested as a total over all nodes. */
  readonly hasGresTotal: boolean;
  readonly enforcesBinding: boolean;
  /** Whether the job is allocated whole nodes. */
  readonly isExclusive: boolean;
  /** `isExclusive`, unless OverSubscribe=FORCE lets other jobs join it on those nodes. */
  readonly excludesOtherJobs: boolean;
  /** Whether OverSubscribe lets the job have cores that other such jobs have too. */
  readonly isOversubscribable: boolean;
  /** `isOversubscribable`, or the job can share its cores with a suspended one. */
  readonly sharesCores: boolean;
  /** Whether selection accounts for `isExclusive`, and skips a node that the job could not have entirely. */
  readonly selectsWholeNodes: boolean;
  /** Whether a node provides no more CPUs than `--ntasks-per-node` requires. */
  readonly isLimitedByTasksPerNode: boolean;
  /** Whether the job has `--sockets-per-node`, `--cores-per-socket` or `--ntasks-per-socket`. */
  readonly hasSocketCounts: boolean;
  /** Whether the job shares nodes only with jobs of its user. */
  readonly isUserExclusive: boolean;
  readonly isContiguous: boolean;
  readonly isSpreadJob: boolean;
  /** The partition's nodes that have the features, are large enough and are not excluded. */
  readonly candidates: NodeSet;
  /**
   * The candidates in backfill, which requires memory for `minCpusPerNode` even if memory is not tracked (recording:
   * place-backfill-memory).
   */
  readonly backfillCandidates: NodeSet;
  /** The candidates that have GPUs of the requested type. Slurm rejects the others only during a selection. */
  readonly equippedNodes: NodeSet;
  /** Slurm places the job entirely within the first of these sets in which it fits. */
  readonly alternatives: readonly NodeSet[];
  readonly requiredNodes: NodeSet | undefined;
  /** Maxima over the candidates. */
  readonly maxCpusPerNode: number;
  readonly maxThreadsPerCore: number;
  /** Lower bounds that exclude nodes before they are evaluated. */
  readonly nodeCountLowerBound: number;
  readonly minGpusPerNode: number;
  /**
   * The request as recorded at submission, which priority and the submission limits use. Without billing and licences.
   */
  readonly requestedTres: readonly number[];
}
