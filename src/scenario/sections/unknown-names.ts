// Slurm accepts some names that refer to nothing, so a setting with a misspelled name silently has no effect.

import { listCasedTresNames } from '../../model/gres-names.ts';
import type { Scenario } from '../../model/scenario.ts';
import { findClosestMatch, quoteInput, suggestName } from '../../util/bad-value.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import { isOverride } from '../override.ts';
import type { SourceSpan } from '../source.ts';
import { getValue, listNonNullEntries, type Mapping, type TreeValue, toValueList } from '../tree.ts';

/** The start of the header comment that `import` writes. */
export const IMPORT_HEADER = 'Imported from';

interface NameCheckContext {
  readonly root: Mapping;
  readonly diagnostics: DiagnosticCollector;
}

interface UnknownName {
  /** The keys of a path such as `qos.cap.GrpTRES`. */
  readonly path: readonly string[];
  readonly name: string;
  readonly message: string;
  readonly help: string | undefined;
  readonly isMisspelled: boolean;
}

export function checkUnknownNames(root: Mapping, scenario: Scenario, diagnostics: DiagnosticCollector): void {
  const context = { root, diagnostics };
  for (const unknown of findUnknownTres(scenario)) reportUnknownTres(unknown, context);
  for (const unknown of findUnknownAccessNames(scenario)) reportUnknownAccessName(unknown, context);
}

/** If a user has several records, uses the first that has the setting. */
function findLocation(value: TreeValue | undefined, [key, ...rest]: readonly string[]): SourceSpan | undefined {
  if (key === undefined) return value;
  const records = toValueList(value).filter((record) => record.kind === 'map');
  return records.map((record) => findLocation(getValue(record, key), rest)).find(Boolean);
}

/** Each TRES of a limit can come from a different file or override. */
function findNameLocation(root: Mapping, { path, name }: UnknownName): SourceSpan {
  const paths = [[...path, name], path, [path[0], 'DEFAULT', ...path.slice(2)]];
  return paths.map((keys) => findLocation(root, keys)).find(Boolean) ?? root;
}

/** A real cluster's settings can reference removed entities, so only handwritten names count as misspelled. */
function isHandWritten(location: SourceSpan, root: Mapping): boolean {
  return (
    isOverride(location) || !(root.entries.has('snapshot') || location.source.text.startsWith(`# ${IMPORT_HEADER} `))
  );
}

/** A node override can remove a GRES that a limit references correctly. */
function hasNodeOverride(root: Mapping): boolean {
  const nodes = getValue(root, 'nodes');
  return nodes?.kind === 'map' && listNonNullEntries(nodes).some(({ value }) => isOverride(value));
}

function reportUnknownTres(unknown: UnknownName, { root, diagnostics }: NameCheckContext): void {
  const { path, message, help, isMisspelled } = unknown;
  const location = findNameLocation(root, unknown);
  const isSuspect = isHandWritten(location, root) && (isOverride(location) || !hasNodeOverride(root));
  if (isSuspect && isMisspelled) diagnostics.addError(location, message, help);
  else {
    diagnostics.addCaveat({
      setting: path.join('.'),
      message: `${message}, so it has no effect${isMisspelled ? `; ${help}` : ''}`,
      affects: isSuspect ? undefined : 'none',
    });
  }
}

function reportUnknownAccessName(unknown: UnknownName, { root, diagnostics }: NameCheckContext): void {
  const { path, message, help, isMisspelled } = unknown;
  const location = findNameLocation(root, unknown);
  // A scenario does not list all Unix groups, so an unknown group is an error only if it has a close match.
  if (isOverride(location) && (isMisspelled || path.at(-1) !== 'AllowGroups'))
    diagnostics.addError(location, message, help);
  else if (isMisspelled && isHandWritten(location, root))
    diagnostics.addCaveat({ setting: path.join('.'), message: `${message}; ${help}`, affects: 'none' });
}

function* findUnknownTres(scenario: Scenario): Generator<UnknownName> {
  const { nodes, config, partitions, qos, accounts, users, events } = scenario;
  const changedGres = events.flatMap(({ command }) => (command.kind === 'update-nodes' && command.changes.Gres) || []);
  const gres = [...[...new Set(nodes.map((node) => node.Gres))].flat(), ...changedGres];
  const gresNames = listCasedTresNames(gres).map((name) => name.toLowerCase());
  const licenses = Array.from(config.Licenses.keys(), (name) => `license/${name.toLowerCase()}`);
  const tracked = new Set(config.AccountingStorageTRES ?? [...gresNames, ...licenses]);
  const existing = new Set([...gresNames, ...licenses, ...tracked]);
  const records = new Map<object, string[] | undefined>([[config, ['config']]]);
  for (const [section, sectionRecords] of Object.entries({ partitions, qos, accounts }))
    for (const record of sectionRecords) records.set(record, [section, record.name]);
  for (const { name, associations } of users)
    for (const record of associations) records.getOrInsert(record, ['users', name]);
  for (const { command } of events) {
    // The field that contains the settings depends on the kind of command.
    for (const field of Object.values(command)) if (field?.constructor === Object) records.set(field, undefined);
  }
  for (const [record, recordPath] of records) {
    for (const [key, value] of Object.entries(record)) {
      if (!(value instanceof Map) || !key.includes('TRES')) continue;
      for (const name of value.keys()) {
        if (!/^(?:gres|license)\//.test(name) || tracked.has(name)) continue;
        const path = recordPath === undefined ? ['events'] : [...recordPath, key];
        if (existing.has(name)) {
          const help = `add ${name} to AccountingStorageTRES`;
          yield {
            path,
            name,
            message: `${key} names ${name}, which AccountingStorageTRES omits`,
            help,
            isMisspelled: false,
          };
        } else {
          const isMisspelled = findClosestTres(name, existing) !== undefined;
          yield {
            path,
            name,
            message: `${key} names ${name}, which the cluster does not have`,
            help: suggestName(name, existing),
            isMisspelled,
          };
        }
      }
    }
  }
}

/** Compares without the common prefix `gres/`, which would make all short names close matches. */
function findClosestTres(name: string, existing: ReadonlySet<string>): string | undefined {
  const prefix = name.slice(0, name.indexOf('/') + 1);
  const candidates = [...existing].filter((other) => other.startsWith(prefix));
  return findClosestMatch(
    name.slice(prefix.length),
    candidates.map((other) => other.slice(prefix.length)),
  );
}

function* findUnknownAccessNames({ partitions, qos, accounts, users, jobs, events }: Scenario): Generator<UnknownName> {
  const commands = events.map(({ command }) => command);
  const nameListers = {
    account: () => [
      ...accounts.map(({ name }) => name),
      ...commands.flatMap((command) => (command.kind === 'add-account' ? command.account.name : [])),
      ...jobs.flatMap(({ request }) => request.account?.toLowerCase() ?? []),
    ],
    QOS: () => [
      ...qos.map(({ name }) => name),
      ...commands.flatMap((command) => (command.kind === 'add-qos' ? command.qos.name : [])),
    ],
    group: () => users.flatMap(({ name, Groups }) => [name, ...Groups]),
  };
  const kindBySetting = {
    AllowAccounts: 'account',
    DenyAccounts: 'account',
    AllowQos: 'QOS',
    DenyQos: 'QOS',
    AllowGroups: 'group',
  } as const;
  for (const [key, kind] of Object.entries(kindBySetting) as [keyof typeof kindBySetting, keyof typeof nameListers][]) {
    const restrictedPartitions = partitions.filter((partition) => partition[key] !== undefined);
    const validNames = new Set(restrictedPartitions.length > 0 ? nameListers[kind]() : []);
    for (const partition of restrictedPartitions) {
      for (const name of partition[key]?.filter((listedName) => !validNames.has(listedName)) ?? []) {
        yield {
          path: ['partitions', partition.name, key],
          name,
          message: `there is no ${kind} ${quoteInput(name)}`,
          help: suggestName(name, validNames),
          isMisspelled: findClosestMatch(name, validNames) !== undefined,
        };
      }
    }
  }
}
