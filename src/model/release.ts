// Where Slurm's releases decide differently. A release stands for the maintenance version in docs/fidelity.md.

/** In ascending order. */
const RELEASE_NAMES = ['22.05', '23.11', '24.11', '25.05', '25.11', '26.05'] as const;

export type Release = (typeof RELEASE_NAMES)[number];

function computeBehaviours(release: Release) {
  const isSince = (first: Release): boolean => release >= first;
  const isBefore = (first: Release): boolean => release < first;
  return {
    /** A job that can use only one node takes the first that fits, and not the best fit. */
    firstFitForOneNode: isSince('26.05'),
    /** Each task of an array is tried with and without `--prefer` in turn, and not all of them with it first. */
    prefersTaskByTask: isSince('26.05'),
    /** A plan begins when the last job on its own nodes ends, and not the last job released in the search. */
    planWaitsOnlyForItsNodes: isSince('25.05'),
    /** A job backfilled on its `--time-min` keeps as much of its full limit as fits. */
    timeMinGrows: isSince('25.05'),
    /** Without a maximum from `-N`, a job may have no more nodes than tasks, nor a node more tasks than the job. */
    taskCountLimitsNodeCount: isSince('26.05'),
    /** Every node gets all of `--ntasks-per-node`, even if that makes more tasks than `-n`. */
    tasksPerNodeIsExact: isSince('25.11'),
    /** When a choice of nodes fails, any node may be dropped, and size is CPUs times GPUs and not their sum. */
    retriesDownToLargestNodes: isSince('25.11'),
    /** Until a partition has run a job, every busy core counts against its MaxCPUsPerNode. */
    unusedPartitionIsChargedAllCores: isBefore('25.05'),
    /** Under enforce-binding, a job with a GPU total and one CPU a node gets the GPUs of one socket only. */
    bindsOneCpuToOneSocket: isBefore('25.11'),
    /** Trials for preemption and for a future start ignore that shards and whole GPUs exclude each other. */
    trialsIgnoreGpuSharing: isBefore('25.05'),
    /** A partition with an OverSubscribe count that has run a job anywhere counts as having one on every node. */
    sharingPartitionOccupiesAllNodes: isBefore('25.11'),
    /** A GRES that has no devices plays no part in the choice of cores. */
    coreSelectionIgnoresCountOnlyGres: isSince('26.05'),
    /** A node's GPUs are shared out among the job's sockets in double precision. */
    gpuQuotaInDoubles: isSince('25.11'),
    /** The memory that a pending job is reckoned to need allows for DefMemPerGPU. */
    requestCountsDefaultGpuMemory: isSince('25.05'),
    /** sbatch refuses `--gres=gpu` beside `--gpus-per-node`. */
    gresExcludesGpusPerNode: isSince('26.05'),
    /** A dependency with both `,` and `?` is refused, and not read as all alternatives. */
    rejectsMixedDependencies: isSince('25.11'),
    /** `--spread-job` lists all its nodes first, and then deals CPUs round them. */
    spreadJobBalancesCpus: isSince('25.05'),
    /** A `--spread-job` selection with more nodes than the job's maximum is discarded. */
    discardsOversizedSpread: isSince('25.05') && isBefore('26.05'),
    /** With preemption or switches, select/linear is shown the kinds of node that have one weight together. */
    linearJoinsEqualWeights: isBefore('25.05'),
    /** A job with `[a|b]` preempts only for the last term, and not for each term in its turn. */
    preemptsForLastTermOnly: isSince('25.11'),
    /** A job with fewer tasks than nodes is refused, and its CPUs always cover tasks that come from its GPUs. */
    tasksMustCoverNodes: isSince('26.05'),
    /** LLN cuts the offer of every node that it compares. Otherwise it credits the best with the CPUs of the last. */
    leastLoadedTrimsEveryCandidate: isBefore('25.11'),
    /** Sharing GPUs out by tasks reckons with every thread of a core, and with more tasks than the job has. */
    tasksCountAllThreads: isSince('25.11'),
    /** A job that no switch has room for is refused for its topology, and not for its node configuration. */
    rejectsOversizedJobForTopology: isSince('24.11') && isBefore('26.05'),
    /** A job whose QOS has PartitionMinNodes is not raised to the partition's MinNodes. */
    partitionMinNodesFlagKeepsNodeCount: isSince('26.05'),
    /** There may be as many as MaxJobCount jobs, and not one fewer. */
    queueFillsToMaxJobCount: isSince('25.05'),
    /** The error for a full queue names MaxJobCount. */
    fullQueueNamesMaxJobCount: isSince('26.05'),
    /** A MAGNETIC reservation draws only jobs that would end within it. */
    magneticRequiresJobToFit: isSince('25.11'),
    /** A list with a partition that the user may not use is refused for that, wherever in the list it stands. */
    deniedListIsNotUnavailable: isSince('25.05'),
    /** A job with a reservation that would close a partition that is closed already ends the pass. */
    blockingPartitionTwiceEndsPass: isBefore('26.05'),
    /** A reservation with IGNORE_JOBS takes the first nodes on offer, and not those that a job would be given. */
    ignoreJobsFlagSelectsFirstNodes: isSince('25.11'),
    /** A job with more CPUs or nodes than its partition allows is not tested at submission, and so not refused. */
    oversizedJobsPend: isSince('25.05'),
    /** A job that is short of the nodes of its `--prefer` does not close its partition. */
    preferDoesNotBlockPartition: isSince('25.11'),
    /** Among switches, `Resources` is shown as the way in which the choice of nodes failed. */
    topologyErrorReplacesResources: isSince('26.05'),
    /** A trial of a later start counts a job that ends at that very second as gone. */
    trialFreesJobsEndingAtItsStart: isSince('25.05'),
    /** priority/basic gives back all the running minutes that a job was charged. */
    basicPriorityReleasesRunMinutes: isSince('26.05'),
    /** An update, hold or release leaves the task count of a job with `--ntasks-per-node` or `--ntasks-per-gpu` alone. */
    updatesKeepTaskCount: isSince('25.05'),
    /** Backfill chooses nodes in an exclusive partition as for `--exclusive`, and not by what the job asks for. */
    trialsFillExclusiveNodes: isSince('25.11'),
    /** A job that is requeued after it has ended counts as submitted. Otherwise it is first counted out a second time. */
    countsJobsRequeuedAfterEnd: isSince('25.11'),
    /** Under time_min_as_soft_limit, backfill's trials expect a running job to end by its `--time-min`. */
    trialsUseSoftLimits: isSince('25.05'),
    /** A trial of the future does not test licences, nor wait for a job that has only licences in the way. */
    trialsLeaveLicensesToMap: isSince('25.05'),
    /** A job that is requeued at the end of its grace time is not preempted again as its next run ends. */
    requeueClearsGrace: isSince('26.05'),
    /** MAX_TRES_GRES is a flag of its own, and is not read as MAX_TRES. */
    supportsMaxTresGres: isSince('25.05'),
    /** The last pending task of an array is still the array, until it starts. */
    lastTaskStaysUnsplit: isSince('25.11'),
    /** A reservation takes the nodes that are idle soonest, of those that will be idle at its start. */
    reservationsPreferIdleNodes: isBefore('25.11'),
    /** Under enforce-binding, a socket with too few GPUs for its tasks fails the choice. Otherwise the job gets fewer. */
    boundTasksRequireLocalGpus: isSince('25.11'),
    /** `--licenses=a|b` requests any one of the licenses. */
    acceptsLicenseChoice: isSince('25.05'),
    /** `--licenses=a:` is rejected, and is not read as a count of 0. */
    rejectsEmptyLicenseCount: isSince('25.11'),
    /** A license with a count of 0 is removed from the request, so its name may be unknown. */
    ignoresZeroLicenseCount: isSince('25.11'),
    /** An empty `--partition=` selects the default partition, and is not rejected. */
    ignoresEmptyPartition: isSince('25.11'),
    /** `--exclusive=allocation` is a synonym of `--exclusive`. */
    acceptsExclusiveAllocation: isSince('26.05'),
    /** The Cores of a GPU in gres.conf must be one socket or the whole node. */
    gpuCoresWithinOneSocket: isSince('25.11'),
    /** A job may wait for the GPUs of a node whose registration is invalid. Otherwise it is rejected. */
    invalidNodeKeepsGpus: isSince('25.11'),
    /** Among switches, a job takes nodes from the leaves that it already uses without regard to its maximum. */
    leavesInUseIgnoreMaxNodes: isBefore('25.05'),
    /** TopologyParam=SwitchAsNodeRank exists. */
    ranksNodesBySwitch: isSince('23.11'),
    /** TopologyParam=BlockAsNodeRank exists. */
    ranksNodesByBlock: isSince('25.11'),
    /** `--qos=a,b` is a choice of QOSs, and not one unknown name. */
    acceptsQosChoice: isSince('24.11'),
    /** SchedulerParameters=requeue_delay exists. */
    hasRequeueDelay: isSince('25.11'),
    /** The defaults are select/cons_tres and priority/multifactor, and not select/linear and priority/basic. */
    defaultsToConsumableResources: isSince('23.11'),
    /** A plan's end is rounded up to bf_resolution, and not down. */
    roundsPlanEndUp: isSince('24.11'),
    /** A search whose map frees no node in time still gets a later start to try. */
    hasFallbackRetryTime: isSince('24.11'),
    /** A trial begins at the start that is tried, and releases jobs only up to the next one. Otherwise it has no bounds. */
    boundsTrialsBySearch: isSince('24.11'),
    /** Backfill can plan on a node that `--exclusive=user` closes to the job now. */
    plansPastOtherUsers: isSince('24.11'),
    /** Under bf_licenses, backfill sets the Reason `Licenses`. */
    backfillSetsLicenseReason: isSince('24.11'),
    /** A job's next GPU is the one with most links to its others, and not the one with fewest. */
    prefersLinkedGpus: isBefore('24.11'),
    /** `UnavailableNodes` lists drained nodes as well as those that are down. */
    listsDrainedNodesAsUnavailable: isBefore('24.11'),
    /** The Reason of any limit is cleared before the limits are tested again, and not only that of the oldest ones. */
    clearsEveryLimitReason: isSince('24.11'),
    /** For a large `--mem`, MaxMemPerCPU raises the CPUs of any job, and not only of one with `--ntasks-per-node`. */
    memoryRaisesCpusPerTask: isSince('24.11'),
    /** SchedulerParameters=time_min_as_soft_limit exists. */
    hasSoftLimits: isSince('23.11'),
    /** A Lua error in job_submit.lua rejects the job. Otherwise the job is accepted with the changes made so far. */
    filterErrorRejectsJob: isSince('26.05'),
    /** sbatch has `--segment`, and topology/block selects nodes as slurmsim does. */
    hasSegments: isSince('24.11'),
    /** A block may have fewer nodes than the first of BlockSizes. */
    acceptsSmallBlocks: isSince('25.05'),
    /** scontrol prints a job's `--segment`. */
    showsSegmentSize: isSince('25.05'),
    /** `--segment` may exceed a base block, or go with `--nodelist`. sbatch has the options that arrange segments. */
    segmentsMayExceedBaseBlock: isSince('25.11'),
    /** A `--segment` above the node count is ignored, and sbatch itself rejects one that does not divide `--nodes`. */
    ignoresOversizedSegment: isSince('26.05'),
    /** Each segment needs an equal part of a GRES total. Otherwise the first segment needs all of it. */
    segmentsShareGresTotal: isSince('26.05'),
    /** The submission of a heterogeneous job counts its earlier components as running, and not as submitted. */
    testsHetJobAsRunning: isSince('26.05'),
  };
}

export type ReleaseBehaviours = Readonly<ReturnType<typeof computeBehaviours>>;

export const RELEASES = Object.fromEntries(
  RELEASE_NAMES.map((release) => [release, computeBehaviours(release)]),
) as Readonly<Record<Release, ReleaseBehaviours>>;
