// Finds the output of `scontrol show job` in the text of a ticket. Its lines may be wrapped, and some may be missing.

import { catchBadValue } from '../../util/bad-value.ts';
import { dropPlaceholder, stripNumericId } from '../files/scontrol-records.ts';
import { parseTres } from '../tres.ts';
import type { MailLine } from './mail-text.ts';
import type { PastedJob } from './pasted-job.ts';

const FIELD = /^([A-Z][\w:/]*)=(.*)/;
const RECORD_START = /(?<!\w)(JobId|PartitionName|NodeName|ReservationName)=/;
/** No terminal is narrower. */
const MIN_WRAP_WIDTH = 40;

/** A terminal wraps within a word, at a fixed width. A mail program wraps at a space, or after a comma or a hyphen. */
function joinWrappedLines(lines: readonly string[]): string {
  const width = lines.reduce(
    (max, line) => (/[a-zA-Z]=/.test(line) ? Math.max(max, line.length) : max),
    MIN_WRAP_WIDTH,
  );
  return lines
    .map((line, index) => {
      const previous = lines[index - 1] ?? '';
      const isInKey = !previous.slice(previous.lastIndexOf(' ') + 1).includes('=');
      const continuesWord =
        previous.length === width ? isInKey || !FIELD.test(line) : !isInKey && /[,-]$/.test(previous);
      return continuesWord ? line : ` ${line}`;
    })
    .join('');
}

function parseRecord(lines: readonly MailLine[]): PastedJob | undefined {
  const fields = new Map<string, string>();
  for (const word of joinWrappedLines(lines.map(({ text }) => text)).split(' ')) {
    const [, key, value] = FIELD.exec(word) ?? [];
    if (key !== undefined) fields.getOrInsert(key, value);
  }
  const getField = (key: string): string | undefined => dropPlaceholder(fields.get(key));
  const [jobId = '', arrayId, tasks, state] = ['JobId', 'ArrayJobId', 'ArrayTaskId', 'JobState'].map(getField);
  if (!/^\d{1,10}$/.test(arrayId ?? jobId) || state === undefined) return undefined;
  const user = getField('UserId')?.replace(/.*/, stripNumericId);
  const reason = fields.get('Reason')?.replaceAll('_', ' ');
  const tres = getField('AllocTRES') ?? getField('ReqTRES') ?? getField('TRES');
  const name = getField('JobName') ?? '';
  return {
    id: arrayId && tasks ? `${arrayId}_${/^\d+$/.test(tasks) ? tasks : `[${tasks}]`}` : jobId,
    state,
    user,
    partition: getField('Partition'),
    reason,
    account: getField('Account'),
    qos: getField('QOS'),
    tres: tres === undefined ? undefined : catchBadValue(() => parseTres(tres)),
    expectedStart: state === 'PENDING' ? getField('StartTime') : undefined,
    record: { name, user: user ?? '', state, reason: reason ?? 'None', fields, unreadFields: [], allocations: [] },
    depth: lines[0].depth,
  };
}

/** A record extends to the start of the next, since blank lines are often added or lost. */
export function findScontrolJobs(lines: readonly MailLine[]): PastedJob[] {
  const records: { isJob: boolean; lines: MailLine[] }[] = [];
  // Text whose line breaks were lost has several records in one line.
  const splitLines = lines.flatMap((line) => line.text.split(/(?<=\s)(?=JobId=)/).map((text) => ({ ...line, text })));
  for (const line of splitLines) {
    const key = RECORD_START.exec(line.text)?.[1];
    if (key !== undefined) records.push({ isJob: key === 'JobId', lines: [] });
    if (line.text !== '') records.at(-1)?.lines.push(line);
  }
  return records.flatMap(({ isJob, lines: recordLines }) => (isJob && parseRecord(recordLines)) || []);
}
