// Reads the `qos` and `accounts` sections.
import type { Account, AssociationSettings, Qos } from '../../model/accounting.ts';
import { ACCOUNT_SETTINGS, omitClearedLimits, QOS_SETTINGS } from '../../slurm/settings/accounting.ts';
import { parseAccountingName } from '../../slurm/settings/values.ts';
import { checkSize } from '../../slurm/size-limits.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import { expectMapping, type Mapping, type MappingEntry } from '../tree.ts';
import { listRecords, type NameRegistry } from './name-registry.ts';
import { type ParseContext, readSettings, recordSettingSources } from './settings.ts';

function registerRecord(path: string, entry: MappingEntry, diagnostics: DiagnosticCollector): Mapping {
  const record = expectMapping(entry.value, diagnostics, path);
  diagnostics.tryRead(entry, () => parseAccountingName(entry.key));
  diagnostics.recordSource(path, entry);
  recordSettingSources(record, path, diagnostics);
  return record;
}

export function readQos(root: Mapping, names: NameRegistry, parseContext: ParseContext): Qos[] {
  const qosByName = new Map<string, Qos>([['normal', { name: 'normal', ...QOS_SETTINGS.applyDefaults() }]]);
  for (const [name, entry] of listRecords(root, 'qos', parseContext.diagnostics)) {
    const record = registerRecord(`qos.${name}`, entry, parseContext.diagnostics);
    const settings = QOS_SETTINGS.applyDefaults(readSettings(QOS_SETTINGS, record, `qos.${name}`, parseContext));
    names.checkSetting('QOS', settings.Preempt, record, 'Preempt');
    qosByName.set(name, { name, ...omitClearedLimits(settings) });
  }
  return [...qosByName.values()];
}

export function checkQosNames({ QOS, DefaultQOS }: AssociationSettings, record: Mapping, names: NameRegistry): void {
  names.checkSetting('QOS', QOS, record, 'QOS');
  names.checkSetting('QOS', DefaultQOS, record, 'DefaultQOS');
}

export function readAccounts(root: Mapping, names: NameRegistry, parseContext: ParseContext): Account[] {
  const { diagnostics } = parseContext;
  const records = listRecords(root, 'accounts', diagnostics);
  const accountsByName = new Map<string, Account>([['root', { name: 'root', Fairshare: 1, QOS: ['normal'] }]]);
  for (const [name, entry] of records) {
    const record = registerRecord(`accounts.${name}`, entry, diagnostics);
    const { Parent, ...settings } = omitClearedLimits(
      ACCOUNT_SETTINGS.applyDefaults(readSettings(ACCOUNT_SETTINGS, record, `accounts.${name}`, parseContext)),
    );
    checkQosNames(settings, record, names);
    names.checkSetting('account', Parent, record, 'Parent');
    if (name === 'root' && Parent !== undefined)
      diagnostics.addError(entry, `accounts.root: expected no Parent, got ${quoteInput(Parent)}`);
    accountsByName.set(
      name,
      name === 'root'
        ? { name, ...settings, QOS: resolveRootQos(settings.QOS) }
        : { name, ...settings, Parent: Parent ?? 'root' },
    );
  }
  const depthByName = new Map([['root', 0]]);
  for (const [name, entry] of records) diagnostics.tryRead(entry, () => assignDepth(name, accountsByName, depthByName));
  return [...depthByName.keys()].flatMap((name) => accountsByName.get(name) ?? []);
}

/** root has no parent, so a + or - prefix edits the default list of a new cluster, which is `normal`. */
function resolveRootQos(list: readonly string[] = []): string[] {
  const unsignedNames = list.filter((name) => !/^[+-]/.test(name));
  const addedNames = list.filter((name) => name.startsWith('+')).map((name) => name.slice(1));
  return [...new Set([...(unsignedNames.length > 0 ? unsignedNames : ['normal']), ...addedNames])].filter(
    (name) => !list.includes(`-${name}`),
  );
}

/** Adds the account `name` to `depthByName`, after any of its ancestors that are missing. */
function assignDepth(name: string, accounts: ReadonlyMap<string, Account>, depthByName: Map<string, number>): void {
  const chain: string[] = [];
  let ancestor = name;
  for (; !depthByName.has(ancestor); ancestor = accounts.get(ancestor)?.Parent ?? 'root') {
    if (chain.includes(ancestor)) {
      for (const member of chain) depthByName.set(member, 0);
      throw new BadValue(
        `the account ${quoteInput(ancestor)} is its own ancestor: ${[...chain.slice(chain.indexOf(ancestor)), ancestor].join(' → ')}`,
      );
    }
    checkSize('accountDepth', chain.push(ancestor));
  }
  const depth = depthByName.get(ancestor) ?? 0;
  checkSize('accountDepth', depth + chain.length);
  for (const [index, member] of chain.reverse().entries()) depthByName.set(member, depth + index + 1);
}
