// Finds the jobs and the Reasons in the text of a ticket.

import { checkSize } from '../size-limits.ts';
import { readMailLines } from './mail-text.ts';
import type { PastedJob } from './pasted-job.ts';
import { findScontrolJobs } from './pasted-scontrol.ts';
import { findSqueueJobs } from './pasted-squeue.ts';

export interface Ticket {
  readonly jobs: readonly PastedJob[];
  /** The words that may be Reasons, wherever they stand. */
  readonly reasonTokens: readonly string[];
  /** A job id that a sentence names. */
  readonly mentionedId?: string;
}

/** The latest message has the job's state. scontrol has names in full, where squeue may truncate them. */
function mergeJobs(versions: readonly PastedJob[]): PastedJob {
  const sorted = versions.toSorted((a, b) => b.depth - a.depth);
  const dropUnset = (job: object): object =>
    Object.fromEntries(Object.entries(job).filter(([, value]) => value !== undefined));
  const { user, partition, account, qos } = sorted.findLast(({ record }) => record !== undefined) ?? {};
  const { reason, expectedStart } = sorted.at(-1) as PastedJob;
  const merged: PastedJob = Object.assign({}, ...sorted.map(dropUnset), dropUnset({ user, partition, account, qos }));
  return merged.state === 'PENDING' ? merged : { ...merged, reason, expectedStart };
}

export function parseTicket(text: string): Ticket {
  checkSize('ticketLength', text.length);
  const lines = readMailLines(text);
  const plainText = lines.map((line) => line.text).join(' ');
  // The pending tasks of an array are one record, whose list of tasks changes.
  const versionsById = Map.groupBy(
    [...findSqueueJobs(lines), ...findScontrolJobs(lines)],
    ({ id }) => id.split('[')[0],
  );
  // `Priority` and `Resources` are also ordinary words, so a single word counts only where it is marked as a Reason.
  const reasonPattern =
    /(?<=\(|\b[Rr]eason\b[^.!?\w]{0,4}(?:is |was |says )?["']?)[A-Z]\w+|\b[A-Z][A-Za-z]+[A-Z][a-z]*\b(?!=)/g;
  return {
    jobs: Array.from(versionsById.values(), mergeJobs),
    reasonTokens: [...new Set(plainText.match(reasonPattern))],
    mentionedId: /\bjob(?:[ _-]?id| number)?[ :=#]{1,4}([1-9]\d{0,9}(?:_\d{1,7})?)\b/i.exec(plainText)?.[1],
  };
}
