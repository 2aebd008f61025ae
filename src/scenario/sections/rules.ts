// Reads the `rules` section, which models a site's submit filter.
import type { Condition, Label, Quantity, RequestField, RequestPatch, Rule } from '../../model/rule.ts';
import { UNLIMITED } from '../../model/units.ts';
import { parseMinutes } from '../../slurm/duration.ts';
import { splitShellArgs } from '../../slurm/getopt.ts';
import { splitList } from '../../slurm/lists.ts';
import { SBATCH_OPTIONS } from '../../slurm/sbatch/options.ts';
import { readRequestPatch } from '../../slurm/sbatch/submission.ts';
import { parseInteger } from '../../slurm/settings/values.ts';
import { parseMemory } from '../../slurm/size.ts';
import { BadValue, quoteInput, suggestName } from '../../util/bad-value.ts';
import { createHostlistCache } from '../request-cache.ts';
import {
  checkKeys,
  expectJoinedText,
  expectMapping,
  getSection,
  getValue,
  listNonNullEntries,
  type Mapping,
  readField,
} from '../tree.ts';
import type { NameRegistry } from './name-registry.ts';
import type { ParseContext } from './settings.ts';

const parseCount = (text: string): number => parseInteger(text);

const QUANTITY_PARSERS: Readonly<Record<Quantity, (text: string) => number>> = {
  time: parseMinutes,
  nodes: parseCount,
  tasks: parseCount,
  cpus: parseCount,
  gpus: parseCount,
  'cpus-per-gpu': parseCount,
  mem: parseMemory,
  'array-tasks': parseCount,
};

const LABELS: readonly Label[] = [
  'user',
  'group',
  'account',
  'qos',
  'partition',
  'reservation',
  'name',
  'gres',
  'feature',
];

export const RULE_KEYS = ['when', 'unless', 'reject', 'set', 'default'];
export const CONDITION_KEYS = [...Object.keys(QUANTITY_PARSERS), ...LABELS, 'given', 'missing', 'interactive'];

export function readRules(root: Mapping, names: NameRegistry, parseContext: ParseContext): Rule[] {
  const { diagnostics } = parseContext;
  const expandHosts = createHostlistCache();
  const readPatch = (text: string): RequestPatch =>
    readOptions(text, names, { ...parseContext, clock: { ...parseContext.clock, expandHosts } });
  return listNonNullEntries(getSection(root, 'rules', diagnostics)).map((entry): Rule => {
    const record = expectMapping(entry.value, diagnostics, `rules.${entry.key}`);
    const actions = ['reject', 'set', 'default'].filter((key) => getValue(record, key) !== undefined);
    if (
      checkKeys(record, 'a rule', RULE_KEYS, diagnostics) &&
      (actions.length === 0 || (actions[0] === 'reject' && actions.length > 1))
    ) {
      diagnostics.addError(
        entry,
        `rules.${entry.key}: expected either \`reject\` or \`set\`/\`default\`, got ${actions.join(' and ') || 'no action'}`,
        'a rule either rejects a job or changes its options',
      );
    }
    diagnostics.recordSource(`rules.${entry.key}`, entry);
    return {
      name: entry.key,
      when: readConditions(getSection(record, 'when', diagnostics), names, parseContext),
      unless: readConditions(getSection(record, 'unless', diagnostics), names, parseContext),
      reject: readField(record, 'reject', diagnostics, String),
      set: readField(record, 'set', diagnostics, readPatch),
      defaults: readField(record, 'default', diagnostics, readPatch),
    };
  });
}

function readOptions(text: string, names: NameRegistry, { clock, diagnostics }: ParseContext): RequestPatch {
  const rejectTimeOfDay = (): never => {
    throw new BadValue('a rule applies at any time, so it cannot specify a time of day', 'write now+…, or a full date');
  };
  const { amendment, caveats } = readRequestPatch(splitShellArgs(text), { ...clock, now: rejectTimeOfDay });
  if (amendment.array !== undefined) throw new BadValue('a rule cannot add --array to a job');
  for (const caveat of caveats) diagnostics.addCaveat(caveat);
  for (const partition of amendment.partitions ?? []) names.requireName('partition', partition);
  if (amendment.qos !== undefined) names.requireName('QOS', amendment.qos);
  return amendment;
}

function readConditions(record: Mapping, names: NameRegistry, { diagnostics }: ParseContext): Condition[] {
  if (!checkKeys(record, 'a condition', CONDITION_KEYS, diagnostics)) return [];
  return listNonNullEntries(record).flatMap(
    ({ key, value }) =>
      diagnostics.tryRead(value, () => parseCondition(key.toLowerCase(), expectJoinedText(value), names), key) ?? [],
  );
}

function parseCondition(key: string, text: string, names: NameRegistry): Condition {
  if (key === 'given' || key === 'missing') return { kind: key, fields: splitList(text).map(parseRequestField) };
  if (key === 'interactive') return { kind: parseBoolean(text) ? 'given' : 'missing', fields: ['client'] };
  const label = LABELS.find((candidate) => candidate === key);
  if (label === undefined)
    return { kind: 'range', quantity: key as Quantity, ...parseRange(text, QUANTITY_PARSERS[key as Quantity]) };
  const anyOf = splitList(label === 'account' || label === 'qos' ? text.toLowerCase() : text);
  if (label === 'partition' || label === 'account' || label === 'qos') {
    for (const name of anyOf) names.requireName(label === 'qos' ? 'QOS' : label, name);
  }
  return { kind: 'label', label, anyOf };
}

function parseBoolean(text: string): boolean {
  if (!/^(?:true|false|yes|no)$/i.test(text)) throw new BadValue(`expected true or false, got ${quoteInput(text)}`);
  return /^(?:true|yes)$/i.test(text);
}

/** Accepts an option's long or short name, with or without dashes. */
function parseRequestField(optionText: string): RequestField {
  const optionName = optionText.replace(/^--?/, '');
  const testableOptions = SBATCH_OPTIONS.filter(({ field }) => field !== undefined && field !== 'name');
  const field = testableOptions.find(({ name, short }) => name === optionName || short === optionName)?.field;
  if (field === undefined)
    throw new BadValue(
      `expected an sbatch option that a rule can test, got ${quoteInput(optionName)}`,
      suggestName(
        optionName,
        testableOptions.map(({ name }) => name),
      ),
    );
  return field;
}

/** Converts a strict bound to an inclusive one. It is less than 1 because some quantities are ratios. */
const EPSILON = 1e-6;

/** Parses `4`, `>4`, `<=4` or `2..4` into inclusive bounds. */
function parseRange(text: string, parse: (text: string) => number): { min: number; max: number } {
  const [, operator, first, last = first] = /^([<>]=?|=|)\s*([^.<>=\s]+)(?:\.\.(\S+))?$/.exec(text) ?? [];
  if (first === undefined)
    throw new BadValue(`expected a value or a range, got ${quoteInput(text)}`, 'for example, 4, ">4", "<=4" or 2..4');
  const margin = operator.length === 1 ? EPSILON : 0;
  if (operator.startsWith('>')) return { min: parse(first) + margin, max: UNLIMITED };
  if (operator.startsWith('<'))
    return { min: 0, max: Math.min(parse(first), margin ? Number.MAX_VALUE : UNLIMITED) - margin };
  return { min: parse(first), max: parse(last) };
}
