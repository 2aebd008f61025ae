// SelectType and SelectTypeParameters, as they apply to a job in one partition.
import type { SelectFlag } from '../../../model/config.ts';
import type { Resources } from '../../../model/request.ts';
import type { Hardware } from './hardware.ts';

export interface SelectionRules {
  /** The unit that a job's CPUs on a node are rounded up to. Even with `cpu`, they occupy whole cores. */
  readonly allocationUnit: 'cpu' | 'core' | 'socket';
  readonly tracksMemory: boolean;
  readonly isOneTaskPerCore: boolean;
  /** Cores are packed into few sockets, and not distributed cyclically. */
  readonly usesBlockDistribution: boolean;
  readonly usesLeastLoadedNodes: boolean;
  /** Shards and MPS come from the GPU with the highest free fraction, and not from the first that has enough. */
  readonly usesLeastLoadedGpus: boolean;
  /** A job's shards or MPS on one node may come from several GPUs. */
  readonly sharesMultipleGpus: boolean;
}

const UNIT_FLAG = /^CR_(CPU|Core|Socket)(_Memory)?$/;

function findUnitFlag(flags: readonly SelectFlag[] | undefined): SelectFlag | undefined {
  return flags?.find((flag) => UNIT_FLAG.test(flag));
}

export function getSelectionRules(
  partition: number,
  { setup, isLinear }: Hardware,
  { socketDistribution, planeSize }: Resources = {},
): SelectionRules {
  const flags = setup.config.SelectTypeParameters;
  const { SelectTypeParameters, LLN } = setup.partitions[partition];
  const clusterFlag = findUnitFlag(flags) ?? 'CR_Core_Memory';
  const countsCpus = clusterFlag.startsWith('CR_CPU');
  const flag = (countsCpus ? undefined : findUnitFlag(SelectTypeParameters)) ?? clusterFlag;
  const defaultDistribution = flags.includes('CR_CORE_DEFAULT_DIST_BLOCK') ? 'block' : 'cyclic';
  return {
    allocationUnit: countsCpus ? 'cpu' : flag.startsWith('CR_Socket') ? 'socket' : 'core',
    tracksMemory: isLinear
      ? flags.some((clusterParameter) => clusterParameter.endsWith('_Memory'))
      : flag.endsWith('_Memory'),
    isOneTaskPerCore: flags.includes('CR_ONE_TASK_PER_CORE'),
    usesBlockDistribution:
      countsCpus || planeSize !== undefined || (socketDistribution ?? defaultDistribution) === 'block',
    usesLeastLoadedNodes: LLN || flags.includes('CR_LLN'),
    usesLeastLoadedGpus: flags.includes('LL_SHARED_GRES'),
    sharesMultipleGpus: flags.includes('MULTIPLE_SHARING_GRES_PJ'),
  };
}
