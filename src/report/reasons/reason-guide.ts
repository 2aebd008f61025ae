// What each of Slurm's Reasons means, whether it goes away by itself, and which command shows more.

import type { LimitReason } from '../../explain/reasons/limit-reasons.ts';
import type { Measure } from '../../model/measure.ts';
import type { SchedulerCode } from '../../model/reason.ts';

export interface ReasonGuide {
  /** Completes "REASON means that …". */
  readonly meaning: string;
  readonly advice: string;
  /** `waits` if it can go away by itself, and `ended` if it says why a job has ended. */
  readonly verdict: 'waits' | 'never' | 'held' | 'ended';
  /** Shows what the job's own record does not. JOBID and USER are placeholders. */
  readonly command?: string;
  /** The settings of partitions that can cause it. */
  readonly partitionSettings?: readonly string[];
  readonly configSettings?: readonly string[];
}

const EXPECTED_START = 'squeue --start -j JOBID';
const SHOW_PARTITIONS = 'scontrol show partition';
const SHOW_RESERVATIONS = 'scontrol show reservation';
const SHOW_ASSOCIATIONS = 'sacctmgr -P show association user=USER';
const SHOW_ACCOUNTING = 'sacct -j JOBID -o JobID,State,ExitCode,Elapsed,MaxRSS,NodeList';
const JOB_COLUMNS = 'JobArrayID,UserName,Partition,QOS,StateCompact:4,tres-alloc:90,Reason:50';
export const SHOW_QOS = 'sacctmgr -P show qos';

const CHANGE_REQUEST = 'Change the request with scontrol update, or submit the job again.';
const PASSES_BY_ITSELF = 'It normally passes by itself. If it lasts, an administrator has to look into it.';

// biome-ignore format: one Reason on each line
const MODELLED_GUIDES: Record<SchedulerCode, ReasonGuide> = {
  None: { verdict: 'waits', meaning: 'no scheduler has recorded a cause since the job was submitted or changed', advice: 'Look again in a few minutes. In a long queue, the schedulers may not reach the job.', command: EXPECTED_START },
  Priority: { verdict: 'waits', meaning: 'jobs of a higher priority are pending for the same partition or reservation', advice: 'This Reason does not show whether anything else would block the job. With a shorter time limit, backfill may start the job sooner.', command: EXPECTED_START, configSettings: ['PriorityType', 'PriorityWeightAge', 'PriorityWeightAssoc', 'PriorityWeightFairshare', 'PriorityWeightJobSize', 'PriorityWeightPartition', 'PriorityWeightQOS', 'PriorityWeightTRES', 'PriorityDecayHalfLife', 'PriorityUsageResetPeriod'], partitionSettings: ['PriorityTier'] },
  Resources: { verdict: 'waits', meaning: 'the nodes, CPUs, memory or GPUs that the job needs are in use', advice: 'It starts when enough running jobs have ended. A smaller request may start sooner.', command: EXPECTED_START },
  Licenses: { verdict: 'waits', meaning: 'too few of the licenses that the job requests are free', advice: 'It can start when other jobs return theirs.', command: 'scontrol show licenses', configSettings: ['Licenses'] },
  Dependency: { verdict: 'waits', meaning: 'the job waits for another job, as its --dependency says', advice: 'Find out what that job waits for.', command: 'squeue -u USER -O JobArrayID,UserName,Partition,StateCompact:4,Dependency:60,Reason:50' },
  DependencyNeverSatisfied: { verdict: 'never', meaning: "the job's dependency can no longer be met, mostly because a job in its afterok has failed", advice: 'Cancel the job, or remove its dependency with scontrol update if it can run without that result.', configSettings: ['DependencyParameters'] },
  JobArrayTaskLimit: { verdict: 'waits', meaning: 'the array already runs as many tasks as the %N of its --array allows', advice: 'The next task can start when one ends. scontrol update can raise ArrayTaskThrottle.' },
  BeginTime: { verdict: 'waits', meaning: 'the earliest start of the job is in the future, because of --begin or a requeue', advice: 'It becomes eligible at the EligibleTime in its record.' },
  JobHeldUser: { verdict: 'held', meaning: "the job's owner or an account coordinator has held it, or it was requeued in the held state", advice: 'Its owner can release it with scontrol release.' },
  JobHeldAdmin: { verdict: 'held', meaning: 'an administrator has held the job, or Slurm has after an error', advice: 'Only an administrator can release it, with scontrol release.' },
  Reservation: { verdict: 'waits', meaning: 'the job waits for its reservation to begin, or for nodes that are reserved', advice: 'Compare its time limit with the times of the reservation.', command: SHOW_RESERVATIONS },
  ReservationDeleted: { verdict: 'held', meaning: "the job's reservation has been deleted or has ended, and Slurm has held the job", advice: 'Submit it again without that reservation.' },
  ReqNodeNotAvail: { verdict: 'waits', meaning: 'nodes that the job needs are down, drained, or reserved during its time limit', advice: 'Before a maintenance, a job starts only if its time limit ends first, so a shorter one may help. sinfo -R lists the nodes that are down.', command: SHOW_RESERVATIONS },
  BadConstraints: { verdict: 'never', meaning: "no nodes of the partition can satisfy the job's request", advice: CHANGE_REQUEST, command: 'sinfo -o "%P %N %c %m %G %f"' },
  PartitionConfig: { verdict: 'never', meaning: "the partition's nodes or rules do not admit the job", advice: CHANGE_REQUEST, command: SHOW_PARTITIONS, partitionSettings: ['Nodes', 'MaxCPUsPerNode', 'AllowAccounts', 'AllowGroups', 'AllowQos', 'RootOnly'] },
  PartitionDown: { verdict: 'never', meaning: "the job's partition is DOWN: it accepts jobs, and starts none", advice: 'Wait for an administrator to bring it up, or move the job to another partition.', command: SHOW_PARTITIONS, partitionSettings: ['State'] },
  PartitionInactive: { verdict: 'never', meaning: "the job's partition is INACTIVE: it neither accepts nor starts jobs", advice: 'Wait for an administrator to bring it up, or move the job to another partition.', command: SHOW_PARTITIONS, partitionSettings: ['State'] },
  PartitionNodeLimit: { verdict: 'never', meaning: "the job's number of nodes is outside the partition's MinNodes and MaxNodes, or more than the partition has", advice: CHANGE_REQUEST, command: SHOW_PARTITIONS, partitionSettings: ['MinNodes', 'MaxNodes', 'Nodes'] },
  PartitionTimeLimit: { verdict: 'never', meaning: "the job's time limit exceeds the MaxTime of its partition", advice: 'Lower its TimeLimit with scontrol update, or move it to another partition.', command: SHOW_PARTITIONS, partitionSettings: ['MaxTime'] },
  MaxMemPerLimit: { verdict: 'never', meaning: 'the job requests more memory than MaxMemPerNode or MaxMemPerCPU allows', advice: CHANGE_REQUEST, command: SHOW_PARTITIONS, partitionSettings: ['MaxMemPerNode', 'MaxMemPerCPU'], configSettings: ['MaxMemPerNode', 'MaxMemPerCPU'] },
  QOSNotAllowed: { verdict: 'never', meaning: "the partition does not admit the job's QOS", advice: "Change the job's QOS or its partition with scontrol update.", command: SHOW_PARTITIONS, partitionSettings: ['AllowQos', 'DenyQos'] },
  AccountNotAllowed: { verdict: 'never', meaning: "the partition does not admit the job's account", advice: "Change the job's account or its partition with scontrol update.", command: SHOW_PARTITIONS, partitionSettings: ['AllowAccounts', 'DenyAccounts'] },
  InvalidAccount: { verdict: 'never', meaning: "the user has no association with the job's account, or Slurm has not checked it yet", advice: "If it lasts, change the job's account, or have the association restored.", command: SHOW_ASSOCIATIONS },
  InvalidQOS: { verdict: 'never', meaning: "the job's QOS no longer exists, or its association may no longer use it", advice: "Change the job's QOS with scontrol update.", command: SHOW_ASSOCIATIONS },
};

function createGuides(
  fields: Omit<ReasonGuide, 'meaning'>,
  meanings: Readonly<Record<string, string>>,
): [string, ReasonGuide][] {
  return Object.entries(meanings).map(([code, meaning]) => [code, { ...fields, meaning }]);
}

/** Includes the Reasons that the engine never gives. */
export const REASON_GUIDES: ReadonlyMap<string, ReasonGuide> = new Map([
  ...createGuides(
    { verdict: 'waits', advice: PASSES_BY_ITSELF },
    {
      Prolog: "the job has its nodes, and the site's prolog is still running",
      Cleaning: 'the job was requeued, and its previous run is still being cleaned up',
      SchedDefer: 'the job asked for an immediate allocation, and SchedulerParameters has defer',
      WaitingForScheduling: 'no scheduler has recorded a cause yet',
      FrontEndDown: 'no front-end node is available',
      FedJobLock: 'another cluster of the federation holds the lock on the job',
      BurstBufferResources: 'too little burst buffer space is free',
      BurstBufferStageIn: "the job's files are being copied to the burst buffer",
      MaxPoweredUpNodes: 'starting the job would exceed the limit on nodes that are powered up',
      PowerNotAvail: 'starting the job would exceed the power cap',
      MpiPortsBusy: 'too few reserved MPI ports are free',
      Constraints: "the job's constraints cannot be met now",
    },
  ),
  ...createGuides(
    {
      verdict: 'waits',
      advice: 'The Reason does not name the limit, so compare the job with all of them.',
      command: SHOW_QOS,
    },
    {
      QOSJobLimit: "the job's QOS has reached a limit on jobs",
      QOSResourceLimit: "the job's QOS has reached a limit on resources",
      QOSTimeLimit: "the job's QOS has reached a limit on time",
      QOSUsageThreshold: "the fair-share factor of the job's association is below the UsageThreshold of its QOS",
    },
  ),
  ...createGuides(
    {
      verdict: 'waits',
      advice: 'The Reason does not name the limit, so compare the job with all of them.',
      command: SHOW_ASSOCIATIONS,
    },
    {
      AssociationJobLimit: "the job's association has reached a limit on jobs",
      AssociationResourceLimit: "the job's association has reached a limit on resources",
      AssociationTimeLimit: "the job's association has reached a limit on time",
      AccountingPolicy: 'a limit of a QOS or an association blocks the job',
    },
  ),
  ...createGuides(
    {
      verdict: 'held',
      advice: "Find the cause in the job's record and in slurmctld's log, then use scontrol release.",
    },
    {
      JobHoldMaxRequeue: 'the job was requeued MaxBatchRequeue times, and Slurm has held it',
      BurstBufferOperation: 'an operation on the burst buffer has failed',
      ReservationInvalid: "the job's reservation is no longer valid for it",
      'launch failed requeued held': 'the job could not be launched on its nodes, so Slurm has requeued and held it',
    },
  ),
  ...createGuides(
    { verdict: 'ended', advice: "The job's output and its accounting record have more.", command: SHOW_ACCOUNTING },
    {
      TimeLimit: 'the job has reached its time limit',
      DeadLine: 'the job could not end by its --deadline',
      InactiveLimit: 'salloc or srun did not respond for longer than InactiveLimit',
      NodeDown: 'a node of the job has failed',
      NonZeroExitCode: "the job's script has exited with an error",
      RaisedSignal: 'a signal has ended the job',
      OutOfMemory: 'the job has used more memory than it was allocated',
      JobLaunchFailure: 'the job could not be launched',
      SystemFailure: 'Slurm, a file system or the network has failed',
    },
  ),
  ...Object.entries(MODELLED_GUIDES),
]);

const TRES_NOUNS: Readonly<Record<string, string>> = {
  cpu: 'CPUs',
  mem: 'memory',
  node: 'nodes',
  billing: 'billing units',
  gres: 'GPUs (or other GRES)',
  license: 'licenses',
  energy: 'energy',
  bb: 'burst buffer space',
  unknown: 'another TRES',
};

const BUDGET_ADVICE = 'The job can start when the usage has decayed or been reset, or when the limit is raised.';

/** `jobs` names those whose usage is summed. */
// biome-ignore format: one measure on each line
const MEASURE_GUIDES: Record<Measure, (jobs: string, tres: string) => readonly [meaning: string, advice: string]> = {
  'running-jobs': (jobs) => [`${jobs} already run in the greatest number that is allowed`, 'It can start when one of them ends, even if nodes are idle meanwhile.'],
  'submitted-jobs': (jobs) => [`${jobs}, running and pending, would be more than are allowed`, 'sbatch rejects such a job, and each task of an array counts. Submit it again when others have ended.'],
  'wall-used': (jobs) => [`${jobs} have used up their budget of run time`, BUDGET_ADVICE],
  'time-limit': () => ["the job's time limit is longer than is allowed", 'Lower its TimeLimit with scontrol update, or use another QOS.'],
  'minutes-spent': (jobs, tres) => [`${jobs} have used up their budget of minutes of ${tres}, or too little is left for this job`, BUDGET_ADVICE],
  'minutes-committed': (jobs, tres) => [`the ${tres} of ${jobs}, times their remaining minutes, would exceed the limit with this job`, 'The sum falls as running jobs advance. A shorter time limit needs less of it.'],
  'minutes-of-job': (_, tres) => [`the job's ${tres} times its time limit is more than one job may have`, 'Lower its time limit or its size.'],
  held: (jobs, tres) => [`${jobs} would together hold more ${tres} than is allowed if this one started`, 'It can start when enough of them have ended, even if nodes are idle meanwhile. A job that exceeds the limit by itself never starts.'],
  'of-job': (_, tres) => [`the job requests more ${tres} than one job may have`, CHANGE_REQUEST],
  'of-node': (_, tres) => [`the job requests more ${tres} on one node than is allowed`, CHANGE_REQUEST],
  minimum: (_, tres) => [`the job's request of ${tres} is below the minimum`, CHANGE_REQUEST],
};

export function createLimitGuide({ setting, measure, scope, owner, tresKind = '' }: LimitReason): ReasonGuide {
  const qosJobs = {
    user: "the user's jobs in a QOS",
    account: "the account's jobs in a QOS",
    group: "all users' jobs in a QOS",
    job: '',
  };
  const associationJobs = scope === 'group' ? 'the jobs of the user or of an account' : "the user's jobs";
  const [meaning, advice] = MEASURE_GUIDES[measure](
    owner === 'qos' ? qosJobs[scope] : associationJobs,
    TRES_NOUNS[tresKind],
  );
  const source =
    owner === 'qos' ? "the job's QOS or its partition's QOS" : "the user's association or an account above it";
  const showLimits = owner === 'qos' ? SHOW_QOS : SHOW_ASSOCIATIONS;
  const showJobs = `squeue ${scope === 'user' ? '-u USER' : '-t R'} -O ${JOB_COLUMNS}`;
  const isQuota = measure === 'held' || measure.endsWith('-jobs');
  return {
    meaning: `${meaning} (${setting} of ${source})`,
    advice,
    verdict: scope === 'job' ? 'never' : 'waits',
    command:
      scope === 'job'
        ? showLimits
        : isQuota
          ? showJobs
          : `scontrol show assoc_mgr ${owner === 'qos' ? 'flags=qos' : 'users=USER flags=assoc'}`,
  };
}
