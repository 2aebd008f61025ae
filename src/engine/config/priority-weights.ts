// The weights of the priority plugin, and the terms of a priority that depend only on the configuration.

import type { PriorityFlag } from '../../model/config.ts';
import type { ApplicableLimits } from './applicable-limits.ts';
import { getInherited } from './associations.ts';
import type { CompiledConfig } from './compiled-config.ts';

export interface PriorityWeights {
  readonly isMultifactor: boolean;
  readonly age: number;
  readonly fairShare: number;
  readonly size: number;
  readonly isClassic: boolean;
  /** CALCULATE_RUNNING. A running job's priority decides nothing, but calculating it fixes its user's classic factor. */
  readonly calculatesRunning: boolean;
  readonly isIncreaseOnly: boolean;
  readonly isSizeRelativeToTime: boolean;
  readonly accruesAlways: boolean;
  /** Whether a priority can change while its job is unchanged. */
  readonly changesOverTime: boolean;
  /** The divisors that normalize each factor: its largest value, or 1 if normalization is off. */
  readonly maxAssociationPriority: number;
  readonly maxPartitionFactor: number;
  readonly maxQosPriority: number;
}

/** The terms of a priority that stay the same while a job waits, each times its weight. */
export interface ConstantPriorityTerms {
  readonly association: number;
  readonly partition: number;
  readonly qos: number;
  /** By TRES. */
  readonly tres: readonly number[];
  readonly tresSum: number;
}

function isNormalized(cluster: CompiledConfig, disablingFlag: PriorityFlag): boolean {
  return !cluster.hasPriorityFlag(disablingFlag) && !cluster.hasPriorityFlag('NO_NORMAL_ALL');
}

/** `previous` are the weights of the configuration that `cluster` was derived from, if slurm.conf is the same. */
export function computeWeights(cluster: CompiledConfig, previous: PriorityWeights | undefined): PriorityWeights {
  const { config, setup, associations } = cluster;
  const isMultifactor = config.PriorityType === 'priority/multifactor';
  const age = isMultifactor && cluster.hasAccounting ? config.PriorityWeightAge : 0;
  const fairShare = isMultifactor && cluster.hasAccounting ? config.PriorityWeightFairshare : 0;
  const size = isMultifactor ? config.PriorityWeightJobSize : 0;
  const computeDivisor = (disablingFlag: PriorityFlag, values: readonly number[]): number =>
    isNormalized(cluster, disablingFlag) ? values.reduce((a, b) => Math.max(a, b), 1) : 1;
  return {
    isMultifactor,
    age,
    fairShare,
    size,
    isClassic: fairShare > 0 && cluster.hasPriorityFlag('NO_FAIR_TREE'),
    calculatesRunning: cluster.hasPriorityFlag('CALCULATE_RUNNING'),
    isIncreaseOnly: isMultifactor && cluster.hasPriorityFlag('INCR_ONLY'),
    isSizeRelativeToTime: size > 0 && cluster.hasPriorityFlag('SMALL_RELATIVE_TO_TIME'),
    accruesAlways: cluster.hasPriorityFlag('ACCRUE_ALWAYS'),
    changesOverTime: age > 0 || fairShare > 0 || size > 0,
    maxAssociationPriority:
      previous && !associations.changedSettings.has('Priority')
        ? previous.maxAssociationPriority
        : computeDivisor(
            'NO_NORMAL_ASSOC',
            associations.all.map(({ settings }) => settings.Priority ?? 0),
          ),
    maxPartitionFactor: computeDivisor(
      'NO_NORMAL_PART',
      setup.partitions.map((partition) => partition.PriorityJobFactor),
    ),
    maxQosPriority: computeDivisor(
      'NO_NORMAL_QOS',
      setup.qos.map((qos) => qos.Priority),
    ),
  };
}

export function computeConstantTerms(
  cluster: CompiledConfig,
  { association, qos }: ApplicableLimits,
  partition: number,
  requestedTres: readonly number[],
  partitionTotals: readonly number[],
): ConstantPriorityTerms {
  const { config, weights } = cluster;
  const tres = cluster.tres.names.map((name, index) => {
    const total = isNormalized(cluster, 'NO_NORMAL_TRES') ? partitionTotals[index] : 1;
    return total > 0 ? (requestedTres[index] / total) * (config.PriorityWeightTRES.get(name) ?? 0) : 0;
  });
  const associationPriority = getInherited(association, (settings) => settings.Priority) ?? 0;
  const partitionFactor = cluster.setup.partitions[partition].PriorityJobFactor;
  return {
    association: (associationPriority / weights.maxAssociationPriority) * config.PriorityWeightAssoc,
    partition: (partitionFactor / weights.maxPartitionFactor) * config.PriorityWeightPartition,
    qos: cluster.hasAccounting ? (qos.Priority / weights.maxQosPriority) * config.PriorityWeightQOS : 0,
    tres,
    tresSum: tres.reduce((a, b) => a + b, 0),
  };
}
