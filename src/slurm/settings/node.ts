// NodeName lines, and the switches of topology.conf.

import type { GresCount, Node, Switch } from '../../model/cluster.ts';
import { countGpus } from '../../model/quantities.ts';
import { RELEASES, type Release } from '../../model/release.ts';
import { findUnmatchedSharedGres } from '../../model/shared-gres.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { formatGres, parseNodeGres } from '../gres.ts';
import { foldHostlist, formatIndices, parseIndices } from '../hostlist.ts';
import { splitList } from '../lists.ts';
import { checkSize, LimitCounter, SIZE_LIMITS } from '../size-limits.ts';
import { createEnumType } from './keywords.ts';
import { DURATION_TYPE, SUSPEND_TIME_TYPE } from './node-lifecycle.ts';
import { CONF_COUNT_TYPE, CONF_MEMORY_TYPE, clampRange, createConfIntegerType } from './numbers.ts';
import { reportUnmodelled, SettingTable, type ValueType } from './table.ts';
import * as value from './values.ts';

/** A NodeName line, before `completeNode` derives its missing CPU and socket counts. */
export interface NodeLine
  extends Omit<Node, 'name' | 'definitionIndex' | 'invalidReason' | 'isAbsent' | 'CPUs' | 'Sockets'> {
  readonly CPUs?: number;
  readonly Sockets?: number;
  readonly Boards?: number;
  readonly SocketsPerBoard?: number;
}

const NODE_GRES_TYPE: ValueType<readonly GresCount[]> = {
  parse(text, context) {
    if (text.includes(':no_consume'))
      reportUnmodelled({ feature: 'a GRES that jobs do not use up', affects: 'timing' }, text, context);
    const gres = parseNodeGres(text);
    checkSize('gpusPerNode', countGpus(gres));
    const unmatched = findUnmatchedSharedGres({ Gres: gres });
    if (unmatched !== undefined)
      reportUnmodelled({ feature: 'a shared GRES without GPUs of its own' }, formatGres([unmatched.entry]), context);
    return gres;
  },
  format: formatGres,
};

/** A list with one entry per GPU. In text form, semicolons separate the entries. */
function createPerGpuType(
  parseEntry: (text: string) => number[],
  formatEntry: (entry: readonly number[]) => string,
): ValueType<readonly (readonly number[])[]> {
  return {
    parse(text) {
      const entries = text.split(';');
      checkSize('gpusPerNode', entries.length);
      if (text === '') return undefined;
      const valueCounter = new LimitCounter('gpuCores');
      return entries.map((entry) => {
        const numbers = parseEntry(entry);
        valueCounter.add(numbers.length);
        return numbers;
      });
    },
    format: (entries) => entries.map(formatEntry).join(';'),
    separator: ';',
  };
}

/** Unlike other names, a feature may contain `=`, as in `gpu_mem=80`. */
function parseFeature(text: string): string {
  value.parseName(text.replaceAll('=', '_'));
  return text;
}

const CPU_COUNT_TYPE = clampRange(createConfIntegerType(0, SIZE_LIMITS.cpusPerNode.max), 1);

export const NODE_SETTINGS = new SettingTable<NodeLine>({
  displayName: 'a node',
  settings: {
    CPUs: {
      type: CPU_COUNT_TYPE,
      aliases: ['Procs'],
      description: 'CPUs; sockets times cores times threads by default',
    },
    Boards: { type: CPU_COUNT_TYPE, description: 'Boards' },
    SocketsPerBoard: { type: CPU_COUNT_TYPE, description: 'Sockets on each board' },
    Sockets: { type: CPU_COUNT_TYPE, description: 'Sockets; as many as the CPUs need by default' },
    CoresPerSocket: { type: CPU_COUNT_TYPE, default: 1, description: 'Cores in each socket' },
    ThreadsPerCore: { type: CPU_COUNT_TYPE, default: 1, description: 'Threads in each core' },
    RealMemory: { type: CONF_MEMORY_TYPE, default: 1, description: 'Memory in MiB' },
    CoreSpecCount: { type: CONF_COUNT_TYPE, default: 0, description: 'Cores reserved for the system' },
    CpuSpecList: {
      type: value.createOptionalType(/^$/, { parse: parseIndices, format: formatIndices }),
      description: 'The CPUs whose cores are reserved for the system',
    },
    MemSpecLimit: { type: CONF_MEMORY_TYPE, default: 0, description: 'MiB reserved for the system' },
    TmpDisk: { type: CONF_COUNT_TYPE, default: 0, description: 'MiB of temporary disk, which --tmp requests' },
    Weight: { type: CONF_COUNT_TYPE, default: 1, description: 'Nodes of lower weight are used first' },
    Features: {
      type: value.createListType(parseFeature),
      default: [],
      aliases: ['Feature'],
      description: 'What --constraint can request',
    },
    Gres: { type: NODE_GRES_TYPE, default: [], description: 'GPUs and other generic resources, as name[:type]:count' },
    GpuLinks: {
      type: createPerGpuType((text) => splitList(text).map((links) => value.parseInteger(links, -1, 1023)), String),
      description: "gres.conf's Links, one entry per GPU",
    },
    GpuCores: {
      type: createPerGpuType(parseIndices, formatIndices),
      description: "gres.conf's Cores, one entry per GPU",
    },
    GpuShares: {
      type: {
        parse: (text) => (text === '' ? undefined : splitList(text).map((count) => value.parseInteger(count, 0))),
        format: String,
      },
      description: "gres.conf's Count of shards or MPS, one entry per GPU; equal counts by default",
    },
    State: {
      type: value.replaceBeforeParsing(
        /^(cloud|drain|fail).+/i,
        '$1',
        createEnumType(['IDLE', 'DRAIN', 'DOWN', 'CLOUD'], {
          aliases: { UNKNOWN: 'IDLE', ALLOCATED: 'IDLE', MIXED: 'IDLE', FAIL: 'DRAIN', FUTURE: 'DOWN' },
        }),
      ),
      default: 'IDLE',
      description: 'The state at the start',
    },
    Reason: { type: value.FREE_TEXT_TYPE, description: 'Why it is drained or down' },
    BootDuration: { type: DURATION_TYPE, description: 'How long it takes to boot, if not as in config' },
    SuspendTime: { type: SUSPEND_TIME_TYPE, description: 'Idle seconds after which it is powered down' },
    Dynamic: { type: value.BOOLEAN_TYPE, description: 'Whether scontrol may delete it' },
    PowerState: {
      type: createEnumType(['POWERED_DOWN', 'POWERING_DOWN', 'POWERING_UP', 'POWER_DOWN']),
      description: 'The power state at the start, if it is not up',
    },
    LastBusyTime: { type: value.TIME_TYPE, description: 'When it became idle, if that was before the start' },
  },
  inert: {
    'how the node is reached, and options of its slurmd': 'BcastAddr NodeAddr NodeHostname Parameters Port',
    'free text': 'Comment',
    'binding of tasks inside an allocation that has been made': 'CpuBind',
    'used only by --extra under extra_constraints, which is a caveat itself': 'Extra',
    'only displayed': 'TRESWeights',
  },
  unmodelled: {
    GresConf: { feature: 'gres.conf inside a node line' },
    RestrictedCoresPerGPU: { feature: 'keeping cores for GPU jobs' },
    Topology: { feature: 'a topology named on a node' },
  },
});

/** Derives the CPU and socket counts, and corrects invalid values, as slurmctld does. */
export function completeNode(line: NodeLine, reportNote: (key: string, message: string) => void): Omit<Node, 'name'> {
  const { Boards = 1, SocketsPerBoard, ...node } = line;
  const threadsPerSocket = node.CoresPerSocket * node.ThreadsPerCore;
  const explicitSockets = SocketsPerBoard === undefined ? node.Sockets : SocketsPerBoard * Boards;
  const Sockets =
    explicitSockets ??
    (node.CPUs !== undefined && node.CPUs % threadsPerSocket === 0 ? node.CPUs / threadsPerSocket : Boards);
  const coreCount = Sockets * node.CoresPerSocket;
  const threadCount = Sockets * threadsPerSocket;
  const CPUs = [Sockets, coreCount].find((count) => count === node.CPUs) ?? threadCount;
  if (node.CPUs !== undefined && node.CPUs !== CPUs) {
    reportNote('CPUs', `${node.CPUs} is not the number of sockets, cores or threads, so Slurm uses ${CPUs}`);
  }
  checkSize('cpusPerNode', threadCount);
  const completed = { ...node, CPUs, Sockets };
  if (node.CoreSpecCount >= coreCount) {
    if (coreCount === 1)
      throw new BadValue(`CoreSpecCount: expected 0 on a node with 1 core, got ${node.CoreSpecCount}`);
    reportNote('CoreSpecCount', `${node.CoreSpecCount} is not less than the ${coreCount} cores, so Slurm uses 1`);
    completed.CoreSpecCount = 1;
  }
  if (node.CpuSpecList?.some((cpu) => cpu >= CPUs)) {
    reportNote('CpuSpecList', `it has an index above ${CPUs - 1}, the node's last CPU, so Slurm ignores the list`);
    completed.CpuSpecList = undefined;
  }
  if (completed.CpuSpecList !== undefined && completed.CoreSpecCount > 0) {
    reportNote('CoreSpecCount', 'Slurm ignores it, since CpuSpecList is also set');
    completed.CoreSpecCount = 0;
  }
  if (node.MemSpecLimit > 0 && node.MemSpecLimit >= node.RealMemory) {
    reportNote('MemSpecLimit', `${node.MemSpecLimit} is not less than RealMemory=${node.RealMemory}, so Slurm uses 0`);
    completed.MemSpecLimit = 0;
  }
  checkGpuTopology(completed);
  return completed;
}

export function checkGpuTopology(node: Omit<Node, 'name'>): void {
  const { Gres, GpuLinks, GpuCores, GpuShares, Sockets, CoresPerSocket } = node;
  const gpuCount = countGpus(Gres);
  for (const [setting, entries] of Object.entries({ GpuLinks, GpuCores, GpuShares })) {
    if (entries === undefined || entries.length === gpuCount) continue;
    throw new BadValue(
      `${setting} has ${entries.length} entries, but the node has ${gpuCount} GPUs`,
      `give one entry per GPU, or set ${setting} to null`,
    );
  }
  const unmatched = GpuShares && findUnmatchedSharedGres(node);
  if (unmatched !== undefined) {
    throw new BadValue(
      `GpuShares: expected counts that sum to ${formatGres([unmatched.entry])} of Gres, got ${unmatched.gpuTotal}`,
      'correct the counts, or set GpuShares to null for equal counts',
    );
  }
  const invalidEntry = GpuLinks?.find((links, gpu) => links.length !== gpuCount || links.indexOf(-1) !== gpu);
  if (invalidEntry !== undefined) {
    throw new BadValue(
      `GpuLinks: expected ${gpuCount} link counts in each entry, with -1 at the GPU's own index, got ${quoteInput(invalidEntry.join(','))}`,
      'give a count for each GPU, and -1 for itself',
    );
  }
  const coreCount = Sockets * CoresPerSocket;
  const outOfRangeEntry = GpuCores?.find((entry) => entry.some((core) => core >= coreCount));
  if (outOfRangeEntry !== undefined) {
    throw new BadValue(
      `GpuCores: expected core indices from 0 to ${coreCount - 1}, got ${formatIndices(outOfRangeEntry)}`,
      'count cores from 0, not threads',
    );
  }
}

/** A GPU's cores must be whole sockets. From 26.05 they must be one socket, or else the whole node. */
export function findRegistrationError(
  { GpuCores = [], Sockets, CoresPerSocket }: Omit<Node, 'name'>,
  release: Release,
): string | undefined {
  const isValid = (cores: readonly number[]): boolean => {
    const socketCount = new Set(cores.map((core) => Math.floor(core / CoresPerSocket))).size;
    if (new Set(cores).size !== socketCount * CoresPerSocket) return false;
    return !RELEASES[release].gpuCoresWithinOneSocket || socketCount <= 1 || socketCount === Sockets;
  };
  const cores = GpuCores.find((entry) => !isValid(entry));
  if (cores === undefined) return undefined;
  return `gres/gpu Cores=${formatIndices(cores)} does not match socket boundaries (CoresPerSocket=${CoresPerSocket})`;
}

export const SWITCH_SETTINGS = new SettingTable<Omit<Switch, 'name'>>({
  displayName: 'a switch',
  settings: {
    Nodes: { type: value.NODE_LIST_TYPE, default: [], description: 'The nodes on a leaf switch' },
    Switches: {
      type: { parse: (text, { nodes }) => nodes.expand(text), format: foldHostlist },
      default: [],
      description: 'Its child switches',
    },
  },
  inert: { 'stored, but not read by any scheduler': 'LinkSpeed' },
});
