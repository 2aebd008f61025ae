// Everything that slurmctld knows at one time. What a scheduler pass reads is read-only, and changes only through the
// mutators here. Each mutator increments `version` and notifies the observer, so no rule has to invalidate anything.

import type { NodeIndex } from '../../model/cluster.ts';
import { getComponentOffset, getSubmittedId, isComponentId } from '../../model/het-job.ts';
import type { JobRecord } from '../../model/outcome.ts';
import type { Request } from '../../model/request.ts';
import { type Instant, NEVER } from '../../model/units.ts';
import type { Calendar } from '../common/calendar.ts';
import { EventQueue } from '../common/event-queue.ts';
import { compareListOrder } from '../common/lists.ts';
import type { Mutable } from '../common/mutable.ts';
import { NodeSet } from '../common/node-set.ts';
import type { StoredReason } from '../common/reasons.ts';
import type { ApplicableLimits } from '../config/applicable-limits.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import type { Allocation } from '../placement/nodes/allocation.ts';
import { NodeUsage } from '../placement/nodes/node-usage.ts';
import { Clock } from './clock.ts';
import type { Completion } from './completion.ts';
import { DecaySchedule } from './decayed-usage.ts';
import { FairShareTable } from './fair-share-table.ts';
import type { FilterState } from './filter-state.ts';
import type { HetJob, QueueRank } from './het-job.ts';
import { type CurrentRun, isRunning, type Job, type RunningJob, type SchedulingField } from './job.ts';
import type { JobSubmission } from './job-submission.ts';
import { Journal } from './journal.ts';
import { addLicenses, type LicenseCounts } from './license-counts.ts';
import { type NameGroup, NameIndex } from './name-index.ts';
import { NodePower } from './node-power.ts';
import type { StateObserver } from './observer.ts';
import type { Reservation } from './reservation.ts';
import { RunningJobs } from './running-jobs.ts';
import { type MutableUsageCounters, UsageCounters } from './usage-counters.ts';

export interface EngineOptions {
  /** Keep every Reason exact, with its history. */
  readonly reasons: boolean;
  /** Keep every expected start that backfill finds, as `squeue --start` shows them. */
  readonly estimates: boolean;
  /** Keep a Journal. */
  readonly journal: boolean;
}

/** Ended tasks that Slurm purges at one time. */
export interface Purge {
  readonly id: number;
  readonly taskCount: number;
}

/** The fields of a job that have a mutator of their own, mostly because State indexes or counts jobs by them. */
type IndexedField =
  | 'lastSelectedNodeCount'
  | 'state'
  | 'isHeld'
  | 'reason'
  | 'request'
  | 'listOrder'
  | 'memberIndex'
  | 'expectedEnd'
  | 'endTime';

export const TOP_PRIORITY = 0xffff0000;

function mutate<Value>(value: Value): Mutable<Value> {
  return value;
}

export class State {
  readonly cluster: CompiledConfig;
  readonly calendar: Calendar;
  readonly options: EngineOptions;
  readonly journal: Journal | undefined;
  readonly clock = new Clock();
  /** Equals `clock.now`. A rule that a pass calls compares times through `clock`. */
  readonly now: Instant = -1;
  /** Increments with every change that a pass could read, other than of the time or of a Reason. */
  readonly version: number = 0;
  observer: StateObserver | undefined = undefined;

  readonly nodeUsage: NodeUsage;
  /** Neither down, drained nor powering down. */
  readonly availableNodes: NodeSet;
  readonly downNodes: NodeSet;
  readonly drainedNodes: NodeSet;
  /** Set once power saving has been enabled. Change it through `modifyPower` if a pass could read the change. */
  power: NodePower | undefined = undefined;
  /** Sorted by `until`. */
  readonly completions: readonly Completion[] = [];
  readonly nodeReasons: ReadonlyMap<NodeIndex, string>;
  /** The nodes and licenses of `completions`, and of the jobs that the current pass has preempted. */
  readonly completingNodes: NodeSet;
  readonly completingLicenses: LicenseCounts = new Map();
  readonly licensesInUse: LicenseCounts = new Map();
  readonly reservations: readonly Reservation[] = [];

  /** By the scenario's job id. */
  readonly submissions: ReadonlyMap<number, JobSubmission> = new Map();
  readonly runningJobs = new RunningJobs();
  /** Counts Job records, not tasks. */
  readonly unheldPendingCount: number = 0;
  /** By the id of each heterogeneous job that is not purged. */
  hetJobs = new Map<number, HetJob>();
  readonly hasPendingHetJobs: boolean = false;
  readonly #nameIndex = new NameIndex();

  /** By counter id. */
  readonly usageCounters: readonly (UsageCounters | undefined)[] = [];
  readonly decay: DecaySchedule;
  /** For a QOS with the flag NoDecay. */
  readonly noDecay: DecaySchedule;
  readonly fairShare: FairShareTable;

  // Bookkeeping that cannot change the result of a pass by itself.
  /** By order of submission and task; undefined for a job that has not ended. */
  records: (JobRecord | undefined)[] = [];
  /** The indices in `records` of tasks that were cancelled before they were split off. Slurm has no record of those. */
  droppedTasks = new Set<number>();
  /** Running jobs by `endTime`. An item is stale if the job's `endTime` has changed since. */
  jobEnds = new EventQueue<Job>();
  purges = new EventQueue<Purge>();
  /** Set if the site has a job_submit.lua. */
  filter: FilterState | undefined = undefined;
  /** Also gives positions in the job list. */
  nextJobId = 0;
  unpurgedTaskCount = 0;
  /** The last priority that priority/basic assigned. */
  lowestPriority = TOP_PRIORITY;
  /** Whether a limit counts minutes, now or after a command that is still to come. */
  tracksBudgets: boolean;
  /** The `version` for which the gang scheduler has run. */
  gangVersion = -1;
  /** Whether Slurm may have subtracted a job from counters that it was not added to: see `chargeClamped`. */
  hasMiscountedUsage = false;
  /** Counts the passes of both schedulers. */
  passNumber = 0;
  /** Deterministic measures of the passes' cost: the queue entries that they visit, and the placements that they try. */
  visitCount = 0;
  trialCount = 0;
  isPassRequested = false;
  /** When slurmctld last wrote to a job, node, partition or reservation. Backfill runs only after such an update. */
  lastUpdateTime: Instant = -1;
  updateCount = 0;
  /** When a job was last submitted, started or ended. */
  lastJobActivityTime: Instant = 0;
  /** The jobs whose Reason was written in the current second. Kept only with `options.reasons`. */
  jobsWithNewReason: Job[] = [];
  /** The records of the jobs that have ended since a listener was last called. Undefined if there is no listener. */
  unreportedEnds: JobRecord[] | undefined = undefined;

  constructor(
    cluster: CompiledConfig,
    calendar: Calendar,
    options: EngineOptions,
    nodeUsage = new NodeUsage(cluster.hardware),
  ) {
    const { config, setup, hardware } = cluster;
    this.cluster = cluster;
    this.calendar = calendar;
    this.options = options;
    this.journal = options.journal ? new Journal() : undefined;
    this.nodeUsage = nodeUsage;
    this.availableNodes = new NodeSet(hardware.nodeCount);
    this.downNodes = new NodeSet(hardware.nodeCount);
    this.drainedNodes = new NodeSet(hardware.nodeCount);
    this.completingNodes = new NodeSet(hardware.nodeCount);
    const nodeReasons = new Map<NodeIndex, string>();
    for (let node = 0; node < hardware.nodeCount; node++) {
      const { State, Reason } = setup.nodes[node];
      (State === 'DOWN' ? this.downNodes : State === 'DRAIN' ? this.drainedNodes : this.availableNodes).add(node);
      if (Reason !== undefined) nodeReasons.set(node, Reason);
    }
    this.nodeReasons = nodeReasons;
    this.decay = new DecaySchedule(config.PriorityCalcPeriod, config.PriorityDecayHalfLife);
    this.noDecay = new DecaySchedule(config.PriorityCalcPeriod, 0);
    this.fairShare = new FairShareTable(cluster.associations);
    this.tracksBudgets = cluster.hasBudgets;
  }

  /** The time of the next priority calculation. */
  get nextTick(): Instant {
    return this.decay.tickAt + this.decay.periodSec;
  }

  /** Pending and running jobs, in the order of slurmctld's job list. */
  listLiveJobs(predicate: (job: Job) => boolean = () => true): Job[] {
    const jobs: Job[] = [];
    for (const { members } of this.submissions.values()) for (const job of members) if (predicate(job)) jobs.push(job);
    return jobs.sort(compareListOrder);
  }

  listPendingJobs(): Job[] {
    return this.listLiveJobs((job) => job.isPending);
  }

  getNameGroup(job: Job): NameGroup {
    return this.#nameIndex.findGroup(job) ?? this.#createNameGroup(job);
  }

  getUsage(counterId: number): UsageCounters {
    return (counterId < this.usageCounters.length && this.usageCounters[counterId]) || this.#createUsage(counterId);
  }

  /** To be called where slurmctld sets its time of last update. That is a rule of Slurm: it sets the phase of backfill. */
  markUpdated(): void {
    this.lastUpdateTime = this.now;
    this.updateCount++;
  }

  // Time.

  setTime(time: Instant): void {
    mutate(this).now = this.clock.now = time;
  }

  /** Moves all decayed usage to the tick at `tickAt`. `resetAt` is the last tick that began by clearing it. */
  setTick(tickAt: Instant, resetAt: Instant): void {
    const { decay, noDecay, usageCounters } = this;
    decay.tickAt = noDecay.tickAt = tickAt;
    decay.resetAt = noDecay.resetAt = resetAt;
    if (this.cluster.hasBudgets) for (const [id, usage] of usageCounters.entries()) if (usage) this.modifyUsage(id);
  }

  // Jobs.

  /** Adds a pending job that is new, or an array task that has been split off. */
  addJob(job: Job): void {
    const { submission } = job;
    (this.submissions as Map<number, JobSubmission>).set(submission.spec.id, submission);
    // Components are added in order.
    if (isComponentId(submission.spec.id))
      this.hetJobs.set(getSubmittedId(submission.spec.id), {
        componentCount: getComponentOffset(submission.spec.id) + 1,
      });
    this.#addMember(job);
    this.#nameIndex.add(job);
    if (!job.isHeld) mutate(this).unheldPendingCount++;
    this.#notifyStateChange(job);
  }

  setJobState(job: Job, next: Job['state']): void {
    const { state: previous, taskCount } = job;
    const submission = mutate(job.submission);
    const pendingChange = Number(next === 'PENDING') - Number(previous === 'PENDING');
    submission.pendingCount += pendingChange * taskCount;
    submission.runningCount += Number(next === 'RUNNING') - Number(previous === 'RUNNING');
    if (!job.isHeld) mutate(this).unheldPendingCount += pendingChange;
    if (previous === 'ENDED') this.#addMember(job);
    if (next === 'ENDED') this.#removeMember(job);
    this.#nameIndex.updateState(job, next);
    mutate(job).state = next;
    this.lastJobActivityTime = this.now;
    this.#notifyStateChange(job);
  }

  /** Returns `job` with writable fields. Call it directly before each write, and only for a real change. */
  modifyJob(job: Job): Mutable<Omit<Job, IndexedField | SchedulingField>> {
    mutate(this).version++;
    if (job.isPending) this.observer?.beforeJobChange(job);
    else if (isRunning(job)) for (const id of job.run.partitionRequest.limits.counterIds) this.modifyUsage(id);
    return job;
  }

  modifySchedulingFields(job: Job): Mutable<Pick<Job, SchedulingField>> {
    mutate(this).version++;
    return job;
  }

  setHeld(job: Job, isHeld: boolean): void {
    this.modifyJob(job);
    if (job.isPending && job.memberIndex >= 0) mutate(this).unheldPendingCount += Number(job.isHeld) - Number(isHeld);
    mutate(job).isHeld = isHeld;
  }

  setReason(job: Job, reason: StoredReason): void {
    const previous = job.reason;
    if (reason === previous) return;
    mutate(job).reason = reason;
    const jobs = this.jobsWithNewReason;
    if (this.options.reasons && (jobs.length === 0 || jobs[jobs.length - 1] !== job)) jobs.push(job);
    this.observer?.onReasonChange(job, previous);
  }

  setRequest(job: Job, request: Request): void {
    const isRenamed = request.name !== job.request.name;
    this.modifyJob(job);
    if (isRenamed) this.#nameIndex.delete(job);
    if (isRenamed) this.#notifyNameGroup(job);
    mutate(job).request = request;
    if (isRenamed) this.#nameIndex.add(job);
  }

  /** Only an entry in a reservation reads this count. */
  setSelectedNodeCount(job: Job, nodeCount: number): void {
    if (nodeCount !== job.lastSelectedNodeCount && this.reservations.length > 0) mutate(this).version++;
    mutate(job).lastSelectedNodeCount = nodeCount;
  }

  setListOrder(job: Job, listOrder: number): void {
    mutate(job).listOrder = listOrder;
    mutate(this).version++;
    this.observer?.onListOrderChange(job);
  }

  modifySubmission(
    submission: JobSubmission,
  ): Mutable<Omit<JobSubmission, 'members' | 'pendingCount' | 'runningCount'>> {
    mutate(this).version++;
    this.observer?.onSubmissionChange(submission);
    return submission;
  }

  /** Removes `taskCount` ended tasks of job `id`, and its submission with the last of them. No pass reads those. */
  purgeTasks({ id, taskCount }: Purge): void {
    const submission = this.submissions.get(id);
    this.unpurgedTaskCount -= taskCount;
    if (submission === undefined) return;
    mutate(submission).unpurgedCount -= taskCount;
    if (submission.unpurgedCount === 0) (this.submissions as Map<number, JobSubmission>).delete(id);
  }

  // Running jobs.

  beginRun(job: Job, run: CurrentRun): void {
    mutate(job).run = run;
    mutate(job).billing = run.billing;
    this.setJobState(job, 'RUNNING');
  }

  /** Takes the nodes and licenses of `job.run`, until `expectedEnd` as far as backfill knows. */
  allocateResources(job: RunningJob, expectedEnd: Instant): void {
    mutate<Job>(job).expectedEnd = expectedEnd;
    this.nodeUsage.allocate(job.run.allocation);
    this.addLicensesInUse(job.run.partitionRequest.licenses, 1);
    this.runningJobs.add(job);
  }

  releaseResources(job: RunningJob): void {
    this.nodeUsage.release(job.run.allocation);
    this.addLicensesInUse(job.run.partitionRequest.licenses, -1);
    this.runningJobs.remove(job);
  }

  /** `allocation` must have the same TRES as the job's current one. */
  replaceAllocation(job: RunningJob, allocation: Allocation): void {
    this.releaseResources(job);
    mutate<Job>(job).run = { ...job.run, allocation };
    this.allocateResources(job, job.expectedEnd);
  }

  addLicensesInUse(licenses: LicenseCounts | undefined, sign: 1 | -1): void {
    addLicenses(this.licensesInUse as Map<string, number>, licenses, sign);
    mutate(this).version++;
  }

  setExpectedEnd(job: RunningJob, expectedEnd: Instant): void {
    this.runningJobs.remove(job);
    mutate<Job>(job).expectedEnd = expectedEnd;
    this.runningJobs.add(job);
    mutate(this).version++;
  }

  setEndTime(job: Job, endTime: Instant): void {
    if (endTime !== job.endTime && endTime < NEVER) this.jobEnds.add(endTime, job);
    mutate(job).endTime = endTime;
  }

  /** To be called before a preempted job is evicted. */
  markCompleting({ run }: RunningJob): void {
    for (const { node } of run.allocation.shares) this.completingNodes.add(node);
    addLicenses(this.completingLicenses as Map<string, number>, run.partitionRequest.licenses, 1);
  }

  /** The eviction has incremented `version`, and no pass ends between the two. */
  clearCompleting(): void {
    this.completingNodes.clear();
    if (this.completingLicenses.size > 0) (this.completingLicenses as Map<string, number>).clear();
    for (let index = 0; index < this.completions.length; index++) {
      const { nodes, licenses } = this.completions[index];
      for (const node of nodes) this.completingNodes.add(node);
      addLicenses(this.completingLicenses as Map<string, number>, licenses, 1);
    }
  }

  setCompletions(completions: readonly Completion[]): void {
    mutate(this).completions = completions.toSorted((a, b) => a.until - b.until);
    mutate(this).version++;
    this.clearCompleting();
  }

  // Usage.

  modifyUsage(counterId: number): MutableUsageCounters {
    const usage = this.getUsage(counterId);
    usage.cachedNodes = usage.cachedCommittedSec = undefined;
    mutate(this).version++;
    this.observer?.onUsageChange(counterId);
    return usage as MutableUsageCounters;
  }

  /** Only the limits at submission read this count. */
  addSubmittedJobs(counterId: number, taskCount: number): void {
    const usage = mutate(this.getUsage(counterId));
    usage.submittedJobCount = Math.max(0, usage.submittedJobCount + taskCount);
  }

  addAccruingJobs({ qosCounterIds, association }: ApplicableLimits, taskCount: number): void {
    mutate(this.getUsage(qosCounterIds.group)).accruingJobCount += taskCount;
    mutate(this.getUsage(qosCounterIds.account)).accruingJobCount += taskCount;
    mutate(this.getUsage(qosCounterIds.user)).accruingJobCount += taskCount;
    for (let level = association; level !== undefined; level = level.parent)
      mutate(this.getUsage(level.counterId)).accruingJobCount += taskCount;
    if (taskCount < 0) this.observer?.onAccruingJobsDecrease();
  }

  // The cluster.

  setNodeState(node: NodeIndex, next: 'UP' | 'DRAIN' | 'DOWN'): void {
    if (next === 'DRAIN') this.drainedNodes.add(node);
    else this.drainedNodes.delete(node);
    if (next === 'DOWN') this.downNodes.add(node);
    else this.downNodes.delete(node);
    this.#updateAvailability(node);
  }

  /** Returns `power`, which must be set, for a change of a node's state. */
  modifyPower(): NodePower {
    mutate(this).version++;
    return this.power as NodePower;
  }

  setNodeWithheld(node: NodeIndex, isWithheld: boolean): void {
    if (isWithheld) this.power?.withheldNodes.add(node);
    else this.power?.withheldNodes.delete(node);
    this.#updateAvailability(node);
  }

  setNodeReasons(nodeReasons: ReadonlyMap<NodeIndex, string>): void {
    mutate(this).nodeReasons = nodeReasons;
  }

  setHetJobRank(hetJobId: number, rank: QueueRank): void {
    const hetJob = this.hetJobs.get(hetJobId) as HetJob;
    const { hasReservation, tier, priority } = hetJob.rank ?? {};
    if (hasReservation === rank.hasReservation && tier === rank.tier && priority === rank.priority) return;
    this.hetJobs.set(hetJobId, { ...hetJob, rank });
    mutate(this).version++;
  }

  /** Must not be called during a pass. */
  setHasPendingHetJobs(hasPendingHetJobs: boolean): void {
    if (hasPendingHetJobs === this.hasPendingHetJobs) return;
    this.observer?.beforeFeatureChange();
    mutate(this).hasPendingHetJobs = hasPendingHetJobs;
    mutate(this).version++;
  }

  setReservations(reservations: readonly Reservation[]): void {
    this.observer?.beforeFeatureChange();
    mutate(this).reservations = reservations;
    mutate(this).version++;
  }

  /**
   * `cluster` must be derived from the current one. Usage, fair-share factors and allocations carry over. The caller has
   * to recompile the requests of `affectedJobs`.
   */
  setCluster(cluster: CompiledConfig, affectedJobs: readonly Job[]): void {
    const { cluster: previous, decay, usageCounters } = this;
    const state = mutate(this);
    this.observer?.beforeConfigChange(cluster, affectedJobs);
    state.cluster = cluster;
    this.fairShare.setAssociations(cluster.associations);
    state.version++;
    this.tracksBudgets ||= cluster.hasBudgets;
    const isConfigChanged = cluster.config !== previous.config;
    // Without budgets, `setTick` has not cleared the cached sums.
    if (isConfigChanged || cluster.hasBudgets !== previous.hasBudgets) {
      for (const [id, usage] of usageCounters.entries()) {
        if (usage === undefined) continue;
        const { fairShareUsage, budgetUsage = [] } = this.modifyUsage(id);
        // A new PriorityDecayHalfLife applies only from now on.
        if (isConfigChanged) for (const total of [fairShareUsage, ...budgetUsage]) total.advanceToTick(decay);
      }
    }
    if (isConfigChanged)
      state.decay = new DecaySchedule(decay.periodSec, cluster.config.PriorityDecayHalfLife).continueFrom(decay);
    if (cluster.hardware === previous.hardware) return;
    if (cluster.hasPowerSaving) this.power ??= new NodePower(cluster.hardware.nodeCount, this.now);
    this.power?.scheduleScan(this.now);
    const allocations = this.runningJobs.jobs.map(({ run }) => run.allocation);
    const isReconfigured = isConfigChanged || cluster.setup.partitions !== previous.setup.partitions;
    state.nodeUsage = this.nodeUsage.cloneForHardware(cluster.hardware, allocations, isReconfigured);
  }

  #updateAvailability(node: NodeIndex): void {
    if (this.downNodes.has(node) || this.drainedNodes.has(node) || this.power?.withheldNodes.has(node))
      this.availableNodes.delete(node);
    else this.availableNodes.add(node);
    mutate(this).version++;
  }

  #addMember(job: Job): void {
    mutate(job).memberIndex = (job.submission.members as Job[]).push(job) - 1;
  }

  #removeMember(job: Job): void {
    const members = job.submission.members as Job[];
    const last = members.pop() as Job;
    if (last === job) return;
    members[job.memberIndex] = last;
    mutate(last).memberIndex = job.memberIndex;
  }

  #notifyStateChange(job: Job): void {
    if (this.options.reasons && job.isPending) this.jobsWithNewReason.push(job);
    this.modifySubmission(job.submission);
    this.observer?.onJobStateChange(job);
    this.#notifyNameGroup(job);
  }

  #notifyNameGroup(job: Job): void {
    const group = this.#nameIndex.findGroup(job);
    if (group !== undefined) this.observer?.onNameGroupChange(group);
  }

  #createNameGroup(job: Job): NameGroup {
    const isInGroup = ({ request, submission }: Job): boolean =>
      request.name === job.request.name && submission.spec.user === job.submission.spec.user;
    return this.#nameIndex.createGroup(job, this.listLiveJobs(isInGroup));
  }

  #createUsage(counterId: number): UsageCounters {
    const counters = this.usageCounters as (UsageCounters | undefined)[];
    while (counters.length <= counterId) counters.push(undefined);
    counters[counterId] = new UsageCounters(this.cluster.tres.names.length);
    return counters[counterId];
  }
}
