// The sections of a scenario, and the normalization of their keys. To add a section, extend SCENARIO_SECTIONS.

import { ACCOUNT_SETTINGS, QOS_SETTINGS, USER_SETTINGS } from '../slurm/settings/accounting.ts';
import { BLOCK_SETTINGS } from '../slurm/settings/block.ts';
import { CONFIG_SETTINGS } from '../slurm/settings/config.ts';
import { NODE_SETTINGS, SWITCH_SETTINGS } from '../slurm/settings/node.ts';
import { PARTITION_SETTINGS } from '../slurm/settings/partition.ts';
import type { SettingTable } from '../slurm/settings/table.ts';
import { quoteInput } from '../util/bad-value.ts';
import type { DiagnosticCollector } from './diagnostic-collector.ts';
import type { Mapping, MappingEntry, TreeValue } from './tree.ts';

export interface SectionDescriptor {
  readonly description: string;
  /** Set if the section maps names to records. slurmdbd converts its names to lower case. */
  readonly nameCase?: 'exact' | 'lower';
  /** The settings of the section's records. Without a table, keys are defined by slurmsim and are lower case. */
  readonly table?: SettingTable<unknown>;
  /** Set if each record has sections of its own, and no settings. */
  readonly sections?: Sections;
}

type Sections = Readonly<Record<string, SectionDescriptor>>;

export const TOPOLOGY_SECTIONS: Sections = {
  switches: { description: 'topology.conf, by switch', nameCase: 'exact', table: SWITCH_SETTINGS },
  blocks: { description: 'topology.conf, by base block', nameCase: 'exact', table: BLOCK_SETTINGS },
  block_sizes: { description: 'BlockSizes of topology.conf' },
};

export const SCENARIO_SECTIONS: Sections = {
  extends: { description: 'The base scenario: a path, or a bundled name' },
  slurm: { description: 'The Slurm release to simulate' },
  start: { description: 'The date and time of second 0' },
  timezone: { description: 'An IANA time zone; the default is UTC' },
  seed: { description: 'The seed of all random sampling' },
  config: { description: 'slurm.conf', table: CONFIG_SETTINGS },
  nodes: { description: 'NodeName lines, by host list', nameCase: 'exact', table: NODE_SETTINGS },
  ...TOPOLOGY_SECTIONS,
  topologies: {
    description: 'The further topologies of topology.yaml, by name; a flat one is {}',
    nameCase: 'exact',
    sections: TOPOLOGY_SECTIONS,
  },
  partitions: { description: 'PartitionName lines, by name', nameCase: 'exact', table: PARTITION_SETTINGS },
  qos: { description: "sacctmgr's QOSs, by name", nameCase: 'lower', table: QOS_SETTINGS },
  accounts: { description: "sacctmgr's accounts, by name", nameCase: 'lower', table: ACCOUNT_SETTINGS },
  users: {
    description: "sacctmgr's users, by name; DEFAULT applies to every user, listed or not",
    nameCase: 'exact',
    table: USER_SETTINGS,
  },
  rules: { description: "The rules of the site's submit filter, by name", nameCase: 'exact' },
  job_submit: {
    description: "The site's job_submit.lua: a path, or the code of it and of the files that it loads, by file name",
    nameCase: 'exact',
  },
  lua: { description: "The version of Lua that runs the site's job_submit.lua" },
  assertions: { description: "What the site's guide tells its users, by name; `test` checks it", nameCase: 'exact' },
  lint: { description: 'The codes of the findings of `lint` that the site accepts' },
  jobs: { description: 'Jobs, with their sbatch options' },
  events: { description: 'scontrol, scancel and sacctmgr commands, and changes of settings' },
  workload: { description: 'Randomly generated jobs, by group of users' },
  snapshot: { description: 'The initial state, captured from a live cluster' },
  caveats: { description: 'Information that could not be read, by setting; results include it' },
  trace: { description: 'A file of additional jobs: SWF, sacct output or CSV' },
};

export const DEFAULT = 'DEFAULT';

export function findSection(rawKey: string, sections = SCENARIO_SECTIONS): SectionDescriptor | undefined {
  const key = rawKey.toLowerCase();
  return Object.hasOwn(sections, key) ? sections[key] : undefined;
}

/** Normalizes the keys of one mapping, and provides the normalizers of its nested mappings. */
interface KeyNormalizer {
  normalizeKey(rawKey: string): string;
  getChildNormalizer(key: string): KeyNormalizer;
}

const LOWER_CASE_NORMALIZER: KeyNormalizer = {
  normalizeKey: (rawKey) => rawKey.toLowerCase(),
  getChildNormalizer: () => LOWER_CASE_NORMALIZER,
};

function createSectionNormalizer({ nameCase, table, sections }: SectionDescriptor): KeyNormalizer {
  if (sections !== undefined)
    return { normalizeKey: String, getChildNormalizer: () => createSectionsNormalizer(sections) };
  const recordNormalizer: KeyNormalizer =
    table === undefined
      ? LOWER_CASE_NORMALIZER
      : { ...LOWER_CASE_NORMALIZER, normalizeKey: (rawKey) => table.findKey(rawKey)?.name ?? rawKey };
  if (nameCase === undefined) return recordNormalizer;
  // In slurm.conf, DEFAULT is case-insensitive.
  const normalizeRecordName = (name: string): string =>
    table !== undefined && name.toUpperCase() === DEFAULT ? DEFAULT : name;
  return {
    normalizeKey: nameCase === 'lower' ? LOWER_CASE_NORMALIZER.normalizeKey : normalizeRecordName,
    getChildNormalizer: () => recordNormalizer,
  };
}

function createSectionsNormalizer(sections: Sections): KeyNormalizer {
  return {
    normalizeKey: LOWER_CASE_NORMALIZER.normalizeKey,
    getChildNormalizer(key) {
      const section = findSection(key, sections);
      return section === undefined ? LOWER_CASE_NORMALIZER : createSectionNormalizer(section);
    },
  };
}

const ROOT_NORMALIZER = createSectionsNormalizer(SCENARIO_SECTIONS);

/** Indexes each entry by the canonical spelling of its key, so that merging can ignore aliases and case. */
export function canonicalizeKeys(
  value: TreeValue,
  diagnostics: DiagnosticCollector,
  normalizer = ROOT_NORMALIZER,
): TreeValue {
  if (isCanonical(value, normalizer)) return value;
  if (value.kind === 'list')
    return { ...value, items: value.items.map((item) => canonicalizeKeys(item, diagnostics, normalizer)) };
  const entries = new Map<string, MappingEntry>();
  for (const entry of (value as Mapping).entries.values()) {
    const key = normalizer.normalizeKey(entry.key);
    const duplicate = entries.get(key);
    if (duplicate !== undefined && entry.isMerged) continue;
    if (duplicate !== undefined)
      diagnostics.addError(
        entry,
        `duplicate key: ${quoteInput(entry.key)} is the same as ${quoteInput(duplicate.key)}`,
      );
    entries.set(key, {
      ...entry,
      value: canonicalizeKeys(entry.value, diagnostics, normalizer.getChildNormalizer(key)),
    });
  }
  return { ...(value as Mapping), entries };
}

/** Avoids copying a long list of jobs, which is usually canonical; a copy would double its memory use. */
function isCanonical(value: TreeValue, normalizer: KeyNormalizer): boolean {
  if (value.kind === 'list') return value.items.every((item) => isCanonical(item, normalizer));
  if (value.kind !== 'map') return true;
  for (const [key, entry] of value.entries) {
    if (normalizer.normalizeKey(entry.key) !== key || !isCanonical(entry.value, normalizer.getChildNormalizer(key)))
      return false;
  }
  return true;
}
