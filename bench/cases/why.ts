// `why`, `check` and `idle`, on the bundled cluster and on a large one with a long queue.
import type { BenchmarkCase } from '../benchmark-case.ts';
import { createQueueSnapshot } from '../snapshots.ts';
import { createBacklogWorkload, writeJobScript } from '../workloads.ts';
import { createLiveCase } from './real-clusters.ts';

/** 1,000 nodes, and over 10,000 jobs pending after an hour. */
const writeBacklog = createBacklogWorkload('backlog', { nodes: 1000, jobs: 13_000 });

function createBacklogCase(
  name: string,
  command: string,
  getArgs: (directory: string) => readonly string[],
): BenchmarkCase {
  return {
    name,
    prepareArgs: (directory) => [command, writeBacklog(directory), ...getArgs(directory), '--at', '1h'],
    maxSec: 2,
  };
}

/** For a job that was submitted two thirds of the way through the queue. */
function createSnapshotCase(
  name: string,
  size: { nodes: number; pendingCount: number },
  maxSec: number,
): BenchmarkCase {
  const writeSnapshot = createQueueSnapshot(name, size);
  const id = String((2 * size.pendingCount) / 3);
  return { name, prepareArgs: (directory) => ['why', writeSnapshot(directory), id], maxSec };
}

export const WHY_CASES: readonly BenchmarkCase[] = [
  { name: 'why-cfca', prepareArgs: () => ['why', 'cfca/example-1', '3', '--at', '20m'], maxSec: 0.3 },
  { name: 'why-cfca-wait', prepareArgs: () => ['why', 'cfca/backfill', '4'], maxSec: 0.3 },
  {
    name: 'check-cfca',
    prepareArgs: (directory) => ['check', 'cfca/backfill', writeJobScript(directory), '--at', '20m'],
    maxSec: 0.3,
  },
  createBacklogCase('why-10k-front', 'why', () => ['3000']),
  createBacklogCase('why-10k-back', 'why', () => ['12900']),
  createBacklogCase('why-10k-all', 'why', () => []),
  createBacklogCase('check-10k', 'check', (directory) => [writeJobScript(directory), '--user', 'u7']),
  createBacklogCase('idle-10k', 'idle', () => []),
  createSnapshotCase('why-6k', { nodes: 1200, pendingCount: 6000 }, 3),
  createSnapshotCase('why-51k', { nodes: 10_200, pendingCount: 51_000 }, 15),
  createLiveCase('why-live-10k', 'why', '1009999'),
];
