import type { ReservationFlag, ReservationSpec } from '../../model/command.ts';
import { DAY, type Instant } from '../../model/units.ts';
import type { NodeSet } from '../common/node-set.ts';

/** An advance reservation. */
export interface Reservation
  extends Pick<ReservationSpec, 'name' | 'Users' | 'Accounts' | 'Groups' | 'Licenses' | 'PartitionName'> {
  readonly start: Instant;
  readonly end: Instant;
  readonly nodes: NodeSet;
  readonly flags: readonly ReservationFlag[];
}

/** 0 if the reservation does not repeat. */
export function getRepeatPeriodSec({ flags }: Reservation): number {
  return flags.includes('DAILY') ? DAY : flags.includes('WEEKLY') ? 7 * DAY : 0;
}

/** Otherwise Slurm has selected its nodes, and may replace them. */
export function hasFixedNodes({ flags }: Reservation): boolean {
  return flags.includes('SPEC_NODES') || flags.includes('STATIC') || flags.includes('MAINT');
}
