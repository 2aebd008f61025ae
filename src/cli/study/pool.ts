// Runs a study's tasks on worker threads. A result depends only on its policy and seed, so threads do not change it.

import { availableParallelism } from 'node:os';
import type { Worker } from 'node:worker_threads';
import type { Study, StudyTask } from '../../api/study.ts';
import type { SeedResult } from '../../study/measure.ts';
import { createWorker } from '../bundle.ts';
import { startProgress } from '../progress.ts';
import type { WorkerRequest } from './worker.ts';
import { WORKER_FLAG } from './worker-flag.ts';

type ResultListener = (task: StudyTask, result: SeedResult) => void;

/** A worker has its next task queued while the previous result is in transit. */
const TASKS_PER_WORKER = 2;

/** Records each result in `study`. `tasks` in order of policy need the fewest scenario transfers. */
export async function runStudyTasks(
  study: Study,
  tasks: readonly StudyTask[],
  threads = availableParallelism(),
  onResult?: ResultListener,
): Promise<void> {
  const progress = startProgress('runs');
  let doneCount = 0;
  const listener: ResultListener = (task, result) => {
    onResult?.(task, result);
    progress.update(++doneCount, tasks.length);
  };
  const threadCount = Math.min(threads, tasks.length);
  try {
    if (threadCount > 1) await runOnThreads(study, tasks, threadCount, listener);
    else study.runTasks(tasks, listener);
  } finally {
    progress.stop();
  }
}

async function runOnThreads(
  study: Study,
  tasks: readonly StudyTask[],
  threadCount: number,
  onResult: ResultListener,
): Promise<void> {
  // Most objects of a run are then collected in the young generation, without being copied.
  const resourceLimits = { maxYoungGenerationSizeMb: 96 };
  const options = { argv: [WORKER_FLAG], workerData: study.design, resourceLimits };
  const workers = Array.from({ length: threadCount }, () => createWorker(options));
  let nextIndex = 0;
  const driveWorker = (worker: Worker): Promise<void> =>
    new Promise((resolve, reject) => {
      const sentTasks: StudyTask[] = [];
      let loadedPolicyIndex: number | undefined;
      const sendTasks = (): void => {
        // The last tasks are not queued, since an idle worker could run them sooner.
        while (
          nextIndex < tasks.length &&
          sentTasks.length < (tasks.length - nextIndex > TASKS_PER_WORKER * threadCount ? TASKS_PER_WORKER : 1)
        ) {
          const task = tasks[nextIndex++];
          const request: WorkerRequest = {
            seed: task.seed,
            scenario: task.policyIndex === loadedPolicyIndex ? undefined : study.getScenario(task.policyIndex),
          };
          worker.postMessage(request);
          loadedPolicyIndex = task.policyIndex;
          sentTasks.push(task);
        }
        if (sentTasks.length === 0) resolve();
      };
      worker.on('error', reject).on('message', (result: SeedResult) => {
        const task = sentTasks.shift() as StudyTask;
        study.record(task, result);
        onResult(task, result);
        sendTasks();
      });
      sendTasks();
    });
  try {
    await Promise.all(workers.map(driveWorker));
  } finally {
    for (const worker of workers) void worker.terminate();
  }
}
