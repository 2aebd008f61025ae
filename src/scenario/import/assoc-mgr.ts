// Reads `scontrol show assoc_mgr`: slurmctld's cache of the limits, each as `limit(usage)`, such as `8(3)` or `N(3)`.
import {
  dropPlaceholder,
  parseRecordFields,
  splitRecords,
  stripNumericId,
} from '../../slurm/files/scontrol-records.ts';
import { splitList } from '../../slurm/lists.ts';
import { createAccountTarget, createQosTarget, createUserTarget, removeInheritedSettings } from './accounting.ts';
import { addScopedCaveat, readOrAddCaveat } from './caveats.ts';
import { getOrCreateSettings, type ImportedCluster, type Settings } from './imported-cluster.ts';
import { encodeName, renameInRecord } from './names.ts';
import { applyOutputSetting, type SettingsTarget } from './normalize.ts';

type Fields = ReadonlyMap<string, string>;

const RECORD_START = /^\s{0,3}(ClusterName|QOS|UserName)=/;

const SETTING_NAME_BY_FIELD: ReadonlyMap<string, string> = new Map([
  ['MaxWallPJ', 'MaxWall'],
  ['MaxTRESMinsPJ', 'MaxTRESMins'],
  ['MinTRESPJ', 'MinTRES'],
]);

/** SharesRaw of an association with `Fairshare=parent`. */
const PARENT_SHARES = String(2 ** 31 - 1);

export function isAssocMgr(line: string): boolean {
  return /^\s*(?:Current Association Manager state|(?:Association|QOS) Records)\s*$/.test(line);
}

const MISSING_QOS_LIST_CAVEAT = {
  setting: 'users',
  message: 'the QOSs that each association may use were not seen, as sacctmgr lists them',
  affects: 'submission',
} as const;

const MISSING_QOS_FLAGS_CAVEAT = {
  setting: 'qos',
  message: 'the flags of QOSs, and limits for users without jobs, were not seen, as sacctmgr lists them',
};

/**
 * Call this after reading sacctmgr's output, which has more fields: limits are applied only to records that sacctmgr
 * did not list. slurmdbd has a separate PrivateData setting, so those can include the caller's ancestor accounts.
 */
export function readAssocMgr(cluster: ImportedCluster, lines: readonly string[]): void {
  const listAssociations = (): Settings[] => [...cluster.accounts.values(), ...[...cluster.users.values()].flat()];
  const sacctmgrRecords = new Set([...listAssociations(), ...cluster.qos.values()]);
  const topLevelAssociations = listAssociations().filter(
    (association) => !cluster.accounts.has(association.get('Account') ?? association.get('Parent') ?? 'root'),
  );
  const isRootListed = cluster.accounts.has('root');
  for (const record of splitRecords(lines, RECORD_START)) {
    // Usage counts without a limit are most of the text, and can be derived from the jobs.
    const isUsageOnlyLine = (line: string): boolean =>
      /^\s*(?:GrpTRES|GrpTRESRunMins|Max\w+P[AU])=(?!.*[=,]\d)/.test(line);
    const relevantLines = record.lines
      .filter((line) => !isUsageOnlyLine(line))
      .map((line) => line.replace(/\sComment=.*/, ''));
    const fields = renameInRecord(parseRecordFields(relevantLines), encodeName);
    const user = /UserName=(.*?)(?:\(\d+\))? (?:Partition|DefAccount)=/.exec(record.lines[0])?.[1];
    readOrAddCaveat(cluster, 'assoc_mgr', () => {
      if (record.kind === 'QOS') readQos(cluster, fields, record.lines, sacctmgrRecords);
      else if (record.kind === 'ClusterName')
        readAssociation(cluster, fields, user ? encodeName('user', user) : undefined, sacctmgrRecords);
    });
  }
  if (listAssociations().every((association) => sacctmgrRecords.has(association))) return;
  if (!isRootListed && cluster.qos.size > 0) {
    // An association with an unknown QOS list may use any QOS. Those that sacctmgr listed must not inherit that list.
    for (const association of topLevelAssociations) association.getOrInsert('QOS', 'normal');
    getOrCreateSettings(cluster.accounts, 'root').set('QOS', [...cluster.qos.keys()].sort().join(','));
  }
  removeInheritedSettings(cluster);
}

function readAssociation(
  cluster: ImportedCluster,
  fields: Fields,
  user: string | undefined,
  sacctmgrRecords: ReadonlySet<Settings>,
): void {
  const [account, partition] = [fields.get('Account')?.toLowerCase() ?? '', dropPlaceholder(fields.get('Partition'))];
  if (user !== undefined && fields.get('DefAssoc') === 'Yes') cluster.defaultAccounts.set(user, account);
  const target =
    user === undefined ? createAccountTarget(cluster, account) : createUserTarget(cluster, user, account, partition);
  if (user === undefined) applyOutputSetting(target, 'Parent', stripNumericId(fields.get('ParentAccount') ?? ''));
  if (!sacctmgrRecords.has(target.settings)) {
    const shares = fields.get('SharesRaw/Norm/Level/Factor')?.split('/')[0] ?? '';
    applyOutputSetting(target, 'Fairshare', shares === PARENT_SHARES ? 'parent' : shares);
    applyLimits(target, fields);
    if (user !== undefined) addScopedCaveat(cluster, MISSING_QOS_LIST_CAVEAT, 'users', [user]);
  }
  const identity = Object.entries({ Account: account, User: user, Partition: partition });
  addUsage(cluster, identity, fields.get('UsageRaw/Norm/Efctv')?.split('/')[0], fields);
}

function readQos(
  cluster: ImportedCluster,
  fields: Fields,
  lines: readonly string[],
  sacctmgrRecords: ReadonlySet<Settings>,
): void {
  const name = stripNumericId(fields.get('QOS') ?? '');
  const target = createQosTarget(cluster, name);
  if (!sacctmgrRecords.has(target.settings)) {
    applyLimits(target, fields);
    addScopedCaveat(cluster, MISSING_QOS_FLAGS_CAVEAT, 'qos', [name]);
  }
  addUsage(cluster, [['QOS', name]], fields.get('UsageRaw'), fields);
  // Each account and each user has a line with its name, followed by lines with its limits.
  let [memberName, maxJobsText] = ['', ''];
  for (const line of lines) {
    memberName = /^ {6}(\S.*)/.exec(line)?.[1] ?? memberName;
    maxJobsText = /\sMaxJobsP[AU]=(\S+)/.exec(line)?.[1] ?? maxJobsText;
    const [, kind, text] = /^\s+MaxTRESRunMinsP([AU])=(\S*)/.exec(line) ?? [];
    if (kind === undefined) continue;
    const owner: [string, string] =
      kind === 'A'
        ? ['Account', encodeName('account', memberName)]
        : ['User', encodeName('user', stripNumericId(memberName))];
    addUsage(
      cluster,
      [['QOS', name], owner],
      undefined,
      new Map(Object.entries({ GrpTRESRunMins: text, GrpJobs: maxJobsText })),
    );
  }
}

function applyLimits(target: SettingsTarget, fields: Fields): void {
  for (const [key, text] of fields) {
    if (!/^(?:Grp|Max|Min|Priority$)/.test(key) || (key === 'Priority' && text === '0')) continue;
    const limits = splitList(text.replace(/\([\d.]*\)/g, '')).filter((limit) => !/(?:^|=)N$/.test(limit));
    if (limits.length > 0) applyOutputSetting(target, SETTING_NAME_BY_FIELD.get(key) ?? key, limits.join(','));
  }
}

/** Formats the usage of each TRES that has a limit in `text` and whose usage matches `amountPattern`. */
function formatTresUsage(text = '', amountPattern: RegExp): string {
  const usagePairs = Array.from(text.matchAll(/([^,=]+)=\d+\((\d+)\)/g), ([, name, used]) => [name, used]);
  return usagePairs.flatMap(([name, used]) => (amountPattern.test(used) ? `${name}=${used}` : [])).join(',');
}

/**
 * Stores minutes only where there is a limit. GrpTRESMins and GrpWall usage is stored even if 0, to mark it as known.
 */
function addUsage(
  cluster: ImportedCluster,
  identity: [string, string | undefined][],
  rawUsage: string | undefined,
  fields: Fields,
): void {
  const runMinutes = formatTresUsage(fields.get('GrpTRESRunMins'), /[1-9]/);
  const amounts: [string, string | undefined][] = [
    ['RawUsage', Number(rawUsage) > 0 ? Number(rawUsage).toFixed(2) : undefined],
    ['GrpWall', /^\d+\(([\d.]+)\)$/.exec(fields.get('GrpWall') ?? '')?.[1]],
    ['GrpTRESMins', formatTresUsage(fields.get('GrpTRESMins'), /\d/)],
    ['TRESRunMins', runMinutes],
    ['RunningJobs', runMinutes && /\((\d+)\)/.exec(fields.get('GrpJobs') ?? '')?.[1]],
  ];
  const hasValue = (pair: [string, string | undefined]): pair is [string, string] => Boolean(pair[1]);
  const usage: Settings = new Map([...identity, ...amounts].filter(hasValue));
  if (amounts.some(hasValue)) cluster.usage.push(usage);
}
