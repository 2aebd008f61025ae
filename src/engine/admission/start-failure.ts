import type { StoredReason } from '../common/reasons.ts';

/**
 * Why a job did not start.
 *
 * - `limit`: a limit of a QOS or an association.
 * - `licenses`: too few free licenses.
 * - `busy`: other jobs use the nodes. Only this makes the main scheduler block the partition.
 * - `unavailable`: the nodes are down, drained, or kept for jobs in other partitions.
 * - `reserved`: a reservation has the nodes, or the job's own has not started.
 * - `denied`: the partition does not admit the job.
 * - `impossible`: no nodes could ever run the job.
 */
export type FailureKind = 'limit' | 'licenses' | 'busy' | 'unavailable' | 'reserved' | 'denied' | 'impossible';

export interface StartFailure {
  readonly kind: FailureKind;
  /** Undefined if the job keeps its Reason. */
  readonly reason: StoredReason | undefined;
  /** What sbatch prints if a reservation makes the job impossible. */
  readonly message: string | undefined;
}

export function createFailure(kind: FailureKind, reason?: StoredReason, message?: string): StartFailure {
  return { kind, reason, message };
}
