// The cores that CoreSpecCount or CpuSpecList reserves for the system.
import type { Node } from './cluster.ts';

type NodeCores = Pick<Node, 'CPUs' | 'Sockets' | 'CoresPerSocket' | 'ThreadsPerCore' | 'CoreSpecCount' | 'CpuSpecList'>;

/** 1 if the node's CPUs count cores and not threads. */
export function countCpusInCore({ CPUs, Sockets, CoresPerSocket, ThreadsPerCore }: NodeCores): number {
  return CPUs > Sockets * CoresPerSocket ? ThreadsPerCore : 1;
}

/** CoreSpecCount takes one core of each socket in turn: from the last socket, or under spec_cores_first the first. */
export function countSpecializedCoresBySocket(node: NodeCores, isFromFirstSocket = false): number[] {
  const { Sockets, CoresPerSocket, CoreSpecCount, CpuSpecList = [] } = node;
  const counts = Array.from({ length: Sockets }, (_, socket) => Math.floor((CoreSpecCount + socket) / Sockets));
  if (isFromFirstSocket) counts.reverse();
  for (const core of new Set(CpuSpecList.map((cpu) => Math.floor(cpu / countCpusInCore(node)))))
    counts[Math.floor(core / CoresPerSocket)]++;
  return counts;
}
