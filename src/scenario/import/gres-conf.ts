// Reads gres.conf. slurm.conf gives a node's GPU count; gres.conf gives their order, core affinity and links.

import type { CaveatEffect } from '../../model/caveat.ts';
import type { GresCount } from '../../model/cluster.ts';
import { countGpus } from '../../model/quantities.ts';
import { isSharedGres } from '../../model/shared-gres.ts';
import type { ConfPair } from '../../slurm/files/conf.ts';
import { formatGres, parseNodeGres } from '../../slurm/gres.ts';
import { compareHostnames, expandHostlist, foldHostlist, formatIndices, parseIndices } from '../../slurm/hostlist.ts';
import { splitList } from '../../slurm/lists.ts';
import { GRES_FLAGS, GRES_SETTINGS, type GresLine } from '../../slurm/settings/gres.ts';
import { parseInteger } from '../../slurm/settings/values.ts';
import { parseCount } from '../../slurm/size.ts';
import { checkSize } from '../../slurm/size-limits.ts';
import { catchBadValue } from '../../util/bad-value.ts';
import { setGpuShares } from './gpu-shares.ts';
import {
  addCaveat,
  type GpuDevices,
  type ImportedCluster,
  type NodeSettings,
  type Settings,
  type SharedDevices,
} from './imported-cluster.ts';
import { computeNodeCpuCounts } from './node-cpu-counts.ts';
import { applyFileSetting, createSettingsTarget, reportUnknownKey } from './normalize.ts';

export function readGresLine(cluster: ImportedCluster, pairs: readonly ConfPair[]): void {
  const target = createSettingsTarget(cluster, GRES_SETTINGS, new Map(), 'gres');
  for (const [key, text] of pairs) applyFileSetting(target, key, text);
  const line: GresLine = Object.fromEntries(target.settings);
  const nodes = line.NodeName === undefined ? undefined : new Set(cluster.expandHostlist(line.NodeName));
  const name = line.Name?.toLowerCase();
  if (line.AutoDetect !== undefined) cluster.autoDetections.push({ nodes, isEnabled: !/^off$/i.test(line.AutoDetect) });
  if (name === undefined) return;
  const flags = splitList(line.Flags ?? '');
  if (flags.includes('explicit')) cluster.explicitGres.add(name);
  // Parsing keeps an unknown flag unchanged, so any flag outside GRES_FLAGS is unknown.
  for (const flag of new Set(flags).difference(new Set(GRES_FLAGS))) reportUnknownKey(target, `Flags.${flag}`, flag);
  const files = line.MultipleFiles === undefined ? expandHostlist(line.File ?? '') : [line.MultipleFiles];
  if (isSharedGres({ name })) {
    if (flags.some((flag) => flag.endsWith('_sharing')))
      cluster.isOneSharingByGres.set(name, flags.includes('one_sharing'));
    checkSize('gpusPerNode', files.length);
    const countPerFile = line.Count === undefined ? 1 : Math.floor(parseCount(line.Count) / files.length);
    if (files.length > 0) cluster.sharedDevices.push({ nodes, files, countPerFile });
    return;
  }
  if (name !== 'gpu') {
    if (line.Cores === undefined) return;
    const message = `the cores that gres/${name} is bound to are not modelled`;
    addCaveat(cluster, { setting: 'gres.Cores', message, affects: 'timing', scope: nodes && { nodes: [...nodes] } });
    return;
  }
  checkSize('gpusPerNode', files.length);
  const cores = line.Cores === undefined ? undefined : parseIndices(line.Cores.replace(/,$/, ''));
  if (files.length > 0) cluster.gpuDevices.push({ nodes, type: line.Type, files, cores, links: line.Links });
}

/** Core affinity and links are only preferences in Slurm, so, like job order, they matter only under contention. */
const GPU_TOPOLOGY_EFFECT: CaveatEffect = 'order';

interface Device extends GpuDevices {
  readonly file: string;
}

/** Reports a caveat on the current node. */
type ReportCaveat = (key: string, message: string, affects?: CaveatEffect) => void;

export function applyGresConf(cluster: ImportedCluster): void {
  const listDevices = indexByNode(cluster.gpuDevices);
  const listSharedDevices = indexByNode(cluster.sharedDevices);
  const listDetections = indexByNode(cluster.autoDetections);
  const caveats = new Map<string, { key: string; affects?: CaveatEffect; nodes: string[] }>();
  for (const [name, settings] of cluster.nodes) {
    const [lines, isAutoDetected] = [listDevices(name), listDetections(name).at(-1)?.isEnabled ?? false];
    if (lines.length === 0 && !isAutoDetected) continue;
    checkSize('gpusPerNode', lines.length);
    const reportCaveat: ReportCaveat = (key, message, affects) =>
      caveats.getOrInsert(message, { key, affects, nodes: [] }).nodes.push(name);
    cluster.nodes.set(name, applyDevices(settings, lines, listSharedDevices(name), isAutoDetected, reportCaveat));
  }
  for (const [message, { key, affects, nodes }] of caveats)
    addCaveat(cluster, {
      setting: `gres.${key}`,
      message: `on ${foldHostlist(nodes)}, ${message}`,
      affects,
      scope: { nodes },
    });
}

/** Returns a lookup of the lines that apply to a node: those without `nodes` first, then those that name it. */
function indexByNode<Line extends { readonly nodes?: ReadonlySet<string> }>(
  lines: readonly Line[],
): (node: string) => Line[] {
  const commonLines = lines.filter((line) => line.nodes === undefined);
  const linesByNode = new Map<string, Line[]>();
  for (const line of lines)
    for (const name of line.nodes ?? []) linesByNode.getOrInsertComputed(name, () => []).push(line);
  return (node) => [...commonLines, ...(linesByNode.get(node) ?? [])];
}

function applyDevices(
  settings: NodeSettings,
  lines: readonly GpuDevices[],
  sharedLines: readonly SharedDevices[],
  isAutoDetected: boolean,
  reportCaveat: ReportCaveat,
): NodeSettings {
  const gres = parseNodeGres(settings.get('Gres'));
  const gpus = gres.filter(({ name }) => name === 'gpu');
  const gpuCount = countGpus(gpus);
  if (gpuCount === 0) return settings;
  const devices = matchDevices(gpus, lines);
  const { coreCount, socketCount } = computeNodeCpuCounts(settings);
  const result = new Map(settings);
  if (devices.length === gpuCount) {
    // A GPU's index follows its device file, whatever the order of the types in slurm.conf.
    const orderedGres = formatGres(groupConsecutiveTypes(devices));
    if (orderedGres !== formatGres(gpus))
      result.set(
        'Gres',
        [orderedGres, formatGres(gres.filter(({ name }) => name !== 'gpu'))].filter(Boolean).join(','),
      );
    applyCores(result, devices, coreCount, reportCaveat);
    applyLinks(result, devices, reportCaveat);
  } else if (!isAutoDetected) {
    reportCaveat(
      'File',
      'gres.conf has fewer GPUs of some type than slurm.conf; Slurm drains such a node, and slurmsim does not',
    );
  }
  if (sharedLines.length > 0 && gres.some(isSharedGres)) {
    const files = Array.from({ length: gpuCount }, (_, gpu) =>
      devices.length === gpuCount ? devices[gpu].file : `/dev/nvidia${gpu}`,
    );
    const counts = files.map((file) => sharedLines.find((line) => line.files.includes(file))?.countPerFile ?? 0);
    if (!setGpuShares(result, counts))
      reportCaveat(
        'Count',
        'the shard or MPS counts of gres.conf do not match slurm.conf, and equal counts per GPU are assumed',
      );
  }
  // With one socket and at most two GPUs, affinity and links cannot change an allocation.
  if (isAutoDetected && ((socketCount > 1 && !result.has('GpuCores')) || (gpuCount > 2 && !result.has('GpuLinks'))))
    reportCaveat(
      'AutoDetect',
      'the cores and links of GPUs are detected, and unknown here; GpuCores and GpuLinks can state them',
      GPU_TOPOLOGY_EFFECT,
    );
  return result;
}

/**
 * The devices that match the entries of `gpus`, in device file order and with those entries' types. Slurm ignores the
 * rest.
 */
function matchDevices(gpus: readonly GresCount[], lines: readonly GpuDevices[]): Device[] {
  const unmatchedEntries = gpus.map((entry) => ({ ...entry }));
  return lines
    .flatMap((line) => line.files.map((file) => ({ ...line, file })))
    .flatMap((device) => {
      const matchesType = (type?: string): boolean =>
        type === undefined || type.toLowerCase() === device.type?.toLowerCase();
      const entry = unmatchedEntries.find(({ type, count }) => count > 0 && matchesType(type));
      if (entry === undefined) return [];
      entry.count--;
      return [{ ...device, type: entry.type }];
    })
    .sort((a, b) => compareHostnames(a.file, b.file));
}

function applyCores(node: Settings, devices: readonly Device[], coreCount: number, reportCaveat: ReportCaveat): void {
  if (devices.every(({ cores }) => cores === undefined)) return;
  // Old files use thread indices, which can exceed the last core index.
  if (devices.some(({ cores = [] }) => cores.some((core) => core >= coreCount)))
    reportCaveat(
      'Cores',
      "Cores exceeds the node's last core index; Slurm 24.11 and later reject such a node, and slurmsim drops the excess",
    );
  const entries = devices.map(({ cores = [] }) => formatIndices(cores.filter((core) => core < coreCount)));
  if (entries.some((entry) => entry !== '')) node.set('GpuCores', entries.join(';'));
}

function applyLinks(node: Settings, devices: readonly Device[], reportCaveat: ReportCaveat): void {
  if (devices.every(({ links }) => links === undefined)) return;
  const isComplete = devices.every(({ links = '' }, index) => {
    const linkCounts = catchBadValue(() => splitList(links).map((count) => parseInteger(count, -1, 1023)));
    return linkCounts?.length === devices.length && linkCounts.indexOf(-1) === index;
  });
  if (isComplete) node.set('GpuLinks', devices.map(({ links }) => links).join(';'));
  else
    reportCaveat(
      'Links',
      'Links is left out, since it does not give each GPU one count for every GPU, in device order',
      GPU_TOPOLOGY_EFFECT,
    );
}

function groupConsecutiveTypes(devices: readonly GpuDevices[]): GresCount[] {
  const groups: { name: string; type?: string; count: number }[] = [];
  for (const { type } of devices) {
    const lastGroup = groups.at(-1);
    if (lastGroup !== undefined && lastGroup.type === type) lastGroup.count++;
    else groups.push({ name: 'gpu', type, count: 1 });
  }
  return groups;
}
