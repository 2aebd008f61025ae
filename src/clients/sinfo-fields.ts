import type { ReadonlyState } from '../engine/query.ts';
import type { Node, Partition } from '../model/cluster.ts';
import { listEffectiveGpuShares } from '../model/shared-gres.ts';
import { UNLIMITED } from '../model/units.ts';
import { formatDate } from '../slurm/calendar.ts';
import { formatGres } from '../slurm/gres.ts';
import { foldHostlist, formatIndices } from '../slurm/hostlist.ts';
import type { Field } from './columns.ts';
import { formatShortMinutes, NULL } from './format.ts';
import { formatCompactNodeState, formatNodeState, hasAllocation, type NodeView } from './node-view.ts';

/**
 * One line of sinfo: nodes that are equal in all printed fields. `views` is empty if a filter excludes all nodes of the
 * partition.
 */
export interface NodeGroup {
  readonly state: ReadonlyState;
  readonly partition: Partition;
  readonly views: readonly NodeView[];
}

export interface SinfoField extends Field<NodeGroup> {
  /** When nodes that differ in this field get separate lines: always, or only with --exact. */
  readonly splitsGroups?: 'always' | 'if-exact';
}

function createPartitionField(
  format: (partition: Partition) => string | number,
): Pick<SinfoField, 'format' | 'splitsGroups'> {
  return { format: ({ partition }) => format(partition), splitsGroups: 'always' };
}

function createNodeField(
  format: (view: NodeView, state: ReadonlyState) => string | number,
): Pick<SinfoField, 'format' | 'splitsGroups'> {
  return {
    format: ({ views, state }) => (views.length === 0 ? 'n/a' : format(views[0], state)),
    splitsGroups: 'always',
  };
}

/** The minimum of `getSize` over `views`, followed by `+` if any node has a larger value. */
function formatMinSize(views: readonly NodeView[], getSize: (node: Node) => number): string {
  const sizes = [...new Set(views.map(({ node }) => getSize(node)))];
  return sizes.length > 1 ? `${Math.min(...sizes)}+` : String(sizes[0] ?? 0);
}

function createSizeField(...sizeGetters: ((node: Node) => number)[]): Pick<SinfoField, 'format' | 'splitsGroups'> {
  return {
    format: ({ views }) => sizeGetters.map((getSize) => formatMinSize(views, getSize)).join(':'),
    splitsGroups: 'if-exact',
  };
}

/** Returns `[allocated, idle, other, total]`. */
function countByState(
  { views }: NodeGroup,
  getAllocatedCount: (view: NodeView) => number,
  getTotalCount: (view: NodeView) => number,
): number[] {
  const counts = [0, 0, 0, 0];
  for (const view of views) {
    counts[0] += getAllocatedCount(view);
    counts[view.baseState === 'DOWN' || view.flags.includes('DRAIN') ? 2 : 1] +=
      getTotalCount(view) - getAllocatedCount(view);
    counts[3] += getTotalCount(view);
  }
  return counts;
}

function countNodesByState(group: NodeGroup): number[] {
  return countByState(
    group,
    (view) => Number(hasAllocation(view)),
    () => 1,
  );
}

function formatGresUsed({ node, shares }: NodeView): string {
  const allocatedGpus = shares.flatMap(({ gpus }) => gpus).sort((a, b) => a - b);
  const gpuShares = listEffectiveGpuShares(node);
  let firstGpu = 0;
  const items = node.Gres.map((gres) => {
    if (gres.name !== 'gpu') {
      const counted = shares
        .flatMap((share) => share.countedGres)
        .filter(({ model }) => model.name === gres.name && model.type === gres.type);
      const sumCounts = (entries: typeof counted): number => entries.reduce((sum, { count }) => sum + count, 0);
      const gpuLoads = gpuShares.flatMap(({ entry, count }, index) =>
        entry === gres ? `${sumCounts(counted.filter(({ gpu }) => gpu === index))}/${count}` : [],
      );
      return formatGres([{ ...gres, count: sumCounts(counted) }]) + (gpuLoads.length > 0 ? `(${gpuLoads})` : '');
    }
    const gpuIndices = allocatedGpus.filter((gpu) => gpu >= firstGpu && gpu < firstGpu + gres.count);
    firstGpu += gres.count;
    return (
      formatGres([{ ...gres, count: gpuIndices.length }]) +
      (gres.type || gpuShares.length > 0 ? `(IDX:${formatIndices(gpuIndices) || 'N/A'})` : '')
    );
  });
  return items.join(',') || NULL;
}

function formatJobSize({ MinNodes, MaxNodes }: Partition): string {
  const minNodes = Math.max(1, MinNodes);
  return minNodes === MaxNodes ? `${minNodes}` : `${minNodes}-${MaxNodes === UNLIMITED ? 'infinite' : MaxNodes}`;
}

const AVAILABILITY = { UP: 'up', DOWN: 'down', DRAIN: 'drain', INACTIVE: 'inact' };

// biome-ignore format: one field per line
export const SINFO_FIELDS: readonly SinfoField[] = [
  { letter: 'P', name: 'Partition', title: 'PARTITION', ...createPartitionField(({ name, Default }) => (Default ? `${name}*` : name)) },
  { letter: 'R', name: 'PartitionName', title: 'PARTITION', ...createPartitionField(({ name }) => name) },
  { letter: 'a', name: 'Available', title: 'AVAIL', ...createPartitionField(({ State }) => AVAILABILITY[State]) },
  { letter: 'l', name: 'Time', title: 'TIMELIMIT', ...createPartitionField(({ MaxTime }) => formatShortMinutes(MaxTime, 'infinite')) },
  { letter: 'L', name: 'DefaultTime', title: 'DEFAULTTIME', ...createPartitionField(({ DefaultTime }) => (DefaultTime === undefined ? 'n/a' : formatShortMinutes(DefaultTime, 'infinite'))) },
  { letter: 's', name: 'Size', title: 'JOB_SIZE', ...createPartitionField(formatJobSize) },
  { letter: 'r', name: 'Root', title: 'ROOT', ...createPartitionField(({ RootOnly }) => (RootOnly ? 'yes' : 'no')) },
  { letter: 'h', name: 'OverSubscribe', title: 'OVERSUBSCRIBE', ...createPartitionField(({ OverSubscribe }) => OverSubscribe) },
  { letter: 'g', name: 'Groups', title: 'GROUPS', ...createPartitionField(({ AllowGroups }) => AllowGroups?.join() ?? 'all') },
  { letter: 'p', name: 'PriorityTier', title: 'PRIO_TIER', ...createPartitionField(({ PriorityTier }) => PriorityTier) },
  { letter: 'I', name: 'PriorityJobFactor', title: 'PRIO_JOB_FACTOR', ...createPartitionField(({ PriorityJobFactor }) => PriorityJobFactor) },
  { letter: 't', name: 'StateCompact', title: 'STATE', ...createNodeField(formatCompactNodeState) },
  { letter: 'T', name: 'StateLong', title: 'STATE', ...createNodeField(formatNodeState) },
  { letter: 'n', name: 'NodeHost', title: 'HOSTNAMES', ...createNodeField(({ node }) => node.name) },
  { letter: 'f', name: 'Features', title: 'AVAIL_FEATURES', ...createNodeField(({ node }) => node.Features.join() || NULL) },
  { letter: 'b', name: 'Features_Act', title: 'ACTIVE_FEATURES', ...createNodeField(({ node }) => node.Features.join() || NULL) },
  { letter: 'G', name: 'Gres', title: 'GRES', ...createNodeField(({ node }) => formatGres(node.Gres) || NULL) },
  { name: 'GresUsed', title: 'GRES_USED', ...createNodeField(formatGresUsed) },
  { name: 'AllocMem', title: 'ALLOCMEM', ...createNodeField((view) => view.allocatedMemoryMiB) },
  { letter: 'i', name: 'Reservation', title: 'RESERVATION', format: ({ views }) => views[0]?.reservation ?? '', splitsGroups: 'always' },
  { letter: 'E', name: 'Reason', title: 'REASON', ...createNodeField((view) => view.reason ?? 'none') },
  { letter: 'u', name: 'User', title: 'USER', ...createNodeField((view) => (view.reason === undefined ? 'Unknown' : 'root')) },
  { letter: 'U', name: 'UserLong', title: 'USER', ...createNodeField((view) => (view.reason === undefined ? 'Unknown' : 'root(0)')) },
  { letter: 'H', name: 'TimeStamp', title: 'TIMESTAMP', ...createNodeField(({ reason, reasonAt }, { calendar }) => (reason === undefined || reasonAt === undefined ? 'Unknown' : formatDate(reasonAt, calendar))) },
  { letter: 'c', name: 'CPUs', title: 'CPUS', ...createSizeField((node) => node.CPUs) },
  { letter: 'm', name: 'Memory', title: 'MEMORY', ...createSizeField((node) => node.RealMemory) },
  { letter: 'd', name: 'Disk', title: 'TMP_DISK', ...createSizeField((node) => node.TmpDisk) },
  { letter: 'w', name: 'Weight', title: 'WEIGHT', ...createSizeField((node) => node.Weight) },
  { letter: 'X', name: 'Sockets', title: 'SOCKETS', ...createSizeField((node) => node.Sockets) },
  { letter: 'Y', name: 'Cores', title: 'CORES', ...createSizeField((node) => node.CoresPerSocket) },
  { letter: 'Z', name: 'Threads', title: 'THREADS', ...createSizeField((node) => node.ThreadsPerCore) },
  { letter: 'z', name: 'SocketCoreThread', title: 'S:C:T', ...createSizeField((node) => node.Sockets, (node) => node.CoresPerSocket, (node) => node.ThreadsPerCore) },
  { letter: 'D', name: 'Nodes', title: 'NODES', format: ({ views }) => views.length },
  { letter: 'A', name: 'NodeAI', title: 'NODES(A/I)', format: (group) => countNodesByState(group).slice(0, 2).join('/') },
  { letter: 'F', name: 'NodeAIOT', title: 'NODES(A/I/O/T)', format: (group) => countNodesByState(group).join('/') },
  { letter: 'C', name: 'CPUsState', title: 'CPUS(A/I/O/T)', format: (group) => countByState(group, (view) => view.allocatedCpuCount, ({ node }) => node.CPUs).join('/') },
  { letter: 'N', name: 'NodeList', title: 'NODELIST', format: ({ views }) => foldHostlist(views.map(({ node }) => node.name)), canOverflow: (text) => text === 'NODELIST' },
];
