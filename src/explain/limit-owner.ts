// The QOS or association on which a limit is set.
import { isQos, type LimitCheck } from '../engine/query.ts';

export interface LimitOwner {
  readonly kind: 'qos' | 'account' | 'user';
  readonly name: string;
  /** Set for a user's association. */
  readonly account?: string;
}

const SECTION_BY_KIND = { qos: 'qos', account: 'accounts', user: 'users' } as const;

export function getLimitOwner({ owner }: LimitCheck): LimitOwner {
  if (isQos(owner)) return { kind: 'qos', name: owner.name };
  const { user, account } = owner;
  return user === undefined ? { kind: 'account', name: account } : { kind: 'user', name: user, account };
}

/** A path such as `qos.ga-1gpu`. */
export function getOwnerPath({ kind, name }: LimitOwner): string {
  return `${SECTION_BY_KIND[kind]}.${name}`;
}

/** A path such as `qos.ga-1gpu.MaxTRESPerUser`. */
export function getLimitSettingPath(check: LimitCheck): string {
  return `${getOwnerPath(getLimitOwner(check))}.${check.limit.setting}`;
}
