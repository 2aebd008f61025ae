// Placeholders for the nodes, partitions and jobs that exist on a cluster but are missing from its client output.

import { getSubmittedId } from '../../model/het-job.ts';
import { createUnixCalendar, formatDate } from '../../slurm/calendar.ts';
import { extractGres } from '../../slurm/files/sacct-request.ts';
import { getJobField } from '../../slurm/files/scontrol-job.ts';
import { dropPlaceholder, parseRecordFields, type ScontrolRecord } from '../../slurm/files/scontrol-records.ts';
import { formatGres, parseLicenses, parseNodeGres } from '../../slurm/gres.ts';
import { expandHostlist } from '../../slurm/hostlist.ts';
import { splitList } from '../../slurm/lists.ts';
import { parseTres } from '../../slurm/tres.ts';
import { BadValue, catchBadValue } from '../../util/bad-value.ts';
import { DiagnosticCollector } from '../diagnostic-collector.ts';
import { addJobCaveat, addScopedCaveat } from '../import/caveats.ts';
import { ImportedCluster, type NodeSettings } from '../import/imported-cluster.ts';
import { computeNodeCpuCounts } from '../import/node-cpu-counts.ts';
import { getSubmissionId } from '../import/queue-writer.ts';
import { addMissingAllocations, ResourceAllocator } from '../import/resource-allocator.ts';
import { ConfReader } from '../import/slurm-conf.ts';
import { addJob } from '../import/state.ts';
import { Source } from '../source.ts';

export const HIDDEN_USER = 'hidden';

/** Greater than every job id that Slurm assigns. */
const FIRST_PLACEHOLDER_ID = 70_000_001;

/**
 * Adds the nodes that `partitions` list and that scontrol did not show, and returns their names. Each gets an equal
 * part of the TRES totals of its smallest partition, minus the TRES of the visible nodes.
 */
export function addHiddenNodePlaceholders(cluster: ImportedCluster, partitions: readonly ScontrolRecord[]): string[] {
  const visibleNodes = new Map(cluster.nodes);
  const partitionNodes = partitions
    .map(({ lines }) => parseRecordFields(lines))
    .map((fields) => ({
      fields,
      nodes: catchBadValue(() => expandHostlist(dropPlaceholder(fields.get('Nodes')) ?? '')) ?? [],
    }));
  for (const { fields, nodes } of partitionNodes.sort((a, b) => b.nodes.length - a.nodes.length)) {
    const hiddenNodes = nodes.filter((node) => !visibleNodes.has(node));
    if (hiddenNodes.length === 0) continue;
    const remainingTres = new Map(parseTres(dropPlaceholder(fields.get('TRES')) ?? `cpu=${fields.get('TotalCPUs')}`));
    for (const settings of nodes.flatMap((node) => visibleNodes.get(node) ?? [])) subtractNode(remainingTres, settings);
    const divideAmongNodes = (total = 1): number => Math.max(1, Math.ceil(total / hiddenNodes.length));
    const gres = extractGres(new Map(remainingTres.entries().filter(([, amount]) => amount > 0)), true);
    const settings = new Map([
      ['CPUs', String(divideAmongNodes(remainingTres.get('cpu')))],
      ['RealMemory', String(divideAmongNodes(remainingTres.get('mem')))],
    ]);
    if (gres.length > 0)
      settings.set('Gres', formatGres(gres.map((entry) => ({ ...entry, count: divideAmongNodes(entry.count) }))));
    for (const node of hiddenNodes) cluster.nodes.set(node, settings);
  }
  return [...cluster.nodes.keys()].filter((node) => !visibleNodes.has(node));
}

function subtractNode(totals: Map<string, number>, settings: NodeSettings): void {
  const subtractTres = (name: string, amount: number): void => {
    if (totals.has(name)) totals.set(name, (totals.get(name) as number) - amount);
  };
  subtractTres('cpu', computeNodeCpuCounts(settings).cpuCount);
  subtractTres('mem', Number(settings.get('RealMemory') ?? 1));
  for (const { name, type, count } of parseNodeGres(settings.get('Gres'))) {
    subtractTres(`gres/${name}`, count);
    subtractTres(`gres/${name}:${type}`, count);
  }
}

/** Before 23.02, scontrol omits the cloud nodes that are powered down. */
export function addUnlistedNodePlaceholders(cluster: ImportedCluster, partitions: readonly ScontrolRecord[]): void {
  const message =
    'a partition lists nodes that scontrol does not show, such as cloud nodes that are powered down; their size is estimated, and their features are unknown';
  addScopedCaveat(
    cluster,
    { setting: 'scontrol show node', message },
    'nodes',
    addHiddenNodePlaceholders(cluster, partitions),
  );
}

/** A job keeps running after its node or partition is removed. The placeholders accept no new job. */
export function addRemovedEntityPlaceholders(cluster: ImportedCluster): void {
  const caveat = { setting: 'job.NodeList', message: 'the job runs on a node or in a partition that was not shown' };
  for (const job of cluster.jobs.filter(({ state }) => state === 'RUNNING')) {
    const [partition] = splitList(getJobField(job, 'Partition') ?? '');
    const hostlists =
      job.allocations.length > 0 ? job.allocations.map(({ nodes }) => nodes) : [getJobField(job, 'NodeList') ?? ''];
    const nodes = hostlists.flatMap(expandHostlist).filter((node) => !cluster.nodes.has(node));
    if (nodes.length === 0 && cluster.partitions.has(partition)) continue;
    for (const node of nodes) cluster.nodes.set(node, new Map([['State', 'DRAIN']]));
    cluster.partitions.getOrInsert(partition, new Map([['State', 'INACTIVE']]));
    addJobCaveat(cluster, caveat, getSubmissionId(job));
  }
}

/**
 * PrivateData=partitions hides the nodes too. Reads both from slurm.conf, which every Slurm user must be able to read.
 */
export function addPartitionsFromConf(cluster: ImportedCluster, confText: string): void {
  const [confCluster, diagnostics] = [new ImportedCluster(), new DiagnosticCollector()];
  new ConfReader(confCluster, diagnostics, () => '').readAll([new Source('slurm.conf', confText)]);
  diagnostics.throwIfErrors();
  if ((confCluster.name ?? cluster.name)?.toLowerCase() !== cluster.name?.toLowerCase()) {
    throw new BadValue(
      `cluster ${cluster.name} hides its partitions and nodes, and the slurm.conf here is that of ${confCluster.name}`,
      `run this on a login node of ${cluster.name}, or reach one with --ssh HOST`,
    );
  }
  for (const [name, settings] of confCluster.nodes) cluster.nodes.set(name, settings);
  for (const [name, settings] of confCluster.partitions) cluster.partitions.set(name, settings);
}

/**
 * Nodes and licences report their usage even if jobs are hidden. Adds a placeholder job on each node for the usage that
 * the visible jobs do not account for, and returns the names of those nodes.
 */
export function addHiddenJobPlaceholders(cluster: ImportedCluster, nowSec: number): string[] {
  addMissingAllocations(cluster);
  markHiddenLicensesExternal(cluster);
  const now = `${formatDate(nowSec, createUnixCalendar())}Z`;
  const allocator = new ResourceAllocator(cluster);
  const occupiedNodes: string[] = [];
  const partitionByNode = new Map<string, string>();
  for (const [name, settings] of [...cluster.partitions].reverse()) {
    for (const node of expandHostlist(settings.get('Nodes') ?? '')) partitionByNode.set(node, name);
  }
  let id = cluster.jobs.reduce(
    (nextId, job) => Math.max(nextId, getSubmittedId(getSubmissionId(job)) + 1),
    FIRST_PLACEHOLDER_ID,
  );
  for (const [node, load] of cluster.nodeLoads) {
    const [allocation, Partition] = [allocator.allocateRemainder(node, load), partitionByNode.get(node)];
    if (allocation === undefined || Partition === undefined) continue;
    const fields = {
      JobId: String(id++),
      Priority: '1',
      Partition,
      NodeList: node,
      SubmitTime: now,
      StartTime: now,
      TimeLimit: cluster.partitions.get(Partition)?.get('MaxTime') ?? '365-00:00:00',
      Requeue: '0',
    };
    const job = { name: HIDDEN_USER, user: HIDDEN_USER, state: 'RUNNING', reason: 'None', allocations: [allocation] };
    addJob(cluster, { ...job, fields: new Map(Object.entries(fields)), unreadFields: [] });
    occupiedNodes.push(node);
  }
  return occupiedNodes;
}

function markHiddenLicensesExternal({ jobs, licenseLoads }: ImportedCluster): void {
  const licenseCountsByJob = jobs
    .filter(({ state }) => state === 'RUNNING')
    .flatMap((job) => getJobField(job, 'LicensesAlloc') ?? getJobField(job, 'Licenses') ?? [])
    .map((text) => catchBadValue(() => parseLicenses(text)));
  for (const [name, { used, external }] of licenseLoads) {
    const visibleCount = Math.min(
      used,
      licenseCountsByJob.reduce((sum, counts) => sum + (counts?.get(name) ?? 0), 0),
    );
    licenseLoads.set(name, { used: visibleCount, external: external + used - visibleCount });
  }
}
