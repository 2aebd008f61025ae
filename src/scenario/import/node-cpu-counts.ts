import { completeNode, NODE_SETTINGS } from '../../slurm/settings/node.ts';

export interface NodeCpuCounts {
  readonly cpuCount: number;
  readonly socketCount: number;
  readonly coreCount: number;
  readonly threadsPerCore: number;
}

const COUNT_KEYS = ['CPUs', 'Boards', 'SocketsPerBoard', 'Sockets', 'CoresPerSocket', 'ThreadsPerCore'];

export function computeNodeCpuCounts(settings: ReadonlyMap<string, string>): NodeCpuCounts {
  const counts = COUNT_KEYS.filter((key) => settings.has(key)).map((key) => [key, Number(settings.get(key))]);
  const node = completeNode(NODE_SETTINGS.applyDefaults(Object.fromEntries(counts)), () => {});
  return {
    cpuCount: node.CPUs,
    socketCount: node.Sockets,
    coreCount: node.Sockets * node.CoresPerSocket,
    threadsPerCore: node.ThreadsPerCore,
  };
}
