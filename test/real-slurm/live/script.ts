// The batch script that `check` is given.
import type { SeededRandom } from '../generator/seeded-random.ts';
import type { Job } from '../scenario.ts';
import { getArrayId, type QueuedJob } from './stop-record.ts';

/** The long names of the short options that the generator uses. */
const LONG_OPTIONS: Record<string, string> = {
  '-A': '--account',
  '-C': '--constraint',
  '-H': '--hold',
  '-J': '--job-name',
  '-L': '--licenses',
  '-N': '--nodes',
  '-a': '--array',
  '-c': '--cpus-per-task',
  '-d': '--dependency',
  '-n': '--ntasks',
  '-p': '--partition',
  '-q': '--qos',
  '-t': '--time',
  '-w': '--nodelist',
  '-x': '--exclude',
};

/** Returns the options of one of `spareJobs`, each with its value. Dependencies refer to `queuedJobs`. */
export function generateOptions(
  random: SeededRandom,
  user: string,
  spareJobs: Job[],
  queuedJobs: QueuedJob[],
): string[] {
  const ownJobs = spareJobs.filter((job) => job.user === user);
  const { sbatch } = random.pick(ownJobs.length ? ownJobs : spareJobs);
  const pickJobId = (id: string): string => (queuedJobs.length ? getArrayId(random.pick(queuedJobs).id) : id);
  return sbatch.replace(/-d after\S+/, (dependency) => dependency.replace(/(?<=:)\d+/g, pickJobId)).split(/ (?=-)/);
}

/** Removes the options that a fix's `summary` tells the user to remove. */
export function removeOptions(options: string[], summary: string): string[] {
  const removedNames: string[] = /^First remove (.*?) from the script/.exec(summary)?.[1].match(/--[\w-]+/g) ?? [];
  return options.filter((option) => {
    const [name] = option.split(/[ =]/);
    return !removedNames.includes(LONG_OPTIONS[name] ?? name);
  });
}

export const formatScript = (options: string[]): string[] => [
  '#!/bin/sh',
  ...[...options, '-o /dev/null'].map((option) => `#SBATCH ${option}`),
  '. /rig/job.sh',
];
