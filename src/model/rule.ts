// A site's submit filter, as data. Like a job_submit plugin, a rule gets the request without defaults.
import type { Request, Resources } from './request.ts';

/** Totals for the job, except `mem`, which is MiB per node. `time` is in minutes. */
export type Quantity = 'time' | 'nodes' | 'tasks' | 'cpus' | 'gpus' | 'cpus-per-gpu' | 'mem' | 'array-tasks';

/** `gres` matches each requested GRES, both as `gpu` and as `gpu:a100`. */
export type Label = 'user' | 'group' | 'account' | 'qos' | 'partition' | 'reservation' | 'name' | 'gres' | 'feature';

export type RequestField = Exclude<keyof Request, 'resources'> | keyof Resources;

export type Condition =
  /** False if the request does not specify `quantity`. */
  | { readonly kind: 'range'; readonly quantity: Quantity; readonly min: number; readonly max: number }
  | { readonly kind: 'label'; readonly label: Label; readonly anyOf: readonly string[] }
  /** `given`: the request sets at least one of `fields`. `missing`: it sets none. */
  | { readonly kind: 'given' | 'missing'; readonly fields: readonly RequestField[] };

export interface RequestPatch extends Partial<Omit<Request, 'resources'>> {
  readonly resources: Resources;
}

/** Rules apply in order, each to the request that the previous rule produced. */
export interface Rule {
  readonly name: string;
  /** The rule applies only if all of these are true. */
  readonly when: readonly Condition[];
  /** The rule is skipped if this is not empty and all its conditions are true. */
  readonly unless: readonly Condition[];
  /** The error message for the user. */
  readonly reject?: string;
  /** Options that replace the user's. */
  readonly set?: RequestPatch;
  /** Options that apply only if the user omitted them. */
  readonly defaults?: RequestPatch;
}

/** The users and Unix groups that `rules` refer to. */
export function listRuleUserNames(rules: readonly Rule[], labels: readonly Label[] = ['user', 'group']): string[] {
  return rules
    .flatMap(({ when, unless }) => [...when, ...unless])
    .flatMap((condition) => (condition.kind === 'label' && labels.includes(condition.label) ? condition.anyOf : []));
}
