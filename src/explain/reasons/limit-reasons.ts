// The limit behind each Reason of a QOS or an association.

import { formatLimitCode, LIMITS, type Limit } from '../../engine/query.ts';

export interface LimitReason extends Pick<Limit, 'setting' | 'measure' | 'scope'> {
  readonly owner: 'qos' | 'association';
  /** The kind of TRES, such as `cpu` or `gres`. Absent for a limit on jobs or on time. */
  readonly tresKind?: string;
}

const MODELLED_TRES_KINDS = ['cpu', 'mem', 'node', 'billing', 'gres', 'license'];
/** Slurm has Reasons for these too. `Unknown` is any other TRES, such as `fs/disk`. */
const OTHER_TRES_LABELS = ['Energy', 'BB', 'Unknown'];

export function listLimitReasons(): Map<string, LimitReason> {
  const reasons = new Map<string, LimitReason>();
  for (const { setting, measure, scope, ...patterns } of LIMITS) {
    for (const owner of ['qos', 'association'] as const) {
      const pattern = patterns[owner];
      const reason = { setting, measure, scope, owner };
      if (pattern === undefined) continue;
      if (!pattern.includes('*')) {
        reasons.set(pattern, reason);
        continue;
      }
      for (const tresKind of MODELLED_TRES_KINDS)
        reasons.set(formatLimitCode(pattern, tresKind), { ...reason, tresKind });
      for (const label of OTHER_TRES_LABELS)
        reasons.set(pattern.replace('*', label), { ...reason, tresKind: label.toLowerCase() });
    }
  }
  return reasons;
}
