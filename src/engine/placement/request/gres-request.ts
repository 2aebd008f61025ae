// The GRES options of a request: their consistency checks, and the node, task and CPU counts that they imply.

import type { GresCount } from '../../../model/cluster.ts';
import type { OptionAmount, RejectionCause } from '../../../model/rejection.ts';
import type { Resources } from '../../../model/request.ts';
import { GPU } from '../nodes/node-kind.ts';

/** A job's request for one GRES, or for one type of it. A count of 0 is unset. */
export interface GresRequest {
  readonly name: string;
  readonly type: string | undefined;
  perNode: number;
  perTask: number;
  /** Over all nodes, from `--gpus` or from `perTask`. */
  total: number;
}

/** The size of a job; undefined where it is not yet determined. */
export interface JobSize {
  minNodes: number | undefined;
  maxNodes: number | undefined;
  tasks: number | undefined;
  tasksPerNode: number | undefined;
  cpusPerTask: number | undefined;
  cpus: number;
}

/** Options that contradict each other. `message` is Slurm's. */
export interface Contradiction {
  readonly message: string;
  readonly cause: RejectionCause;
}

type Operand = readonly [name: OptionAmount['name'], amount: number];

function toAmount([name, amount]: Operand): OptionAmount {
  return { name, amount };
}

function createExcess(message: string, amount: Operand, maximum: Operand): Contradiction {
  const values = { resource: amount[0] === 'nodes' ? 'node' : 'gres/gpu', limit: maximum[1], requested: amount[1] };
  return {
    message,
    cause: { kind: 'amount-exceeds-amount', amount: toAmount(amount), maximum: toAmount(maximum), ...values },
  };
}

function createRemainder(message: string, dividend: Operand, divisor: Operand): Contradiction {
  return {
    message,
    cause: { kind: 'amount-not-multiple', dividend: toAmount(dividend), divisor: toAmount(divisor) },
  };
}

function createQuotientMismatch(
  message: string,
  ...operands: [dividend: Operand, divisor: Operand, stated: Operand]
): Contradiction {
  const [dividend, divisor, stated] = operands.map(toAmount);
  return { message, cause: { kind: 'quotient-mismatch', dividend, divisor, stated } };
}

const INVALID_SPEC = 'Failed to validate job spec';

function collectGresRequests(resources: Resources): GresRequest[] {
  const gresRequests: GresRequest[] = [];
  const addCounts = (counts: readonly GresCount[] | undefined, field: 'total' | 'perNode' | 'perTask'): void => {
    for (const { name, type, count } of counts ?? []) {
      if (count === 0) continue;
      let gresRequest = gresRequests.find((other) => other.name === name && other.type === type);
      if (gresRequest === undefined) {
        gresRequest = { name, type, perNode: 0, perTask: 0, total: 0 };
        gresRequests.push(gresRequest);
      }
      gresRequest[field] = count;
    }
  };
  addCounts(resources.gpus, 'total');
  addCounts(resources.gpusPerNode, 'perNode');
  addCounts(resources.gres, 'perNode');
  addCounts(resources.gpusPerTask, 'perTask');
  return gresRequests;
}

/** The minimum total for a job of this size. */
function countMinGres({ total, perNode, perTask }: GresRequest, { minNodes, tasks }: JobSize): number {
  return Math.max(total, perNode * (minNodes ?? 1), perTask * (tasks ?? 1));
}

function resolveNodeCount({ total, perNode }: GresRequest, size: JobSize): Contradiction | undefined {
  if (total === 0 || perNode === 0) return undefined;
  if (total % perNode !== 0)
    return createRemainder(
      `${INVALID_SPEC}, --gpus is not multiple of --gres=gpu/--gpus-per-node`,
      ['gpus', total],
      ['gpusPerNode', perNode],
    );
  const nodeCount = total / perNode;
  if (nodeCount < (size.minNodes ?? 0) || nodeCount > (size.maxNodes ?? nodeCount)) {
    const [min, max] = [size.minNodes, size.maxNodes].map((bound) => bound ?? 2 ** 32 - 2);
    const range = `min_nodes (${min}) and max_nodes (${max})`;
    const message = `${INVALID_SPEC}. Based on --gpu and --gres=gpu/--gpus-per-node required nodes (${nodeCount}) doesn't fall between ${range} boundaries.`;
    const stated = nodeCount < (size.minNodes ?? 0) ? min : max;
    return createQuotientMismatch(message, ['gpus', total], ['gpusPerNode', perNode], ['nodes', stated]);
  }
  size.minNodes = nodeCount;
  size.maxNodes = nodeCount;
  return undefined;
}

function resolveTaskCount(
  gresRequest: GresRequest,
  size: JobSize,
  { gpusPerTask }: Resources,
): Contradiction | undefined {
  const { total, perNode, perTask } = gresRequest;
  if (perTask === 0) return undefined;
  if (total > 0) {
    if (total % perTask !== 0)
      return createRemainder(
        `${INVALID_SPEC}, --gpus not multiple of --gpus-per-task`,
        ['gpus', total],
        ['gpusPerTask', perTask],
      );
    size.tasks ??= total / perTask;
    if (size.tasks !== total / perTask) {
      const message = `${INVALID_SPEC}. Based on --gpus and --gpus-per-task number of requested tasks differ from -n/--ntasks.`;
      return createQuotientMismatch(message, ['gpus', total], ['gpusPerTask', perTask], ['tasks', size.tasks]);
    }
  }
  if (size.tasks === undefined) {
    const message = `${INVALID_SPEC}. --gpus-per-task or --tres-per-task used without either --gpus or -n/--ntasks is not allowed.`;
    return { message, cause: { kind: 'missing-count', options: { gpusPerTask }, missing: 'tasks' } };
  }
  gresRequest.total = size.tasks * perTask;
  if (perNode === 0) return undefined;
  if (perNode % perTask !== 0) {
    const message = `${INVALID_SPEC}, --gres=gpu/--gpus-per-node not multiple of --gpus-per-task.`;
    return createRemainder(message, ['gpusPerNode', perNode], ['gpusPerTask', perTask]);
  }
  size.tasksPerNode ??= perNode / perTask;
  if (size.tasksPerNode === perNode / perTask) return undefined;
  const message = `${INVALID_SPEC}. Based on --gres=gpu/--gpus-per-node and --gpus-per-task requested number of tasks per node differ from --ntasks-per-node.`;
  return createQuotientMismatch(
    message,
    ['gpusPerNode', perNode],
    ['gpusPerTask', perTask],
    ['tasksPerNode', size.tasksPerNode],
  );
}

function resolveGresRequest(gresRequest: GresRequest, size: JobSize, resources: Resources): Contradiction | undefined {
  const { tasksPerGpu, cpusPerGpu } = resources;
  const { total, perNode, perTask } = gresRequest;
  if (total > 0 && Math.max(perNode, perTask) > total) {
    const message = 'Failed to ensure --gpus >= --gres=gpu/--gpus-per-node >= --gpus-per-socket';
    return createExcess(message, perNode > total ? ['gpusPerNode', perNode] : ['gpusPerTask', perTask], [
      'gpus',
      total,
    ]);
  }
  if (perNode > 0 && perTask > perNode)
    return createExcess(
      'Failed to ensure --gpus >= --gpus-per-task',
      ['gpusPerTask', perTask],
      ['gpusPerNode', perNode],
    );
  const nodeContradiction = resolveNodeCount(gresRequest, size);
  if (nodeContradiction !== undefined) return nodeContradiction;
  if (tasksPerGpu && size.tasks && size.tasks % tasksPerGpu !== 0) {
    const message = `${INVALID_SPEC}, -n/--ntasks has to be a multiple of --ntasks-per-${gresRequest.name}.`;
    return createRemainder(message, ['tasks', size.tasks], ['tasksPerGpu', tasksPerGpu]);
  }
  const taskContradiction = resolveTaskCount(gresRequest, size, resources);
  if (taskContradiction !== undefined) return taskContradiction;
  // Slurm applies `--cpus-per-gpu` to a typed request only after this point.
  if (cpusPerGpu && gresRequest.perTask > 0 && gresRequest.type === undefined)
    size.cpusPerTask ??= cpusPerGpu * gresRequest.perTask;
  if (gresRequest.total === 0) return undefined;
  if (size.minNodes !== undefined && gresRequest.total < size.minNodes)
    return createExcess(`${INVALID_SPEC}, --gpus < -N`, ['nodes', size.minNodes], ['gpus', gresRequest.total]);
  if (size.maxNodes !== undefined) size.maxNodes = Math.min(size.maxNodes, gresRequest.total);
  return undefined;
}

/**
 * Lists the requested GRES, and updates `size` with the counts that they imply. sbatch does this, and slurmctld repeats
 * it.
 */
export function resolveGresRequests(resources: Resources, size: JobSize): GresRequest[] | Contradiction {
  const { tasksPerGpu, cpusPerGpu, memoryPerGpu, gpusPerTask } = resources;
  const gresRequests = collectGresRequests(resources);
  if ((gpusPerTask || tasksPerGpu) && size.minNodes !== undefined && size.minNodes === size.maxNodes) {
    const tasksPerNode = tasksPerGpu ?? size.tasksPerNode ?? (size.cpusPerTask === undefined ? 1 : undefined);
    if (tasksPerNode !== undefined) size.tasks ??= size.minNodes * tasksPerNode;
  }
  let gpuCount = gresRequests.reduce(
    (sum, gresRequest) => sum + (gresRequest.name === GPU ? countMinGres(gresRequest, size) : 0),
    0,
  );
  if (tasksPerGpu) {
    if (gpuCount > 0) size.tasks = gpuCount * tasksPerGpu;
    else if (size.tasks === undefined) {
      const requirement = 'needs either a GRES GPU specification or a node/ntask specification';
      return {
        message: `gres_job_state_validate: --ntasks-per-tres ${requirement}`,
        cause: { kind: 'missing-count', options: { tasksPerGpu }, missing: 'gpus' },
      };
    } else {
      gpuCount = Math.floor(size.tasks / tasksPerGpu);
      if (gpuCount > 0) gresRequests.push({ name: GPU, type: undefined, perNode: 0, perTask: 0, total: gpuCount });
    }
  }
  if (gpuCount === 0 && (memoryPerGpu || cpusPerGpu)) {
    const option = memoryPerGpu ? `mem_per_tres=gres/gpu:${memoryPerGpu}` : `cpus_per_tres=gres/gpu:${cpusPerGpu}`;
    const options = memoryPerGpu ? { memoryPerGpu } : { cpusPerGpu };
    return {
      message: `Requested ${option} but did not request any GPU.`,
      cause: { kind: 'missing-count', options, missing: 'gpus' },
    };
  }
  for (const gresRequest of gresRequests) {
    const contradiction = resolveGresRequest(gresRequest, size, resources);
    if (contradiction !== undefined) return contradiction;
  }
  size.cpus = Math.max(size.cpus, gpuCount * (cpusPerGpu ?? 0));
  return gresRequests;
}
