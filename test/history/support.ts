// Builds small job logs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from '../../src/index.ts';

/** Reads what real Slurm recorded of five jobs, a preemption and a drain. */
export const readRecorded = (name) => readFileSync(join(import.meta.dirname, name), 'utf8');

const CLUSTER = `start: 2025-01-01T00:00
config: {SelectTypeParameters: CR_Core}
nodes: {"g[1-2]": {CPUs: 8, Gres: "gpu:2"}}
partitions: {gpu: {Nodes: "g[1-2]", Default: YES}}
trace: sacct.txt
`;

export const formatMinute = (minute) => new Date(Date.UTC(2025, 0, 1, 0, minute)).toISOString().slice(0, 19);

/** Times are in minutes. A job without `start` did not start, and one without `end` is still pending or running. */
function formatRow(job, index) {
  const { id = index + 1, user = 'ann', submit = 0, eligible = submit, start, end, gpus = 1, node = 'g1' } = job;
  const { timeLimit = 120, reason = '', submitLine = '' } = job;
  const state = start === undefined ? (end === undefined ? 'PENDING' : 'CANCELLED') : 'COMPLETED';
  const times = [submit, eligible, start, end].map((minute) =>
    minute === undefined ? 'Unknown' : formatMinute(minute),
  );
  const tres = `cpu=1,gres/gpu=${gpus},node=1`;
  const nodeList = start === undefined ? 'None assigned' : node;
  return [id, user, ...times, state, timeLimit, tres, nodeList, submitLine, reason];
}

/** Two nodes with two GPUs each. The log has a Reason column only if a job has a `reason`. */
export function loadLog(jobs, { set = [], events = [] } = {}) {
  const headings = 'JobID User Submit Eligible Start End State TimelimitRaw ReqTRES NodeList SubmitLine Reason'.split(
    ' ',
  );
  const columnCount = headings.length - Number(jobs.every(({ reason }) => reason === undefined));
  const sacct = [headings, ...jobs.map(formatRow)]
    .map((cells) => `${cells.slice(0, columnCount).join('|')}\n`)
    .join('');
  return parse(`${CLUSTER}events: ${JSON.stringify(events)}`, { set, read: () => sacct });
}

/** Ann's jobs run two at a time, although four GPUs exist. Each pair uses the node that the last one left idle. */
export const LIMITED_JOBS = Array.from({ length: 8 }, (_, index) => {
  const round = Math.floor(index / 2);
  return { start: 60 * round, end: 60 * (round + 1), node: `g${1 + (round % 2)}` };
});

export const GPU_LIMIT = 'qos.normal.MaxTRESPerUser=gres/gpu=2';

export function getMinutesByCause({ causes, unexplainedWaitSec }) {
  const entries = causes.map(({ kind, setting, waitSec }) => [setting ?? kind, waitSec / 60]);
  return { ...Object.fromEntries(entries), ...(unexplainedWaitSec > 0 && { unexplained: unexplainedWaitSec / 60 }) };
}
