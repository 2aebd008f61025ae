import type { ApplicableLimits } from '../../config/applicable-limits.ts';
import type { CompiledConfig } from '../../config/compiled-config.ts';
import type { PartitionRequest } from '../../config/partition-request.ts';

/**
 * bf_max_job_user counts a user's jobs in the default association apart from those in all other associations
 * (recording: backfill-user-quota-by-account).
 */
function isDefaultAssociation(
  { associations, setup }: CompiledConfig,
  { user, association }: ApplicableLimits,
): boolean {
  const { name, DefaultAccount } = setup.users[user];
  return (
    association !== undefined &&
    association === associations.listForUser(name).find(({ account }) => account === DefaultAccount)
  );
}

function hasTestQuotas({ params }: CompiledConfig): boolean {
  return params.bf_max_job_user_part + params.bf_max_job_part + params.bf_max_job_assoc + params.bf_max_job_user > 0;
}

/** The counters that an entry adds to, each with its maximum. 0 is no maximum. */
function listTestQuotas(
  cluster: CompiledConfig,
  { limits, partition }: PartitionRequest,
): [key: string, max: number][] {
  const { bf_max_job_user_part, bf_max_job_part, bf_max_job_assoc, bf_max_job_user } = cluster.params;
  const { user, association } = limits;
  return [
    [`user ${user} in ${partition}`, bf_max_job_user_part],
    [`partition ${partition}`, bf_max_job_part],
    [`association ${association?.index}`, association === undefined ? 0 : bf_max_job_assoc],
    [`user ${user} ${isDefaultAssociation(cluster, limits)}`, bf_max_job_assoc > 0 ? 0 : bf_max_job_user],
  ];
}

/** How many jobs one cycle tests for each user, association and partition, and how many it plans in a partition. */
export class BackfillQuotas {
  readonly #counts = new Map<string, number>();

  reset(): void {
    if (this.#counts.size > 0) this.#counts.clear();
  }

  canTest(cluster: CompiledConfig, request: PartitionRequest): boolean {
    return !hasTestQuotas(cluster) || listTestQuotas(cluster, request).every(([key, max]) => this.#isBelow(key, max));
  }

  countTest(cluster: CompiledConfig, request: PartitionRequest): void {
    if (hasTestQuotas(cluster)) for (const [key] of listTestQuotas(cluster, request)) this.#increment(key);
  }

  canPlan({ params }: CompiledConfig, { partition }: PartitionRequest): boolean {
    return (
      params.bf_job_part_count_reserve === 0 || this.#isBelow(`plans in ${partition}`, params.bf_job_part_count_reserve)
    );
  }

  countPlan({ params }: CompiledConfig, { partition }: PartitionRequest): void {
    if (params.bf_job_part_count_reserve > 0) this.#increment(`plans in ${partition}`);
  }

  #isBelow(key: string, max: number): boolean {
    return max === 0 || (this.#counts.get(key) ?? 0) < max;
  }

  #increment(key: string): void {
    this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
  }
}
