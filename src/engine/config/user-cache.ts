// The limits and partition requests that have been compiled so far. An entry is stored under the immutable objects that
// it was compiled from, so a changed configuration finds the entries that its change does not affect, and no others.

import type { Qos } from '../../model/accounting.ts';
import type { ApplicableLimits } from './applicable-limits.ts';
import type { CompiledConfig } from './compiled-config.ts';
import type { PartitionRequest, SelectionCacheEntry } from './partition-request.ts';

/** For the jobs of one user in one partition and QOS. */
interface UserCache {
  readonly limits: ApplicableLimits[];
  readonly requests: Map<SelectionCacheEntry, PartitionRequest[]>;
}

/** By partition, QOS and `AssociationTree.getUserKey`. An entry is freed with the last tree that has its key. */
export type UserCaches = readonly Map<Qos, WeakMap<object, UserCache>>[];

export function getUserCache(cluster: CompiledConfig, user: number, qos: Qos, partition: number): UserCache {
  return cluster.userCaches[partition]
    .getOrInsertComputed(qos, createWeakMap)
    .getOrInsertComputed(cluster.associations.getUserKey(user), createUserCache);
}

/** All entries of `cluster` that are compiled so far, in the order of the users. */
export function listCompiledLimits({ setup, associations, userCaches }: CompiledConfig): ApplicableLimits[] {
  const caches = userCaches.flatMap((cachesByQos) => [...cachesByQos.values()]);
  return setup.users.flatMap((_, user) =>
    caches.flatMap((cache) => cache.get(associations.getUserKey(user))?.limits ?? []),
  );
}

/** Takes over the entries of `previous` that are valid in `cluster`. */
export function createUserCaches(cluster: CompiledConfig, previous: CompiledConfig | undefined): UserCaches {
  const { hardware, weights, qos, setup } = cluster;
  const hasSameCommonInputs =
    previous?.hardware === hardware &&
    previous.weights.maxAssociationPriority === weights.maxAssociationPriority &&
    previous.weights.maxQosPriority === weights.maxQosPriority;
  return setup.partitions.map(({ QOS = '' }, partition) =>
    hasSameCommonInputs && previous.qos.get(QOS) === qos.get(QOS)
      ? new Map(previous.userCaches[partition].entries().filter(([jobQos]) => jobQos === qos.get(jobQos.name)))
      : new Map(),
  );
}

function createWeakMap(): WeakMap<object, UserCache> {
  return new WeakMap();
}

function createUserCache(): UserCache {
  return { limits: [], requests: new Map() };
}
