// Reads and writes the `caveats` section of a scenario.

import { CAVEAT_EFFECTS, type Caveat, type CaveatEffect, type CaveatScope, SCOPE_KINDS } from '../model/caveat.ts';
import { expandHostlist, foldHostlist } from '../slurm/hostlist.ts';
import { splitList } from '../slurm/lists.ts';
import { parseInteger } from '../slurm/settings/values.ts';
import { createUnknownNameError } from '../util/bad-value.ts';
import type { DiagnosticCollector } from './diagnostic-collector.ts';
import {
  checkKeys,
  expectJoinedText,
  expectText,
  getSection,
  getValue,
  listNonNullEntries,
  type Mapping,
  type PlainMap,
  type PlainValue,
  type TreeValue,
  toValueList,
} from './tree.ts';

const CAVEAT_KEYS = ['message', 'affects', 'jobs', ...SCOPE_KINDS];

/** Each setting has a message, a mapping with `CAVEAT_KEYS`, or a list of either. */
export function readCaveats(root: Mapping, diagnostics: DiagnosticCollector): void {
  for (const { key, value } of listNonNullEntries(getSection(root, 'caveats', diagnostics))) {
    for (const item of toValueList(value))
      diagnostics.tryRead(item, () => readCaveat(key, item, diagnostics), `caveats.${key}`);
  }
}

function readCaveat(setting: string, value: TreeValue, diagnostics: DiagnosticCollector): void {
  if (value.kind !== 'map') {
    diagnostics.addCaveat({ setting, message: expectText(value) });
    return;
  }
  if (!checkKeys(value, 'a caveat', CAVEAT_KEYS, diagnostics)) return;
  const readKey = <Result>(key: string, parse: (text: string) => Result): Result | undefined => {
    const field = getValue(value, key);
    return field && diagnostics.tryRead(field, () => parse(expectJoinedText(field)), key);
  };
  const message = readKey('message', String);
  if (message === undefined) {
    diagnostics.addError(value, `caveats.${setting}: missing required key 'message'`, 'add message: TEXT');
    return;
  }
  const scopeEntries = SCOPE_KINDS.flatMap((kind) => {
    const names = readKey(kind, kind === 'nodes' ? expandHostlist : splitList);
    return names === undefined ? [] : [[kind, names]];
  });
  diagnostics.addCaveat({
    setting,
    message,
    affects: readKey('affects', parseEffect),
    jobs: readKey('jobs', (text) => splitList(text).map((id) => parseInteger(id, 1))),
    scope: scopeEntries.length === 0 ? undefined : (Object.fromEntries(scopeEntries) as CaveatScope),
  });
}

function parseEffect(text: string): CaveatEffect {
  const effect = CAVEAT_EFFECTS.find((name) => name === text);
  if (effect === undefined) throw createUnknownNameError('caveat effect', text, CAVEAT_EFFECTS);
  return effect;
}

/** The inverse of `readCaveats`. */
export function writeCaveats(caveats: readonly Caveat[]): PlainMap {
  return new Map(
    Map.groupBy(caveats, ({ setting }) => setting)
      .entries()
      .map(([setting, group]) => [setting, group.length === 1 ? writeCaveat(group[0]) : group.map(writeCaveat)]),
  );
}

function writeCaveat({ message, affects, jobs, scope }: Caveat): PlainValue {
  const fields = new Map([['message', message]]);
  if (affects !== undefined) fields.set('affects', affects);
  if (jobs !== undefined) fields.set('jobs', jobs.join());
  for (const kind of SCOPE_KINDS) {
    const names = scope?.[kind];
    if (names !== undefined) fields.set(kind, kind === 'nodes' ? foldHostlist(names) : names.join());
  }
  return fields.size === 1 ? message : fields;
}
