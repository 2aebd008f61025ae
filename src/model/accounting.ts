// The records of slurmdbd. Fields keep sacctmgr's names, and an unset limit is absent.
import type { PreemptMode } from './config.ts';
import type { TresMap } from './units.ts';

/** Limits that a QOS and an association both have. Times are in minutes. */
export interface CommonLimits {
  readonly GrpJobs?: number;
  readonly GrpJobsAccrue?: number;
  readonly GrpSubmitJobs?: number;
  readonly GrpTRES?: TresMap;
  readonly GrpTRESMins?: TresMap;
  readonly GrpTRESRunMins?: TresMap;
  readonly GrpWall?: number;
  readonly MaxTRESMinsPerJob?: TresMap;
  readonly MaxTRESPerJob?: TresMap;
  readonly MaxTRESPerNode?: TresMap;
  readonly MaxWall?: number;
  readonly MinPrioThreshold?: number;
}

export interface QosLimits extends CommonLimits {
  readonly MaxJobsAccruePerAccount?: number;
  readonly MaxJobsAccruePerUser?: number;
  readonly MaxJobsPerAccount?: number;
  readonly MaxJobsPerUser?: number;
  readonly MaxSubmitJobsPerAccount?: number;
  readonly MaxSubmitJobsPerUser?: number;
  readonly MaxTRESPerAccount?: TresMap;
  readonly MaxTRESPerUser?: TresMap;
  readonly MaxTRESRunMinsPerAccount?: TresMap;
  readonly MaxTRESRunMinsPerUser?: TresMap;
  readonly MinTRESPerJob?: TresMap;
}

export interface AssociationLimits extends CommonLimits {
  readonly MaxJobs?: number;
  readonly MaxJobsAccrue?: number;
  readonly MaxSubmitJobs?: number;
}

export type LimitName = keyof QosLimits | keyof AssociationLimits;

export type QosFlag =
  | 'DenyOnLimit'
  | 'NoDecay'
  | 'NoReserve'
  | 'OverPartQOS'
  | 'PartitionMaxNodes'
  | 'PartitionMinNodes'
  | 'PartitionTimeLimit'
  | 'RequiresReservation'
  | 'UsageFactorSafe';

export interface Qos extends QosLimits {
  readonly name: string;
  readonly Flags: readonly QosFlag[];
  /** Seconds. */
  readonly GraceTime: number;
  readonly LimitFactor?: number;
  readonly Preempt: readonly string[];
  /** Seconds. */
  readonly PreemptExemptTime?: number;
  /** Defaults to the cluster's PreemptMode. `WITHIN` can be combined with a mode. */
  readonly PreemptMode?: readonly (PreemptMode | 'WITHIN')[];
  readonly Priority: number;
  readonly UsageFactor: number;
}

/** The settings of an account or a user association itself. The engine inherits unset ones from the parent. */
export interface AssociationSettings extends AssociationLimits {
  readonly Fairshare: number | 'parent';
  readonly Priority?: number;
  /** Replaces the parent's list, except that entries with a + or - prefix add to it or remove from it. */
  readonly QOS?: readonly string[];
  readonly DefaultQOS?: string;
}

export interface Account extends AssociationSettings {
  readonly name: string;
  /** Absent only for `root`. */
  readonly Parent?: string;
}

export interface UserAssociation extends AssociationSettings {
  readonly Account: string;
  readonly Partition?: string;
}

export interface User {
  readonly name: string;
  readonly uid: number;
  /** Unix groups, in addition to the group with the user's name. */
  readonly Groups: readonly string[];
  readonly DefaultAccount?: string;
  /** Empty if the user is not in slurmdbd. */
  readonly associations: readonly UserAssociation[];
}
