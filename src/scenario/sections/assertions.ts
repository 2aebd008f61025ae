// Reads the `assertions` section. Only `test` validates the names in it, so that a scenario which deletes a partition of
// its base still loads.
import {
  ASSERTION_SCOPES,
  type Assertion,
  EXPECTED_OUTCOMES,
  JOB_COUNT,
  type JobSelection,
  TIME_LIMIT,
} from '../../model/assertion.ts';
import type { TresMap } from '../../model/units.ts';
import { parseMinutes } from '../../slurm/duration.ts';
import { splitShellArgs } from '../../slurm/getopt.ts';
import { splitList, splitPair } from '../../slurm/lists.ts';
import { readSubmission } from '../../slurm/sbatch/submission.ts';
import { parseScenarioDuration } from '../../slurm/scenario-time.ts';
import { parseInteger, parseName } from '../../slurm/settings/values.ts';
import { parseTres } from '../../slurm/tres.ts';
import { BadValue, parseChoice, quoteInput } from '../../util/bad-value.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import {
  checkKeys,
  expectJoinedText,
  expectMapping,
  expectText,
  getSection,
  getValue,
  listNonNullEntries,
  type Mapping,
  type MappingEntry,
  readField,
  readValue,
  type TreeValue,
} from '../tree.ts';
import type { ParseContext } from './settings.ts';

const SELECTION_KEYS = ['partitions', 'qos', 'accounts', 'users', 'except_users'];

/** The key that decides the kind of an assertion, with the other keys that this kind takes. */
const KEYS_BY_KIND: Readonly<Record<string, readonly string[]>> = {
  max: ['scope', 'sbatch', ...SELECTION_KEYS],
  reachable: ['scope', 'sbatch', ...SELECTION_KEYS],
  expect: ['sbatch', 'users'],
  max_wait: ['percentile', ...SELECTION_KEYS],
};

export const ASSERTION_KEYS = [...new Set(Object.entries(KEYS_BY_KIND).flat(2))];

export function readAssertions(root: Mapping, parseContext: ParseContext): Assertion[] {
  const { diagnostics } = parseContext;
  return listNonNullEntries(getSection(root, 'assertions', diagnostics)).flatMap((entry) => {
    diagnostics.recordSource(`assertions.${entry.key}`, entry);
    return diagnostics.tryRead(entry, () => readAssertion(entry, parseContext), `assertions.${entry.key}`) ?? [];
  });
}

/** Returns undefined after it has reported an error. */
function readAssertion(
  { key: name, value }: MappingEntry,
  { diagnostics, clock }: ParseContext,
): Assertion | undefined {
  const record = expectMapping(value, diagnostics, `assertions.${name}`);
  if (!checkKeys(record, 'an assertion', ASSERTION_KEYS, diagnostics)) return undefined;
  const kind = findKind(record);
  const readRequired = <Value>(key: string, example: string, parse: (value: TreeValue) => Value): Value | undefined => {
    if (getValue(record, key) === undefined)
      throw new BadValue(`\`${kind}\` requires \`${key}\``, `add ${key}: ${example}`);
    return readValue(record, key, diagnostics, parse);
  };
  const readOptions = (options: TreeValue): Pick<Assertion & { kind: 'expect' }, 'sbatch' | 'request'> => {
    const sbatch = expectJoinedText(options, ' ');
    const { request, caveats } = readSubmission(splitShellArgs(sbatch), undefined, clock);
    for (const { setting, message } of caveats) diagnostics.addNote(`assertions.${name}: ${setting}: ${message}`);
    return { sbatch, request };
  };
  const selection = readSelection(record, diagnostics);
  if (kind === 'max_wait') {
    const maxWaitSec = readField(record, kind, diagnostics, parseScenarioDuration) ?? 0;
    const percentile = readField(record, 'percentile', diagnostics, (text) => parseInteger(text, 1, 100)) ?? 100;
    return { name, kind: 'wait', maxWaitSec, percentile, ...selection };
  }
  if (kind === 'expect') {
    const outcome = readField(record, kind, diagnostics, (text) => parseChoice('outcome', text, EXPECTED_OUTCOMES));
    const options = readRequired('sbatch', '"-p gpu --gres=gpu:1"', readOptions);
    return outcome && options && { name, kind, outcome, ...options, ...selection };
  }
  const scope = readRequired('scope', 'user', (text) => parseChoice('scope', expectText(text), ASSERTION_SCOPES));
  const amounts = scope && readValue(record, kind, diagnostics, (list) => parseAmounts(list, scope === 'job'));
  const requiredArgs = splitShellArgs(readValue(record, 'sbatch', diagnostics, readOptions)?.sbatch ?? '');
  return scope && amounts && { name, kind: kind as 'max' | 'reachable', scope, amounts, requiredArgs, ...selection };
}

function findKind(record: Mapping): string {
  const keys = listNonNullEntries(record).map(({ key }) => key.toLowerCase());
  const kinds = keys.filter((key) => Object.hasOwn(KEYS_BY_KIND, key));
  if (kinds.length !== 1)
    throw new BadValue(
      `expected exactly one of ${Object.keys(KEYS_BY_KIND).join(', ')}, got ${kinds.join(' and ') || 'none'}`,
      'write one assertion for each, such as {scope: user, max: gres/gpu=16}',
    );
  const [kind] = kinds;
  const unusedKey = keys.find((key) => key !== kind && !KEYS_BY_KIND[kind].includes(key));
  if (unusedKey === undefined) return kind;
  throw new BadValue(`\`${kind}\` does not take \`${unusedKey}\``, `it takes ${KEYS_BY_KIND[kind].join(', ')}`);
}

function readSelection(record: Mapping, diagnostics: DiagnosticCollector): JobSelection {
  const readNames = (key: string, check: (name: string) => string): string[] | undefined =>
    readValue(record, key, diagnostics, (value) => {
      const list = splitList(expectJoinedText(value));
      if (list.length === 0) throw new BadValue('expected at least one name, got none');
      return list.map(check);
    });
  return {
    partitions: readNames('partitions', parseName),
    qos: readNames('qos', (name) => parseName(name).toLowerCase()),
    accounts: readNames('accounts', (name) => parseName(name).toLowerCase()),
    users: readNames('users', parseName),
    exceptUsers: readNames('except_users', parseName),
  };
}

/** `cpu=8,gres/gpu=2`, or the same as a mapping. */
function parseAmounts(value: TreeValue, isForJob: boolean): TresMap {
  const items =
    value.kind === 'map'
      ? listNonNullEntries(value).map((entry) => `${entry.key}=${expectText(entry.value)}`)
      : splitList(expectJoinedText(value));
  if (items.length === 0) throw new BadValue('expected TRES=amount, got no value', 'write it like gres/gpu=2');
  return new Map(items.map((item) => parseAmount(item, isForJob)));
}

function parseAmount(item: string, isForJob: boolean): [resource: string, amount: number] {
  const [name, text = ''] = splitPair(item);
  const key = name.toLowerCase();
  if (key === (isForJob ? JOB_COUNT : TIME_LIMIT))
    throw new BadValue(`${quoteInput(key)} ${isForJob ? 'cannot be used with' : 'requires'} scope: job`);
  const [[resource, amount]] =
    key === JOB_COUNT
      ? [[key, parseInteger(text)]]
      : key === TIME_LIMIT
        ? [[key, parseMinutes(text)]]
        : parseTres(item);
  if (!/^(?:cpu|mem|node|billing|jobs|time)$|^(?:gres|license)\//.test(resource as string))
    throw new BadValue(`the TRES ${quoteInput(name)} is not simulated`);
  if (amount === Infinity) throw new BadValue(`expected a finite amount, got ${quoteInput(item)}`);
  return [resource as string, amount as number];
}
