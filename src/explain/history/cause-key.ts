// The causes that `history` reports: a blocker's kind, and for a limit its setting.
import type { WaitCause } from '../../engine/query.ts';
import type { BlockerKind } from '../blocker-descriptors.ts';
import { getLimitSettingPath } from '../limit-owner.ts';

export interface CauseKey {
  readonly kind: BlockerKind;
  readonly setting?: string;
}

const KEY_BY_CAUSE: Readonly<Record<Extract<WaitCause, string>, CauseKey | undefined>> = {
  hold: { kind: 'hold' },
  dependency: { kind: 'dependency' },
  'begin-time': { kind: 'begin-time' },
  // A free replay also gives such a job a begin time.
  ineligible: { kind: 'begin-time' },
  throttle: { kind: 'limit' },
  licenses: { kind: 'resources', setting: 'config.Licenses' },
  busy: { kind: 'resources' },
  priority: { kind: 'priority' },
  unavailable: { kind: 'node-state' },
  reserved: { kind: 'reservation' },
  denied: { kind: 'partition' },
  impossible: { kind: 'request' },
  latency: { kind: 'scheduler' },
  unexplained: undefined,
  contradicted: undefined,
};

export function isUnexplained(cause: WaitCause): boolean {
  return cause === 'unexplained' || cause === 'contradicted';
}

/** Returns a function that gives equal causes the same key object, and an unexplained wait none. */
export function createCauseKeyCache(): (cause: WaitCause) => CauseKey | undefined {
  const keysByName = new Map<string, CauseKey>();
  const keysByCause = new Map<WaitCause, CauseKey | undefined>();
  return (cause) =>
    keysByCause.getOrInsertComputed(cause, () => {
      const key: CauseKey | undefined =
        typeof cause === 'string' ? KEY_BY_CAUSE[cause] : { kind: 'limit', setting: getLimitSettingPath(cause) };
      return key && keysByName.getOrInsert(`${key.kind} ${key.setting}`, key);
    });
}
