// Lists such as SchedulerParameters, whose items have a table of their own. Slurm searches them for substrings.

import { findKeywordInItem, reportEnabledFlag, splitSearchedList } from './keywords.ts';
import type { ReadContext, SettingKey, SettingsDraft, SettingTable, ValueType } from './table.ts';
import { BOOLEAN_TYPE } from './values.ts';

export function isFlagParameter(key: SettingKey | undefined): boolean {
  return key?.kind === 'modelled' && key.setting.type === BOOLEAN_TYPE;
}

/** For a numeric parameter, Slurm's search string includes the `=`. */
function listSearchTerms<Fields>(table: SettingTable<Fields>): string[] {
  return table.allKeyNames.map((keyName) => {
    const key = table.findKey(keyName);
    return key?.kind === 'modelled' && !isFlagParameter(key) ? `${keyName}=` : keyName;
  });
}

/** Maps each parameter in `text` to its list item and value. As in Slurm, the first occurrence takes effect. */
export function findParameters<Fields>(
  table: SettingTable<Fields>,
  text: string,
  context: ReadContext,
): Map<string, { readonly item: string; readonly value: string }> {
  const parameters = new Map<string, { item: string; value: string }>();
  const items = splitSearchedList(text);
  const terms = items.length > 0 ? listSearchTerms(table) : [];
  for (const item of items) {
    const term = findKeywordInItem(item, terms, context);
    if (term === undefined) continue;
    const key = table.requireKey(term.replace('=', ''));
    const rest = item.slice(item.toLowerCase().indexOf(term.toLowerCase()) + term.length);
    const value = isFlagParameter(key) ? 'YES' : rest.replace(/^=/, '') || (term.endsWith('=') ? '' : 'YES');
    if (isFlagParameter(key)) reportEnabledFlag(item, key.name, context);
    const first = parameters.getOrInsert(key.name, { item, value });
    if (key.kind === 'modelled' && first.value !== value)
      context.reportNote(`Slurm ignores ${item}, since ${first.item} comes first`);
  }
  return parameters;
}

/** Returns a context that prefixes each note with `name`. */
export function createParameterContext(name: string, context: ReadContext): ReadContext {
  return { ...context, reportNote: (message) => context.reportNote(`${name}: ${message}`) };
}

export function createParametersType<Fields>(table: SettingTable<Fields>): ValueType<Fields> {
  return {
    parse(text, context) {
      const draft = {} as SettingsDraft<Fields>;
      for (const [name, { value }] of findParameters(table, text, context))
        table.readSetting(draft, name, value, createParameterContext(name, context));
      return table.applyDefaults(draft);
    },
    format: (fields, context) =>
      table
        .formatSettings(fields, context)
        .map(([key, text]) => (text === BOOLEAN_TYPE.format(true, context) ? key : `${key}=${text}`))
        .join(','),
    pairs: table as SettingTable<unknown>,
  };
}
