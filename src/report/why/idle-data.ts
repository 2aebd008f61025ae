// The result of `idle` as plain data.
import { IDLE_CAUSES, type IdleCause, type IdleGpus, type IdleReport } from '../../explain/idle.ts';
import { type CaveatData, toCaveatData } from '../../model/caveat.ts';
import { computeCapacity } from '../../model/quantities.ts';
import type { Scenario } from '../../model/scenario.ts';
import type { Instant } from '../../model/units.ts';
import { formatJobRef } from '../../slurm/sbatch/dependency.ts';

const MAX_JOBS_LISTED = 100;

export interface IdleData {
  readonly at: Instant;
  /** False if one of `caveats` could change the result. */
  readonly conclusive: boolean;
  readonly total: number;
  readonly used: number;
  readonly free: number;
  /** GPU counts by cause. Their sum is `free`. */
  readonly causes: Readonly<Partial<Record<IdleCause, number>>>;
  readonly nodes: readonly {
    readonly node: string;
    readonly gpus: readonly number[];
    readonly cause: IdleCause;
    /** The first 100 job IDs. */
    readonly jobs: readonly string[];
    readonly setting?: string;
    readonly reservation?: string;
    readonly nodeReason?: string;
    readonly migType?: string;
    readonly from?: Instant;
  }[];
  readonly caveats: readonly CaveatData[];
}

export function countIdleGpus(groups: readonly IdleGpus[]): number {
  return groups.reduce((sum, { gpus }) => sum + gpus.length, 0);
}

export function createIdleData({ groups, caveats }: IdleReport, { nodes }: Scenario, at: Instant): IdleData {
  const [total, free] = [computeCapacity(nodes).gpus, countIdleGpus(groups)];
  const causes = IDLE_CAUSES.map(
    (cause) => [cause, countIdleGpus(groups.filter((group) => group.cause === cause))] as const,
  );
  return {
    at,
    conclusive: caveats.length === 0,
    total,
    used: total - free,
    free,
    causes: Object.fromEntries(causes.filter(([, gpuCount]) => gpuCount > 0)),
    nodes: groups.map(({ node, gpus, cause, jobs, blocker, reservation, nodeReason, migType, from }) => ({
      node: nodes[node].name,
      gpus,
      cause,
      jobs: jobs.slice(0, MAX_JOBS_LISTED).map(formatJobRef),
      setting: blocker?.setting,
      reservation,
      nodeReason,
      migType,
      from,
    })),
    caveats: caveats.map(toCaveatData),
  };
}
