// Parses the output of `scontrol show`: records of Key=Value fields, on one or more lines.

export interface ScontrolRecord {
  /** The 1-based number of the first line. */
  readonly line: number;
  /** The first key, such as `NodeName`. */
  readonly kind: string;
  readonly lines: readonly string[];
}

const FIRST_KEY =
  /^\s{0,3}(NodeName|PartitionName|JobId|ReservationName|SwitchName|BlockName|AggregatedBlock|LicenseName)=/;

const CONTAINING_KIND: Readonly<Record<string, string>> = {
  PartitionName: 'ReservationName',
  ReservationName: 'NodeName',
};

/** Accepts output with or without `--oneliner`, and with or without blank lines between records. */
export function splitRecords(lines: readonly string[], firstKey = FIRST_KEY): ScontrolRecord[] {
  const records: { line: number; kind: string; lines: string[] }[] = [];
  for (const [index, line] of lines.entries()) {
    const kind = firstKey.exec(line)?.[1];
    // An indented PartitionName in a reservation, or ReservationName in a node, is a field and starts no record.
    const lastRecord = records.at(-1);
    const isField =
      lastRecord !== undefined &&
      lastRecord.kind === CONTAINING_KIND[kind ?? ''] &&
      line.search(/\S/) > lastRecord.lines[0].search(/\S/);
    if (kind !== undefined && !isField) records.push({ line: index + 1, kind, lines: [] });
    records.at(-1)?.lines.push(line);
  }
  return records;
}

/** Matches the keys whose values are names, which may contain spaces. */
const NAME_KEY = /(?:Accounts?|QOS|Qo[sS]|Groups|Users|Features|Prefer|Reservation(?:Name)?)$/;

/** Keeps the first value of each key. A value ends at whitespace, or at the next key if its key matches NAME_KEY. */
export function parseRecordFields(lines: readonly string[]): Map<string, string> {
  const fields = new Map<string, string>();
  for (const line of lines) {
    let lastKey: string | undefined;
    for (const token of line.split(/\s+/)) {
      const equalsIndex = token.indexOf('=');
      if (equalsIndex > 0) {
        const key = token.slice(0, equalsIndex);
        lastKey = fields.has(key) ? undefined : key;
        if (lastKey !== undefined) fields.set(key, token.slice(equalsIndex + 1));
      } else if (token !== '' && lastKey !== undefined && NAME_KEY.test(lastKey)) {
        fields.set(lastKey, `${fields.get(lastKey)} ${token}`);
      }
    }
  }
  return fields;
}

const PLACEHOLDERS = new Set(['', '(null)', 'N/A', 'n/a', 'None', '"None"', 'Unknown', '*']);

/** Returns undefined if `text` is one of Slurm's placeholders for an unset value. */
export function dropPlaceholder(text: string | undefined): string | undefined {
  return text === undefined || PLACEHOLDERS.has(text) ? undefined : text;
}

/** Converts `alice(1000)` to `alice`. */
export function stripNumericId(text: string): string {
  return text.replace(/\(\d+\)$/, '');
}
