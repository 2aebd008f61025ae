// The settings of a scenario that can cause a Reason.

import type { LimitReason } from '../../explain/reasons/limit-reasons.ts';
import type { Scenario } from '../../model/scenario.ts';
import type { TresMap } from '../../model/units.ts';
import { NodeNames } from '../../slurm/node-names.ts';
import { ACCOUNT_SETTINGS, QOS_SETTINGS } from '../../slurm/settings/accounting.ts';
import { CONFIG_SETTINGS } from '../../slurm/settings/config.ts';
import { PARTITION_SETTINGS } from '../../slurm/settings/partition.ts';
import type { SettingTable } from '../../slurm/settings/table.ts';
import { formatList } from '../format.ts';
import { formatRecordName } from '../setting-names.ts';
import { ScenarioFormatter } from '../why/formatters.ts';
import type { ReasonGuide } from './reason-guide.ts';

export interface SiteValue {
  /** A path, as in a blocker. */
  readonly setting: string;
  /** In Slurm's syntax, such as `MaxTRESPerUser=gres/gpu=2`. */
  readonly value: string;
  /** Set for a limit of a QOS or an association, as in a blocker. */
  readonly resource?: string;
  readonly limit?: number;
  /** The record that has it, such as `qos ga-1gpu`, or all users with this value. */
  readonly owner: string;
  /** The partitions that a QOS or an association is attached to. They share the limit. */
  readonly partitions: readonly string[];
  /** The file and line. */
  readonly location?: string;
}

type Fields = Readonly<Record<string, unknown>>;

class ValueLister {
  readonly #context: { nodes: NodeNames; calendar: Scenario };
  readonly #formatter: ScenarioFormatter;

  constructor(scenario: Scenario) {
    this.#context = { nodes: new NodeNames(scenario.nodes), calendar: scenario };
    this.#formatter = new ScenarioFormatter(scenario, 0);
  }

  /** Omits the settings that have their default. */
  listSettings<Record>(
    table: SettingTable<Record>,
    path: string,
    record: object,
    names: readonly string[] = [],
  ): SiteValue[] {
    const fields = Object.fromEntries(names.map((name) => [name, (record as Fields)[name]]));
    return table.formatSettings(fields as Partial<Record>, this.#context).map(([name, text]) => {
      const setting = `${path}.${name}`;
      const owner = path === 'config' ? 'slurm.conf' : formatRecordName(setting);
      return {
        setting,
        value: `${name}=${text}`,
        owner,
        partitions: [],
        location: this.#formatter.findLocation(setting),
      };
    });
  }

  /** One value for each TRES of the kind that `reason` is about. */
  listLimits(path: string, record: object, reason: LimitReason, partitions: readonly string[]): SiteValue[] {
    const { setting: name, owner, tresKind } = reason;
    const table = (owner === 'qos' ? QOS_SETTINGS : ACCOUNT_SETTINGS) as SettingTable<unknown>;
    const value = (record as Fields)[name] as TresMap | number | undefined;
    const listValue = (amount: TresMap | number, limit: number, resource?: string): SiteValue[] =>
      this.listSettings(table, path, { [name]: amount }, [name]).map((site) => ({
        ...site,
        resource,
        limit,
        partitions,
      }));
    if (typeof value !== 'object') return value === undefined ? [] : listValue(value, value);
    return [...value].flatMap(([resource, limit]) =>
      resource.split('/')[0] === tresKind ? listValue(new Map([[resource, limit]]), limit, resource) : [],
    );
  }
}

/** One for each user. `users.DEFAULT` stands for those whom the scenario does not name. */
export function listLimitValues(scenario: Scenario, reason: LimitReason): SiteValue[] {
  const { qos, partitions, accounts, users, newcomer } = scenario;
  const lister = new ValueLister(scenario);
  if (reason.owner === 'qos')
    return qos.flatMap((record) => {
      const attached = partitions.filter(({ QOS }) => QOS === record.name).map(({ name }) => name);
      return lister.listLimits(`qos.${record.name}`, record, reason, attached);
    });
  return [
    ...accounts.flatMap((account) => lister.listLimits(`accounts.${account.name}`, account, reason, [])),
    ...[...users, { ...newcomer, name: 'DEFAULT' }].flatMap(({ name, associations }) =>
      associations.flatMap((record) =>
        lister.listLimits(`users.${name}`, record, reason, record.Partition ? [record.Partition] : []),
      ),
    ),
  ];
}

export function listSettingValues(scenario: Scenario, { configSettings, partitionSettings }: ReasonGuide): SiteValue[] {
  const lister = new ValueLister(scenario);
  return [
    ...lister.listSettings(CONFIG_SETTINGS, 'config', scenario.config, configSettings),
    ...scenario.partitions.flatMap((partition) =>
      lister.listSettings(PARTITION_SETTINGS, `partitions.${partition.name}`, partition, partitionSettings),
    ),
  ];
}

/** Users with the same value become one entry. */
export function mergeUserValues(values: readonly SiteValue[]): SiteValue[] {
  const groups = Map.groupBy(values, (site) =>
    site.setting.startsWith('users.') ? `${site.value} ${site.partitions}` : site,
  );
  return Array.from(groups.values(), (group) => {
    if (group.at(-1)?.owner === 'user DEFAULT') return { ...group[0], owner: 'each user, by default' };
    const names = [...new Set(group.map(({ owner }) => owner.replace(/^user /, '')))];
    return names.length === 1 ? group[0] : { ...group[0], owner: `users ${formatList(names, 'and', 3)}` };
  });
}
