// Reads `scontrol show` output for the configuration, nodes, partitions, topology, licences and reservations.

import {
  auditLicenseFields,
  auditReservationFields,
  RESERVATION_SETTING_FIELDS,
} from '../../slurm/files/scontrol-fields.ts';
import { dropPlaceholder, parseRecordFields, type ScontrolRecord } from '../../slurm/files/scontrol-records.ts';
import { formatLicenses, parseLicenses } from '../../slurm/gres.ts';
import { foldHostlist } from '../../slurm/hostlist.ts';
import { splitList } from '../../slurm/lists.ts';
import { CONFIG_SETTINGS } from '../../slurm/settings/config.ts';
import { PARTITION_SETTINGS } from '../../slurm/settings/partition.ts';
import { RESERVATION_SETTINGS } from '../../slurm/settings/reservation.ts';
import { addScopedCaveat } from './caveats.ts';
import { getOrCreateConfig, normalizePairs, selectNearestRelease } from './config.ts';
import {
  addCaveat,
  getOrCreateSettings,
  type ImportedCluster,
  type ImportedTopology,
  type Settings,
} from './imported-cluster.ts';
import { encodeName, renameInRecord } from './names.ts';
import { applyOutputSetting, createSettingsTarget } from './normalize.ts';
import { readNode } from './scontrol-node.ts';
import { addBlock } from './switches.ts';

type Fields = Map<string, string>;

/** `confFlags` is the value of PriorityFlags in slurm.conf, if known. */
export function readScontrolConfig(
  cluster: ImportedCluster,
  lines: readonly string[],
  confFlags = cluster.config?.get('PriorityFlags'),
): void {
  const fields: Fields = new Map();
  for (const line of lines) {
    // Stop at the first plugin's section.
    if (/Configuration:\s*$/.test(line)) break;
    cluster.configDate ??= /^Configuration data as of (\d{4}-\S+)/.exec(line)?.[1];
    const [, key, text] = /^\s*(\w+)\s+=(.*)/.exec(line) ?? [];
    if (key !== undefined) fields.set(key, text.trim().replace(/^(\d+) (?:sec|min|nodes\/min)$/, '$1'));
  }
  if (dropPlaceholder(fields.get('AccountingStorageType')) === undefined) fields.delete('AccountingStorageType');
  correctPriorityFlags(cluster, fields, confFlags);
  const config = createSettingsTarget(cluster, CONFIG_SETTINGS, getOrCreateConfig(cluster), 'config');
  for (const [key, text] of normalizePairs(fields)) applyOutputSetting(config, key, text);
  cluster.name ??= fields.get('ClusterName');
  cluster.privateData = splitList(fields.get('PrivateData') ?? '');
  selectNearestRelease(cluster, fields.get('SLURM_VERSION') ?? '');
}

/** Before 26.05, scontrol prints NO_NORMAL_ALL if any one of the four NO_NORMAL flags is set. */
function correctPriorityFlags(cluster: ImportedCluster, fields: Fields, confFlags = ''): void {
  const reportedFlags = fields.get('PriorityFlags') ?? '';
  if (!reportedFlags.includes('NO_NORMAL_ALL') || (fields.get('SLURM_VERSION') ?? '') >= '26.05') return;
  const confNoNormalFlags = confFlags.toUpperCase().match(/NO_NORMAL_\w+/g);
  if (confNoNormalFlags !== null)
    fields.set('PriorityFlags', reportedFlags.replace('NO_NORMAL_ALL', confNoNormalFlags.join(',')));
  const isWeighted = (factor: string): boolean => /[1-9]/.test(fields.get(`PriorityWeight${factor}`) ?? '');
  if (confNoNormalFlags !== null || !['Assoc', 'Partition', 'QOS', 'TRES'].some(isWeighted)) return;
  const message =
    'scontrol prints NO_NORMAL_ALL for any NO_NORMAL flag, and without slurm.conf it is not known which is set';
  addCaveat(cluster, { setting: 'config.PriorityFlags', message, affects: 'order' });
}

const READERS: Readonly<
  Record<string, (cluster: ImportedCluster, name: string, fields: Fields, record: ScontrolRecord) => void>
> = {
  NodeName: readNode,
  PartitionName: readPartition,
  LicenseName: readLicense,
  ReservationName: readReservation,
};

/** A switch or a block is added to `topology`. */
export function readScontrolRecord(
  cluster: ImportedCluster,
  record: ScontrolRecord,
  topology: ImportedTopology = cluster,
): void {
  // These fields contain free text.
  const lines = record.lines.map((line) => line.replace(/\s(?:Reason|Comment|Extra|KV)=.*/s, ''));
  const fields = renameInRecord(parseRecordFields(lines), encodeName);
  const name = fields.get(record.kind) ?? '';
  if (record.kind in READERS) READERS[record.kind](cluster, name, fields, record);
  else readTopologyRecord(cluster, topology, record.kind, name, fields);
}

function setNodes(cluster: ImportedCluster, settings: Settings, key: string, hostlist: string | undefined): void {
  if (dropPlaceholder(hostlist) !== undefined)
    settings.set(key, foldHostlist([...new Set(cluster.expandHostlist(hostlist as string))]));
}

function readPartition(cluster: ImportedCluster, name: string, fields: Fields): void {
  const partition = createSettingsTarget(cluster, PARTITION_SETTINGS, new Map(), `partitions.${name}`);
  for (const [key, text] of normalizePairs(fields)) {
    if (key === 'Nodes') setNodes(cluster, partition.settings, key, text);
    else if (key !== 'PartitionName') applyOutputSetting(partition, key, text);
  }
  cluster.partitions.set(name, partition.settings);
}

function readTopologyRecord(
  cluster: ImportedCluster,
  topology: ImportedTopology,
  kind: string,
  name: string,
  fields: Fields,
): void {
  if (topology === cluster) cluster.caveats.delete(kind === 'SwitchName' ? 'switches' : 'blocks');
  if (kind === 'SwitchName') {
    // A non-leaf switch also prints all its descendant nodes, which are ignored.
    const key = dropPlaceholder(fields.get('Switches')) === undefined ? 'Nodes' : 'Switches';
    setNodes(cluster, getOrCreateSettings(topology.switches, name), key, fields.get(key));
    return;
  }
  if (kind === 'BlockName') addBlock(cluster, name, dropPlaceholder(fields.get('Nodes')), topology);
  // scontrol prints the blocks of each size in use, in ascending order of size.
  const size = Number(fields.get('BlockSize'));
  if (size > 0 && !topology.blockSizes.includes(size)) topology.blockSizes.push(size);
}

/** Adds the licence to `Licenses`, since remote licences are not in slurm.conf. */
function readLicense(cluster: ImportedCluster, name: string, fields: Fields): void {
  const config = getOrCreateConfig(cluster);
  const licenses = parseLicenses(config.get('Licenses') ?? '');
  for (const [licenseName, count] of parseLicenses(`${name}:${fields.get('Total')}`)) licenses.set(licenseName, count);
  config.set('Licenses', formatLicenses(licenses));
  const [used, external] = ['Used', 'LastDeficit'].map((key) => Number(fields.get(key)) || 0);
  cluster.licenseLoads.set(name, { used, external });
  for (const { key, message } of auditLicenseFields(fields))
    addScopedCaveat(cluster, { setting: `license.${key}`, message }, 'licenses', [name]);
  if (external === 0) return;
  const message = 'other clients of the licence server hold licences, and it is not known when they return them';
  addScopedCaveat(cluster, { setting: 'license.LastDeficit', message, affects: 'timing' }, 'licenses', [name]);
}

function readReservation(cluster: ImportedCluster, name: string, fields: Fields): void {
  const reservation = createSettingsTarget(cluster, RESERVATION_SETTINGS, new Map(), `reservations.${name}`);
  const times = ['StartTime', 'EndTime'].map((key) => [key, fields.get(key) ?? ''] as const);
  if (!times.every(([, text]) => /^\d{4}-/.test(text))) {
    cluster.caveats.set(
      reservation.path,
      'this reservation is left out: SLURM_TIME_FORMAT printed its times without a date',
    );
    return;
  }
  for (const [key, text] of times) reservation.settings.set(key, text);
  setNodes(cluster, reservation.settings, 'Nodes', fields.get('Nodes'));
  for (const key of RESERVATION_SETTING_FIELDS) applyOutputSetting(reservation, key, fields.get(key) ?? '');
  const nodes = cluster.expandHostlist(reservation.settings.get('Nodes') ?? '');
  for (const { key, message } of auditReservationFields(fields))
    addScopedCaveat(cluster, { setting: `reservation.${key}`, message }, 'nodes', nodes);
  cluster.reservations.set(name, reservation.settings);
}
