// A summary of `lint` as CSV. Only JSON includes the examples.
import type { CaveatData } from '../../model/caveat.ts';
import type { Scenario } from '../../model/scenario.ts';
import { formatCsv } from '../csv.ts';
import { type Fault, locateSetting } from './lint-data.ts';

const COLUMNS = ['code', 'setting', 'file', 'line', 'summary', 'shows', 'advice', 'accepted'] as const;

/** One row per finding, then one row with the code `caveat` per caveat. */
export function formatLintCsv(
  findings: readonly Fault[],
  caveats: readonly CaveatData[],
  scenario: Scenario,
): Iterable<string> {
  const caveatRows = caveats.map(({ setting, message }) => ({
    code: 'caveat',
    ...locateSetting(setting, scenario),
    summary: message,
    shows: undefined,
    advice: undefined,
    accepted: undefined,
  }));
  return formatCsv(
    COLUMNS,
    [...findings, ...caveatRows].map((row) => COLUMNS.map((column) => row[column])),
  );
}
