// A change of one setting, which can be applied to a scenario and printed as `--set` takes it.
import type { Qos, User } from '../model/accounting.ts';
import type { Rule } from '../model/rule.ts';
import type { Scenario } from '../model/scenario.ts';
import { QOS_SETTINGS } from '../slurm/settings/accounting.ts';

export interface SettingEdit {
  /** `PATH=VALUE`. */
  readonly assignment: string;
  readonly apply: (scenario: Scenario) => Scenario;
}

/** A value for a setting. A TRES limit changes only the TRES that it lists. */
export interface SettingValue {
  readonly key: string;
  readonly value: unknown;
  readonly text: string;
}

const DEFAULT_RECORD = 'DEFAULT';

function updateRecord<Fields extends object>(record: Fields, { key, value }: SettingValue): Fields {
  const previous = record[key as keyof Fields];
  return {
    ...record,
    [key]: previous instanceof Map ? new Map([...previous, ...(value as Map<string, number>)]) : value,
  };
}

export function editConfig(setting: SettingValue): SettingEdit {
  return {
    assignment: `config.${setting.key}=${setting.text}`,
    apply: (scenario) => ({ ...scenario, config: updateRecord(scenario.config, setting) }),
  };
}

/** Creates the record if it is a QOS that does not exist. */
export function editRecord(
  section: 'partitions' | 'qos' | 'accounts',
  name: string,
  setting: SettingValue,
): SettingEdit {
  return {
    assignment: `${section}.${name}.${setting.key}=${setting.text}`,
    apply: (scenario) => {
      const records: readonly { readonly name: string }[] = scenario[section];
      const newQos = records.some((record) => record.name === name)
        ? []
        : [{ ...QOS_SETTINGS.applyDefaults({}), name } as Qos];
      const updated = [...records, ...newQos].map((record) =>
        record.name === name ? updateRecord(record, setting) : record,
      );
      return { ...scenario, [section]: updated };
    },
  };
}

/** `name` is undefined for the DEFAULT record, which applies to each user who has the same value as an unlisted one. */
export function editUser(name: string | undefined, setting: SettingValue): SettingEdit {
  const updateUser = <Fields extends Scenario['newcomer']>(user: Fields): Fields => ({
    ...user,
    associations: user.associations.map((association) => updateRecord(association, setting)),
  });
  return {
    assignment: `users.${name ?? DEFAULT_RECORD}.${setting.key}=${setting.text}`,
    apply: (scenario) => {
      const isEdited = (user: User): boolean =>
        name === undefined ? user.uid > 0 && hasDefaultValue(scenario, user, setting.key) : user.name === name;
      const users = scenario.users.map((user) => (isEdited(user) ? updateUser(user) : user));
      return { ...scenario, users, newcomer: name === undefined ? updateUser(scenario.newcomer) : scenario.newcomer };
    },
  };
}

export function hasDefaultValue({ newcomer }: Scenario, user: User, key: string): boolean {
  const formatValue = (association: object): string =>
    JSON.stringify([association[key as keyof object]], (_, value) => (value instanceof Map ? [...value] : value));
  const [template] = newcomer.associations;
  return template !== undefined && user.associations.every((other) => formatValue(other) === formatValue(template));
}

/** `text` is `rule` in a scenario's syntax. */
export function addRule(rule: Rule, text: string): SettingEdit {
  return {
    assignment: `rules.${rule.name}=${text}`,
    apply: (scenario) => ({ ...scenario, rules: [...scenario.rules.filter(({ name }) => name !== rule.name), rule] }),
  };
}
