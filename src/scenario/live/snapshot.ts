// Creates a scenario document from the results of the client calls on a live cluster.

import { createUnixCalendar, formatDate, parseTimezone } from '../../slurm/calendar.ts';
import { splitRecords } from '../../slurm/files/scontrol-records.ts';
import { findTables } from '../../slurm/files/table.ts';
import { BadValue } from '../../util/bad-value.ts';
import { readAssocMgr } from '../import/assoc-mgr.ts';
import { addScopedCaveat, hasAccounting, readOrAddCaveat } from '../import/caveats.ts';
import { createScenarioDocument } from '../import/document.ts';
import { ImportedCluster } from '../import/imported-cluster.ts';
import { encodeName, findNames } from '../import/names.ts';
import { ensureAssociation, reviseInferredGroups } from '../import/references.ts';
import { isSacctmgrTable, readSacctmgrTable } from '../import/sacctmgr-table.ts';
import { readScontrolConfig, readScontrolRecord } from '../import/scontrol.ts';
import { completeSetup } from '../import/setup.ts';
import { createStateSections, inferSnapshotTime } from '../import/state.ts';
import { addTopology } from '../import/switches.ts';
import type { PlainMap } from '../tree.ts';
import { type CommandResults, describeFailure } from './client-scripts.ts';
import { readLiveFilter } from './job-submit.ts';
import { readLiveJobs } from './jobs.ts';
import { addFailedCallCaveats, addPrivateDataCaveats } from './missing-data.ts';
import {
  addHiddenJobPlaceholders,
  addHiddenNodePlaceholders,
  addPartitionsFromConf,
  addRemovedEntityPlaceholders,
  addUnlistedNodePlaceholders,
  HIDDEN_USER,
} from './placeholders.ts';
import { pseudonymizeCluster } from './pseudonyms.ts';

/** The command of each call that a snapshot requires, by call name. */
const REQUIRED_CALLS = {
  config: 'scontrol show config',
  nodes: 'scontrol show node',
  partitions: 'scontrol show partition',
  jobs: 'scontrol show job',
  queue: 'squeue',
};

type OutputLookup = (callName: string) => string;

/** Throws BadValue if a required call failed. `delimiter` is the one that was passed to `createSnapshotScript`. */
export function createSnapshotDocument(results: CommandResults, delimiter: string, keepNames: boolean): PlainMap {
  // The output of a failed call may be truncated at any point, so it is discarded.
  const getOutput: OutputLookup = (callName) =>
    describeFailure(results.get(callName)) === undefined ? (results.get(callName)?.stdout ?? '') : '';
  const cluster = new ImportedCluster();
  readScontrolConfig(cluster, getOutput('config').split('\n'), findConfPriorityFlags(getOutput));
  const areNodesHidden = cluster.privateData.includes('nodes') && getOutput('nodes') === '';
  const arePartitionsHidden = cluster.privateData.includes('partitions') && getOutput('partitions') === '';
  checkRequiredCalls(cluster, results, areNodesHidden, arePartitionsHidden);
  readScontrolRecords(cluster, getOutput);
  readNamedTopologies(cluster, results);
  const partitionRecords = splitRecords(getOutput('partitions').split('\n'));
  if (arePartitionsHidden) addPartitionsFromConf(cluster, getOutput('conf'));
  else if (areNodesHidden) addHiddenNodePlaceholders(cluster, partitionRecords);
  else if (cluster.nodes.size > 0) addUnlistedNodePlaceholders(cluster, partitionRecords);
  if (cluster.nodes.size === 0 || cluster.partitions.size === 0)
    throw new BadValue(
      `${cluster.nodes.size === 0 ? REQUIRED_CALLS.nodes : REQUIRED_CALLS.partitions} printed no record`,
    );
  readAccounting(cluster, getOutput);
  addFailedCallCaveats(cluster, results);
  const caller = readCaller(cluster, getOutput);
  // With hidden nodes, scontrol cannot compute a job's CPU_IDs, and exits with an error after printing the other
  // fields.
  const jobOutput = areNodesHidden
    ? (results.get('jobs')?.stdout.replaceAll(' CPU_IDs=', ' ') ?? '')
    : getOutput('jobs');
  const callerGroups = new Set(cluster.groups.get(caller));
  const unreadIds = readLiveJobs(cluster, jobOutput, getOutput('queue'), delimiter);
  const hasSeenGroups = !cluster.caveats.has(`users.${caller}.Groups`);
  // getent prints the groups that it finds, even if it fails for another.
  reviseInferredGroups(
    cluster,
    hasSeenGroups ? caller : undefined,
    parseGroupMembers(results.get('members')?.stdout ?? ''),
  );
  // The groups that `id` printed outrank those inferred from the caller's jobs.
  if (hasSeenGroups) cluster.groups.set(caller, callerGroups);
  addRemovedEntityPlaceholders(cluster);
  const snapshotTime = inferSnapshotTime(cluster, inferTimezone(cluster.configDate ?? '', getOutput('zone')));
  const privateData = isPrivileged(caller, getOutput('usage')) ? [] : cluster.privateData;
  if (privateData.includes('jobs') || unreadIds.length > 0) {
    const nodes = addHiddenJobPlaceholders(cluster, snapshotTime.nowSec);
    const message = `the record of job ${unreadIds.join(', ')} could not be read; user ${HIDDEN_USER} holds its resources`;
    if (unreadIds.length > 0)
      addScopedCaveat(cluster, { setting: 'scontrol show job', message, affects: 'timing' }, 'nodes', nodes);
  }
  addPrivateDataCaveats(cluster, privateData);
  // The filter's code may name users and accounts, so it cannot be pseudonymized.
  if (keepNames) readLiveFilter(cluster, results);
  completeSetup(cluster);
  const chosenCluster = getOutput('cluster') || undefined;
  const clusterChoice = keepNames ? { chosenCluster } : pseudonymizeCluster(cluster, caller, chosenCluster);
  const lastBackfillSec = Number(/Last cycle when:.*\((\d+)\)/.exec(getOutput('statistics'))?.[1] ?? 0);
  const metadata = { ...snapshotTime, ...clusterChoice, user: caller, lastBackfillSec, hasRealNames: keepNames };
  return createScenarioDocument(cluster, createStateSections(cluster, metadata));
}

/** Returns undefined if the local slurm.conf belongs to another cluster, as it can with `-M`. */
function findConfPriorityFlags(getOutput: OutputLookup): string | undefined {
  const findValue = (callName: string, key: string): string | undefined =>
    new RegExp(`^\\s*${key}\\s*=\\s*"?([^\\s#"]+)`, 'im').exec(getOutput(callName))?.[1].toLowerCase();
  const isSameCluster = findValue('conf', 'ClusterName') === findValue('config', 'ClusterName');
  return isSameCluster ? findValue('conf', 'PriorityFlags') : undefined;
}

function checkRequiredCalls(
  cluster: ImportedCluster,
  results: CommandResults,
  areNodesHidden: boolean,
  arePartitionsHidden: boolean,
): void {
  const confFailure = arePartitionsHidden ? describeFailure(results.get('conf')) : undefined;
  if (confFailure !== undefined) {
    throw new BadValue(
      `this cluster hides its partitions and nodes (PrivateData=partitions), and slurm.conf cannot be read: ${confFailure}`,
      'set SLURM_CONF to its path, or ask an operator for a snapshot',
    );
  }
  for (const [callName, command] of Object.entries(REQUIRED_CALLS)) {
    const failure = describeFailure(results.get(callName));
    const isFailureExpected: Readonly<Record<string, boolean>> = {
      nodes: areNodesHidden || arePartitionsHidden,
      partitions: arePartitionsHidden,
      jobs: areNodesHidden && /slurm_load_node/.test(failure ?? ''),
    };
    if (failure !== undefined && !isFailureExpected[callName]) throw new BadValue(`${command} failed: ${failure}`);
  }
  if (cluster.configDate === undefined) throw new BadValue('scontrol show config did not print the time');
}

const TOPOLOGY_RECORD_KINDS = 'SwitchName|BlockName|AggregatedBlock';

/** A flat topology prints nothing. One that has no known record, or whose call failed, stays undefined: a caveat. */
function readNamedTopologies(cluster: ImportedCluster, results: CommandResults): void {
  for (const [callName, result] of results) {
    if (!callName.startsWith('topology:') || describeFailure(result) !== undefined) continue;
    const records = splitRecords(result.stdout.split('\n'), new RegExp(`^(${TOPOLOGY_RECORD_KINDS})=`));
    if (records.length === 0 && /\w=/.test(result.stdout)) continue;
    const topology = addTopology(cluster, callName.slice('topology:'.length));
    for (const record of records)
      readOrAddCaveat(cluster, record.kind, () => readScontrolRecord(cluster, record, topology));
  }
}

function readScontrolRecords(cluster: ImportedCluster, getOutput: OutputLookup): void {
  const recordKindByCall = {
    nodes: 'NodeName',
    partitions: 'PartitionName',
    topology: TOPOLOGY_RECORD_KINDS,
    licenses: 'LicenseName',
    reservations: 'ReservationName',
  };
  for (const [callName, kind] of Object.entries(recordKindByCall)) {
    for (const record of splitRecords(getOutput(callName).split('\n'), new RegExp(`^(${kind})=`)))
      readOrAddCaveat(cluster, record.kind, () => readScontrolRecord(cluster, record));
  }
}

function readAccounting(cluster: ImportedCluster, getOutput: OutputLookup): void {
  if (!hasAccounting(cluster)) return;
  for (const callName of ['qos', 'associations']) {
    // Invalid rows are skipped: `scontrol show assoc_mgr` has the same records.
    for (const table of findTables(getOutput(callName).split('\n'), isSacctmgrTable))
      readSacctmgrTable(cluster, table, () => {});
  }
  readAssocMgr(cluster, getOutput('usage').split('\n'));
}

/** Omits a group without members, since a directory service may be configured to list none. */
function parseGroupMembers(getentOutput: string): Map<string, Set<string>> {
  return new Map(
    getentOutput
      .matchAll(/^([^:\n]+):[^:\n]*:\d+:(.+)$/gm)
      .map(([, group, members]) => [
        encodeName('group', group),
        new Set(members.split(',').map((name) => encodeName('user', name))),
      ]),
  );
}

/** PrivateData hides nothing from root, an operator or an administrator. */
function isPrivileged(caller: string, assocMgr: string): boolean {
  const user = RegExp.escape(caller);
  return (
    caller === 'root' || new RegExp(`^UserName=${user}\\(\\d+\\) .* AdminLevel=(?:Oper|Admin)`, 'm').test(assocMgr)
  );
}

/** Returns the caller's Slurm user name. The groups from `id` are used only if the login name equals it. */
function readCaller(cluster: ImportedCluster, getOutput: OutputLookup): string {
  const login = encodeName('user', getOutput('login').trim());
  const slurmUser = getOutput('caller')
    .replace(/^CLUSTER: .*\n/, '')
    .split('\n')[0]
    .trim();
  const caller = encodeName('user', slurmUser) || login;
  if (caller === '') throw new BadValue('neither sshare nor id -un printed your user name');
  const referencedGroups = new Set(
    findNames([...cluster.partitions.values(), ...cluster.reservations.values()], 'group'),
  );
  // `id` separates groups with spaces, which a group name may also contain.
  const groups = caller === login ? ` ${getOutput('groups').trim()} ` : '';
  cluster.groups.set(
    caller,
    new Set([...referencedGroups].filter((group) => groups.includes(` ${group.replaceAll('%20', ' ')} `))),
  );
  if (groups.trim() === '' && referencedGroups.size > 0)
    cluster.caveats.set(`users.${caller}.Groups`, 'your Unix groups could not be seen');
  if (!cluster.users.has(caller) && !/\w{3}/.test(cluster.config?.get('AccountingStorageEnforce') ?? 'all'))
    ensureAssociation(cluster, caller);
  return caller;
}

/** Returns the time zone of `localtimePath` if it matches the UTC offset in `date`, or else any zone that matches. */
function inferTimezone(date: string, localtimePath: string): string {
  const unixSec = Date.parse(date) / 1000;
  const systemTimezone = /zoneinfo\/(?:posix\/)?(\S+)/.exec(localtimePath)?.[1]?.replace(/^Etc\/UTC$/, 'UTC') ?? 'UTC';
  const [, sign, hours] = /([+-])(\d\d)\d\d$/.exec(date) ?? [];
  const matchesOffset = (timezone: string): boolean => {
    try {
      const calendar = createUnixCalendar(parseTimezone(timezone));
      return sign === undefined || date.startsWith(formatDate(unixSec, calendar));
    } catch {
      return false;
    }
  };
  const fixedOffsetTimezone = `Etc/GMT${sign === '+' ? '-' : '+'}${Number(hours)}`;
  return (
    [systemTimezone, 'UTC', fixedOffsetTimezone].find(matchesOffset) ??
    Intl.supportedValuesOf('timeZone').find(matchesOffset) ??
    'UTC'
  );
}
