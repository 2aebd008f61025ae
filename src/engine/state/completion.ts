import type { NodeIndex } from '../../model/cluster.ts';
import type { Instant } from '../../model/units.ts';
import type { CoreMasks } from '../placement/nodes/core-mask.ts';
import type { LicenseCounts } from './license-counts.ts';

/** A run that is COMPLETING: it has ended, but its nodes take no job, and its licenses are in use, until `until`. */
export interface Completion {
  /** The scenario's job id, and the index in the array's task list. */
  readonly id: number;
  readonly taskIndex: number;
  readonly partition: number;
  readonly nodes: readonly NodeIndex[];
  /** Its cores, which the gang scheduler keeps from jobs of a lower tier; absent if it was suspended. */
  readonly activeCoreMasks?: CoreMasks;
  readonly licenses: LicenseCounts | undefined;
  readonly runEnd: Instant;
  readonly until: Instant;
}
