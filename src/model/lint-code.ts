// The kinds of finding that `lint` reports. A scenario names them to accept a finding.

export const LINT_CODES = [
  'misread-setting',
  'masked-limit',
  'typed-limit',
  'shares-bypass-limit',
  'untracked-tres',
  'limits-not-enforced',
  'qos-not-enforced',
  'accounts-not-enforced',
  'unattached-qos',
  'implausible-unit',
  'unreachable-gpus',
  'capped-gpus',
  'ignored-priority',
  'ignored-preemption',
  'whole-node-allocation',
  'no-default-memory',
  'fair-share-ignores-gpus',
  'short-backfill-window',
  'default-never-starts',
  'never-starts',
] as const;

export type LintCode = (typeof LINT_CODES)[number];
