// What is free, allocated and reserved on the nodes, independently of any pending job.

import type { NodeIndex } from '../../model/cluster.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { createAllocation, type NodeShare } from '../placement/nodes/allocation.ts';
import { GpuSet } from '../placement/nodes/gpu-set.ts';
import { overlapsInterval } from '../resources/reservations.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { Reservation } from '../state/reservation.ts';

export interface FreeGpus {
  readonly node: NodeIndex;
  /** The index in `hardware.gresModels`. */
  readonly model: number;
  readonly gpus: readonly number[];
}

/** Grouped by node and GPU model. */
export function listFreeGpus({ nodeUsage, cluster }: ReadonlyState): FreeGpus[] {
  const free = new GpuSet();
  return nodeUsage
    .listNodesWithFreeGpu()
    .toArray()
    .flatMap((node) => {
      const { gpus, gpuModels } = cluster.hardware.kindByNode[node];
      nodeUsage.findFreeGpus(node, gpus, free);
      const indices = free.toArray();
      const models = new Set(indices.map((gpu) => gpuModels[gpu]));
      return [...models].map((model) => ({ node, model, gpus: indices.filter((gpu) => gpuModels[gpu] === model) }));
    });
}

/** The reservations that hold `node` within the next `durationSec` seconds. */
export function listNodeReservations(state: ReadonlyState, node: NodeIndex, durationSec = 1): Reservation[] {
  return state.reservations.filter(
    (reservation) => reservation.nodes.has(node) && overlapsInterval(state, reservation, state.now, durationSec),
  );
}

/** The TRES amounts of `shares`, without licenses and billing. */
export function sumShareTres({ hardware }: CompiledConfig, shares: readonly NodeShare[]): number[] {
  return createAllocation(shares, { partition: 0, user: 0, isExclusive: false, isUserExclusive: false }, hardware).tres;
}
