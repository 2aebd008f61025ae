// A worker thread of a study: runs each requested task, and posts the results in order.
import { parentPort, workerData } from 'node:worker_threads';
import type { Scenario } from '../../model/scenario.ts';
import type { Design } from '../../study/design.ts';
import { createSeedRunner, type SeedRunner } from '../../study/seed-runner.ts';

export interface WorkerRequest {
  /** Absent if it is that of the previous request. */
  readonly scenario?: Scenario;
  readonly seed: number;
}

export function serveRequests(): void {
  let runSeed: SeedRunner;
  parentPort?.on('message', ({ scenario, seed }: WorkerRequest) => {
    if (scenario) runSeed = createSeedRunner(scenario, workerData as Design);
    parentPort?.postMessage(runSeed(seed));
  });
}
