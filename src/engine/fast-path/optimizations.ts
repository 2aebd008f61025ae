// The optimizations, and the features of Slurm that each is known to be exact with. An optimization is off wherever a
// feature is in use that it does not list, so a new feature is slow, and not wrong, until it is added here.

import { forcesOversubscription } from '../../model/cluster.ts';
import { isGangEnabled, type SchedulerParameters } from '../../model/config.ts';
import type { Request } from '../../model/request.ts';
import { hasHetRanks } from '../scheduler/het-rank.ts';
import type { State } from '../state/state.ts';
import type { QueueComparator } from './queue/queue-comparator.ts';

function hasCompletions({ cluster: { config }, completions }: State): boolean {
  return config.PrologDuration + config.EpilogDuration + completions.length > 0;
}

const CLUSTER_FEATURES = {
  reasons: ({ options }) => options.reasons,
  estimates: ({ options }) => options.estimates,
  reservations: ({ reservations }) => reservations.length > 0,
  preemption: ({ cluster }) => cluster.hasPreemption,
  intransitiveOrder: (state, comparator) => !comparator.isTotal || hasHetRanks(state),
  classicFairShare: ({ cluster }) => cluster.weights.isClassic,
  increaseOnly: ({ cluster }) => cluster.weights.isIncreaseOnly,
  unboundedTrials: ({ cluster }) => !cluster.behaviours.boundsTrialsBySearch,
  linearSelect: ({ cluster }) => cluster.hardware.isLinear,
  /** Also for a job with `--oversubscribe`. */
  coreSharing: ({ cluster }) => cluster.hardware.tracksCores || cluster.setup.partitions.some(forcesOversubscription),
  gang: ({ cluster }) => isGangEnabled(cluster.config),
  sharedGres: ({ cluster }) => cluster.hardware.hasSharedGres,
  powerSaving: ({ cluster }) => cluster.hasPowerSaving,
  completing: hasCompletions,
  completeWait: (state) => hasCompletions(state) && state.cluster.config.CompleteWait > 0,
  hetJobs: ({ hasPendingHetJobs }) => hasPendingHetJobs,
  switchTree: ({ cluster }) => cluster.hardware.hasSwitchTree,
  blocks: ({ cluster }) => cluster.hardware.partitionTopologies.some(({ blockLayout }) => blockLayout !== undefined),
} satisfies Record<string, (state: State, comparator: QueueComparator) => boolean>;

/** The feature that each scheduler parameter turns on when it is not 0, or null if every optimization allows for it. */
const PARAMETER_FEATURES = {
  allow_zero_lic: null,
  assoc_limit_stop: 'assocLimitStop',
  bf_busy_nodes: null,
  bf_hetjob_immediate: null,
  bf_hetjob_prio: null,
  bf_interval: null,
  bf_job_part_count_reserve: 'planQuotas',
  bf_licenses: null,
  bf_max_job_array_resv: null,
  bf_max_job_assoc: 'testQuotas',
  bf_max_job_part: 'testQuotas',
  bf_max_job_start: null,
  bf_max_job_test: null,
  bf_max_job_user: 'testQuotas',
  bf_max_job_user_part: 'testQuotas',
  bf_min_age_reserve: null,
  bf_min_prio_reserve: null,
  bf_node_space_size: null,
  bf_one_resv_per_job: 'planQuotas',
  bf_resolution: null,
  bf_running_job_reserve: null,
  bf_window: null,
  bf_window_linear: null,
  correspond_after_task_cnt: null,
  default_queue_depth: null,
  defer: null,
  defer_batch: null,
  disable_job_shrink: null,
  extra_constraints: null,
  ignore_prefer_validation: null,
  max_array_tasks: null,
  max_switch_wait: null,
  pack_serial_at_end: null,
  partition_job_depth: 'partitionDepth',
  preempt_reorder_count: null,
  preempt_strict_order: null,
  preempt_youngest_first: null,
  reduce_completing_frag: null,
  requeue_delay: null,
  sched_interval: null,
  sched_max_job_start: null,
  spec_cores_first: null,
  time_min_as_soft_limit: 'softLimits',
  whole_hetjob: null,
} as const satisfies Record<keyof SchedulerParameters, string | null>;

/** The same for each field of a job's request, when it is defined. */
const REQUEST_FEATURES = {
  account: null,
  args: null,
  array: 'array',
  begin: null,
  client: null,
  deadline: 'deadline',
  dependency: null,
  environment: null,
  filterReport: null,
  hold: null,
  ignoredDirectives: null,
  killOnInvalidDependency: null,
  laterComponents: null,
  licenseChoice: null,
  licenses: 'licenses',
  malformed: null,
  name: null,
  nice: null,
  noKill: null,
  optionValues: null,
  overridden: null,
  parseErrors: null,
  partitions: null,
  qos: null,
  qosChoice: 'qosChoice',
  requeue: null,
  reservation: null,
  resources: null,
  sbatchErrors: null,
  script: null,
  scriptText: null,
  timeLimitMin: null,
  timeMinMin: 'timeMin',
} as const satisfies Record<keyof Request, string | null>;

type Feature =
  | keyof typeof CLUSTER_FEATURES
  | NonNullable<(typeof PARAMETER_FEATURES)[keyof SchedulerParameters]>
  | NonNullable<(typeof REQUEST_FEATURES)[keyof Request]>;

/** Most optimizations support nearly all of these. Add a new feature to single rows of SUPPORTED_FEATURES instead. */
// biome-ignore format: cluster features, scheduler parameters, request fields
const COMMON_FEATURES: readonly Feature[] = [
  'reasons', 'estimates', 'reservations', 'preemption', 'intransitiveOrder', 'classicFairShare', 'increaseOnly',
  'linearSelect', 'switchTree', 'blocks', 'sharedGres', 'coreSharing', 'gang',
  'powerSaving', 'completing', 'unboundedTrials',
  'assocLimitStop', 'planQuotas', 'testQuotas', 'partitionDepth', 'softLimits',
  'array', 'deadline', 'licenses', 'timeMin', 'qosChoice',
];

function listCommonExcept(...unsupported: Feature[]): readonly Feature[] {
  return COMMON_FEATURES.filter((feature) => !unsupported.includes(feature));
}

/** With these, a backfill search has effects besides its plan, or reads more than the map and the running jobs. */
const IMPURE_SEARCH: Feature[] = ['intransitiveOrder', 'softLimits', 'licenses', 'timeMin', 'coreSharing'];

/** With these, a job that fits an idle cluster and passes its limits is sure to wait for nodes, and to get a plan. */
// biome-ignore format: one list
const PREDICTABLE_FEATURES: readonly Feature[] = [
  'estimates', 'classicFairShare', 'increaseOnly', 'linearSelect', 'planQuotas', 'softLimits', 'licenses', 'timeMin',
];

const SUPPORTED_FEATURES = {
  /** skipping-scheduler.ts, skipping-timers.ts */
  passSkipping: [...COMMON_FEATURES, 'hetJobs'],
  /** change-tracker.ts */
  lazyPriority: [...listCommonExcept('classicFairShare', 'increaseOnly'), 'hetJobs'],
  /** incremental-queue-builder.ts */
  incrementalQueue: [...COMMON_FEATURES, 'hetJobs'],
  /** queue/ */
  jobClasses: [...listCommonExcept('increaseOnly', 'intransitiveOrder', 'deadline'), 'hetJobs'],
  /** Reasons that no decision reads are not written. */
  reasonElision: [...listCommonExcept('reasons', 'partitionDepth'), 'hetJobs'],
  /** cached-limit-checker.ts */
  limitCache: [...listCommonExcept('deadline'), 'hetJobs'],
  /** jumping-main-pass.ts */
  mainPassJumps: listCommonExcept('partitionDepth', 'deadline'),
  /** outcome-predictor.ts */
  mainPassPrediction: PREDICTABLE_FEATURES,
  cyclePrediction: [...PREDICTABLE_FEATURES, 'reasons', 'preemption', 'switchTree', 'partitionDepth', 'array'],
  /** cached-submitter.ts */
  validationCache: [...listCommonExcept('deadline'), 'hetJobs'],
  submitTestSkipping: listCommonExcept(
    'reasons',
    'partitionDepth',
    'reservations',
    'linearSelect',
    'switchTree',
    'blocks',
  ),
  /** backfill/ */
  earlyExit: listCommonExcept('estimates', 'assocLimitStop', 'deadline'),
  cycleReplay: listCommonExcept('estimates'),
  deferredPlans: listCommonExcept(...IMPURE_SEARCH, 'estimates', 'assocLimitStop', 'planQuotas', 'array', 'deadline'),
  backfillJumps: listCommonExcept(
    ...IMPURE_SEARCH,
    'estimates',
    'assocLimitStop',
    'planQuotas',
    'testQuotas',
    'array',
    'deadline',
  ),
  countOnlySearch: listCommonExcept('coreSharing', 'reasons', 'estimates', 'assocLimitStop', 'licenses', 'deadline'),
  failedSearchCache: listCommonExcept(...IMPURE_SEARCH, 'estimates', 'assocLimitStop', 'planQuotas', 'deadline'),
  deadEndCache: listCommonExcept(...IMPURE_SEARCH, 'reservations'),
  startTimeSkipping: listCommonExcept(...IMPURE_SEARCH, 'reservations', 'assocLimitStop'),
  preempteeCache: [...listCommonExcept('intransitiveOrder'), 'hetJobs'],
  batchPruning: [...COMMON_FEATURES, 'hetJobs'],
  futureUsageCache: [...listCommonExcept('softLimits'), 'hetJobs'],
} satisfies Record<string, readonly Feature[]>;

export type Optimization = keyof typeof SUPPORTED_FEATURES;

export const OPTIMIZATIONS = Object.keys(SUPPORTED_FEATURES) as readonly Optimization[];

/** Whether each optimization is on. */
export type Switches = Readonly<Record<Optimization, boolean>>;

const REQUEST_FEATURE_ENTRIES = Object.entries(REQUEST_FEATURES).filter(([, feature]) => feature !== null) as [
  keyof Request,
  Feature,
][];

const OVERSUBSCRIBE_BIT = 1 << REQUEST_FEATURE_ENTRIES.length;

/** Decides which optimizations are on: for one job, and for decisions that cover all jobs. */
export class OptimizationSwitches {
  readonly #state: State;
  readonly #comparator: QueueComparator;
  readonly #disabled: readonly Optimization[];
  #clusterFeatures: readonly Feature[] | undefined = undefined;
  /** By a bit mask over REQUEST_FEATURE_ENTRIES. */
  #switchesByMask: Switches[] = [];
  /** The features of all jobs so far. */
  #seenMask = 0;
  /** One submission looks its request up several times. */
  #lastRequest: Request | undefined = undefined;
  #lastMask = 0;

  constructor(state: State, comparator: QueueComparator, disabled: readonly Optimization[]) {
    this.#comparator = comparator;
    this.#state = state;
    this.#disabled = disabled;
  }

  /** For a decision that covers all jobs. */
  get global(): Switches {
    return this.#getForMask(this.#seenMask);
  }

  /** For a decision whose result depends on no job's features. */
  get base(): Switches {
    return this.#getForMask(0);
  }

  getForRequest(request: Request): Switches {
    if (request === this.#lastRequest) return this.#getForMask(this.#lastMask);
    let mask = 0;
    for (let index = 0; index < REQUEST_FEATURE_ENTRIES.length; index++)
      if (request[REQUEST_FEATURE_ENTRIES[index][0]] !== undefined) mask |= 1 << index;
    if (request.resources.oversubscribe) mask |= OVERSUBSCRIBE_BIT;
    this.#seenMask |= mask;
    this.#lastRequest = request;
    this.#lastMask = mask;
    return this.#getForMask(mask);
  }

  /** To be called when the configuration or the reservations change. */
  invalidate(): void {
    this.#clusterFeatures = undefined;
    this.#switchesByMask = [];
  }

  #getForMask(mask: number): Switches {
    return this.#switchesByMask[mask] ?? this.#computeSwitches(mask);
  }

  #computeSwitches(mask: number): Switches {
    const state = this.#state;
    this.#clusterFeatures ??= [
      ...Object.entries(CLUSTER_FEATURES).flatMap(([feature, isInUse]) =>
        isInUse(state, this.#comparator) ? (feature as Feature) : [],
      ),
      ...Object.entries(PARAMETER_FEATURES).flatMap(([name, feature]) =>
        feature !== null && state.cluster.params[name as keyof SchedulerParameters] ? feature : [],
      ),
    ];
    const features = [
      ...this.#clusterFeatures,
      ...(mask & OVERSUBSCRIBE_BIT ? (['coreSharing'] as const) : []),
      ...REQUEST_FEATURE_ENTRIES.flatMap(([, feature], index) => (mask & (1 << index) ? feature : [])),
    ];
    const isOn = (name: Optimization): boolean =>
      !this.#disabled.includes(name) && features.every((feature) => SUPPORTED_FEATURES[name].includes(feature));
    this.#switchesByMask[mask] = Object.fromEntries(OPTIMIZATIONS.map((name) => [name, isOn(name)])) as Switches;
    return this.#switchesByMask[mask];
  }
}
