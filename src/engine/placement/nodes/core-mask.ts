// Sets of the cores of one node, with a bit for each core, numbered socket by socket.
import type { NodeIndex } from '../../../model/cluster.ts';
import type { NodeKind } from './node-kind.ts';

/** By node, a bit for each core. */
export type CoreMasks = ReadonlyMap<NodeIndex, bigint>;

export function mergeCoreMasks(masksList: Iterable<CoreMasks>): CoreMasks {
  const merged = new Map<NodeIndex, bigint>();
  for (const masks of masksList) for (const [node, mask] of masks) merged.set(node, mask | (merged.get(node) ?? 0n));
  return merged;
}

export function countCoresBySocket(mask: bigint, { coresBySocket, coresPerSocket }: NodeKind): number[] {
  return coresBySocket.map((_, socket) => {
    const socketMask = BigInt.asUintN(coresPerSocket, mask >> BigInt(socket * coresPerSocket));
    return socketMask.toString(2).replaceAll('0', '').length;
  });
}

/** On each socket, the lowest `counts[socket]` cores that are not in `busyMask`. */
export function selectLowestCores(counts: readonly number[], busyMask: bigint, { coresPerSocket }: NodeKind): bigint {
  let mask = 0n;
  for (const [socket, count] of counts.entries()) {
    for (let bit = 1n << BigInt(socket * coresPerSocket), remaining = count; remaining > 0; bit <<= 1n) {
      if ((busyMask & bit) !== 0n) continue;
      mask |= bit;
      remaining--;
    }
  }
  return mask;
}
