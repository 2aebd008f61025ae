// Tasks leave an array's record one at a time: when they start, or when a command or a dependency applies to one.

import type { Job } from '../state/job.ts';
import type { JobSubmission } from '../state/job-submission.ts';
import type { State } from '../state/state.ts';

/** Splits off the task at `taskIndex`, by default the first. The last task is the array's record itself. */
export function splitTask(state: State, array: Job, taskIndex?: number): Job {
  const indices = array.unsplitTaskIndices as readonly number[];
  const firstIndex = indices[array.unsplitOffset];
  if (array.taskCount === 1) {
    convertToTask(state, array);
    return array;
  }
  const task = array.copy();
  task.taskIndex = taskIndex ?? firstIndex;
  task.unsplitTaskIndices = undefined;
  if (task.taskIndex === firstIndex) state.modifySchedulingFields(array).unsplitOffset++;
  else state.modifyJob(array).unsplitTaskIndices = indices.filter((index) => index !== taskIndex);
  if (array.taskCount === 1 && !state.cluster.behaviours.lastTaskStaysUnsplit) convertToTask(state, array);
  // The task keeps the array's position in the job list, and the array keeps its id (recording: queue-accrue-arrays).
  task.slurmJobId = state.nextJobId++;
  state.setListOrder(array, task.slurmJobId);
  state.modifySchedulingFields(array).lastPreemptionTime = undefined;
  state.addJob(task);
  return task;
}

function convertToTask(state: State, array: Job): void {
  const taskIndex = array.taskIndices[0];
  const fields = state.modifyJob(array);
  fields.taskIndex = taskIndex;
  fields.unsplitTaskIndices = undefined;
}

/** Whether `job` is the record that its array was submitted as, which has the lowest id. */
export function isArrayMetaRecord({ submission, slurmJobId }: Job): boolean {
  return submission.members.every((member) => member.slurmJobId >= slurmJobId);
}

/** Whether the job's array has as many running tasks as ArrayTaskThrottle allows. */
export function isThrottled({ submission }: Job): boolean {
  return submission.runningCount >= submission.maxRunningCount;
}

/** The index of the task with id `taskId` in its array, or -1. */
export function findTaskIndex(submission: JobSubmission, taskId: number): number {
  const taskIds = submission.spec.request.array?.tasks ?? [];
  const offset = taskId - taskIds[0];
  return taskIds[offset] === taskId ? offset : taskIds.indexOf(taskId);
}
