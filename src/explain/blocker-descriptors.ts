// One descriptor for each cause of a blocker. Code that is common to several causes tests a trait, not a list of
// causes.
import type { Blocker, BlockerCause } from './blocker.ts';

/** The `kind` of a blocker in JSON. */
export type BlockerKind =
  | 'limit'
  | 'resources'
  | 'priority'
  | 'dependency'
  | 'reservation'
  | 'partition'
  | 'node-state'
  | 'hold'
  | 'begin-time'
  | 'request'
  | 'scheduler';

type BlockerTrait =
  /** A rule of a partition, a QOS or an association. An administrator can exempt a job from it. */
  | 'policy'
  /** A limit on concurrent usage, independent of the free hardware. */
  | 'quota'
  /** It keeps a job off nodes that have free capacity for it, which `idle` reports as `limit`. */
  | 'withholds-free-nodes'
  /** Cancelling a job in `heldBy` can remove it. */
  | 'freed-by-cancel'
  /** `sbatch --test-only` finds no nodes for such a job, although sbatch accepts it. */
  | 'fails-test-only'
  /** It represents the absence of any other blocker. */
  | 'no-blocker';

interface BlockerDescriptor {
  readonly kind: BlockerKind;
  readonly traits: readonly BlockerTrait[];
}

export const BLOCKER_DESCRIPTORS: Readonly<Record<BlockerCause, BlockerDescriptor>> = {
  hold: { kind: 'hold', traits: ['fails-test-only'] },
  'begin-time': { kind: 'begin-time', traits: [] },
  dependency: { kind: 'dependency', traits: [] },
  throttle: { kind: 'limit', traits: ['quota'] },
  'reservation-inactive': { kind: 'reservation', traits: ['fails-test-only'] },
  'qos-revoked': { kind: 'request', traits: [] },
  'partition-rule': { kind: 'partition', traits: ['policy', 'withholds-free-nodes', 'fails-test-only'] },
  limit: { kind: 'limit', traits: ['policy', 'withholds-free-nodes', 'quota', 'freed-by-cancel'] },
  licenses: { kind: 'resources', traits: ['withholds-free-nodes', 'freed-by-cancel'] },
  'node-mismatch': { kind: 'request', traits: [] },
  'nodes-unavailable': { kind: 'node-state', traits: ['fails-test-only'] },
  completing: { kind: 'node-state', traits: [] },
  'powering-down': { kind: 'node-state', traits: ['fails-test-only'] },
  booting: { kind: 'node-state', traits: [] },
  reserved: { kind: 'reservation', traits: ['fails-test-only'] },
  busy: { kind: 'resources', traits: ['freed-by-cancel'] },
  switches: { kind: 'resources', traits: [] },
  component: { kind: 'resources', traits: [] },
  'component-limit': { kind: 'limit', traits: ['quota', 'withholds-free-nodes'] },
  'component-nodes': { kind: 'resources', traits: [] },
  priority: { kind: 'priority', traits: [] },
  promised: { kind: 'priority', traits: [] },
  'backfill-depth': { kind: 'scheduler', traits: [] },
  'next-pass': { kind: 'scheduler', traits: ['no-blocker'] },
  skipped: { kind: 'scheduler', traits: ['no-blocker'] },
  reported: { kind: 'scheduler', traits: [] },
  rejected: { kind: 'request', traits: [] },
};

export function hasTrait({ cause }: Pick<Blocker, 'cause'>, trait: BlockerTrait): boolean {
  return BLOCKER_DESCRIPTORS[cause].traits.includes(trait);
}
