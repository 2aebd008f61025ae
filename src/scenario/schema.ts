// The JSON Schema of scenarios, for editors. It validates keys only; the loader validates values.
import { LUA_VERSIONS } from '../model/job-submit.ts';
import { LINT_CODES } from '../model/lint-code.ts';
import { RELEASES } from '../model/release.ts';
import type { Setting, SettingTable } from '../slurm/settings/table.ts';
import { BUNDLED_SCENARIOS } from './bundled.ts';
import { JOB_KEYS } from './job-list.ts';
import { SCENARIO_SECTIONS, type SectionDescriptor } from './section-table.ts';
import { ASSERTION_KEYS } from './sections/assertions.ts';
import { EVENT_KEYS } from './sections/events.ts';
import { LINT_KEYS } from './sections/lint.ts';
import { CONDITION_KEYS, RULE_KEYS } from './sections/rules.ts';
import { SNAPSHOT_KEYS } from './snapshot/format.ts';
import { BATCH_KEYS, GROUP_KEYS } from './workload/read-group.ts';
import { DISTRIBUTION_KEYS } from './workload/read-values.ts';
import { WORKLOAD_KEYS } from './workload/read-workload.ts';

type Schema = Readonly<Record<string, unknown>>;

/** Keys are case-insensitive. Editors complete the canonical spelling, which is in `properties`. */
function createRecordSchema(properties: Record<string, Schema>, otherKeys: readonly string[] = []): Schema {
  const createCaseInsensitivePattern = (key: string): string =>
    key.replace(/\W/g, '[$&]').replace(/[a-z]/gi, (letter) => `[${letter.toUpperCase()}${letter.toLowerCase()}]`);
  const keys = [...Object.keys(properties), ...otherKeys].map(createCaseInsensitivePattern);
  return { properties, patternProperties: { [`^(?:${keys.join('|')})$`]: true }, additionalProperties: false };
}

function createSchemaFromKeys(keys: readonly string[], schemasByKey: Record<string, Schema> = {}): Schema {
  return createRecordSchema(Object.fromEntries(keys.map((key) => [key, schemasByKey[key] ?? {}])));
}

function createSchemaFromTable(table: SettingTable<unknown>): Schema {
  const properties = Object.fromEntries(table.settings.map(([name, setting]) => [name, createSettingSchema(setting)]));
  const otherKeys = table.allKeyNames.filter((spelling) => !(spelling in properties));
  return createRecordSchema(properties, otherKeys);
}

function createSettingSchema({ description, type: { choices, pairs } }: Setting<unknown>): Schema {
  return { description, examples: choices, ...(typeof pairs === 'object' && createSchemaFromTable(pairs)) };
}

const CONDITION_SCHEMA = createSchemaFromKeys(CONDITION_KEYS);

function createSchemaFromDescriptions(
  descriptions: Readonly<Record<string, string>>,
  schemasByKey: Record<string, Schema>,
): Schema {
  return createRecordSchema(
    Object.fromEntries(
      Object.entries(descriptions).map(([key, description]) => [key, { description, ...schemasByKey[key] }]),
    ),
  );
}

const DISTRIBUTION_SCHEMA = createSchemaFromKeys(DISTRIBUTION_KEYS);
const BATCH_SCHEMA = createSchemaFromKeys(BATCH_KEYS, { size: DISTRIBUTION_SCHEMA });
const GROUP_SCHEMA = createSchemaFromDescriptions(GROUP_KEYS, {
  runtime: DISTRIBUTION_SCHEMA,
  overstate: DISTRIBUTION_SCHEMA,
  bursts: BATCH_SCHEMA,
  chains: BATCH_SCHEMA,
});

/** The sections whose keys are defined by slurmsim, not by Slurm. */
const NON_SLURM_SECTION_SCHEMAS: Readonly<Record<string, Schema>> = {
  extends: { examples: BUNDLED_SCENARIOS.map(({ name }) => name) },
  slurm: { examples: Object.keys(RELEASES) },
  rules: {
    additionalProperties: createSchemaFromKeys(RULE_KEYS, { when: CONDITION_SCHEMA, unless: CONDITION_SCHEMA }),
  },
  job_submit: { type: ['string', 'object', 'null'], additionalProperties: { type: ['string', 'null'] } },
  assertions: { additionalProperties: createSchemaFromKeys(ASSERTION_KEYS) },
  lint: createSchemaFromKeys(LINT_KEYS, { accept: { items: { enum: LINT_CODES } } }),
  lua: { examples: LUA_VERSIONS },
  jobs: { type: ['array', 'null'], items: createSchemaFromKeys(JOB_KEYS) },
  snapshot: createSchemaFromKeys(SNAPSHOT_KEYS),
  workload: createSchemaFromDescriptions(WORKLOAD_KEYS, { groups: { additionalProperties: GROUP_SCHEMA } }),
  events: { type: ['array', 'null'], items: createSchemaFromKeys(EVENT_KEYS) },
};

function createSectionSchema(key: string, { nameCase, table, sections }: SectionDescriptor): Schema {
  if (sections !== undefined) return { type: ['object', 'null'], additionalProperties: createSectionsSchema(sections) };
  if (table === undefined) return NON_SLURM_SECTION_SCHEMAS[key];
  const settings = createSchemaFromTable(table);
  if (nameCase === undefined) return settings;
  // A list gives a user several associations.
  return {
    type: ['object', 'null'],
    additionalProperties: key === 'users' ? { ...settings, items: settings } : settings,
  };
}

function createSectionsSchema(sections: typeof SCENARIO_SECTIONS): Schema {
  const entries = Object.entries(sections).map(([key, section]) => [
    key,
    { description: section.description, ...createSectionSchema(key, section) },
  ]);
  return createRecordSchema(Object.fromEntries(entries));
}

export function createScenarioSchema(): Schema {
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'A slurmsim scenario',
    type: 'object',
    ...createSectionsSchema(SCENARIO_SECTIONS),
  };
}
