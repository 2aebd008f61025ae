// The messages that Slurm's clients print when slurmctld rejects a job or a command.
import type { ErrorCode, SlurmError } from '../model/reason.ts';

const MESSAGES: Record<ErrorCode, string> = {
  'access-denied': 'Access/permission denied',
  'invalid-user': 'Invalid user id',
  'accounting-policy': "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)",
  'already-done': 'Job/step already completing or completed',
  'already-pending': 'Job is pending execution',
  'circular-dependency': 'Circular job dependency',
  dependency: 'Job dependency problem',
  disabled: 'Requested operation is presently disabled',
  finished: 'Job has already finished',
  'group-not-permitted': "User's group not permitted to use this partition",
  'invalid-account': 'Invalid account or account/partition combination specified',
  'invalid-array': 'Invalid job array specification',
  'invalid-feature': 'Invalid feature specification',
  'invalid-gres': 'Invalid generic resource (gres) specification',
  'invalid-job-id': 'Invalid job id specified',
  'invalid-license': 'Invalid license specification',
  'invalid-nice': 'Invalid --nice value',
  'invalid-node-count': 'Node count specification invalid',
  'invalid-node-name': 'Invalid node name specified',
  'invalid-partition': 'Invalid partition name specified',
  'invalid-prefer': 'Invalid preferred feature specification',
  'invalid-qos': 'Invalid qos specification',
  'invalid-reservation': 'Requested reservation is invalid',
  'invalid-time': 'Invalid time specified',
  'invalid-time-limit': 'Requested time limit is invalid (missing or exceeds some limit)',
  'invalid-time-min': "Invalid time-min specification (exceeds job's time or other limits)",
  'job-held': 'Job is in held state, pending scheduler release',
  'max-job-count': 'MaxJobCount limit reached',
  'memory-not-available': 'Memory required by task is not available',
  'no-default-partition': 'No partition specified or system default partition',
  'node-configuration': 'Requested node configuration is not available',
  'nodes-busy': 'Requested nodes are busy',
  'nodes-not-in-partition': 'Requested nodes not in this partition',
  'not-pending': 'Job is no longer pending execution',
  'not-supported': 'Requested operation not supported on this system',
  'not-whole-het-job': 'Operation not permitted on individual component of heterogeneous job',
  'partition-association': 'Multiple partition job request not supported when a partition is set in the association',
  'partition-configuration': 'Requested partition configuration not available now',
  'partition-not-available': 'Required partition not available (inactive or drain)',
  'priority-not-kept': 'Changes to job priority are not persistent, change nice instead',
  'queue-full': 'Resource temporarily unavailable',
  'reservation-access': 'Access denied to requested reservation',
  'reservation-busy': 'Requested reservation is in use',
  'reservation-overlap': 'Requested reservation overlaps with another reservation',
  'reservation-started': 'Reservation already started',
  'task-count': 'Task count specification invalid',
  'too-many-cpus': 'More processors requested than permitted',
  'topology-configuration': 'Requested topology configuration is not available',
  'unsupported-gres': 'Requested GRES option unsupported by configured SelectType plugin',
};

/** The code for which Slurm prints exactly `message`. */
export function findErrorCode(message: string): ErrorCode | undefined {
  return (Object.keys(MESSAGES) as ErrorCode[]).find((code) => MESSAGES[code] === message);
}

/** sbatch's error lines, without their `sbatch: error: ` prefix. */
export function formatSbatchErrorLines({ code, message = code && MESSAGES[code], details = [] }: SlurmError): string[] {
  return message === undefined ? [...details] : [...details, `Batch job submission failed: ${message}`];
}

/** The one-line error message of scontrol, scancel or sacctmgr. */
export function formatCommandError({ code, message = code && MESSAGES[code], details = [] }: SlurmError): string {
  return [...details, ...(message === undefined ? [] : [message])].join('; ');
}
