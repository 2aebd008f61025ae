// The Reasons that jobs store. They are interned, so `===` compares them.
import {
  type LimitCode,
  type Reason,
  type ReasonCode,
  type ReasonNote,
  SCHEDULER_CODES,
  type SchedulerCode,
} from '../../model/reason.ts';
import type { ReleaseBehaviours } from '../../model/release.ts';

export interface StoredReason extends Reason {
  /** Whether it is for a limit of a QOS or an association. Slurm treats all such Reasons the same way. */
  readonly isLimit: boolean;
  /** Equal for Reasons that squeue prints identically: it prints a note instead of the code. */
  readonly displayKey: string;
}

const internedReasons = new Map<string, StoredReason>();

function internReason(code: ReasonCode, isLimit: boolean, note?: ReasonNote): StoredReason {
  const key = note === undefined ? code : code + JSON.stringify(note);
  let reason = internedReasons.get(key);
  if (reason === undefined) {
    reason = { code, note, isLimit, displayKey: note === undefined ? code : JSON.stringify(note) };
    internedReasons.set(key, reason);
  }
  return reason;
}

export function getReason(code: SchedulerCode, note?: ReasonNote): StoredReason {
  return internReason(code, false, note);
}

export function getLimitReason(code: LimitCode): StoredReason {
  return internReason(code, true);
}

/** The limits that are older than TRES. */
const PRE_TRES_LIMIT_CODE =
  /^(?:QOS|Assoc)(?:Grp(?:Cpu|CPU|(?:Jobs|Mem|Node|Wall)Limit)|Max(?:Cpu(?:Minutes)?|Node|WallDuration|Jobs)(?:PerJob|PerUser)?Limit|MinCpu)/;

/** Whether the schedulers clear `reason` before they test the job's limits again. */
export function isClearedLimit(reason: StoredReason, { clearsEveryLimitReason }: ReleaseBehaviours): boolean {
  return reason.isLimit && (clearsEveryLimitReason || PRE_TRES_LIMIT_CODE.test(reason.code));
}

export function toStoredReason({ code, note }: Reason): StoredReason {
  return internReason(code, !SCHEDULER_CODES.some((other) => other === code), note);
}

/** Where Slurm replaces only the code, squeue still shows the note of the previous Reason. */
export function replaceReasonCode({ note }: StoredReason, { code, isLimit }: StoredReason): StoredReason {
  return internReason(code, isLimit, note);
}

export const NONE = getReason('None');
export const PRIORITY = getReason('Priority');
export const RESOURCES = getReason('Resources');
export const NODES_BLOCKED = getReason('Resources', { kind: 'nodes-closed' });
export const LICENSES = getReason('Licenses');
export const DEPENDENCY = getReason('Dependency');
export const NEVER_SATISFIED = getReason('DependencyNeverSatisfied');
export const ARRAY_THROTTLE = getReason('JobArrayTaskLimit');
export const BEGIN_TIME = getReason('BeginTime');
export const HELD_BY_USER = getReason('JobHeldUser');
export const HELD_BY_ADMIN = getReason('JobHeldAdmin');
export const RESERVATION = getReason('Reservation');
export const MAYBE_RESERVED = getReason('ReqNodeNotAvail', { kind: 'maybe-reserved' });
export const MAINTENANCE = getReason('ReqNodeNotAvail', { kind: 'maintenance' });
export const BAD_CONSTRAINTS = getReason('BadConstraints');
export const INVALID_QOS = getReason('InvalidQOS');
export const PARTITION_CONFIG = getReason('PartitionConfig');
export const PARTITION_DOWN = getReason('PartitionDown');
export const PARTITION_INACTIVE = getReason('PartitionInactive');
export const PARTITION_NODE_LIMIT = getReason('PartitionNodeLimit');
export const PARTITION_TIME_LIMIT = getReason('PartitionTimeLimit');
export const MAX_MEMORY = getReason('MaxMemPerLimit');

/** Whether `Priority` overwrites `reason` when an earlier job has blocked the partition. */
export function isReplacedByPriority(reason: StoredReason): boolean {
  return reason === NONE || reason.code === 'Resources';
}

/** Whether the Reason stays until the job is released. */
export function isHoldReason({ code }: StoredReason): boolean {
  return code === 'JobHeldUser' || code === 'JobHeldAdmin' || code === 'ReservationDeleted';
}

export function isValidForHeldJob(reason: StoredReason): boolean {
  return isHoldReason(reason) || reason.code === 'BadConstraints';
}
