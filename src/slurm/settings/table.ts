// SettingTable and its types. The scenario loader, `--set`, events, import, export and the JSON Schema use the tables.
import type { Caveat } from '../../model/caveat.ts';
import type { Changes } from '../../model/command.ts';
import type { Release } from '../../model/release.ts';
import type { Scenario } from '../../model/scenario.ts';
import { BadValue, quoteInput, suggestName } from '../../util/bad-value.ts';
import type { Calendar } from '../calendar.ts';
import type { NodeNames } from '../node-names.ts';
import type { Clock } from '../time-spec.ts';

/** Which results a caveat can change. */
export interface CaveatApplicability extends Pick<Caveat, 'affects' | 'scope'> {
  /** The caveat is omitted if this returns false. */
  readonly appliesTo?: (scenario: Scenario) => boolean;
}

export interface ReadContext {
  readonly nodes: NodeNames;
  readonly clock: Clock & { readonly release?: Release; readonly hasExtraConstraints?: boolean };
  /**
   * The source of the text: a Slurm configuration file, a client's output or a client's arguments. Absent for a
   * scenario.
   */
  readonly origin?: 'file' | 'output' | 'command';
  /** Reports something that can affect scheduling and is not modelled. */
  reportCaveat(message: string, applicability?: CaveatApplicability): void;
  /** Reports a value that Slurm, and therefore slurmsim, does not interpret literally. */
  reportNote(message: string): void;
}

export interface WriteContext {
  readonly nodes: NodeNames;
  readonly calendar: Calendar;
}

export interface ValueType<Value> {
  /** Returns undefined if `text` means "not set". Throws BadValue if it is invalid. */
  parse(text: string, context: ReadContext): Value | undefined;
  format(value: Value, context: WriteContext): string;
  /** The common values of an enumerated setting. */
  readonly choices?: readonly string[];
  /** Set for a list of `key=value`, which a scenario may also write as a mapping. A `limit` is updated per TRES. */
  readonly pairs?: 'limit' | 'amounts' | SettingTable<unknown>;
  /** Set for a list of keywords, each of which can be parsed on its own. */
  readonly split?: (text: string) => string[];
  /** The separator that joins the items of a YAML list. The default is a comma. */
  readonly separator?: string;
}

export interface Setting<Value> {
  readonly type: ValueType<Value>;
  /** One line, for the JSON Schema. */
  readonly description: string;
  readonly default?: Value;
  readonly aliases?: readonly string[];
}

export interface UnmodelledFeature extends CaveatApplicability {
  /** The subject of "… is not modelled". */
  readonly feature: string;
}

/** A Slurm setting that can affect scheduling, and that slurmsim does not model. */
export interface UnmodelledSetting extends UnmodelledFeature {
  /**
   * Matches the values that disable the feature, besides those that match UNSET. Defaults to DEFAULT_INACTIVE_VALUES.
   */
  readonly inactiveValues?: Pick<RegExp, 'test'>;
  /** Returns the part of the value that an import keeps, where the rest is private. */
  readonly redact?: (text: string) => string;
}

/** Maps the reason why keys cannot affect scheduling to their whitespace-separated names. */
export type InertKeys = Readonly<Record<string, string>>;

/** Thrown for a value that Slurm reports and skips, so that the setting keeps its earlier value. */
export class DiscardedValueError extends BadValue {}

export interface TableDefinition<Fields> {
  /** The record type as messages name it, such as "a partition". */
  readonly displayName: string;
  readonly settings: { readonly [Name in keyof Fields]-?: Setting<NonNullable<Fields[Name]>> };
  readonly inert?: InertKeys;
  /** Maps each key that had an effect only in older releases to the note that is reported for it. */
  readonly obsolete?: Readonly<Record<string, string>>;
  readonly unmodelled?: Readonly<Record<string, UnmodelledSetting>>;
  /** Parameter lists that have no modelled parameter, and therefore no field in the model. */
  readonly unmodelledLists?: Readonly<Record<string, ValueType<unknown>>>;
  /** The whitespace-separated fields of a client's output that are a status, or are derived from other fields. */
  readonly derived?: string;
}

export type SettingKey =
  | { readonly kind: 'modelled'; readonly name: string; readonly setting: Setting<unknown> }
  | { readonly kind: 'ignored'; readonly name: string; readonly note?: string }
  | { readonly kind: 'unmodelled-list'; readonly name: string; readonly type: ValueType<unknown> }
  | ({ readonly kind: 'unmodelled'; readonly name: string } & UnmodelledSetting);

/** Parsed values, before defaults are applied. Null marks a setting that was explicitly unset. */
export type SettingsDraft<Fields> = { -readonly [Name in keyof Changes<Fields>]: Changes<Fields>[Name] };

const UNSET = /^(?:|none|\(null\)|n\/a|\w+\/none)$/i;
const DEFAULT_INACTIVE_VALUES = /^(?:0|no|false|off|down|unlimited|infinite|-1)$/i;

/** The `inactiveValues` of a setting that is enabled by any value, including 0. */
export const ALWAYS_ACTIVE: UnmodelledSetting['inactiveValues'] = { test: () => false };

export function formatNotModelled(feature: string): string {
  return `${feature} is not modelled`;
}

/**
 * `input` is the setting or keyword that enables the feature. It distinguishes the caveats of two values of a setting.
 */
export function reportUnmodelled(
  { feature, affects, scope, appliesTo }: UnmodelledFeature,
  input: string,
  context: ReadContext,
): void {
  context.reportCaveat(`${formatNotModelled(feature)} (${input})`, { affects, scope, appliesTo });
}

export function listInertKeys(inert: InertKeys): string[] {
  return Object.values(inert).flatMap((names) => names.trim().split(/\s+/));
}

export class SettingTable<Fields> {
  readonly displayName: string;
  /** The modelled settings, in output order. */
  readonly settings: readonly (readonly [name: string, setting: Setting<unknown>])[];
  readonly names: readonly string[];
  readonly #definition: TableDefinition<Fields>;
  #keysByLowerCaseName: Map<string, SettingKey> | undefined;
  #derivedFields: Set<string> | undefined;

  constructor(definition: TableDefinition<Fields>) {
    this.displayName = definition.displayName;
    this.settings = Object.entries(definition.settings);
    this.names = Object.keys(definition.settings);
    this.#definition = definition;
  }

  /** The names and aliases of all keys, modelled or not. */
  get allKeyNames(): string[] {
    return this.#keys.map(([keyName]) => keyName);
  }

  get #keys(): [keyName: string, key: SettingKey][] {
    const { inert = {}, obsolete = {}, unmodelled = {}, unmodelledLists = {} } = this.#definition;
    return [
      ...this.settings.flatMap(([name, setting]) =>
        [name, ...(setting.aliases ?? [])].map((alias): [string, SettingKey] => [
          alias,
          { kind: 'modelled', name, setting },
        ]),
      ),
      ...Object.entries(unmodelled).map(([name, setting]): [string, SettingKey] => [
        name,
        { kind: 'unmodelled', name, ...setting },
      ]),
      ...Object.entries(unmodelledLists).map(([name, type]): [string, SettingKey] => [
        name,
        { kind: 'unmodelled-list', name, type },
      ]),
      ...Object.entries(obsolete).map(([name, note]): [string, SettingKey] => [name, { kind: 'ignored', name, note }]),
      ...listInertKeys(inert).map((name): [string, SettingKey] => [name, { kind: 'ignored', name }]),
    ];
  }

  /** Looks up a name or alias, ignoring case. */
  findKey(input: string): SettingKey | undefined {
    this.#keysByLowerCaseName ??= new Map(this.#keys.map(([keyName, key]) => [keyName.toLowerCase(), key]));
    return this.#keysByLowerCaseName.get(input.toLowerCase());
  }

  isDerived(field: string): boolean {
    this.#derivedFields ??= new Set(this.#definition.derived?.toLowerCase().split(/\s+/));
    return this.#derivedFields.has(field.toLowerCase());
  }

  /** Like `findKey`, but throws BadValue for an unknown key. */
  requireKey(input: string): SettingKey {
    const key = this.findKey(input);
    if (key !== undefined) return key;
    throw new BadValue(`${this.displayName} has no setting ${quoteInput(input)}`, suggestName(input, this.allKeyNames));
  }

  /** Parses `text` as the value of the key `input`, and stores it in `draft`. */
  readSetting(draft: SettingsDraft<Fields>, input: string, text: string, context: ReadContext): void {
    const key = this.requireKey(input);
    if (key.kind === 'ignored' && key.note !== undefined) context.reportNote(key.note);
    // No parameter of such a list is modelled, so the `file` origin downgrades a misspelling from an error to a note.
    if (key.kind === 'unmodelled-list') key.type.parse(text, { ...context, origin: context.origin ?? 'file' });
    if (key.kind === 'unmodelled' && isFeatureActive(key, text))
      reportUnmodelled(key, text === 'YES' ? key.name : `${key.name}=${key.redact?.(text) ?? text}`, context);
    if (key.kind !== 'modelled') return;
    try {
      Object.assign(draft, { [key.name]: key.setting.type.parse(text, context) ?? null });
    } catch (error) {
      if (!(error instanceof DiscardedValueError)) throw error;
      context.reportNote(error.message);
    }
  }

  /** Converts `draft` to an update of an existing record. An unset setting reverts to its default, if it has one. */
  toChanges(draft: SettingsDraft<Fields>): Changes<Fields> {
    const settings: Record<string, Setting<unknown>> = this.#definition.settings;
    const entries = Object.entries(draft).map(([name, value]) => [name, value ?? settings[name].default ?? null]);
    return Object.fromEntries(entries);
  }

  applyDefaults(draft: SettingsDraft<Fields> = {} as SettingsDraft<Fields>): Fields {
    const fields: Record<string, unknown> = {};
    for (const [name, setting] of this.settings) {
      const value = (draft as Record<string, unknown>)[name] ?? setting.default;
      if (value !== undefined) fields[name] = value;
    }
    // V8 stores this many computed keys in dictionary mode. A copy has fast properties, which every scheduler pass
    // reads.
    return { ...fields } as Fields;
  }

  /** Returns the settings that differ from their defaults, in Slurm's syntax. */
  formatSettings(fields: Partial<Fields>, context: WriteContext): [name: string, text: string][] {
    return this.settings.flatMap(([name, { type, default: defaultValue }]): [string, string][] => {
      const value = (fields as Record<string, unknown>)[name];
      if (value === undefined) return [];
      const text = type.format(value, context);
      return defaultValue !== undefined && text === type.format(defaultValue, context) ? [] : [[name, text]];
    });
  }
}

/** Whether the value `text` enables the unmodelled feature. */
export function isFeatureActive(
  { inactiveValues = DEFAULT_INACTIVE_VALUES }: Pick<UnmodelledSetting, 'inactiveValues'>,
  text: string,
): boolean {
  return !UNSET.test(text) && !inactiveValues.test(text);
}
