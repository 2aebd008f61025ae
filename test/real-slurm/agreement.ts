import { spawnSync } from 'node:child_process';
import { isDeepStrictEqual } from 'node:util';
import type { JobRecord, Recording } from './recording.ts';

export const ASPECTS = {
  schedule: ['state', 'submit', 'start', 'end', 'partition', 'restarts', 'errors'],
  placement: ['nodes', 'gpus', 'tres', 'backfilled'],
  reasons: ['reasons'],
} as const;
export type Aspect = keyof typeof ASPECTS;

export interface Difference {
  id: string;
  aspect: Aspect;
  /** The second at which it shows. */
  at: number;
  text: string;
}

/** The built command, as a user runs it. */
export const SLURMSIM = process.env.SLURMSIM ?? 'dist/slurmsim.cjs';

function runSimulator(file: string, until: number, ...options: string[]): JobRecord[] {
  const args = [SLURMSIM, 'run', file, '--until', `${until}s`, '--format', 'json', ...options];
  const { status, stdout, stderr, error } = spawnSync(process.execPath, args, {
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
    timeout: 60_000,
  });
  if (status !== 0) throw new Error(`slurmsim failed on ${file}: ${error ?? stderr.trim()}`);
  return JSON.parse(stdout).jobs;
}

function describeDifference(
  key: keyof JobRecord,
  real: JobRecord,
  ours: JobRecord,
  until: number,
): Pick<Difference, 'at' | 'text'> {
  const formatValues = (a: unknown, b: unknown): string =>
    `job ${real.id} ${key}: Slurm ${JSON.stringify(a)}, slurmsim ${JSON.stringify(b)}`;
  const getEarlier = (a = until, b = until): number => Math.min(a, b);
  if (real.errors || ours.errors) return { at: real.submit, text: formatValues(real[key], ours[key]) };
  if (key === 'reasons') {
    const [a = [], b = []] = [real.reasons, ours.reasons];
    let commonLength = 0;
    while (commonLength < a.length && isDeepStrictEqual(a[commonLength], b[commonLength])) commonLength++;
    return {
      at: getEarlier(a[commonLength]?.[0], b[commonLength]?.[0]),
      text: formatValues(a.slice(0, commonLength + 1).slice(-2), b.slice(0, commonLength + 1).slice(-2)),
    };
  }
  // Only the last run is recorded, so a requeue that the other side lacks shows first in the Reasons.
  if (real.restarts !== ours.restarts) return { at: until, text: formatValues(real[key], ours[key]) };
  const time = key === 'end' || key === 'state' ? 'end' : 'start';
  return { at: getEarlier(real[time], ours[time]), text: formatValues(real[key], ours[key]) };
}

function* compareJobs(recording: Recording, simulated: JobRecord[], aspects: Aspect[]): Generator<Difference> {
  const unmatched = new Map(simulated.map((job) => [job.id, job]));
  for (const real of recording.jobs) {
    const ours = unmatched.get(real.id) ?? { id: real.id, state: 'MISSING', submit: real.submit };
    unmatched.delete(real.id);
    for (const aspect of aspects) {
      const keys = ASPECTS[aspect].filter((key) => !isDeepStrictEqual(real[key], ours[key]));
      for (const key of keys) yield { id: real.id, aspect, ...describeDifference(key, real, ours, recording.until) };
    }
  }
  for (const { id, submit } of unmatched.values())
    yield { id, aspect: 'schedule', at: submit, text: `job ${id}: Slurm has no such job` };
}

/** The differences from `recording`, earliest first. slurmsim skips more work without --reasons, so both modes are run. */
export function findDifferences(file: string, recording: Recording): Difference[] {
  const explained = [
    ...compareJobs(recording, runSimulator(file, recording.until, '--reasons'), ['schedule', 'placement', 'reasons']),
  ];
  const plain = [...compareJobs(recording, runSimulator(file, recording.until), ['schedule', 'placement'])];
  const onlyPlain = plain.filter(({ text }) => !explained.some((other) => other.text === text));
  const marked = onlyPlain.map((difference) => ({ ...difference, text: `${difference.text} (without --reasons)` }));
  return [...explained, ...marked].sort((a, b) => a.at - b.at);
}
