// The difference between the limits of two policies. A limit that only moves to another setting has not changed.
import { type Audience, AudienceTable } from './audience.ts';
import { type EffectiveLimit, getQuantityKey } from './effective-limit.ts';
import type { LimitResolver, LimitsByQos, Submitter } from './limit-resolver.ts';
import { getLimitKey } from './list-limits.ts';

type Change =
  /** Whether jobs may be submitted at all, with the QOSs of the audience. */
  | { readonly kind: 'access'; readonly isGranted: boolean }
  /** One side is absent if the limit is added or removed. */
  | { readonly kind: 'limit'; readonly before?: EffectiveLimit; readonly after?: EffectiveLimit };

export type LimitChange = { readonly partition: string } & Change & Audience;

type SubmitterPair = readonly [before: Submitter | undefined, after: Submitter | undefined];

/** Pairs equal accounts first, and then an account that `user` leaves with one that they join. */
function pairSubmitters(before: LimitResolver, after: LimitResolver, user: string): SubmitterPair[] {
  const [oldSubmitters, newSubmitters] = [before.listSubmitters(user), after.listSubmitters(user)];
  const findAccount = (submitters: readonly Submitter[], { account }: Submitter): Submitter | undefined =>
    submitters.find((other) => other.account === account);
  const joined = newSubmitters.filter((submitter) => !findAccount(oldSubmitters, submitter));
  const pairs = oldSubmitters.map(
    (submitter): SubmitterPair => [submitter, findAccount(newSubmitters, submitter) ?? joined.shift()],
  );
  return [...pairs, ...joined.map((submitter): SubmitterPair => [undefined, submitter])];
}

/** `isEquivalent` tells whether two limits on the same quantity have the same effect. */
function diffLimits(
  oldLimits: readonly EffectiveLimit[],
  newLimits: readonly EffectiveLimit[],
  isEquivalent: (before: EffectiveLimit, after: EffectiveLimit) => boolean,
): Change[] {
  const isInForce = ({ maskedBy }: EffectiveLimit): boolean => maskedBy === undefined;
  const [removed, added] = [new Set(oldLimits.filter(isInForce)), new Set(newLimits.filter(isInForce))];
  const changes: Change[] = [];
  const hasSameSetting = (before: EffectiveLimit, after: EffectiveLimit): boolean => before.setting === after.setting;
  for (const isMatch of [isEquivalent, hasSameSetting, () => true]) {
    for (const before of removed) {
      const quantityKey = getQuantityKey(before);
      const after = added.values().find((limit) => isMatch(before, limit) && getQuantityKey(limit) === quantityKey);
      if (after === undefined) continue;
      removed.delete(before);
      added.delete(after);
      if (isMatch !== isEquivalent) changes.push({ kind: 'limit', before, after });
    }
  }
  for (const before of removed) changes.push({ kind: 'limit', before });
  for (const after of added) changes.push({ kind: 'limit', after });
  return changes;
}

function getChangeKey(change: Change): string {
  if (change.kind === 'access') return String(change.isGranted);
  return [change.before, change.after].map((limit) => limit && getLimitKey(limit)).join('\n\n');
}

export function listLimitChanges(
  before: LimitResolver,
  after: LimitResolver,
  userNames: readonly string[],
): LimitChange[] {
  const [oldPartitions, newPartitions] = [before, after].map(({ cluster }) => new Set(cluster.partitionIndex.keys()));
  const commonPartitions = oldPartitions.intersection(newPartitions);
  // A partition that is added or removed changes no counter of the others.
  const sharingKeys = new WeakMap<readonly string[], string>();
  const getSharingKey = ({ sharedPartitions }: EffectiveLimit): string =>
    sharingKeys.getOrInsertComputed(sharedPartitions, () => {
      const names = sharedPartitions.filter((name) => commonPartitions.has(name));
      return names.length > 1 ? names.sort().join() : '';
    });
  const isEquivalent = (a: EffectiveLimit, b: EffectiveLimit): boolean =>
    a.limit === b.limit && (a.scope === 'job' || getSharingKey(a) === getSharingKey(b));
  const pairsByKey = Map.groupBy(
    userNames.flatMap((name) => pairSubmitters(before, after, name)),
    ([a, b]) => `${a && before.getEquivalenceKey(a)}\n${b && after.getEquivalenceKey(b)}`,
  );
  const classes = [...pairsByKey.values()].map((pairs) => ({
    pair: pairs[0],
    submitters: pairs.map(([a, b]) => (b ?? a) as Submitter),
  }));
  return [...newPartitions.union(oldPartitions)].flatMap((partition) => {
    const table = new AudienceTable(
      getChangeKey,
      classes.map(({ submitters }) => submitters),
    );
    for (const { pair, submitters } of classes) {
      const [oldLimits, newLimits] = [before, after].map((resolver, index): LimitsByQos => {
        const submitter = pair[index];
        return submitter === undefined ? new Map() : resolver.resolveLimits(submitter, partition);
      });
      for (const qos of new Set([...oldLimits.keys(), ...newLimits.keys()])) {
        const limits = newLimits.get(qos);
        // The limits of a newly granted QOS are compared with those that the user had in the partition.
        const baseline = oldLimits.get(qos) ?? oldLimits.values().next().value ?? [];
        const changes = limits === undefined ? [] : diffLimits(baseline, limits, isEquivalent);
        if (oldLimits.has(qos) !== newLimits.has(qos))
          changes.unshift({ kind: 'access', isGranted: newLimits.has(qos) });
        table.addItems(submitters, qos, changes);
      }
    }
    return table.listRows().map((row) => ({ partition, ...row }));
  });
}
