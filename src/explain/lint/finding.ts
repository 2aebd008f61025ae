// The findings of lint, as codes and numbers. Each has simulated jobs that demonstrate it.
import type { Limit } from '../../engine/query.ts';
import type { NodeIndex } from '../../model/cluster.ts';
import type { JobRecord } from '../../model/outcome.ts';
import type { JobSpec } from '../../model/scenario.ts';

/** A limit of a QOS or an association, for one TRES. */
export interface LimitSetting {
  /** A path such as `qos.normal.MaxTRESPerUser`. */
  readonly setting: string;
  readonly limit: Limit;
  /** Absent for a limit on jobs or on time. */
  readonly resource?: string;
  readonly max: number;
}

/** `reachedAmount` is the total usage of jobs that exceed `limitSetting`. */
interface LimitViolation {
  readonly limitSetting: LimitSetting;
  readonly reachedAmount: number;
}

export interface FindingDetails {
  'masked-limit': LimitViolation & { readonly by: readonly LimitSetting[] };
  'misread-setting': { readonly message: string };
  'unattached-qos': LimitViolation & { readonly qos: string };
  'whole-node-allocation': { readonly cpus: number };
  'typed-limit': LimitViolation;
  /** `sharedLimit` is the equivalent of `limitSetting` in shards or MPS, which `reachedAmount` counts. */
  'shares-bypass-limit': LimitViolation & { readonly sharedLimit: LimitSetting };
  /** `intendedResource` is the TRES that `reachedAmount` counts. */
  'untracked-tres': LimitViolation & { readonly isOnAnyNode: boolean; readonly intendedResource: string };
  'limits-not-enforced': LimitViolation;
  'qos-not-enforced': { readonly qos: string };
  'accounts-not-enforced': { readonly partition: string; readonly account?: string };
  'never-starts': { readonly fixSetting: 'EnforcePartLimits' | 'DenyOnLimit' };
  'default-never-starts': { readonly partition: string };
  'no-default-memory': { readonly partitions: readonly string[]; readonly memoryMiB: number };
  'short-backfill-window': {
    readonly windowMin: number;
    readonly longestMin: number;
    readonly requiredMin: number;
    readonly delaySec: number;
  };
  'fair-share-ignores-gpus': {
    readonly partitions: readonly string[];
    readonly gpus: readonly [number, number];
    readonly billing: number;
  };
  'unreachable-gpus': {
    readonly nodes: readonly NodeIndex[];
    readonly gpus: number;
    readonly partitions: readonly string[];
  };
  'capped-gpus': { readonly nodes: readonly NodeIndex[]; readonly gpus: number; readonly maxGpus: number };
  'implausible-unit': { readonly unit: 'minutes' | 'megabytes' | 'per-megabyte'; readonly amount: number };
  'ignored-priority': { readonly qos: string };
  'ignored-preemption': { readonly qos: string };
}

export type FindingOf<Code extends keyof FindingDetails> = FindingDetails[Code] & {
  readonly code: Code;
  /** The paths of the affected settings. `example` demonstrates the first. */
  readonly settings: readonly string[];
  readonly example: FindingExample;
};

export type Finding = { [Code in keyof FindingDetails]: FindingOf<Code> }[keyof FindingDetails];

/** Jobs on an otherwise empty cluster, and their simulated records. */
export interface FindingExample {
  readonly jobs: readonly JobSpec[];
  readonly records: readonly JobRecord[];
}

export function getLastRecord({ records }: FindingExample): JobRecord {
  return records[records.length - 1];
}
