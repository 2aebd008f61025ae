// Finds lines of squeue in the text of a ticket: under a header in any format, or without one in a standard format.

import { catchBadValue } from '../../util/bad-value.ts';
import { dropPlaceholder } from '../files/scontrol-records.ts';
import { parseTres } from '../tres.ts';
import type { MailLine } from './mail-text.ts';
import type { PastedJob } from './pasted-job.ts';

interface Token {
  readonly text: string;
  readonly lineIndex: number;
  readonly depth: number;
}

/** squeue may truncate the list of an array's tasks. */
const JOB_ID = /^[1-9]\d{0,9}(?:_\d{1,7}|_\[[\d,:%.-]*\]?|\+\d+)?$/;
/** TIME, or the START_TIME of `squeue --start`. */
const TIME = /^(?:(?:\d+-)?\d+(?::\d\d){1,2}|N\/A|INVALID|\d{4}-\d\d-\d\dT[\d:]+)$/;
const MAX_NAME_TOKENS = 4;
const MAX_REASON_TOKENS = 30;

// biome-ignore format: several states on each line
const STATES_BY_CODE: ReadonlyMap<string, string> = new Map(Object.entries({
  PD: 'PENDING', R: 'RUNNING', CG: 'COMPLETING', CF: 'CONFIGURING', S: 'SUSPENDED', ST: 'STOPPED', RQ: 'REQUEUED',
  RH: 'REQUEUE_HOLD', RD: 'RESV_DEL_HOLD', SE: 'SPECIAL_EXIT', CD: 'COMPLETED', CA: 'CANCELLED', F: 'FAILED',
  TO: 'TIMEOUT', NF: 'NODE_FAIL', PR: 'PREEMPTED', OOM: 'OUT_OF_MEMORY', DL: 'DEADLINE',
}));

/** `squeue -l` prints 8 characters of a state. */
function parseState(text = ''): string | undefined {
  const isMatch = (state: string): boolean => state === text || (text.length >= 8 && state.startsWith(text));
  return STATES_BY_CODE.get(text) ?? STATES_BY_CODE.values().find(isMatch);
}

/** A text in parentheses is one token, even if it is wrapped. `|` separates the cells of a table. */
function splitTokens(lines: readonly MailLine[]): Token[] {
  const parts = lines.flatMap(({ text, depth }, lineIndex) =>
    Array.from(text.matchAll(/[^\s|"]+/g), ([part]) => ({ text: part, lineIndex, depth })),
  );
  const tokens: Token[] = [];
  for (let index = 0; index < parts.length; index++) {
    const following = parts[index].text.startsWith('(') ? parts.slice(index, index + MAX_REASON_TOKENS) : [];
    let openCount = 0;
    const lastOffset = following.findIndex(({ text }) => {
      openCount += text.split('(').length - text.split(')').length;
      return openCount <= 0;
    });
    // Only a Reason is joined, and not a remark that has a pasted line in it.
    const joinedParts = /^\((?:[A-Z]|(?:job|launch|uid)$)/.test(parts[index].text)
      ? following.slice(1, lastOffset + 1)
      : [];
    tokens.push({ ...parts[index], text: [parts[index], ...joinedParts].map(({ text }) => text).join(' ') });
    index += joinedParts.length;
  }
  return tokens;
}

/** Removes the parentheses, and any punctuation of the sentence around them. */
function parseReasonCell(text: string): string {
  return text.replace(/^\((.*)\)[.,;:!?]*$|^\(/, '$1');
}

function createJob(cells: ReadonlyMap<string, string>, depth: number): PastedJob | undefined {
  const getCell = (...titles: string[]): string | undefined =>
    titles.map((title) => dropPlaceholder(cells.get(title))).find(Boolean);
  const [id = '', stateText, nodesOrReason] = [getCell('JOBID'), getCell('ST', 'STATE'), getCell('NODELIST(REASON)')];
  const reason = nodesOrReason?.startsWith('(') ? nodesOrReason : getCell('REASON');
  const state = stateText === undefined ? reason && 'PENDING' : parseState(stateText);
  if (!JOB_ID.test(id) || !state) return undefined;
  const tres = getCell('TRES_ALLOC', 'ALLOCTRES', 'REQTRES');
  return {
    id,
    state,
    user: getCell('USER'),
    partition: getCell('PARTITION'),
    reason: reason && parseReasonCell(reason),
    account: getCell('ACCOUNT'),
    qos: getCell('QOS'),
    tres: tres === undefined ? undefined : catchBadValue(() => parseTres(tres)),
    expectedStart: state === 'PENDING' ? getCell('START_TIME') : undefined,
    depth,
  };
}

/** Returns the column titles, if `tokens[index]` is the JOBID of a header. A header may be wrapped. */
function readHeader(tokens: readonly Token[], index: number): string[] | undefined {
  if (tokens[index].text.toUpperCase() !== 'JOBID') return undefined;
  const isTitle = (token: Token | undefined): boolean => /^[A-Z][A-Z_():/]+$/.test(token?.text ?? '');
  const isInLine = (token: Token | undefined): boolean =>
    token?.lineIndex === tokens[index].lineIndex && /^[A-Z]/.test(token.text);
  let [first, end] = [index, index + 1];
  while (index - first < MAX_REASON_TOKENS && isInLine(tokens[first - 1]) && isTitle(tokens[first - 1])) first--;
  while (end - index < MAX_REASON_TOKENS && (isTitle(tokens[end]) || isInLine(tokens[end]))) end++;
  return tokens.slice(first, end).map(({ text }) => text.toUpperCase());
}

/** A row begins a line. It may be wrapped, and its job name or its last column may have several tokens. */
function readRow(
  tokens: readonly Token[],
  index: number,
  titles: readonly string[],
): { job: PastedJob; length: number } | undefined {
  if (tokens[index - 1]?.lineIndex === tokens[index].lineIndex) return undefined;
  const nameIndex = titles.findIndex((title) => title === 'NAME' || title === 'JOBNAME');
  for (let extraCount = 0; extraCount < (nameIndex < 0 ? 1 : MAX_NAME_TOKENS); extraCount++) {
    const length = titles.length + extraCount;
    const row = tokens.slice(index, index + length);
    const texts = row.map(({ text }) => text).toSpliced(nameIndex, nameIndex < 0 ? 0 : extraCount);
    const job = createJob(new Map(texts.map((text, column) => [titles[column], text])), tokens[index].depth);
    // An empty cell would shift the first token of the next row into this one.
    const isAligned = tokens[index + length]?.lineIndex !== row.at(-1)?.lineIndex || titles.at(-1) === 'REASON';
    if (job !== undefined && row.length === length && isAligned) return { job, length };
  }
  return undefined;
}

/** The formats of `squeue`, `squeue -l` and `squeue --start`, if `tokens[index]` is the state of such a line. */
function readStandardLine(tokens: readonly Token[], index: number): PastedJob | undefined {
  const getText = (offset: number): string => tokens[index + offset]?.text ?? '';
  if (!TIME.test(getText(1))) return undefined;
  const nameTokenCount = [1, 2, 3, MAX_NAME_TOKENS].find((count) => JOB_ID.test(getText(-3 - count)));
  if (nameTokenCount === undefined) return undefined;
  const reason = [3, 4]
    .map(getText)
    .findLast((text) => /^\((?!null\))/.test(text) && parseState(getText(0)) !== 'RUNNING');
  const cells = {
    JOBID: getText(-3 - nameTokenCount),
    PARTITION: getText(-2 - nameTokenCount),
    USER: getText(-1),
    ST: getText(0),
    REASON: getText(3).startsWith('(') && getText(3) !== '(null)' ? getText(3) : (reason ?? ''),
    START_TIME: getText(1).includes('T') ? getText(1) : '',
  };
  return createJob(new Map(Object.entries(cells)), tokens[index].depth);
}

/** A line in an unknown format that begins with a job id, if `tokens[index]` is its state. */
function readUnknownLine(tokens: readonly Token[], index: number): PastedJob | undefined {
  const { lineIndex, text, depth } = tokens[index];
  const nearbyTokens = tokens.slice(Math.max(0, index - MAX_REASON_TOKENS), index + MAX_REASON_TOKENS);
  const texts = nearbyTokens.filter((token) => token.lineIndex === lineIndex).map((token) => token.text);
  if (!JOB_ID.test(texts[0]) || texts.length < 3) return undefined;
  return { id: texts[0], state: parseState(text) as string, tokens: texts.slice(1).map(parseReasonCell), depth };
}

export function findSqueueJobs(lines: readonly MailLine[]): PastedJob[] {
  const tokens = splitTokens(lines);
  const jobs: PastedJob[] = [];
  let titles: readonly string[] | undefined;
  for (let index = 0; index < tokens.length; index++) {
    titles = readHeader(tokens, index) ?? titles;
    const row = titles && readRow(tokens, index, titles);
    const isState = row === undefined && parseState(tokens[index].text) !== undefined;
    const job = isState ? (readStandardLine(tokens, index) ?? readUnknownLine(tokens, index)) : row?.job;
    if (job !== undefined) jobs.push(job);
    index += (row?.length ?? 1) - 1;
  }
  return jobs;
}
