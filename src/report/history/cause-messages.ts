// The names of the causes of recorded waits.
import type { BlockerKind } from '../../explain/blocker-descriptors.ts';
import type { CauseKey } from '../../explain/history/cause-key.ts';
import { HOUR } from '../../model/units.ts';
import { formatInteger, formatRoundedDuration } from '../format.ts';

/** Each completes "waited for …". */
const AWAITED_BY_KIND: Readonly<Record<BlockerKind, string>> = {
  limit: "an array's own throttle",
  resources: 'busy nodes',
  priority: 'jobs ahead in the queue',
  dependency: 'a dependency',
  reservation: 'nodes in a reservation',
  partition: 'a rule of the partition',
  'node-state': 'nodes that were out of service',
  hold: 'a hold to be released',
  'begin-time': 'a begin time, or the delay after a requeue',
  request: 'nodes that match the request',
  scheduler: "the scheduler's next pass",
};

export function formatCauseName({ kind, setting }: CauseKey): string {
  if (setting === undefined) return AWAITED_BY_KIND[kind];
  return kind === 'limit' ? `the limit ${setting}` : 'licenses';
}

/** A sum of waits, which is in hours when days would hide its size. */
export function formatTotalWait(waitSec: number): string {
  return waitSec < 24 * HOUR ? formatRoundedDuration(waitSec) : `${formatInteger(waitSec / HOUR)}h`;
}
