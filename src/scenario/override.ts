// Parses and applies `PATH=VALUE` overrides, from `--set` or from an event's `set`.

import { splitPair } from '../slurm/lists.ts';
import { BadValue, quoteInput, suggestName } from '../util/bad-value.ts';
import type { DiagnosticCollector } from './diagnostic-collector.ts';
import { mergeMappings, parsePairsAsMapping } from './merge.ts';
import { canonicalizeKeys, DEFAULT, findSection, SCENARIO_SECTIONS, type SectionDescriptor } from './section-table.ts';
import { createArgumentLocation, Source, type SourceSpan } from './source.ts';
import {
  createEntry,
  createMapping,
  createNull,
  createText,
  expectMapping,
  getValue,
  type Mapping,
  type TreeValue,
} from './tree.ts';
import { parseYaml } from './yaml.ts';

/** Each item is `PATH=VALUE`. `set` and `vary` differ only in the option name that diagnostics show. */
export interface Overrides {
  readonly set?: readonly string[];
  readonly vary?: readonly string[];
}

const OVERRIDE_OPTIONS = ['set', 'vary'] as const;

/** Converts `PATH=VALUE` to the equivalent partial scenario. */
export function parseOverride(text: string, location: SourceSpan, diagnostics: DiagnosticCollector): Mapping {
  const [path, valueText] = splitPair(text);
  if (valueText === undefined)
    throw new BadValue(`expected PATH=VALUE, got ${quoteInput(text)}`, 'for example, partitions.gpu.MaxTime=4:00:00');
  const [sectionKey, ...segments] = path.split('.');
  const section = findSection(sectionKey);
  if (section === undefined || section === SCENARIO_SECTIONS.extends) {
    const validNames = Object.keys(SCENARIO_SECTIONS).filter((key) => key !== 'extends');
    const help = SCENARIO_SECTIONS.config.table?.findKey(sectionKey)
      ? `did you mean 'config.${path}'?`
      : suggestName(sectionKey, validNames);
    throw new BadValue(
      `expected PATH to start with a section that can be overridden, got ${quoteInput(sectionKey)}`,
      help,
    );
  }
  if ((section === SCENARIO_SECTIONS.jobs || section === SCENARIO_SECTIONS.events) && segments.length > 0) {
    throw new BadValue(
      `PATH cannot select an entry of ${sectionKey}, got ${quoteInput(path)}`,
      'copy the scenario and edit it',
    );
  }
  const keys = splitKeys(segments, section);
  let value = parseValue(valueText, location, diagnostics);
  const setting =
    keys.length === (section.nameCase ? 2 : 1) ? section.table?.findKey(keys[keys.length - 1]) : undefined;
  // As in sacctmgr, setting one TRES of a limit does not change the others.
  if (setting?.kind === 'modelled' && setting.setting.type.pairs === 'limit' && valueText.includes('='))
    value = parsePairsAsMapping(value);
  for (const key of [sectionKey, ...keys].reverse())
    value = createMapping(location, [createEntry(location, key, value)]);
  return expectMapping(canonicalizeKeys(value, diagnostics), diagnostics);
}

/** Names may contain dots, as in `j.doe` and `gres/gpu:1g.10gb`, so this first finds the setting between them. */
function splitKeys(segments: readonly string[], { nameCase, table }: SectionDescriptor): readonly string[] {
  if (table === undefined || segments.length < 2) return segments;
  const matchIndex =
    nameCase === undefined ? 0 : segments.findIndex((segment, index) => index > 0 && table.findKey(segment));
  const settingIndex = matchIndex < 0 ? segments.length - 1 : matchIndex;
  return [
    segments.slice(0, settingIndex).join('.'),
    segments[settingIndex],
    segments.slice(settingIndex + 1).join('.'),
  ].filter((key) => key !== '');
}

function parseValue(text: string, location: SourceSpan, diagnostics: DiagnosticCollector): TreeValue {
  if (text === 'null') return createNull(location);
  if (!/^[[{]/.test(text)) return createText(location, text);
  return parseYaml(new Source(location.source.file, text, false), diagnostics);
}

export function applyOverrides(root: Mapping, overrides: Overrides, diagnostics: DiagnosticCollector): Mapping {
  let merged = root;
  for (const location of OVERRIDE_OPTIONS.flatMap(
    (option) => overrides[option]?.map((text) => createArgumentLocation(`--${option}`, text)) ?? [],
  )) {
    const { text } = location.source;
    const overlay = diagnostics.tryRead(location, () => parseOverride(text, location, diagnostics));
    if (overlay === undefined) continue;
    diagnostics.tryRead(location, () => checkDeletion(merged, overlay));
    merged = mergeMappings(prependDefaultRecord(merged, overlay), overlay, 'amend');
  }
  return merged;
}

/** Rejects the deletion of an unknown name, which would have no effect. `readNodes` checks node hostlists. */
function checkDeletion(root: Mapping, overlay: Mapping): void {
  const [[key, { value }]] = overlay.entries;
  if (value.kind !== 'map' || SCENARIO_SECTIONS[key].nameCase === undefined || key === 'nodes') return;
  const records = getValue(root, key);
  const validNames = records?.kind === 'map' ? [...records.entries.keys()] : [];
  for (const [name, entry] of value.entries) {
    if (entry.value.kind === 'null' && !validNames.includes(name))
      throw new BadValue(`${key} has no ${quoteInput(name)} to delete`, suggestName(name, validNames));
  }
}

/** DEFAULT applies only to the records after it, so one that an override adds must come first. */
function prependDefaultRecord(root: Mapping, overlay: Mapping): Mapping {
  const [[key, entry]] = overlay.entries;
  const records = getValue(root, key);
  if (
    entry.value.kind !== 'map' ||
    !entry.value.entries.has(DEFAULT) ||
    records?.kind !== 'map' ||
    records.entries.has(DEFAULT)
  )
    return root;
  const value = mergeMappings(createMapping(entry, [createEntry(entry, DEFAULT, createMapping(entry))]), records);
  return { ...root, entries: new Map(root.entries).set(key, { ...entry, value }) };
}

export function isOverride({ source }: SourceSpan): boolean {
  return OVERRIDE_OPTIONS.some((option) => source.file === `--${option}`);
}
