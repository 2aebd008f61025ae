// Normalizes a setting from Slurm's files or client output to the form that a scenario stores.

import { createUnixCalendar } from '../../slurm/calendar.ts';
import { NodeNames } from '../../slurm/node-names.ts';
import { RELEASE_DEPENDENT_SETTINGS } from '../../slurm/settings/config.ts';
import { createParameterContext, findParameters } from '../../slurm/settings/parameters.ts';
import {
  DiscardedValueError,
  isFeatureActive,
  type ReadContext,
  type Setting,
  SettingTable,
  type ValueType,
} from '../../slurm/settings/table.ts';
import { AmbiguousNumberError } from '../../slurm/settings/values.ts';
import { BadValue, catchBadValue, findClosestMatch, quoteInput } from '../../util/bad-value.ts';
import { addCaveat, type ImportedCluster, type Settings } from './imported-cluster.ts';

const UNIX_CALENDAR = createUnixCalendar();
const WRITE_CONTEXT = { nodes: new NodeNames([]), calendar: UNIX_CALENDAR };

/** The record that settings are applied to, such as a partition, a QOS or the cluster's configuration. */
export interface SettingsTarget {
  readonly cluster: ImportedCluster;
  readonly table: SettingTable<unknown>;
  readonly settings: Settings;
  /** The prefix of a caveat's `setting`, such as `qos.high`. */
  readonly path: string;
}

export function createSettingsTarget<Fields>(
  cluster: ImportedCluster,
  table: SettingTable<Fields>,
  settings: Settings,
  path: string,
): SettingsTarget {
  return { cluster, table: table as SettingTable<unknown>, settings, path };
}

/**
 * Applies a setting from a hand-written file. An invalid value or a misspelt key throws, as Slurm rejects it. A key
 * that resembles no known key is a caveat, since it may belong to another release.
 */
export function applyFileSetting(target: SettingsTarget, key: string, text: string): void {
  const { table } = target;
  if (table.findKey(key) !== undefined || findClosestMatch(key, table.allKeyNames) !== undefined)
    applySetting(target, key, text, 'file');
  else reportUnknownKey(target, key, text);
}

/** Applies a setting from client output. An unknown key or value is a caveat, and not an error. */
export function applyOutputSetting(target: SettingsTarget, key: string, text: string): void {
  if (target.table.isDerived(key)) return;
  const definition = target.table.findKey(key);
  if (definition === undefined) {
    reportUnknownKey(target, key, text);
    return;
  }
  try {
    applySetting(target, key, text, 'output');
  } catch (error) {
    if (!(error instanceof BadValue) || error instanceof AmbiguousNumberError) throw error;
    const items = (definition.kind === 'modelled' && definition.setting.type.split?.(text)) || [];
    const isValidItem = (item: string): boolean =>
      catchBadValue(() => applySetting(target, key, item, 'output') ?? true) === true;
    const { valid = [], invalid = [text] } = Object.groupBy(items, (item) => (isValidItem(item) ? 'valid' : 'invalid'));
    if (valid.length > 0) applySetting(target, key, valid.join(','), 'output');
    target.cluster.caveats.set(
      `${target.path}.${definition.name}`,
      `${quoteInput(invalid.join(','))} could not be parsed, and is left out`,
    );
  }
}

/** The caveat omits `text`, since it can contain a name or a secret. */
export function reportUnknownKey({ cluster, table, path }: SettingsTarget, key: string, text: string): void {
  if (isFeatureActive({}, text))
    cluster.caveats.set(
      `${path}.${key}`,
      `slurmsim does not know this as a setting of ${table.displayName}, and leaves it out`,
    );
}

/** Loading the normalized value would not reproduce these caveats and notes, so they are stored in the scenario. */
function createImportContext(cluster: ImportedCluster, setting: string, origin: ReadContext['origin']): ReadContext {
  return {
    ...WRITE_CONTEXT,
    clock: { calendar: UNIX_CALENDAR, now: () => 0 },
    origin,
    reportCaveat: (message, impact) => addCaveat(cluster, { setting, message, affects: impact?.affects }),
    reportNote: (message) => addCaveat(cluster, { setting, message, affects: 'none' }),
  };
}

function applySetting(
  { cluster, table, settings, path }: SettingsTarget,
  rawKey: string,
  text: string,
  origin: ReadContext['origin'],
): void {
  const { name } = table.requireKey(rawKey);
  normalizeSetting(table, settings, name, text, createImportContext(cluster, `${path}.${name}`, origin));
}

function normalizeSetting(
  table: SettingTable<unknown>,
  settings: Settings,
  name: string,
  text: string,
  context: ReadContext,
): void {
  const key = table.requireKey(name);
  if (key.kind === 'ignored' && key.note !== undefined) context.reportNote(key.note);
  let normalizedValue: string | undefined;
  try {
    const keepsDefault = RELEASE_DEPENDENT_SETTINGS.some((setting) => setting === name);
    if (key.kind === 'modelled')
      normalizedValue = normalizeValue(keepsDefault ? { type: key.setting.type } : key.setting, text, context);
    else if (key.kind === 'unmodelled-list') normalizedValue = normalizeValue({ type: key.type }, text, context);
    else if (key.kind === 'unmodelled' && isFeatureActive(key, text)) normalizedValue = key.redact?.(text) ?? text;
  } catch (error) {
    if (!(error instanceof DiscardedValueError)) throw error;
    context.reportNote(error.message);
    return;
  }
  // Even 0 makes Slurm ignore the per-CPU setting. `removeRedundantSettings` removes the 0 if there is no such setting.
  if (context.origin === 'file' && /MemPerNode$/.test(name)) normalizedValue ??= '0';
  if (normalizedValue === undefined) settings.delete(name);
  else settings.set(name, normalizedValue);
}

/** Returns undefined for the default value. An unmodelled value is kept unchanged, so that every result reports it. */
function normalizeValue(
  { type, default: defaultValue }: Pick<Setting<unknown>, 'type' | 'default'>,
  text: string,
  context: ReadContext,
): string | undefined {
  if (type.pairs instanceof SettingTable) return normalizeParameters(type.pairs, text, context);
  const { value, isModelled } = parseValue(type, text, context);
  if (!isModelled) return type.split === undefined ? text : normalizeFlags(type, type.split(text), context);
  if (value === undefined) return undefined;
  const normalized = type.format(value, WRITE_CONTEXT);
  if (defaultValue !== undefined && normalized === type.format(defaultValue, WRITE_CONTEXT)) return undefined;
  // Weights are parsed to per-MiB values, so formatting would make `Mem=0.25G` unrecognisable to its author.
  return type.pairs === 'amounts' ? text : normalized;
}

function parseValue(
  type: ValueType<unknown>,
  text: string,
  context: ReadContext,
): { value: unknown; isModelled: boolean } {
  let isModelled = true;
  const reportCaveat = (): void => {
    isModelled = false;
  };
  return { value: type.parse(text, { ...context, reportCaveat }), isModelled };
}

/** Removes the flags that Slurm ignores, since a misspelt flag is an error in a scenario. */
function normalizeFlags(type: ValueType<unknown>, flags: readonly string[], context: ReadContext): string {
  const normalized = flags.map((flag) => {
    const { value, isModelled } = parseValue(type, flag, context);
    return isModelled ? type.format(value ?? [], WRITE_CONTEXT) : flag;
  });
  return normalized.filter(Boolean).join(',');
}

function normalizeParameters(table: SettingTable<unknown>, text: string, context: ReadContext): string | undefined {
  const settings: Settings = new Map();
  for (const [name, { value }] of findParameters(table, text, context))
    normalizeSetting(table, settings, name, value, createParameterContext(name, context));
  return Array.from(settings, ([key, value]) => (value === 'YES' ? key : `${key}=${value}`)).join(',') || undefined;
}
