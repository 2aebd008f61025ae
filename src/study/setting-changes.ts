// The settings in which two scenarios differ, by the paths of `--set`.
import type { Scenario } from '../model/scenario.ts';
import { foldHostlist } from '../slurm/hostlist.ts';
import { NodeNames } from '../slurm/node-names.ts';
import { ACCOUNT_SETTINGS, QOS_SETTINGS, USER_SETTINGS } from '../slurm/settings/accounting.ts';
import { CONFIG_SETTINGS } from '../slurm/settings/config.ts';
import { NODE_SETTINGS, SWITCH_SETTINGS } from '../slurm/settings/node.ts';
import { PARTITION_SETTINGS } from '../slurm/settings/partition.ts';
import type { SettingTable } from '../slurm/settings/table.ts';

/** `from` and `to` are absent for an unset value, and for one that has no short text, such as a workload group. */
export interface SettingChange {
  readonly path: string;
  readonly kind: 'added' | 'removed' | 'changed';
  readonly from?: string;
  readonly to?: string;
}

type Settings = ReadonlyMap<string, string>;

interface ScenarioRecord {
  /** Includes the settings that have their default value. */
  readonly settings: Settings;
  /** The text of an added or removed record. */
  readonly summary?: string;
  /** The serialized content of a record that has no `settings`. */
  readonly content?: string;
}

/** Records by name, in sections by name. A section that is a single record has the record name ''. */
type Sections = Readonly<Record<string, ReadonlyMap<string, ScenarioRecord>>>;

function createOpaqueRecord(value: unknown, summary?: string): ScenarioRecord {
  const content = JSON.stringify(value, (_, item) => (item instanceof Map || item instanceof Set ? [...item] : item));
  return { settings: new Map(), summary, content };
}

function listSections(scenario: Scenario): Sections {
  const { config, nodes, switches, partitions, qos, accounts, users, newcomer, rules, events, workload } = scenario;
  const context = { nodes: new NodeNames(nodes), calendar: scenario };
  const createRecord = <Fields>(table: SettingTable<Fields>, fields: Partial<Fields>): ScenarioRecord => ({
    settings: new Map(
      table.settings.flatMap(([name, { type }]) => {
        const value = (fields as Record<string, unknown>)[name];
        return value === undefined ? [] : [[name, type.format(value, context)]];
      }),
    ),
    summary: table
      .formatSettings(fields, context)
      .map(([name, text]) => `${name}=${text}`)
      .join(' '),
  });
  const indexByName = <Fields>(table: SettingTable<Fields>, records: readonly (Partial<Fields> & { name: string })[]) =>
    new Map(records.map((record) => [record.name, createRecord(table, record)]));
  const associations = [{ ...newcomer, name: 'DEFAULT' }, ...users].flatMap(({ name, associations }) =>
    associations.map((association) => ({
      ...association,
      Account: [association.Account],
      Partition: association.Partition === undefined ? undefined : [association.Partition],
      name: associations.length > 1 ? [name, association.Account, association.Partition ?? []].flat().join('/') : name,
    })),
  );
  const unmodelled = scenario.caveats.filter(({ affects }) => affects !== 'none');
  const scalars = { slurm: scenario.release, timezone: scenario.timezone };
  return {
    '': new Map([['', { settings: new Map(Object.entries(scalars)) }]]),
    nodes: indexByName(NODE_SETTINGS, nodes),
    switches: indexByName(SWITCH_SETTINGS, switches),
    topologies: new Map(scenario.topologies?.entries().map(([name, topology]) => [name, createOpaqueRecord(topology)])),
    partitions: indexByName(PARTITION_SETTINGS, partitions),
    qos: indexByName(QOS_SETTINGS, qos),
    accounts: indexByName(ACCOUNT_SETTINGS, accounts),
    users: indexByName(USER_SETTINGS, associations),
    config: new Map([['', createRecord(CONFIG_SETTINGS, config)]]),
    rules: new Map(rules.map((rule) => [rule.name, createOpaqueRecord(rule)])),
    job_submit: new Map(scenario.jobSubmit && [['', createOpaqueRecord(scenario.jobSubmit)]]),
    events: new Map(
      Map.groupBy(events, ({ text }) => text)
        .entries()
        .map(([text, group]) => [
          text,
          createOpaqueRecord(group.map((event) => ('at' in event ? event.at : event.cron))),
        ]),
    ),
    'workload.groups': new Map(workload?.groups.map((group) => [group.name, createOpaqueRecord(group)])),
    caveats: new Map(unmodelled.map(({ setting, message }) => [setting, createOpaqueRecord(message, message)])),
  };
}

type RecordChange = Omit<SettingChange, 'path'> & { readonly setting?: string };

function compareRecords(before: ScenarioRecord | undefined, after: ScenarioRecord | undefined): RecordChange[] {
  if (before === undefined) return [{ kind: 'added', to: after?.summary || undefined }];
  if (after === undefined) return [{ kind: 'removed', from: before.summary || undefined }];
  if (before.content !== after.content) return [{ kind: 'changed' }];
  return [...new Set([...before.settings.keys(), ...after.settings.keys()])]
    .map((setting) => ({
      setting,
      kind: 'changed' as const,
      from: before.settings.get(setting) || undefined,
      to: after.settings.get(setting) || undefined,
    }))
    .filter(({ from, to }) => from !== to);
}

/** Records of one section that change in the same way share an entry, with their names as a host list. */
export function listSettingChanges(baseline: Scenario, policy: Scenario): SettingChange[] {
  const [before, after] = [baseline, policy].map(listSections);
  return Object.keys(before).flatMap((section) => {
    const changes = [...new Set([...before[section].keys(), ...after[section].keys()])].flatMap((name) =>
      compareRecords(before[section].get(name), after[section].get(name)).map((change) => ({ name, change })),
    );
    const getGroupKey = ({ name, change }: (typeof changes)[number]): string =>
      section === 'events' ? name : JSON.stringify(change);
    return [...Map.groupBy(changes, getGroupKey).values()].map((group) => {
      const { setting, ...change } = group[0].change;
      const names = group.map(({ name }) => name);
      if (section === 'events')
        return { path: section, ...change, [change.kind === 'removed' ? 'from' : 'to']: names[0] };
      const records = names.length > 1 ? foldHostlist(names) : names[0];
      return { path: [section, records, setting].filter(Boolean).join('.'), ...change };
    });
  });
}
