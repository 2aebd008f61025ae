// A job's request for one GRES, with the partition's defaults applied and its name resolved to GRES models.
import { isSharedGres } from '../../../model/shared-gres.ts';
import { floorDivide, NO_LIMIT } from '../nodes/counts.ts';
import { GpuSet } from '../nodes/gpu-set.ts';
import type { Hardware } from '../nodes/hardware.ts';
import { GPU, matchesGres, type NodeKind } from '../nodes/node-kind.ts';
import type { GresRequest } from './gres-request.ts';
import type { JobDetails } from './job-details.ts';

/** A count of 0 is unset. */
export interface JobGres {
  readonly name: string;
  readonly type: string | undefined;
  readonly isGpu: boolean;
  /** Shards or MPS. */
  readonly isShared: boolean;
  /** The indices of the matching GRES models. */
  readonly models: readonly number[];
  /** The matching GPUs of each kind of node. For a shared GRES, those that have units of it. */
  readonly gpusByKind: readonly GpuSet[];
  /** The tracked TRES that the request counts as. */
  readonly tresIndices: readonly number[];
  readonly perNode: number;
  readonly perTask: number;
  readonly total: number;
  /** The minimum that makes a node usable. */
  readonly minPerNode: number;
  /** `--ntasks-per-gpu`. */
  readonly tasksPerGpu: number;
  /** `--cpus-per-gpu`. */
  readonly requestedCpusPerGpu: number;
  /** `--cpus-per-gpu`, or else DefCpuPerGPU. */
  readonly cpusPerGpu: number;
  /**
   * `cpusPerGpu` in Slurm's CPU totals, where it keeps the default of the partition that it tried first (recording:
   * request-gpu-defaults).
   */
  readonly cpusPerGpuInTotals: number;
  /** `--mem-per-gpu`, or else DefMemPerGPU. */
  readonly memoryPerGpu: number;
}

function getDefaultMemoryPerGpu(partition: number, { setup }: Hardware): number {
  return setup.partitions[partition].DefMemPerGPU ?? setup.config.DefMemPerGPU ?? 0;
}

/** DefCpuPerGPU, which `-c` disables. */
export function getDefaultCpusPerGpu(details: JobDetails, partition: number, { setup, isLinear }: Hardware): number {
  if (isLinear || details.cpusPerTask > 0) return 0;
  return setup.partitions[partition].DefCpuPerGPU ?? setup.config.DefCpuPerGPU ?? 0;
}

/** Shards and MPS have the type of their GPU, even if the node's `Gres` gives them none (recording: shard-basics). */
function findMatchingGpus(gres: GresRequest, { gpuModels, gpuShares }: NodeKind, { gresModels }: Hardware): GpuSet {
  const getName = (gpu: number): string =>
    gres.name !== GPU && gpuShares[gpu]?.count > 0 ? gresModels[gpuShares[gpu].model].name : GPU;
  return GpuSet.of(
    gpuModels
      .keys()
      .filter(
        (gpu) =>
          getName(gpu) === gres.name && (gres.type === undefined || gres.type === gresModels[gpuModels[gpu]].type),
      ),
  );
}

export function createJobGresList(
  details: JobDetails,
  partition: number,
  firstTriedPartition: number,
  hardware: Hardware,
): JobGres[] {
  const { gresModels, kinds, isLinear } = hardware;
  const { cpusPerGpu = 0, memoryPerGpu = 0, tasksPerGpu = 0 } = details.resources;
  const jobGresList = details.gres.map((gres): JobGres => {
    const isGpu = gres.name === GPU;
    const hasDefaults = isGpu && !isLinear;
    const models = [...gresModels.keys()].filter((model) => matchesGres(gresModels[model], gres));
    return {
      name: gres.name,
      type: gres.type,
      isGpu,
      isShared: isSharedGres(gres),
      models,
      gpusByKind: kinds.map((kind) => findMatchingGpus(gres, kind, hardware)),
      tresIndices: hardware.tres.getGresIndices(gres),
      perNode: gres.perNode,
      perTask: gres.perTask,
      total: gres.total,
      minPerNode: Math.max(gres.perNode, gres.perTask, 1),
      tasksPerGpu: tasksPerGpu,
      requestedCpusPerGpu: isGpu ? cpusPerGpu : 0,
      cpusPerGpu: hasDefaults ? cpusPerGpu || getDefaultCpusPerGpu(details, partition, hardware) : 0,
      cpusPerGpuInTotals: hasDefaults ? cpusPerGpu || getDefaultCpusPerGpu(details, firstTriedPartition, hardware) : 0,
      memoryPerGpu: hasDefaults ? memoryPerGpu || getDefaultMemoryPerGpu(partition, hardware) : 0,
    };
  });
  // Slurm matches GPUs to cores before the GRES that are only counted.
  return jobGresList.sort((a, b) => Number(usesGpus(b)) - Number(usesGpus(a)));
}

/** Whether the units of `jobGres` are GPUs or parts of GPUs, and so can have socket affinity. */
export function usesGpus({ isGpu, isShared }: JobGres): boolean {
  return isGpu || isShared;
}

export function countJobGres(jobGres: JobGres, nodeCount: number): number {
  return jobGres.total || jobGres.perNode * nodeCount;
}

/** The CPUs per unit: from `--cpus-per-gpu`, else from `--ntasks-per-gpu`, else the default. */
export function getEffectiveCpusPerGpu(jobGres: JobGres, cpusPerTask: number): number {
  return jobGres.requestedCpusPerGpu || jobGres.tasksPerGpu * cpusPerTask || jobGres.cpusPerGpu;
}

/** The total CPUs that `--cpus-per-gpu` or its default requires for a job on `nodeCount` nodes. */
export function sumGpuCpus(jobGresList: readonly JobGres[], nodeCount: number): number {
  let cpus = 0;
  for (let i = 0; i < jobGresList.length; i++)
    cpus += jobGresList[i].cpusPerGpuInTotals * countJobGres(jobGresList[i], nodeCount);
  return cpus;
}

/** The units that `taskCount` tasks use; NO_LIMIT if the count does not depend on tasks. */
export function countGresForTasks(jobGres: JobGres, taskCount: number): number {
  if (jobGres.perTask > 0) return taskCount * jobGres.perTask;
  return jobGres.tasksPerGpu > 0 ? floorDivide(taskCount, jobGres.tasksPerGpu) : NO_LIMIT;
}
