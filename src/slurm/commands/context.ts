// The context and helpers shared by the scontrol, scancel and sacctmgr parsers.
import type { ListEdit } from '../../model/command.ts';
import { BadValue, quoteInput, suggestName } from '../../util/bad-value.ts';
import type { ReadContext, SettingsDraft, SettingTable } from '../settings/table.ts';

export type NameKind = 'partition' | 'QOS' | 'account' | 'reservation';

export interface CommandContext extends ReadContext {
  /** The user who runs the command. */
  readonly caller: string;
  /** ClusterName, if the scenario gives one. */
  readonly clusterName?: string;
  /** Returns `name`. Throws BadValue if it has not been declared for `kind`. */
  requireName(kind: NameKind, name: string): string;
  /** Declares `name` for later commands, and returns it. */
  declareName(kind: NameKind, name: string): string;
  countNames(kind: NameKind): number;
  /** Returns `name`. A user who is named anywhere exists from the start of the scenario. */
  declareUser(name: string): string;
}

export interface Assignment {
  readonly key: string;
  readonly operator: '=' | '+=' | '-=';
  readonly value: string;
}

export function parseAssignment(arg: string): Assignment {
  const [, key, operator, value] = /^(\w+)([+-]?=)(.*)$/s.exec(arg) ?? [];
  if (key === undefined)
    throw new BadValue(`expected Key=value, got ${quoteInput(arg)}`, 'write no spaces around the =');
  return { key, operator: operator as Assignment['operator'], value };
}

/** Slurm's clients accept any unambiguous, case-insensitive prefix of a keyword. */
export function expandAbbreviation<const Keyword extends string>(
  input: string,
  keywords: readonly Keyword[],
): Keyword | undefined {
  const prefix = input.toLowerCase();
  const candidates = keywords.filter((keyword) => prefix !== '' && keyword.toLowerCase().startsWith(prefix));
  return (
    candidates.find((keyword) => keyword.length === prefix.length) ??
    (candidates.length === 1 ? candidates[0] : undefined)
  );
}

/** Resolves an alias or a prefix to the setting's canonical name. Returns an unknown `input` unchanged. */
export function resolveSettingName<Fields>(table: SettingTable<Fields>, input: string): string {
  return table.findKey(input)?.name ?? expandAbbreviation(input, table.names) ?? input;
}

export function parseKeyword<const Keyword extends string>(
  input: string | undefined,
  keywords: readonly Keyword[],
  expectedDescription: string,
): Keyword {
  const keyword = expandAbbreviation(input ?? '', keywords);
  if (keyword !== undefined) return keyword;
  const message = `expected ${expectedDescription}, got ${input === undefined ? 'nothing' : quoteInput(input)}`;
  throw new BadValue(message, suggestName(input ?? '', keywords));
}

/** Removes the entries for any of the lower-case `keys` from `assignments`, and returns the last value. */
export function takeValue(assignments: Assignment[], ...keys: string[]): string | undefined {
  let value: string | undefined;
  for (let index = assignments.length - 1; index >= 0; index--) {
    if (!keys.includes(assignments[index].key.toLowerCase())) continue;
    const [removed] = assignments.splice(index, 1);
    value ??= removed.value;
  }
  return value;
}

export interface ParsedAssignments<Fields> {
  readonly draft: SettingsDraft<Fields>;
  readonly amendments: readonly ListEdit[];
}

/** Parses `assignments` with `table`. Only the keys in `editableLists` accept `+=` and `-=`. */
export function readAssignments<Fields>(
  table: SettingTable<Fields>,
  assignments: readonly Assignment[],
  context: ReadContext,
  editableLists: readonly (keyof Fields & string)[] = [],
): ParsedAssignments<Fields> {
  const draft = {} as SettingsDraft<Fields>;
  const amendments: ListEdit[] = [];
  for (const { key: input, operator, value } of assignments) {
    const key = table.requireKey(resolveSettingName(table, input));
    if (operator === '=') table.readSetting(draft, key.name, value, { ...context, origin: 'command' });
    else if (key.kind === 'modelled' && editableLists.some((name) => name === key.name)) {
      const items = (key.setting.type.parse(value, context) ?? []) as readonly string[];
      amendments.push({ field: key.name, add: operator === '+=' ? items : [], remove: operator === '-=' ? items : [] });
    } else
      throw new BadValue(
        `${key.name}: expected the operator =, got ${operator}`,
        `give the complete value: ${key.name}=…`,
      );
  }
  return { draft, amendments };
}
