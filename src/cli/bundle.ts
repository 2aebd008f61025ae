// The running program, which is either a script that Node runs or a single executable.
import { readFileSync, realpathSync } from 'node:fs';
import { getAsset, isSea } from 'node:sea';
import { Worker, type WorkerOptions } from 'node:worker_threads';

/** The key under which scripts/executable.js stores the script. */
const SCRIPT_ASSET = 'slurmsim.cjs';

/** The arguments that start this program. */
export function getProgramArgs(): string[] {
  return isSea() ? [process.execPath] : [process.execPath, realpathSync(process.argv[1])];
}

/** The script that contains all of slurmsim. */
export function readBundle(): string {
  return isSea() ? getAsset(SCRIPT_ASSET, 'utf8') : readFileSync(process.argv[1], 'utf8');
}

/** Starts this program on another thread. */
export function createWorker(options: WorkerOptions): Worker {
  return isSea()
    ? new Worker(readBundle(), { ...options, eval: true })
    : new Worker(realpathSync(process.argv[1]), options);
}
