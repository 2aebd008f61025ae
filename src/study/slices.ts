// The slice keys of a job. They derive from its request, so that it is in the same slice under every policy.
import { getDefaultPartitionName } from '../model/cluster.ts';
import type { JobRecord } from '../model/outcome.ts';
import { computeMinCpuCount, computeMinGpuCount } from '../model/quantities.ts';
import type { Resources } from '../model/request.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Dimension } from './metrics.ts';

/** `1 GPU`, `2 GPUs`, `3-4 GPUs`, `5-8 GPUs`. CPU classes are bounded by powers of 4. */
function getSizeClass(resources: Resources): string {
  const gpus = computeMinGpuCount(resources);
  const [amount, unit, ratio] = gpus > 0 ? [gpus, 'GPU', 2] : [computeMinCpuCount(resources), 'CPU', 4];
  let max = 1;
  while (max < amount) max *= ratio;
  const min = Math.floor(max / ratio) + 1;
  return max === 1 ? `1 ${unit}` : min === max ? `${max} ${unit}s` : `${min}-${max} ${unit}s`;
}

export function createSliceKeyFunctions({
  partitions,
  users,
}: Scenario): Record<Dimension, (job: JobRecord) => string> {
  const defaultPartition = getDefaultPartitionName(partitions);
  const accounts = new Map(users.map((user) => [user.name, user.DefaultAccount]));
  const sizes = new Map<Resources, string>();
  return {
    group: ({ spec }) => spec.group ?? '',
    size: ({ spec: { request } }) =>
      sizes.getOrInsertComputed(request.resources, () => getSizeClass(request.resources)),
    partition: ({ spec: { request } }) => {
      const requested = request.partitions ?? [defaultPartition];
      return requested.length === 1 ? requested[0] : requested.join(',');
    },
    account: ({ spec }) => spec.request.account ?? accounts.get(spec.user) ?? '',
    user: ({ spec }) => spec.user,
  };
}
