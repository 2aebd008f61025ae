// Replaces other users' names with consistent pseudonyms, so that a snapshot can be attached to a support ticket. A
// name of any other kind is replaced too if it reveals a replaced name.

import { compareHostnames } from '../../slurm/hostlist.ts';
import { parseReason } from '../../slurm/reasons.ts';
import { CONFIG_SETTINGS } from '../../slurm/settings/config.ts';
import type { ImportedCluster } from '../import/imported-cluster.ts';
import { findNames, type NameKind, type Renamer } from '../import/names.ts';
import { listTopologySections } from '../import/switches.ts';
import { HIDDEN_USER } from './placeholders.ts';
import { listRecords, renameInCluster, renameInHostlist, updateRecords } from './rename.ts';
import { SecretNames } from './secrets.ts';

type Pseudonyms = ReadonlyMap<string, string>;

/** Numbers the pseudonyms in the order of `names`, since name order breaks ties in Slurm. Skips `reservedNames`. */
function createNumberedNames(
  prefix: string,
  names: readonly string[],
  reservedNames: ReadonlySet<string>,
): Map<string, string> {
  const width = String(names.length).length;
  let counter = 0;
  const createNextName = (): string => {
    const name = prefix + String(++counter).padStart(width, '0');
    return reservedNames.has(name) ? createNextName() : name;
  };
  return new Map(names.map((name) => [name, createNextName()]));
}

/** Returns every name in `cluster`, by kind. */
function collectNames(cluster: ImportedCluster): Record<NameKind, Set<string>> {
  const records = [...listRecords(cluster), ...cluster.nodes.values()];
  const collectKind = (kind: NameKind, definedNames: Iterable<string> = []): Set<string> =>
    new Set([...definedNames, ...findNames(records, kind)].map((name) => foldCase(kind, name)));
  return {
    user: collectKind('user', cluster.users.keys()),
    account: collectKind('account', cluster.accounts.keys()),
    group: collectKind(
      'group',
      cluster.groups.values().flatMap((groups) => groups.values()),
    ),
    qos: collectKind('qos', cluster.qos.keys()),
    partition: collectKind('partition', cluster.partitions.keys()),
    reservation: collectKind('reservation', cluster.reservations.keys()),
    feature: collectKind('feature'),
    license: collectKind('license'),
    node: collectKind('node', cluster.nodes.keys()),
    switch: collectKind(
      'switch',
      [...listTopologySections(cluster), cluster.topologies].values().flatMap((section) => section.keys()),
    ),
  };
}

/** slurmdbd stores the names of accounts, QOSs and licence TRES in lower case. */
function foldCase(kind: NameKind, name: string): string {
  return kind === 'account' || kind === 'qos' || kind === 'license' ? name.toLowerCase() : name;
}

function choosePseudonyms(
  cluster: ImportedCluster,
  caller: string,
  secrets: SecretNames,
): Record<NameKind, Pseudonyms> {
  const names = collectNames(cluster);
  const callerRecords = [
    ...cluster.jobs.filter((job) => job.user === caller).map((job) => job.fields),
    ...(cluster.users.get(caller) ?? []),
  ];
  const findCallerNames = (kind: NameKind): string[] =>
    findNames(callerRecords, kind).map((name) => foldCase(kind, name));
  // A reservation's name is free text. `name@server` contains an address, so it is replaced even if the caller uses it.
  const callerNames: Partial<Record<NameKind, readonly string[]>> = {
    user: [],
    account: findCallerNames('account'),
    group: [...(cluster.groups.get(caller) ?? [])],
    reservation: findCallerNames('reservation'),
    license: findCallerNames('license').filter((name) => !name.includes('@')),
  };
  const kinds = Object.keys(names) as NameKind[];
  const replacedByKind = new Map(kinds.map((kind) => [kind, new Set<string>()]));
  const exemptNames = ['root', 'normal', HIDDEN_USER, caller];
  const markSecretNames = (isSecret: (kind: NameKind, name: string) => boolean): boolean => {
    const newSecrets = kinds.flatMap((kind) =>
      [...names[kind].difference(replacedByKind.get(kind) as Set<string>)]
        .filter((name) => !exemptNames.includes(name) && isSecret(kind, name))
        .map((name) => [kind, name] as const),
    );
    for (const [kind, name] of newSecrets) {
      replacedByKind.get(kind)?.add(name);
      secrets.add(name);
    }
    return newSecrets.length > 0;
  };
  markSecretNames((kind, name) => callerNames[kind]?.includes(name) === false);
  while (markSecretNames((_, name) => secrets.isRevealedBy(name)));

  const createPseudonyms = (kind: NameKind): Map<string, string> => {
    const secretNames = replacedByKind.get(kind) as Set<string>;
    // Node order determines placement, so either all nodes are renamed or none.
    if (kind === 'node' && secretNames.size > 0)
      return createNumberedNames(kind, [...names.node].sort(compareHostnames), new Set());
    return createNumberedNames(kind, [...secretNames].sort(), names[kind].difference(secretNames).add(caller));
  };
  const pseudonyms = Object.fromEntries(kinds.map((kind) => [kind, createPseudonyms(kind)])) as Record<
    NameKind,
    Map<string, string>
  >;
  // A user is a member of the group with the same name, so both get the same pseudonym.
  for (const [name, pseudonym] of pseudonyms.user)
    if (pseudonyms.group.has(name)) pseudonyms.group.set(name, pseudonym);
  return pseudonyms;
}

/** A plugin can write any text as the Reason, so only the first word of an unknown `reason` is kept. */
function scrubReason(reason: string, rename: Renamer, scrubText: (text: string) => string): string {
  if (/^(?:Job's (?:QOS|account) not permitted|uid \d+ not in group)/.test(reason))
    return reason.replace(/uid \d+/, 'uid').replace(/\(.*/s, scrubText);
  const { code, note } = parseReason(reason);
  if (code === 'ReservationDeleted') return code;
  if (code === 'ReqNodeNotAvail')
    return reason.replace(/(?<=UnavailableNodes:).+/s, (hostlist) => renameInHostlist(hostlist, 'node', rename));
  return note === undefined ? scrubText(reason.replace(/\W.*/s, '')) : reason;
}

/** Returns a function that replaces names of any kind in English text. */
function createTextScrubber(pseudonyms: readonly Pseudonyms[], secrets: SecretNames): (text: string) => string {
  const pseudonymByName = new Map(pseudonyms.flatMap((names) => [...names]));
  const entriesWithSpaces = [...pseudonymByName].filter(([name]) => name.includes(' '));
  const scrubToken = (token: string): string =>
    pseudonymByName.get(token) ??
    pseudonymByName.get(token.toLowerCase()) ??
    (/[^a-z'.:]/i.test(token) && secrets.isRevealedBy(token) ? 'name' : token);
  return (text) =>
    entriesWithSpaces
      .reduce((scrubbed, [name, pseudonym]) => scrubbed.replaceAll(name, pseudonym), text)
      .replace(/[^\s,;()]+/g, scrubToken);
}

/**
 * Replaces revealing tokens in GRES types, TRES names, ClusterName and unmodelled settings, which are stored verbatim.
 */
function replaceRevealingTokens(cluster: ImportedCluster, secrets: SecretNames): void {
  const pseudonyms = new Map<string, string>();
  const replaceToken = (token: string): string =>
    secrets.isRevealedBy(token)
      ? pseudonyms.getOrInsertComputed(token.toLowerCase(), () => `name${pseudonyms.size + 1}`)
      : token;
  updateRecords(cluster, (record) => {
    for (const [key, text] of record) {
      const isFreeText = record === cluster.config && CONFIG_SETTINGS.findKey(key)?.kind !== 'modelled';
      if (isFreeText || key === 'ClusterName' || /^Gres(?:Types)?$|TRES|Tres/.test(key))
        record.set(key, text.replace(/(?<![^\s,:=/(])\p{L}[^\s,:=/()]*/gu, replaceToken));
    }
  });
}

function replaceJobNames(cluster: ImportedCluster, caller: string, secrets: SecretNames): void {
  const isKept = ({ user, name }: { user: string; name: string }): boolean =>
    user === HIDDEN_USER || (user === caller && !secrets.isRevealedBy(name));
  const [keptNames, replacedNames] = [true, false].map(
    (shouldKeep) => new Set(cluster.jobs.filter((job) => isKept(job) === shouldKeep).map(({ name }) => name)),
  );
  const pseudonyms = createNumberedNames('job', [...replacedNames].sort(), keptNames);
  for (const [index, job] of cluster.jobs.entries())
    if (!isKept(job)) cluster.jobs[index] = { ...job, name: pseudonyms.get(job.name) as string };
}

/** Mutates `cluster`. Returns `chosenCluster`, unless it reveals a replaced name. */
export function pseudonymizeCluster(
  cluster: ImportedCluster,
  caller: string,
  chosenCluster?: string,
): { chosenCluster?: string } {
  const secrets = new SecretNames();
  const pseudonyms = choosePseudonyms(cluster, caller, secrets);
  const rename: Renamer = (kind, name) => {
    const pseudonym = pseudonyms[kind].get(foldCase(kind, name));
    // A limit may name a removed licence server, and a job may exclude a removed node: neither has a pseudonym.
    if (pseudonym === undefined && kind === 'license' && name.includes('@')) return 'license@server';
    if (pseudonym === undefined && kind === 'node' && secrets.isRevealedBy(name)) return 'node0';
    return pseudonym ?? name;
  };
  replaceJobNames(cluster, caller, secrets);
  renameInCluster(cluster, rename);
  replaceRevealingTokens(cluster, secrets);
  const scrubText = createTextScrubber(Object.values(pseudonyms), secrets);
  for (const [index, job] of cluster.jobs.entries())
    cluster.jobs[index] = { ...job, reason: scrubReason(job.reason, rename, scrubText) };
  // A node's Reason is free text, and may contain any name.
  updateRecords(cluster, (record) => record.delete('Reason'));
  const scrubMessage = (message: string): string => scrubText(message.replace(/(?<!\w)'.*'(?!\w)/s, 'a value'));
  for (const [setting, message] of cluster.caveats) cluster.caveats.set(setting, scrubMessage(message));
  for (const [index, caveat] of cluster.scopedCaveats.entries())
    cluster.scopedCaveats[index] = { ...caveat, message: scrubMessage(caveat.message) };
  return chosenCluster !== undefined && secrets.isRevealedBy(chosenCluster) ? {} : { chosenCluster };
}
