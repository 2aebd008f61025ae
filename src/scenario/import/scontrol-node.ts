// Reads a record of `scontrol show node`.

import { countSpecializedCoresBySocket } from '../../model/specialized-cores.ts';
import { auditNodeFields, NODE_SETTING_FIELDS } from '../../slurm/files/scontrol-fields.ts';
import { parseGpuIndices, parseGpuShares } from '../../slurm/files/scontrol-job.ts';
import { dropPlaceholder, type ScontrolRecord } from '../../slurm/files/scontrol-records.ts';
import { formatIndices, parseIndices } from '../../slurm/hostlist.ts';
import { splitList } from '../../slurm/lists.ts';
import { NODE_SETTINGS } from '../../slurm/settings/node.ts';
import { checkSize } from '../../slurm/size-limits.ts';
import { catchBadValue } from '../../util/bad-value.ts';
import { addScopedCaveat } from './caveats.ts';
import { setGpuShares } from './gpu-shares.ts';
import type { ImportedCluster, Settings } from './imported-cluster.ts';
import { computeNodeCpuCounts } from './node-cpu-counts.ts';
import { applyOutputSetting, createSettingsTarget } from './normalize.ts';

/** State flags that are modelled, or that can be derived from jobs and reservations. */
const KNOWN_STATE =
  /^(?:IDLE|MIXED|ALLOC(?:ATED)?|DOWN|FUTURE|DRAIN\w*|FAIL\w*|INVALID_REG|NOT_RESPONDING|COMPLETING|PLANNED|RESERVED|MAINT\w*|CLOUD|POWER(?:ED_DOWN|ING_DOWN|ING_UP|_DOWN|_UP)|EXTERNAL|DYNAMIC\w*)[*$-]?$/;

export function readNode(
  cluster: ImportedCluster,
  name: string,
  fields: ReadonlyMap<string, string>,
  record: ScontrolRecord,
): void {
  checkSize('nodes', cluster.nodes.size + 1);
  const node = createSettingsTarget(cluster, NODE_SETTINGS, new Map(), `nodes.${name}`);
  const addNodeCaveat = (key: string, message: string, affects?: 'timing'): void =>
    addScopedCaveat(cluster, { setting: `node.${key}`, message, affects }, 'nodes', [name]);
  const rawState = fields.get('State') ?? 'IDLE';
  const state = parseNodeState(rawState);
  const reason = /\sReason=(.*?)(?: \[[^[\]]*\]|$)/m.exec(record.lines.join('\n'))?.[1];
  const features = fields.get('AvailableFeatures') ?? fields.get('Features');
  const values = {
    CPUs: fields.get('CPUTot'),
    Features: features ?? fields.get('ActiveFeatures'),
    GpuCores: catchBadValue(() => computeGpuCores(fields)),
    State: state,
    Dynamic: rawState.includes('DYNAMIC_NORM') ? 'YES' : undefined,
    SuspendTime: fields.get('SuspendTime'),
    PowerState: state === 'CLOUD' ? undefined : findPowerState(rawState),
    LastBusyTime: /^IDLE(?!.*POWERED)/.test(rawState) ? fields.get('LastBusyTime')?.match(/^\d{4}-.*/)?.[0] : undefined,
    Reason: state === 'IDLE' || state === 'CLOUD' ? undefined : reason?.trim(),
    ...(catchBadValue(() => needsCpuSpecList(fields)) && {
      CoreSpecCount: '0',
      CpuSpecList: fields.get('CPUSpecList'),
    }),
  };
  for (const [key, text] of [...NODE_SETTING_FIELDS.map((key) => [key, fields.get(key)]), ...Object.entries(values)]) {
    if (dropPlaceholder(text) !== undefined) applyOutputSetting(node, key as string, text as string);
  }
  for (const key of removeContradictions(node.settings))
    addNodeCaveat(key, 'this setting contradicts the size of the node, and is left out');
  for (const { key, message } of auditNodeFields(fields)) addNodeCaveat(key, message);
  for (const flag of rawState.split('+').filter((flag) => flag !== '' && !KNOWN_STATE.test(flag)))
    addNodeCaveat(`State=${flag}`, 'it is not known when a node in this state can start a job', 'timing');
  const activeFeatures = splitList(fields.get('ActiveFeatures') ?? features ?? '');
  if (splitList(features ?? '').some((feature) => !activeFeatures.includes(feature)))
    addNodeCaveat('ActiveFeatures', 'rebooting a node to activate a feature is not modelled', 'timing');
  const shares = parseGpuShares(fields.get('GresUsed') ?? '').flat();
  // Slurm lists only the GPUs of the types that have shares, so the indices are known only if it lists all.
  const gpuShares = setGpuShares(
    node.settings,
    shares.map(({ total }) => total),
  )
    ? shares.map(({ used }) => used)
    : [];
  cluster.nodes.set(name, node.settings);
  cluster.nodeLoads.set(name, {
    cpuCount: Number(fields.get('CPUAlloc') ?? 0),
    memoryMiB: Number(fields.get('AllocMem') ?? 0),
    gpus: findUsedGpus(fields),
    gpuShares,
  });
}

/** Slurm prints both CoreSpecCount and CPUSpecList, whichever was configured. The count is kept if it is equivalent. */
function needsCpuSpecList(fields: ReadonlyMap<string, string>): boolean {
  const list = dropPlaceholder(fields.get('CPUSpecList'));
  if (list === undefined) return false;
  const [CPUs, Sockets, CoresPerSocket, ThreadsPerCore] = ['CPUTot', 'Sockets', 'CoresPerSocket', 'ThreadsPerCore'].map(
    (key) => Number(fields.get(key) ?? 1),
  );
  checkSize('cpusPerNode', Sockets);
  const node = { CPUs, Sockets, CoresPerSocket, ThreadsPerCore };
  const byCount = countSpecializedCoresBySocket({ ...node, CoreSpecCount: Number(fields.get('CoreSpecCount') ?? 0) });
  const byList = countSpecializedCoresBySocket({ ...node, CoreSpecCount: 0, CpuSpecList: parseIndices(list) });
  return byCount.join() !== byList.join();
}

/** Without `--details`, scontrol prints only the count of used GPUs, so the lowest indices are assumed. */
function findUsedGpus(fields: ReadonlyMap<string, string>): number[] {
  const gresUsed = fields.get('GresUsed');
  if (gresUsed !== undefined) return parseGpuIndices(gresUsed);
  const count = /(?:^|,)gres\/gpu=(\d{1,2})(?:,|$)/.exec(fields.get('AllocTRES') ?? '')?.[1] ?? 0;
  return Array.from({ length: Number(count) }, (_, gpu) => gpu);
}

/** An unresponsive node accepts no new job, so it maps to DRAIN, unless power saving has turned it off. */
function parseNodeState(state: string): string {
  if (/(?:^|\+)(?:DOWN|FUTURE)/.test(state)) return 'DOWN';
  const isUnresponsive = /NOT_RESPONDING|\*/.test(state) && !/POWER/.test(state);
  if (isUnresponsive || /DRAIN|FAIL|INVALID_REG/.test(state)) return 'DRAIN';
  return state.includes('CLOUD') && findPowerState(state) === 'POWERED_DOWN' ? 'CLOUD' : 'IDLE';
}

/** POWER_UP is a request, which slurmctld's next scan turns into POWERING_UP. */
function findPowerState(state: string): string | undefined {
  const flags = state.replace('POWER_UP', 'POWERING_UP').split('+');
  return ['POWERING_UP', 'POWERING_DOWN', 'POWERED_DOWN', 'POWER_DOWN'].find((flag) => flags.includes(flag));
}

/** Removes the settings for which a scenario would reject the node, and returns their names. */
function removeContradictions(settings: Settings): string[] {
  if (!settings.has('Gres')) settings.delete('GpuCores');
  const totals = {
    CoreSpecCount: computeNodeCpuCounts(settings).coreCount,
    MemSpecLimit: Number(settings.get('RealMemory') ?? 1),
  };
  const keys = Object.entries(totals).flatMap(([key, total]) => (Number(settings.get(key)) >= total ? key : []));
  for (const key of keys) settings.delete(key);
  return keys;
}

/**
 * `gpu:4(S:0-1)` lists the sockets of all four GPUs together. Assumes that the GPUs are distributed over them in order,
 * one socket each. With fewer GPUs than sockets, assumes that each has affinity to all cores.
 */
function computeGpuCores(fields: ReadonlyMap<string, string>): string | undefined {
  const gres = fields.get('Gres') ?? '';
  if (!gres.includes('(S:')) return undefined;
  const [socketCount, coresPerSocket] = ['Sockets', 'CoresPerSocket'].map((key) => Number(fields.get(key) ?? 1));
  checkSize('cpusPerNode', socketCount * coresPerSocket);
  const formatSocketCores = (firstSocket: number, count: number): string =>
    formatIndices(Array.from({ length: count * coresPerSocket }, (_, core) => firstSocket * coresPerSocket + core));
  const entries = [...gres.matchAll(/(?:^|,)gpu(?::[^:,(]+)?:(\d+)(?=[,(]|$)(?:\(S:([\d,-]+)\))?/g)];
  const cores = entries.flatMap(([, countText, socketList = '']) => {
    const [count, sockets] = [Number(countText), parseIndices(socketList).filter((socket) => socket < socketCount)];
    checkSize('gpusPerNode', count);
    const isWholeNode = sockets.length === 0 || count < sockets.length;
    return Array.from({ length: count }, (_, gpu) =>
      isWholeNode
        ? formatSocketCores(0, socketCount)
        : formatSocketCores(sockets[Math.floor((gpu * sockets.length) / count)], 1),
    );
  });
  return cores.join(';');
}
