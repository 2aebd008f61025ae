import type { NodeIndex } from '../../../model/cluster.ts';
import { GpuSet } from '../nodes/gpu-set.ts';
import type { AvailableResources } from '../resources/available-resources.ts';

/** A job's NodeShare on one selected node while it is being computed. Reused. */
export class ShareDraft {
  node: NodeIndex = 0;
  resources: AvailableResources;
  /** The CPUs that the node was selected to provide. */
  cpuLimit = 0;
  taskCount = 0;
  /** First the CPUs of its tasks; after CorePicker, those that the job is charged. */
  cpus = 0;
  coreCount = 0;
  memoryMiB = 0;
  readonly coresBySocket: Int32Array;
  readonly gpus = new GpuSet();
  /** By GPU index, the shard or MPS units. May have holes. */
  readonly gpuShares: number[] = [];

  constructor(resources: AvailableResources, socketCount: number) {
    this.resources = resources;
    this.coresBySocket = new Int32Array(socketCount);
  }
}

/** The drafts of the last selection, in node order. Only the first `count` are valid. */
export interface DraftList {
  readonly drafts: ShareDraft[];
  count: number;
}
