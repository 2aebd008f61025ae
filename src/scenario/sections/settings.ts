// Reads a record of Slurm settings, using its `SettingTable`.
import type { CaveatScope } from '../../model/caveat.ts';
import type { NodeNames } from '../../slurm/node-names.ts';
import type { SubmitContext } from '../../slurm/sbatch/request-builder.ts';
import { isFlagParameter } from '../../slurm/settings/parameters.ts';
import { type ReadContext, type SettingKey, type SettingsDraft, SettingTable } from '../../slurm/settings/table.ts';
import { BOOLEAN_TYPE } from '../../slurm/settings/values.ts';
import { findClosestMatch } from '../../util/bad-value.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import { findSettingHelp } from '../key-help.ts';
import { isFromText } from '../merge.ts';
import {
  expectJoinedText,
  expectText,
  getQuotingHelp,
  listNonNullEntries,
  type Mapping,
  type MappingEntry,
  type TreeValue,
} from '../tree.ts';

/** The state shared by the readers of all sections. */
export interface ParseContext {
  readonly diagnostics: DiagnosticCollector;
  readonly nodes: NodeNames;
  readonly clock: SubmitContext;
  /** The scope of the caveats of a record whose path names no entity, such as a reservation. */
  readonly caveatScope?: CaveatScope;
}

/** Creates a context that records caveats and notes for the setting at `path`. */
export function createSettingContext(
  path: string,
  { diagnostics, nodes, clock, caveatScope }: ParseContext,
): ReadContext {
  return {
    nodes,
    clock,
    reportCaveat(message, applicability = {}) {
      const caveat = {
        setting: path,
        message,
        affects: applicability.affects,
        scope: applicability.scope ?? caveatScope,
      };
      if (applicability.appliesTo === undefined) diagnostics.addCaveat(caveat);
      else diagnostics.conditionalCaveats.push({ caveat, appliesTo: applicability.appliesTo });
    },
    reportNote: (message) => diagnostics.addCaveat({ setting: path, message, affects: 'none' }),
  };
}

/** `path` is the path of `record`, such as `partitions.gpu`. A null setting is null in the result. */
export function readSettings<Fields>(
  table: SettingTable<Fields>,
  record: Mapping,
  path: string,
  parseContext: ParseContext,
): SettingsDraft<Fields> {
  const { diagnostics } = parseContext;
  const draft = {} as SettingsDraft<Fields>;
  for (const entry of record.entries.values()) {
    const key = findKey(table, entry, diagnostics);
    if (key === undefined || key.kind === 'ignored') continue;
    const { value } = entry;
    if (value.kind === 'null') {
      if (key.kind === 'modelled') Object.assign(draft, { [key.name]: null });
      continue;
    }
    const context = createSettingContext(`${path}.${key.name}`, parseContext);
    diagnostics.tryRead(
      value,
      () => table.readSetting(draft, key.name, formatSettingValue(key, value, context, diagnostics), context),
      key.name,
    );
  }
  return draft;
}

function findKey<Fields>(
  table: SettingTable<Fields>,
  entry: MappingEntry,
  diagnostics: DiagnosticCollector,
): SettingKey | undefined {
  const key = table.findKey(entry.key);
  if (key !== undefined) return key;
  const quotingHelp = findClosestMatch(entry.key, table.names) ? undefined : getQuotingHelp(entry);
  const help = quotingHelp ?? findSettingHelp(entry, table as SettingTable<unknown>);
  if (help === undefined) return diagnostics.tryRead(entry, () => table.requireKey(entry.key));
  diagnostics.addError(entry, `${table.displayName} has no setting '${entry.key}'`, help);
  return undefined;
}

/** Converts a scalar, a list or a mapping to Slurm's syntax. */
function formatSettingValue(
  key: SettingKey,
  value: TreeValue,
  context: ReadContext,
  diagnostics: DiagnosticCollector,
): string {
  const type = key.kind === 'modelled' ? key.setting.type : key.kind === 'unmodelled-list' ? key.type : undefined;
  if (value.kind !== 'map' || type?.pairs === undefined) return expectJoinedText(value, type?.separator);
  const entries = type.pairs === 'limit' ? [...value.entries.values()] : listNonNullEntries(value);
  // Each pair is first parsed separately, because each may come from a different file.
  const pairs = entries.map((entry) =>
    diagnostics.tryRead(
      entry,
      () => {
        const text = entry.value.kind === 'null' ? '-1' : expectText(entry.value);
        // In Slurm's syntax a flag is enabled whatever its value, but `{defer: false}` is slurmsim's own syntax.
        const isFlag = type.pairs instanceof SettingTable && isFlagParameter(type.pairs.findKey(entry.key));
        if (isFlag && text !== '' && !isFromText(entry))
          return BOOLEAN_TYPE.parse(text, context) ? entry.key : undefined;
        const pair = text === '' ? entry.key : `${entry.key}=${text}`;
        type.parse(pair, context);
        return pair;
      },
      key.name,
    ),
  );
  return pairs.filter((pair) => pair !== undefined).join(',');
}

export function recordSettingSources(record: Mapping, path: string, diagnostics: DiagnosticCollector): void {
  for (const [key, entry] of record.entries) diagnostics.recordSource(`${path}.${key}`, entry);
}
