// Slurm erases a job's default memory if DefMemPerGPU applies to it, but reads DefMemPerGPU as the job's previous trial
// placement left it. After a trial in a partition that sets it, the job needs all of a node's memory in one that does
// not (recording: request-gpu-memory-in-other-partition).

import type { PartitionRequest } from '../config/partition-request.ts';
import { hasMemoryOption } from '../placement/request/memory-rules.ts';
import { type SelectionRequest, WHOLE_NODE } from '../placement/request/selection-request.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';
import type { QueueEntry } from './queue-entry.ts';

const wholeMemoryRequests = new WeakMap<PartitionRequest, PartitionRequest>();

function usesGpuMemory({ selection }: PartitionRequest): boolean {
  return selection.memoryPerGpu > 0;
}

/** Whether the request is for GPUs, and takes its memory from DefMemPerCPU or DefMemPerNode. */
function usesPlainDefault({ selection }: PartitionRequest): boolean {
  return selection.memoryPerGpu === 0 && selection.gres[0]?.isGpu === true && !hasMemoryOption(selection.details);
}

/** Whether DefMemPerGPU applies to the job in one partition, or did before a move, and not in another. */
export function hasMixedGpuMemory({ partitionRequests, lastTrialUsedGpuMemory }: Job): boolean {
  return (lastTrialUsedGpuMemory || partitionRequests.some(usesGpuMemory)) && partitionRequests.some(usesPlainDefault);
}

/** To be called for every trial placement. */
export function recordGpuMemory(state: State, job: Job, request: PartitionRequest): void {
  if (job.lastTrialUsedGpuMemory !== usesGpuMemory(request))
    state.modifySchedulingFields(job).lastTrialUsedGpuMemory = usesGpuMemory(request);
}

function requestWholeMemory(selection: SelectionRequest): SelectionRequest {
  const { backfillVariant, firstBackfillVariant } = selection;
  return {
    ...selection,
    memory: WHOLE_NODE,
    backfillVariant: backfillVariant && requestWholeMemory(backfillVariant),
    firstBackfillVariant: firstBackfillVariant && requestWholeMemory(firstBackfillVariant),
  };
}

/** The entry as its next trial placement sees it. */
export function applyStaleGpuMemory<Entry extends QueueEntry>(entry: Entry): Entry {
  const { job, partitionRequest } = entry;
  if (!job.lastTrialUsedGpuMemory || !usesPlainDefault(partitionRequest)) return entry;
  return entry.withRequest(
    wholeMemoryRequests.getOrInsertComputed(partitionRequest, () => ({
      ...partitionRequest,
      selection: requestWholeMemory(partitionRequest.selection),
    })),
  );
}
