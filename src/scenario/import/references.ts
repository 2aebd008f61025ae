// Resolves references to entities that no input file defines, and removes redundant settings.

import { listCasedTresNames } from '../../model/gres-names.ts';
import { RELEASES } from '../../model/release.ts';
import { getJobField } from '../../slurm/files/scontrol-job.ts';
import { parseNodeGres } from '../../slurm/gres.ts';
import { expandHostlist, foldHostlist } from '../../slurm/hostlist.ts';
import { splitList, stripSign } from '../../slurm/lists.ts';
import { CONFIG_SETTINGS, RELEASE_DEPENDENT_SETTINGS } from '../../slurm/settings/config.ts';
import { addJobCaveat } from './caveats.ts';
import {
  addCaveat,
  deleteAssociations,
  getOrCreateAssociation,
  getOrCreateSettings,
  type ImportedCluster,
} from './imported-cluster.ts';
import { resolvePowerSaving } from './power-saving.ts';
import { getSubmissionId } from './queue-writer.ts';
import { listTopologySections } from './switches.ts';

/** Slurm accepted a job of `user` with `account` and `qos`, so this adds an inferred association if there is none. */
export function ensureAssociation(
  cluster: ImportedCluster,
  user: string,
  account = cluster.defaultAccounts.get(user) ?? 'root',
  qos?: string,
): void {
  const hasAssociation = cluster.users.get(user)?.some((association) => association.get('Account') === account);
  if (!hasAssociation) cluster.inferredAssociations.add(getOrCreateAssociation(cluster, user, account));
  for (const name of splitList(qos ?? '')) {
    cluster.usedQosNames.add(name);
    for (const association of cluster.users.get(user) ?? []) {
      if (!cluster.inferredAssociations.has(association) || association.get('Account') !== account || name === 'normal')
        continue;
      association.set('QOS', [...new Set([...splitList(association.get('QOS') ?? ''), `+${name}`])].join(','));
    }
  }
}

/**
 * Slurm accepted the job, so `user` is assumed to be in one of the partition's AllowGroups.
 */
export function ensurePartitionAccess(
  cluster: ImportedCluster,
  user: string,
  partitions = '',
  primaryGroup = '',
): void {
  const allowedGroups = splitList(cluster.partitions.get(splitList(partitions)[0])?.get('AllowGroups') ?? '');
  const groups = cluster.groups.get(user) ?? new Set();
  if (allowedGroups.length === 0 || allowedGroups.some((group) => groups.has(group) || group === user)) return;
  cluster.groups.set(user, groups.add(allowedGroups.includes(primaryGroup) ? primaryGroup : allowedGroups[0]));
}

function listReferencedNames(records: Iterable<ReadonlyMap<string, string>>, ...keys: readonly string[]): string[] {
  const lists = new Set<string>();
  for (const record of records) for (const key of keys) lists.add(record.get(key) ?? '');
  return [...lists].flatMap(splitList).map(stripSign);
}

export function defineReferencedEntities(cluster: ImportedCluster): void {
  const associations = [...cluster.users.values()].flat();
  const hasAssociations =
    cluster.accounts.size > 0 || associations.some((association) => !cluster.inferredAssociations.has(association));
  const defineMissingEntities = (
    section: 'qos' | 'accounts',
    builtInName: string,
    referencedNames: readonly string[],
  ): void => {
    const missingNames = [...new Set(referencedNames)].filter(
      (name) => name !== builtInName && !cluster[section].has(name),
    );
    for (const name of missingNames) getOrCreateSettings(cluster[section], name);
    const isUnenforced = section === 'accounts' && cluster.config?.get('AccountingStorageEnforce') === '';
    if (missingNames.length === 0 || isUnenforced) return;
    const nameSummary =
      missingNames.slice(0, 5).join(', ') + (missingNames.length > 5 ? ` and ${missingNames.length - 5} more` : '');
    const message = `sacctmgr's settings were not seen for ${nameSummary}, so no limits are assumed there`;
    addCaveat(cluster, { setting: section, message, scope: { [section]: missingNames } });
  };
  defineMissingEntities('accounts', 'root', [
    ...listReferencedNames(associations, 'Account'),
    ...listReferencedNames(cluster.accounts.values(), 'Parent'),
    ...listReferencedNames(cluster.reservations.values(), 'Accounts'),
  ]);
  defineMissingEntities('qos', 'normal', [
    ...cluster.usedQosNames,
    ...listReferencedNames(cluster.partitions.values(), 'QOS', 'AllowQos', 'DenyQos'),
    ...listReferencedNames(cluster.qos.values(), 'Preempt'),
    ...listReferencedNames([...cluster.accounts.values(), ...associations], 'QOS', 'DefaultQOS'),
  ]);
  if (hasAssociations || cluster.qos.size === 0 || cluster.partitions.size + associations.length === 0) return;
  // No associations were imported, so allow every QOS to every user.
  getOrCreateSettings(cluster.accounts, 'root').set('QOS', [...new Set(['normal', ...cluster.qos.keys()])].join(','));
  for (const association of associations) association.delete('QOS');
}

/** Adds a caveat if the cluster name, which selects the associations to import, may be wrong. */
export function checkClusterChoice({
  name: clusterName = '',
  listedClusterNames,
  isNameInferred,
  caveats,
}: ImportedCluster): void {
  const advice = 'choose with --cluster';
  if (listedClusterNames.size > 0 && !listedClusterNames.has(clusterName.toLowerCase()))
    caveats.set('sacctmgr.Cluster', `sacctmgr's output has no association of the cluster ${clusterName}; ${advice}`);
  else if (isNameInferred && listedClusterNames.size > 1)
    caveats.set(
      'sacctmgr.Cluster',
      `sacctmgr lists several clusters, and the first, ${clusterName}, is used; ${advice}`,
    );
}

/** topology.conf may list nodes that slurm.conf does not, and scontrol omits FUTURE nodes. */
export function removeUnknownNodes(cluster: ImportedCluster): void {
  resolvePowerSaving(cluster);
  const { nodes, partitions, reservations } = cluster;
  const topologySections = listTopologySections(cluster);
  for (const section of nodes.size === 0 ? [] : [...topologySections, partitions, reservations]) {
    for (const [name, settings] of section) {
      const listedNodes = expandHostlist(settings.get('Nodes')?.replace(/^all$/i, '') ?? '');
      const [knownNodes, unknownNodes] = [true, false].map((isKnown) =>
        listedNodes.filter((node) => nodes.has(node) === isKnown),
      );
      if (unknownNodes.length === 0) continue;
      // A node that is missing from a switch or a reservation matters only through a partition that names it.
      if (section === partitions)
        cluster.caveats.set(
          `partitions.${name}.Nodes`,
          `${foldHostlist(unknownNodes)} is left out: no such node was shown`,
        );
      else cluster.notes.add(`left ${foldHostlist(unknownNodes)} out of ${name}, as there are no such nodes`);
      if (knownNodes.length > 0 || topologySections.includes(section)) settings.set('Nodes', foldHostlist(knownNodes));
      else settings.delete('Nodes');
    }
  }
}

/** slurmdbd keeps an association after its partition is deleted. */
export function removeUnknownPartitions(cluster: ImportedCluster): void {
  const { partitions, users } = cluster;
  const isUnknownPartition = (name: string | undefined): boolean =>
    name !== undefined && partitions.size > 0 && !partitions.has(name);
  for (const partition of partitions.values())
    if (isUnknownPartition(partition.get('Alternate'))) partition.delete('Alternate');
  deleteAssociations(cluster, [...users.keys()], (association) => {
    const partition = association.get('Partition');
    if (isUnknownPartition(partition))
      cluster.notes.add(`left out the associations for ${partition}, as there is no such partition`);
    return isUnknownPartition(partition);
  });
}

/** The input has no submit hosts, so keeping AllocNodes would only produce false rejections. */
export function replaceAllocNodesByCaveats(cluster: ImportedCluster): void {
  for (const [name, partition] of cluster.partitions) {
    const hosts = partition.get('AllocNodes');
    if (hosts === undefined) continue;
    partition.delete('AllocNodes');
    const message = `jobs are assumed to be submitted from ${hosts}; Slurm rejects those from other hosts`;
    addCaveat(cluster, { setting: `partitions.${name}.AllocNodes`, message, affects: 'submission' });
  }
}

/** TRES that every cluster tracks, and that scontrol prints in AccountingStorageTRES. */
const ALWAYS_TRACKED_TRES = /^(?:cpu|mem|energy|node|billing|vmem|pages|fs\/.*|ic\/.*|gres\/gpu(?:mem|util))$/;

/** Removes each setting that equals its default or the cluster-wide value. */
export function removeRedundantSettings({
  config,
  nodes,
  partitions,
  accounts,
  users,
  defaultTopologyName,
  release,
}: ImportedCluster): void {
  for (const partition of partitions.values())
    if (partition.get('Topology') === defaultTopologyName) partition.delete('Topology');
  // If the release is not known, the user may yet add one with other defaults.
  for (const key of release && RELEASES[release].defaultsToConsumableResources ? RELEASE_DEPENDENT_SETTINGS : [])
    if (config?.get(key) === CONFIG_SETTINGS.applyDefaults()[key]) config.delete(key);
  const gresTexts = new Set(Array.from(nodes.values(), (node) => node.get('Gres')));
  const gres = [...gresTexts].flatMap(parseNodeGres);
  const allGresTres = listCasedTresNames(gres);
  const isOnNodes = (type: string): boolean => gres.some(({ name }) => name === type);
  if (splitList(config?.get('GresTypes') ?? '').every(isOnNodes)) config?.delete('GresTypes');
  const trackedTres = splitList(config?.get('AccountingStorageTRES') ?? '').filter(
    (name) => !ALWAYS_TRACKED_TRES.test(name),
  );
  if (trackedTres.join() === allGresTres.join().toLowerCase()) config?.delete('AccountingStorageTRES');
  else config?.set('AccountingStorageTRES', trackedTres.join(',') || 'cpu');
  if (config?.has('AccountingStorageType'))
    for (const key of ['Enforce', 'TRES']) config.delete(`AccountingStorage${key}`);
  for (const partition of config === undefined ? [] : partitions.values()) {
    if (partition.get('DisableRootJobs') === (config?.get('DisableRootJobs') ?? 'NO'))
      partition.delete('DisableRootJobs');
    const clusterMode = config?.get('PreemptMode')?.replace(/GANG,|,?GANG/i, '') || 'OFF';
    if (partition.get('PreemptMode')?.replace(/GANG,|,?GANG/i, '') === clusterMode) partition.delete('PreemptMode');
  }
  for (const settings of [...(config ? [config] : []), ...partitions.values()]) {
    for (const key of ['DefMemPer', 'MaxMemPer'])
      if (settings.get(`${key}Node`) === '0' && !settings.has(`${key}CPU`)) settings.delete(`${key}Node`);
  }
  for (const account of accounts.values()) if (account.get('Parent') === 'root') account.delete('Parent');
  if (accounts.get('root')?.get('QOS') === 'normal') accounts.get('root')?.delete('QOS');
  const [rootAssociation, ...otherAssociations] = users.get('root') ?? [];
  if (otherAssociations.length === 0 && rootAssociation?.size === 1 && rootAssociation.get('Account') === 'root')
    users.delete('root');
}

type GroupMembers = ReadonlyMap<string, ReadonlySet<string>>;

/** A job's own group is not listed, and a running job proves access, whatever the list says. */
function applyGroupMembers({ jobs, groups, partitions }: ImportedCluster, membersByGroup: GroupMembers): void {
  for (const [user, userJobs] of membersByGroup.size > 0 ? Map.groupBy(jobs, (job) => job.user) : []) {
    const userGroups = groups.getOrInsertComputed(user, () => new Set());
    for (const [group, members] of membersByGroup) {
      const isOwnGroup = userJobs.some((job) => getJobField(job, 'GroupId')?.replace(/\(.*/, '') === group);
      const hasRunningJob = userJobs.some(
        (job) =>
          job.state === 'RUNNING' &&
          splitList(partitions.get(getJobField(job, 'Partition') ?? '')?.get('AllowGroups') ?? '').includes(group),
      );
      if (members.has(user) || isOwnGroup) userGroups.add(group);
      else if (!hasRunningJob) userGroups.delete(group);
    }
  }
}

/**
 * Corrects the inferred groups: Slurm also queues a job in partitions that exclude its user. The groups of
 * `observedUser` are known, and so are the secondary members of each group in `membersByGroup`.
 */
export function reviseInferredGroups(
  cluster: ImportedCluster,
  observedUser: string | undefined,
  membersByGroup: GroupMembers = new Map(),
): void {
  const { jobs, groups, partitions } = cluster;
  applyGroupMembers(cluster, membersByGroup);
  const excludedUsers = new Set<string>();
  for (const { user, reason } of jobs) {
    const [, allowed = ''] = /not in group.*groups allowed: (.*)/.exec(reason) ?? [];
    for (const group of splitList(allowed)) groups.get(user)?.delete(group);
    if (allowed !== '') excludedUsers.add(`${user} ${allowed}`);
  }
  // A job in several partitions shows the Reason of only one.
  for (const job of jobs.filter(({ state, user }) => state === 'PENDING' && user !== observedUser)) {
    const { user } = job;
    const isMembershipUnknown = (name: string): boolean => {
      const allowed = partitions.get(name)?.get('AllowGroups') ?? '';
      const isMember = splitList(allowed).some((group) => group === user || groups.get(user)?.has(group));
      const isListed = splitList(allowed).every((group) => membersByGroup.has(group));
      return !isListed && !isMember && !excludedUsers.has(`${user} ${allowed}`);
    };
    if (!splitList(getJobField(job, 'Partition') ?? '').some(isMembershipUnknown)) continue;
    const message = "the Unix groups of the job's user cannot be seen, and one of its partitions has AllowGroups";
    addJobCaveat(cluster, { setting: 'job.Partition', message }, getSubmissionId(job));
  }
}
