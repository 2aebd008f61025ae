// Messages for a job that would not fit a partition's nodes even if they were idle.
import type {
  CapacityBound,
  CapacityShortage,
  NodeFilter,
  NodeGrouping,
  NodeMismatch,
  SegmentFault,
} from '../../model/rejection.ts';
import { formatCount, formatList } from '../format.ts';
import { formatSettingName } from '../setting-names.ts';
import { formatQuantity, formatRequestedResources, formatResourceName } from './formatters.ts';
import type { MessageContext } from './message-context.ts';
import { formatComparedAmounts, formatDerivation, formatOptionList } from './value-messages.ts';

/** The two halves of "it needs …, and …". */
export interface MismatchMessage {
  readonly requirement: string;
  readonly capacity: string;
}

/**
 * Each phrase follows the amount available under the bound. `value` is the value of the setting or option that sets it.
 */
const BOUNDS: Record<CapacityBound, (value: number, resource: string) => string> = {
  CPUs: (value) => ` (CPUs=${value})`,
  RealMemory: (value) => ` (RealMemory=${value})`,
  Gres: () => ' (Gres)',
  Sockets: (value) => ` (Sockets=${value})`,
  CoresPerSocket: (value) => ` per socket (CoresPerSocket=${value})`,
  TmpDisk: (value) => ` (TmpDisk=${value})`,
  CpuSpecList: (value) => ` for jobs, since CpuSpecList reserves ${formatCount(value, 'core')} for the system`,
  ThreadsPerCore: (value) => ` per core (ThreadsPerCore=${value})`,
  CoreSpecCount: (value) =>
    ` for jobs, since CoreSpecCount=${value} reserves ${formatCount(value, 'core')} for the system`,
  MemSpecLimit: (value) => ` for jobs, since MemSpecLimit=${value} reserves memory for the system`,
  MaxCPUsPerNode: (value) => ` for this partition (MaxCPUsPerNode=${value})`,
  'threads-in-use': (value) => ` at ${formatCount(value, 'thread')} per core`,
  'gpu-sockets': () => " on the sockets of the job's GPUs, to which --gres-flags=enforce-binding confines it",
  'one-gpu': () => ' on one GPU (a job can use only one, without MULTIPLE_SHARING_GRES_PJ)',
  'whole-tasks': (value, resource) => ` in whole tasks of ${formatQuantity(resource, value)}`,
  'cpus-per-gpu': (value) => ` for it, at ${formatCount(value, 'CPU')} per GPU`,
  'cpus-within-memory': (value) => ` that can each have ${formatQuantity('mem', value)}`,
  'gpus-within-memory': (value) => ` that can each have ${formatQuantity('mem', value)}`,
  'gpus-within-cpus': (value) => ` that can each have ${formatCount(value, 'CPU')}`,
};

const NODE_GROUPS: Record<NodeGrouping, string> = {
  topology: 'under one top-level switch (topology.conf)',
  block: 'within one block (topology/block)',
  constraint: 'within one alternative of its features',
  contiguous: 'within one run of consecutive nodes (--contiguous)',
};

function formatFilter(filter: NodeFilter, context: MessageContext): string {
  const { request } = context.spec;
  if (filter === 'reservation') return `--reservation=${request.reservation}`;
  const option = formatOptionList({ [filter]: request.resources[filter] }, context);
  // A site's rule may have added the option.
  return option || { excludedNodes: '--exclude', nodeList: '--nodelist', constraint: '--constraint' }[filter];
}

/** ` with enough GPUs that --constraint=ib leaves`, to follow "the nodes of gpu". */
function formatQualifiers({ filters, testedResources, resource }: CapacityShortage, context: MessageContext): string {
  const otherResources = testedResources
    .filter((testedResource) => testedResource !== resource)
    .map(formatResourceName);
  const options = filters.map((filter) => formatFilter(filter, context));
  return (
    (otherResources.length > 0 ? ` with enough ${formatList(otherResources)}` : '') +
    (options.length > 0 ? ` allowed by ${formatList(options)}` : '')
  );
}

/** Formats the options or the setting that determine how many threads per core the job uses. */
function formatThreadSource(context: MessageContext): string {
  const { hint, threadsPerCore, tasksPerCore } = context.spec.request.resources;
  const options = formatOptionList({ hint, threadsPerCore, tasksPerCore }, context);
  return ` (${options || 'SelectTypeParameters=CR_ONE_TASK_PER_CORE'})`;
}

function formatBound({ bound, boundValue = 0, resource }: CapacityShortage, context: MessageContext): string {
  if (bound === 'cpus-per-gpu')
    return `${BOUNDS[bound](boundValue, resource)} (${context.spec.request.resources.cpusPerGpu ? '--cpus-per-gpu' : 'DefCpuPerGPU'}=${boundValue})`;
  return BOUNDS[bound](boundValue, resource) + (bound === 'threads-in-use' ? formatThreadSource(context) : '');
}

function formatPerNode(
  mismatch: Extract<NodeMismatch, { kind: 'per-node' }>,
  partition: string,
  context: MessageContext,
): MismatchMessage {
  const { resource, node, passingNodeCount, requiredNodeCount } = mismatch;
  const [requested, limit] = formatComparedAmounts(resource, mismatch.requested, mismatch.limit);
  const nodeUnit = requiredNodeCount === 1 ? 'on one node' : `on each of ${requiredNodeCount} nodes`;
  const unit = { thread: 'per core', core: 'per socket' }[resource] ?? nodeUnit;
  const requirement = `${requested} ${unit}${formatDerivation(mismatch.derivation, context)}`;
  const nodes = `of ${partition}${formatQualifiers(mismatch, context)}`;
  const isAbsent = mismatch.limit === 0 && mismatch.bound === 'Gres';
  const amount = (isAbsent ? `no ${formatResourceName(resource)}` : limit) + formatBound(mismatch, context);
  if (node !== undefined) return { requirement, capacity: `node ${node}, which --nodelist requires, has ${amount}` };
  const available = isAbsent ? amount : `at most ${amount}`;
  if (passingNodeCount === 0)
    return {
      requirement,
      capacity: isAbsent ? `the nodes ${nodes} have ${available}` : `no node ${nodes} has more than ${amount}`,
    };
  const passing = `${formatCount(passingNodeCount, 'node')} ${nodes} ${passingNodeCount === 1 ? 'has' : 'have'}`;
  return { requirement, capacity: `only ${passing} that much; each of the others has ${available}` };
}

function formatTotal(
  mismatch: Extract<NodeMismatch, { kind: 'total' }>,
  partition: string,
  context: MessageContext,
): MismatchMessage {
  const { resource, nodeCount, maxNodesSource, setting = '' } = mismatch;
  const [requested, limit] = formatComparedAmounts(resource, mismatch.requested, mismatch.limit);
  const { minNodes, maxNodes, tasks } = context.spec.request.resources;
  const maximum = {
    request: `that ${formatOptionList(maxNodes === nodeCount ? { minNodes, maxNodes } : { tasks }, context) || 'its request'} allows it`,
    partition: `that MaxNodes=${nodeCount} allows it`,
    limit: `that ${formatSettingName(setting)} allows it`,
  };
  const noun = mismatch.testedResources.includes(resource) ? 'suitable node' : 'node';
  const nodes = `the ${formatCount(nodeCount, noun)} of ${partition}${formatQualifiers(mismatch, context)}`;
  const verb = nodeCount === 1 ? 'has' : 'have';
  const subject = maxNodesSource ? `${nodes} ${maximum[maxNodesSource]} ${verb} at most` : `${nodes} ${verb}`;
  // A node's own value, such as CPUs=8, would read as the total.
  const isHardware = ['CPUs', 'RealMemory', 'Gres'].includes(mismatch.bound);
  return {
    requirement: `${requested} in all${formatDerivation(mismatch.derivation, context)}`,
    capacity: `${subject} ${limit}${isHardware ? ` (${mismatch.bound})` : formatBound(mismatch, context)}`,
  };
}

export function formatMismatch(mismatch: NodeMismatch, partition: string, context: MessageContext): MismatchMessage {
  const request = context.effectiveRequest
    ? formatRequestedResources(context.effectiveRequest, context.effectiveRequest.nodeCount > 1)
    : 'its nodes';
  switch (mismatch.kind) {
    case 'node-count': {
      const { filter, limit, requested } = mismatch;
      const nodes = limit === 0 ? 'no node' : `only ${formatCount(limit, 'node')}`;
      return {
        requirement: formatCount(requested, 'node') + formatDerivation(mismatch.derivation, context),
        capacity: filter
          ? `${formatFilter(filter, context)} leaves ${nodes} of ${partition}`
          : `partition ${partition} has ${nodes}`,
      };
    }
    case 'required-node': {
      const { filter, node } = mismatch;
      return {
        requirement: `node ${node} (--nodelist)`,
        capacity: filter
          ? `${formatFilter(filter, context)} rules out that node`
          : `that node is not in partition ${partition}`,
      };
    }
    case 'node-range':
      return {
        requirement: formatCount(mismatch.requested, 'node') + formatDerivation(mismatch.derivation, context),
        capacity: `it may have at most ${formatCount(mismatch.limit, 'node')} in ${partition}`,
      };
    case 'per-node':
      return formatPerNode(mismatch, partition, context);
    case 'total':
      return formatTotal(mismatch, partition, context);
    case 'node-group': {
      const { grouping, resource, requested = 0, limit = 0 } = mismatch;
      const constraint = grouping === 'constraint' ? ` (${formatFilter('constraint', context)})` : '';
      const group = `${NODE_GROUPS[grouping]}${constraint}`;
      if (resource === undefined)
        return { requirement: `its nodes ${group}`, capacity: 'those of its --nodelist are not' };
      const [requestedText, limitText] = formatComparedAmounts(resource, requested, limit);
      return {
        requirement: `${requestedText} ${group}`,
        capacity: `the best such set in ${partition} has ${limitText}`,
      };
    }
    case 'segment': {
      const { fault, nodeCount, requested, limit } = mismatch;
      const causes: Record<SegmentFault, string> = {
        'block-size': `this release allows no segment above the base block size of ${limit}`,
        'node-count': `${requested} does not divide ${nodeCount}`,
        'gres-total': `its GPUs cannot be divided equally among ${nodeCount / requested} segments`,
        'node-list': 'Slurm does not accept its --nodelist with several segments',
      };
      return {
        requirement: `${formatCount(nodeCount, 'node')} in segments of ${requested} (--segment)`,
        capacity: causes[fault],
      };
    }
    case 'layout': {
      const { options, fittingOptions, nodeCount } = mismatch;
      const alternative = fittingOptions ? `; it would fit with ${formatOptionList(fittingOptions, context)}` : '';
      const nodes = `the ${formatCount(nodeCount, 'suitable node')} of ${partition}`;
      return options === undefined
        ? { requirement: request, capacity: `Slurm's node selection finds no distribution of its tasks over ${nodes}` }
        : {
            requirement: request,
            capacity: `${formatOptionList(options, context)} rules out every placement on ${nodes}${alternative}`,
          };
    }
  }
}
