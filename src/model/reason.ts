// Slurm's pending reasons and error codes, with the values that its messages contain.
import type { NodeIndex } from './cluster.ts';
import type { RejectionCause } from './rejection.ts';

type QosTres = 'Cpu' | 'Memory' | 'Node' | 'Billing' | 'GRES' | 'License';
type AssociationTres = 'Cpu' | 'Mem' | 'Node' | 'Billing' | 'GRES' | 'License';

/** A Reason caused by a QOS or association limit. Slurm spells a few of the combinations differently. */
export type LimitCode =
  | `QOSGrp${QosTres}${'' | 'Minutes' | 'RunMinutes'}`
  | `QOSMax${QosTres}${'MinutesPerJob' | 'PerJob' | 'PerNode' | 'PerUser'}`
  | `QOSMin${QosTres}`
  | `Max${QosTres}${'PerAccount' | 'RunMinsPerAccount' | 'RunMinsPerUser'}`
  | `AssocGrp${AssociationTres}${'' | 'Minutes' | 'RunMinutes'}`
  | `AssocMax${AssociationTres}${'MinutesPerJob' | 'PerJob' | 'PerNode'}`
  | `${'QOS' | 'Assoc'}Grp${'CPUMinutes' | 'Cpu' | 'CPURunMinutes' | 'Mem' | 'Node' | 'Jobs' | 'SubmitJobs' | 'Wall'}Limit`
  | `${'QOS' | 'Assoc'}Max${'CpuMinutes' | 'Cpu' | 'Node' | 'WallDuration'}PerJobLimit`
  | `QOSMax${'Cpu' | 'Node' | 'Jobs' | 'SubmitJob'}PerUserLimit`
  | 'QOSMinCpuNotSatisfied'
  | 'MaxJobsPerAccount'
  | 'MaxSubmitJobsPerAccount'
  | 'AssocMaxJobsLimit'
  | 'AssocMaxSubmitJobLimit';

export const SCHEDULER_CODES = [
  'None',
  'Priority',
  'Resources',
  'Licenses',
  'Dependency',
  'DependencyNeverSatisfied',
  'JobArrayTaskLimit',
  'BeginTime',
  'JobHeldUser',
  'JobHeldAdmin',
  'Reservation',
  'ReservationDeleted',
  'ReqNodeNotAvail',
  'BadConstraints',
  'PartitionConfig',
  'PartitionDown',
  'PartitionInactive',
  'PartitionNodeLimit',
  'PartitionTimeLimit',
  'MaxMemPerLimit',
  'QOSNotAllowed',
  'AccountNotAllowed',
  'InvalidAccount',
  'InvalidQOS',
] as const;

export type SchedulerCode = (typeof SCHEDULER_CODES)[number];

export type ReasonCode = SchedulerCode | LimitCode;

/** How a selection among switches or blocks failed. */
export const TOPOLOGY_NOTES = {
  'no-room': 'Insufficient resources in topology unit',
  'node-limit': 'Exceeded maximum node limit during topology allocation',
  'no-block': 'No suitable topology unit found',
  'no-segment-block': 'No suitable topology unit found for segment',
  'required-nodes': 'Required nodes lack available resources',
  'split-nodes': 'Required nodes do not fit topology',
  weights: 'Weight-based selection could not satisfy request within topology unit',
} as const;

export type TopologyNote = keyof typeof TOPOLOGY_NOTES;

/** The description that squeue prints instead of the code. */
export type ReasonNote =
  | { readonly kind: 'nodes-closed' | 'maybe-reserved' | 'maintenance' | 'requeued-held' | TopologyNote }
  | { readonly kind: 'requeue-limit' }
  | { readonly kind: 'unavailable-nodes'; readonly nodes: readonly NodeIndex[] }
  | { readonly kind: 'reservation-deleted'; readonly reservation: string }
  | {
      readonly kind: 'qos-not-allowed' | 'qos-denied';
      readonly partition: string;
      readonly list: readonly string[];
      readonly qos: string;
    }
  | {
      readonly kind: 'group-not-allowed';
      readonly partition: string;
      readonly list: readonly string[];
      readonly uid: number;
    };

export interface Reason {
  readonly code: ReasonCode;
  readonly note?: ReasonNote;
}

/** The errors with which slurmctld rejects a submission or a command. */
export type ErrorCode =
  | 'access-denied'
  | 'invalid-user'
  | 'accounting-policy'
  | 'already-done'
  | 'already-pending'
  | 'circular-dependency'
  | 'dependency'
  | 'disabled'
  | 'finished'
  | 'group-not-permitted'
  | 'invalid-account'
  | 'invalid-array'
  | 'invalid-feature'
  | 'invalid-gres'
  | 'invalid-job-id'
  | 'invalid-license'
  | 'invalid-nice'
  | 'invalid-node-count'
  | 'invalid-node-name'
  | 'invalid-partition'
  | 'invalid-prefer'
  | 'invalid-qos'
  | 'invalid-reservation'
  | 'invalid-time'
  | 'invalid-time-limit'
  | 'invalid-time-min'
  | 'job-held'
  | 'max-job-count'
  | 'memory-not-available'
  | 'no-default-partition'
  | 'node-configuration'
  | 'nodes-busy'
  | 'nodes-not-in-partition'
  | 'not-pending'
  | 'not-supported'
  | 'not-whole-het-job'
  | 'partition-association'
  | 'partition-configuration'
  | 'partition-not-available'
  | 'priority-not-kept'
  | 'queue-full'
  | 'reservation-access'
  | 'reservation-busy'
  | 'reservation-overlap'
  | 'reservation-started'
  | 'task-count'
  | 'too-many-cpus'
  | 'topology-configuration'
  | 'unsupported-gres';

export interface SlurmError {
  /** Absent if the error comes from sbatch or from a site rule. */
  readonly code?: ErrorCode;
  /** Slurm's message for an error that has no `code`, which only a job_submit.lua returns. */
  readonly message?: string;
  /** Lines that are printed before the message of `code`. */
  readonly details?: readonly string[];
  /** The offset of the component of a heterogeneous job that the error is for, if it is for one. */
  readonly componentOffset?: number;
  /** Set for every submission that the engine rejects. */
  readonly cause?: RejectionCause;
}
