import { TresTable } from '../../../src/engine/common/tres-table.ts';
import { NodeSelector } from '../../../src/engine/placement/node-selector.ts';
import { Hardware } from '../../../src/engine/placement/nodes/hardware.ts';
import { NodeUsage } from '../../../src/engine/placement/nodes/node-usage.ts';
import { createJobDetails } from '../../../src/engine/placement/request/job-details.ts';
import { createSelectionOptions } from '../../../src/engine/placement/request/selection-options.ts';
import { createSelectionRequest } from '../../../src/engine/placement/request/selection-request.ts';
import { loadText } from '../../support/load.ts';

export const NODE = { CPUs: 16, Sockets: 2, CoresPerSocket: 8, RealMemory: 64000, Gres: 'gpu:a100:4' };

export function createOptions(user = 1) {
  return createSelectionOptions({ user });
}

/** A cluster with one partition of all nodes. Its functions take a job as sbatch arguments. */
export function createTestCluster({ nodes = { 'n[1-4]': NODE }, partition = {}, config = {}, ...sections } = {}) {
  const document = {
    config: { DefMemPerCPU: 1000, ...config },
    nodes,
    partitions: { all: { Nodes: Object.keys(nodes).join(), Default: 'YES', ...partition } },
    ...sections,
  };
  const setup = loadText(JSON.stringify(document));
  const hardware = new Hardware(setup, new TresTable(setup));
  const usage = new NodeUsage(hardware);
  const selector = new NodeSelector(hardware);
  const [allNodes] = hardware.partitionNodes;

  const getDetails = (sbatch) => {
    const { jobs } = loadText(JSON.stringify({ ...document, jobs: [{ at: 0, user: 'ann', runtime: '1m', sbatch }] }));
    return createJobDetails(jobs[0].request.resources, hardware);
  };
  const getRequest = (sbatch) => createSelectionRequest(getDetails(sbatch), { partition: 0 }, hardware);
  const allocate = (sbatch, options = createOptions()) =>
    selector.selectNodes(getRequest(sbatch), usage, allNodes, options)?.allocate();

  /** Returns `node:CPUs` or `node:CPUs:GPUs` for each allocated node, or `pending`. */
  const startJob = (sbatch, options?) => {
    const allocation = allocate(sbatch, options);
    if (allocation === undefined) return 'pending';
    usage.allocate(allocation);
    return allocation.shares
      .map(({ node, cpus, gpus }) => [setup.nodes[node].name, cpus, ...(gpus.length ? [gpus] : [])].join(':'))
      .join(' ');
  };
  return { hardware, usage, selector, allNodes, getDetails, getRequest, allocate, startJob };
}
