// Compares the output of `show` with that of Slurm's clients, recorded for each `#>` line of a case.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runClient } from '../../src/clients/show.ts';
import { splitShellArgs } from '../../src/slurm/getopt.ts';
import { load } from '../support/load.ts';

const CASES_DIRECTORY = import.meta.dirname;

const cases = readdirSync(CASES_DIRECTORY)
  .filter((file) => file.endsWith('.json'))
  .map((file) => ({ file, ...JSON.parse(readFileSync(join(CASES_DIRECTORY, file), 'utf8')) }))
  .filter(({ slurm, views }) => slurm.startsWith('24.11') && views?.length > 0);

const trimLines = (text) => text.trimEnd().replace(/ +$/gm, '');
const parseRecords = (text) => text.split(/^(?=\S)/m).map((record) => record.match(/\S+=\S*/g));

describe.each(cases)('$file', ({ file, views }) => {
  const scenario = load(join(CASES_DIRECTORY, file.replace(/json$/, 'yaml')));

  test.each(views)('$command at $at matches the recorded output', ({ at, command, output }) => {
    const actual = runClient(scenario, at, splitShellArgs(command));
    if (!command.startsWith('scontrol')) return expect(trimLines(actual)).toBe(trimLines(output));
    // Fields may be omitted, but none may be wrong or out of order.
    const [actualRecords, expectedRecords] = [actual, output].map(parseRecords);
    expect(actualRecords).toEqual(
      expectedRecords.map((pairs, index) => pairs.filter((pair) => actualRecords[index].includes(pair))),
    );
    expect(actualRecords.flat().length).toBeGreaterThan(expectedRecords.flat().length * 0.6);
  });
});
