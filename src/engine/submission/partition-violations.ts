// The setting and the values behind each rule of a partition that a request violates.

import type { Derivation, PartitionRule, PartitionViolation } from '../../model/rejection.ts';
import type { Request } from '../../model/request.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import {
  countPartitionCpus,
  getMinNodeCount,
  isAccountAllowed,
  isQosAllowed,
  listViolatedLimits,
} from '../config/partition-rules.ts';
import { countUnits, findDerivation, getSettingSource } from '../placement/diagnosis/derivation.ts';
import { estimateNodeShare } from '../placement/request/memory-rules.ts';

/** The rule that causes `partitionRequest.accessDenial`. */
export function getAccessRule(cluster: CompiledConfig, { partition, limits }: PartitionRequest): PartitionRule {
  if (!isQosAllowed(cluster, partition, limits.qos.name)) return 'QOS';
  return isAccountAllowed(cluster, partition, limits) ? 'group' : 'account';
}

/** In the order in which Slurm tests them. */
export function listViolatedRules(
  cluster: CompiledConfig,
  partitionRequest: PartitionRequest,
  request: Request,
  timeLimitMin: number | undefined,
): PartitionRule[] {
  const { State, MaxNodes } = cluster.setup.partitions[partitionRequest.partition];
  const rules: PartitionRule[] = listViolatedLimits(
    cluster,
    partitionRequest,
    timeLimitMin,
    request.reservation !== undefined,
  );
  // A job without a maximum node count passes that test, and fails when its nodes are selected.
  const isOverMaxNodes = partitionRequest.selection.minNodes > MaxNodes && partitionRequest.maxNodeCount <= MaxNodes;
  if (isOverMaxNodes && !rules.includes('MaxNodes')) rules.push('MaxNodes');
  if (partitionRequest.accessDenial !== undefined) rules.push(getAccessRule(cluster, partitionRequest));
  if (State === 'DOWN' || State === 'INACTIVE') rules.push('State');
  if (partitionRequest.selection.exceedsMemoryLimit) rules.push('MaxMemPerNode');
  return rules;
}

/** `timeLimitMin` is the time limit that was tested against MaxTime. */
export function describeViolation(
  cluster: CompiledConfig,
  partitionRequest: PartitionRequest,
  rule: PartitionRule,
  request: Request,
  timeLimitMin?: number,
): PartitionViolation {
  const { selection, limits } = partitionRequest;
  const partition = cluster.setup.partitions[partitionRequest.partition];
  const { name, AllowQos, AllowAccounts, AllowGroups } = partition;
  const createViolation = (key: string, values: Partial<PartitionViolation> = {}): PartitionViolation => ({
    rule,
    partition: name,
    setting: `partitions.${name}.${key}`,
    ...values,
  });
  const getDerivation = (resource: string, amount: number): Derivation | undefined =>
    findDerivation(selection, resource, amount, countUnits(selection, selection.minNodes, selection.details.cpus));
  switch (rule) {
    case 'ReqResv':
    case 'RootOnly':
      return createViolation(rule);
    case 'DisableRootJobs':
      return createViolation(rule, partition.DisableRootJobs ? {} : { setting: 'config.DisableRootJobs' });
    case 'AllocNodes':
      return createViolation(rule, { allowed: partition.AllocNodes });
    case 'State':
      return createViolation(rule, { value: partition.State });
    case 'MaxTime':
      return createViolation(rule, { limit: partition.MaxTime, requested: timeLimitMin });
    case 'MaxNodes': {
      const requested = Math.max(
        selection.minNodes,
        selection.details.tasksPerNode > 0 ? selection.selectionMaxNodes : selection.details.maxNodes,
      );
      return createViolation(rule, {
        resource: 'node',
        limit: partition.MaxNodes,
        requested,
        derivation: getDerivation('node', requested),
      });
    }
    case 'MinNodes':
      return createViolation(rule, {
        resource: 'node',
        limit: getMinNodeCount(cluster, partitionRequest),
        requested: selection.minNodes,
      });
    case 'nodes':
      return createViolation('Nodes', {
        resource: 'node',
        limit: partition.Nodes.length,
        requested: selection.minNodes,
        derivation: getDerivation('node', selection.minNodes),
      });
    case 'cpus': {
      const [limit, requested] = [countPartitionCpus(cluster, partitionRequest.partition), selection.details.cpus];
      const key = limit < cluster.hardware.partitionCpus[partitionRequest.partition] ? 'MaxCPUsPerNode' : 'Nodes';
      return createViolation(key, { resource: 'cpu', limit, requested, derivation: getDerivation('cpu', requested) });
    }
    case 'nodeList': {
      const outsideNodes = selection.requiredNodes
        ?.clone()
        .deleteAll(cluster.hardware.partitionNodes[partitionRequest.partition])
        .toArray();
      return createViolation('Nodes', { nodeNames: outsideNodes?.map((node) => cluster.setup.nodes[node].name) });
    }
    case 'MaxMemPerNode': {
      const { setting, value } = getSettingSource(selection, rule);
      const { cpuCount, memoryMiB } = estimateNodeShare(
        selection.details,
        partitionRequest.partition,
        cluster.hardware,
      );
      const derivation = findDerivation(selection, 'mem', memoryMiB, {
        ...countUnits(selection, 1, cpuCount),
        'gres/gpu': 0,
        roundedTo: selection.isExclusive ? 'node' : undefined,
      });
      return createViolation(rule, { setting, resource: 'mem', limit: value, requested: memoryMiB, derivation });
    }
    case 'QOS': {
      const associationQos = cluster.enforces.qos ? limits.association?.qos : undefined;
      return createViolation(AllowQos ? 'AllowQos' : 'DenyQos', {
        value: limits.qos.name,
        allowed: AllowQos,
        grantedQos: (associationQos ?? [...cluster.qos.keys()]).filter((qos) =>
          isQosAllowed(cluster, partitionRequest.partition, qos),
        ),
        isDefaultQos: request.qos === undefined,
      });
    }
    case 'account':
      return createViolation(AllowAccounts ? 'AllowAccounts' : 'DenyAccounts', {
        value: limits.association?.account,
        allowed: AllowAccounts,
      });
    case 'group':
      return createViolation('AllowGroups', { allowed: AllowGroups });
  }
}
