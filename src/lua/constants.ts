// The numeric constants in the Lua table `slurm`, and the errors that a filter's return value stands for.
import type { SlurmError } from '../model/reason.ts';
import { findErrorCode } from '../slurm/error-messages.ts';
import { memoize } from '../util/memoize.ts';

/** The value of an unset field of 32 bits, of 16 bits, and of 64 bits as a double. */
export const NO_VAL = 2 ** 32 - 2;
export const NO_VAL16 = 2 ** 16 - 2;
export const NO_VAL64 = 2 ** 64;
export const INFINITE = 2 ** 32 - 1;
export const NICE_OFFSET = 2 ** 31;
export const MEM_PER_CPU = 2 ** 63;

/** The values of `job_desc.shared`. */
export const SHARING = { JOB_SHARED_NONE: 0, JOB_SHARED_OK: 1, JOB_SHARED_USER: 2, JOB_SHARED_MCS: 3 };

/** The bits of `job_desc.bitflags` that have a name in Lua. */
export const JOB_FLAGS = {
  KILL_INV_DEP: 2 ** 0,
  NO_KILL_INV_DEP: 2 ** 1,
  GRES_ENFORCE_BIND: 2 ** 4,
  SPREAD_JOB: 2 ** 8,
  USE_MIN_NODES: 2 ** 9,
  GRES_DISABLE_BIND: 2 ** 19,
  GRES_ONE_TASK_PER_SHARING: 2 ** 38,
  GRES_MULT_TASKS_PER_SHARING: 2 ** 39,
  GRES_ALLOW_TASK_SHARING: 2 ** 40,
  STEPMGR_ENABLED: 2 ** 41,
};

export const CONSTANTS: Readonly<Record<string, number>> = {
  SUCCESS: 0,
  NO_VAL,
  NO_VAL8: 254,
  NO_VAL16,
  NO_VAL64,
  INFINITE,
  INFINITE64: NO_VAL64,
  NICE_OFFSET,
  MEM_PER_CPU,
  SHARED_FORCE: 2 ** 15,
  ALLOC_SID_ADMIN_HOLD: 1,
  ALLOC_SID_USER_HOLD: 2,
  MAIL_JOB_BEGIN: 1,
  MAIL_JOB_END: 2,
  MAIL_JOB_FAIL: 4,
  MAIL_JOB_REQUEUE: 8,
  MAIL_JOB_TIME100: 16,
  // Slurm's own spelling.
  MAIL_JOB_TIME890: 32,
  MAIL_JOB_TIME80: 64,
  MAIL_JOB_TIME50: 128,
  MAIL_JOB_STAGE_OUT: 256,
  MAIL_INVALID_DEPEND: 1024,
  ...SHARING,
  ...JOB_FLAGS,
};

/** The number, the name in Lua, and sbatch's message, for the errors that can describe a job. */
const RETURN_CODES = `-1 ERROR Unspecified error
-1 FAILURE Unspecified error
-1 SLURM_ERROR Unspecified error
1 - Operation not permitted
2 - No such file or directory
13 - Permission denied
22 - Invalid argument
8000 ESLURM_MISSING_TIME_LIMIT Time limit specification required, but not provided
2000 ESLURM_INVALID_PARTITION_NAME Invalid partition name specified
2001 ESLURM_DEFAULT_PARTITION_NOT_SET No partition specified or system default partition
2002 ESLURM_ACCESS_DENIED Access/permission denied
2003 ESLURM_JOB_MISSING_REQUIRED_PARTITION_GROUP User's group not permitted to use this partition
2004 ESLURM_REQUESTED_NODES_NOT_IN_PARTITION Requested nodes not in this partition
2005 ESLURM_TOO_MANY_REQUESTED_CPUS More processors requested than permitted
2006 ESLURM_INVALID_NODE_COUNT Node count specification invalid
2008 ESLURM_JOB_MISSING_SIZE_SPECIFICATION Job size specification needs to be provided
2009 ESLURM_JOB_SCRIPT_MISSING Job script not specified
2010 ESLURM_USER_ID_MISSING Invalid user id
2011 ESLURM_DUPLICATE_JOB_ID Duplicate job id
2012 ESLURM_PATHNAME_TOO_LONG Pathname of a file, directory or other parameter too long
2013 ESLURM_NOT_TOP_PRIORITY Immediate execution impossible, insufficient priority
2014 ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE Requested node configuration is not available
2015 ESLURM_REQUESTED_PART_CONFIG_UNAVAILABLE Requested partition configuration not available now
2016 ESLURM_NODES_BUSY Requested nodes are busy
2017 ESLURM_INVALID_JOB_ID Invalid job id specified
2018 ESLURM_INVALID_NODE_NAME Invalid node name specified
2021 ESLURM_ALREADY_DONE Job/step already completing or completed
2023 ESLURM_BAD_DIST Task distribution specification invalid
2024 ESLURM_JOB_PENDING Job is pending execution
2025 ESLURM_BAD_TASK_COUNT Task count specification invalid
2029 ESLURM_INVALID_FEATURE Invalid feature specification
2035 ESLURM_FRAGMENTATION Immediate execution impossible, resources too fragmented for allocation
2036 ESLURM_NOT_SUPPORTED Requested operation not supported on this system
2037 ESLURM_DISABLED Requested operation is presently disabled
2038 ESLURM_DEPENDENCY Job dependency problem
2039 ESLURM_BATCH_ONLY Only batch jobs are accepted or processed
2040 ESLURM_LICENSES_UNAVAILABLE Licenses currently unavailable
2042 ESLURM_JOB_HELD Job is in held state, pending scheduler release
2044 ESLURM_INVALID_TASK_MEMORY Memory required by task is not available
2045 ESLURM_INVALID_ACCOUNT Invalid account or account/partition combination specified
2048 ESLURM_INVALID_LICENSES Invalid license specification
2050 ESLURM_ACCOUNTING_POLICY Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)
2051 ESLURM_INVALID_TIME_LIMIT Requested time limit is invalid (missing or exceeds some limit)
2052 ESLURM_RESERVATION_ACCESS Access denied to requested reservation
2053 ESLURM_RESERVATION_INVALID Requested reservation is invalid
2054 ESLURM_INVALID_TIME_VALUE Invalid time specified
2056 ESLURM_RESERVATION_NOT_USABLE Requested reservation not usable now
2057 ESLURM_INVALID_WCKEY Invalid wckey specification
2063 ESLURM_MISSING_WORK_DIR Job cannot be submitted without the current working directory specified.
2066 ESLURM_INVALID_QOS Invalid qos specification
2068 ESLURM_NODE_NOT_AVAIL Required node not available (down, drained or reserved)
2069 ESLURM_INVALID_CPU_COUNT CPU count specification invalid
2070 ESLURM_PARTITION_NOT_AVAIL Required partition not available (inactive or drain)
2071 ESLURM_CIRCULAR_DEPENDENCY Circular job dependency
2072 ESLURM_INVALID_GRES Invalid generic resource (gres) specification
2073 ESLURM_JOB_NOT_PENDING Job is no longer pending execution
2074 ESLURM_QOS_THRES Requested account has breached requested QOS usage threshold
2077 ESLURM_JOB_SUSPENDED Job is current suspended, requested operation disabled
2078 ESLURM_CAN_NOT_START_IMMEDIATELY Job can not start immediately
2081 ESLURM_INVALID_ARRAY Invalid job array specification
2083 ESLURM_JOB_STARTED Job has already started
2084 ESLURM_JOB_FINISHED Job has already finished
2085 ESLURM_JOB_NOT_RUNNING Job is not running
2090 ESLURM_INTERNAL Slurm internal error, contact system administrator
2092 ESLURM_BURST_BUFFER_PERMISSION Burst Buffer permission denied
2093 ESLURM_BURST_BUFFER_LIMIT Burst Buffer resource limit exceeded
2094 ESLURM_INVALID_BURST_BUFFER_REQUEST Burst Buffer request invalid
2095 ESLURM_PRIO_RESET_FAIL Changes to job priority are not persistent, change nice instead
2099 ESLURM_INVALID_MCS_LABEL Invalid mcs_label specified
2101 ESLURM_PARTITION_DOWN Partition in DOWN state
2102 ESLURM_DUPLICATE_GRES Duplicate generic resource (gres) specification
2105 ESLURM_SUBMISSIONS_DISABLED System submissions disabled
2112 ESLURM_X11_NOT_AVAIL X11 forwarding not available
2113 ESLURM_GROUP_ID_MISSING Invalid group id
2114 ESLURM_BATCH_CONSTRAINT Job --batch option is invalid or not a subset of --constraint
2115 ESLURM_INVALID_TRES Invalid Trackable RESource (TRES) specification
2118 ESLURM_RESERVATION_MAINT Job can not start due to maintenance reservation.
2119 ESLURM_INVALID_GRES_TYPE Invalid GRES specification (with and without type identification)
2122 ESLURM_UNSUPPORTED_GRES Requested GRES option unsupported by configured SelectType plugin
2123 ESLURM_INVALID_NICE Invalid --nice value
2124 ESLURM_INVALID_TIME_MIN_LIMIT Invalid time-min specification (exceeds job's time or other limits)
2125 ESLURM_DEFER Immediate execution impossible. Individual job submission scheduling attempts deferred
2127 ESLURM_ENVIRONMENT_MISSING Environment is missing in job
2130 ESLURM_PARTITION_ASSOC Multiple partition job request not supported when a partition is set in the association
2133 ESLURM_INVALID_PREFER Invalid preferred feature specification
2134 ESLURM_INSUFFICIENT_GRES Insufficient GRES available in allocation
2135 ESLURM_INVALID_CONTAINER_ID Invalid container id specified
`;

const getReturnCodes = memoize((table: string) => {
  const rows = Array.from(table.matchAll(/^(\S+) (\S+) (.*)/gm));
  return {
    numberByName: new Map(rows.map(([, number, name]) => [name, Number(number)])),
    messageByNumber: new Map(rows.map(([, number, , message]) => [Number(number), message])),
  };
});

/** The value of a constant such as `slurm.ESLURM_INVALID_GRES`. */
export function findReturnCode(name: string): number | undefined {
  return getReturnCodes(RETURN_CODES).numberByName.get(name);
}

/** The error for a filter's nonzero return value. */
export function createReturnError(returnCode: number): SlurmError {
  const unlistedMessage = returnCode < 0 ? 'Unknown negative error number' : `Unknown error ${returnCode}`;
  const message = getReturnCodes(RETURN_CODES).messageByNumber.get(returnCode) ?? unlistedMessage;
  const code = findErrorCode(message);
  return code === undefined ? { message } : { code };
}
