// All that explain/, clients/ and study/ may use of the engine. A query calls the scheduler's own rules, returns every
// rejection as data, and does not change the simulation. Those that only explanations need are in queries/.
// biome-ignore-all assist/source/organizeImports: the exports are grouped by topic

// The simulation and its records.
export { computeBestCaseUsage, getSharingJobCount } from './placement/selection/core-sharing.ts';
export { listAvailableShares } from './placement/resources/shared-gres.ts';
export { lacksSeparateNodes, listTotalViolations } from './queries/het-jobs.ts';
export { getHetJobId, isComponent, listLiveComponents } from './state/het-job.ts';
export { RESOURCES } from './common/reasons.ts';
export { type BlockShortage, findBlockShortage } from './queries/block-shortage.ts';
export { CompiledConfig } from './config/compiled-config.ts';
export { QueryContext } from './queries/query-context.ts';
export { Simulation, type SimulationOptions } from './simulation.ts';
export type { EndedRun, Journal } from './state/journal.ts';
export type { ReadonlyState } from './state/readonly-state.ts';

// Jobs.
export { compareListOrder } from './common/lists.ts';
export type { PartitionRequest } from './config/partition-request.ts';
export { findSubmission } from './jobs/dependencies.ts';
export { canRequeue } from './jobs/requeue.ts';
export {
  findJobRecord,
  findLiveJob,
  findRecordIndex,
  getJobRef,
  isPurged,
  listPartitionRequests,
  listTaskRefs,
} from './queries/jobs.ts';
export { isRunning, type Job, type RunningJob } from './state/job.ts';
export type { JobSubmission } from './state/job-submission.ts';

// Submission.
export { applyChanges } from './commands/changes.ts';
export { createHypotheticalJob, findRejectingRule, isRejected, resolveQosName } from './queries/submission.ts';
export { listFilterCaveats } from './state/filter-state.ts';
export { isConditionMet } from './submission/filter.ts';
export { previewSubmission } from './submission/lua-filter.ts';
export { checkSelectType } from './submission/validation.ts';

// What a request resolves to.
export { findMemoryToCpus, getWholeNodeSource } from './placement/diagnosis/derivation.ts';
export { GPU, matchesGres } from './placement/nodes/node-kind.ts';
export { getMemorySetting, hasMemoryOption } from './placement/request/memory-rules.ts';
export type { SelectionRequest } from './placement/request/selection-request.ts';

// Eligibility and dependencies.
export { DEPENDENCY, NEVER_SATISFIED } from './common/reasons.ts';
export { getTermStatus, isValidDependency } from './jobs/dependencies.ts';
export { findAwaitedJob, isCancelledOnFailure, listFailedTerms, listUnmetTerms } from './queries/dependencies.ts';
export { type EligibilityObstacle, listEligibilityObstacles } from './queries/eligibility.ts';

// Partitions.
export {
  checkPartitionAccess,
  getMaxTimeMin,
  getRuleReason,
  isQosAllowed,
  listGroups,
} from './config/partition-rules.ts';
export { listPartitionViolations } from './queries/partitions.ts';

// Limits.
export { type ApplicableLimits, getApplicableLimits, isQos, type LimitCheck } from './config/applicable-limits.ts';
export { type Association, listAncestry } from './config/associations.ts';
export { formatLimitCode, LIMITS, type Limit } from './config/limit-table.ts';
export { listCompiledLimits } from './config/user-cache.ts';
export { getCommittedMinutes, getUsedAmount, listChargedJobs } from './limits/measures.ts';
export { computePlacedTres, type LimitViolation, listLimitViolations } from './queries/limit-violations.ts';
export {
  findExhaustedBudget,
  findRejectedViolation,
  listMaskedLimits,
  listSubmitCountViolations,
  listTestedLimits,
} from './queries/limits.ts';
export { listTimeLimitResets } from './queries/time-limit-resets.ts';

// Nodes and placement.
export { BAD_CONSTRAINTS } from './common/reasons.ts';
export { computeBilling } from './config/billing.ts';
export type { Allocation, NodeShare } from './placement/nodes/allocation.ts';
export type { NodeKind } from './placement/nodes/node-kind.ts';
export {
  getNodeStatus,
  type NodeMismatchReason,
  type NodeShortage,
  type NodeStatusCounts,
} from './queries/node-status.ts';
export { listFreeGpus, sumShareTres } from './queries/nodes.ts';
export { estimateNodeCount, getPlacementQuery, type PlacementQuery, requestsAllMemory } from './queries/placement.ts';
export { findSwitchWait, listPlacementObstacles, type PlacementObstacle } from './queries/placement-obstacles.ts';

// Reservations and licenses.
export { listNodeReservations } from './queries/nodes.ts';
export { listLicenseShortages } from './queries/placement-obstacles.ts';
export { canUseReservation, findReservation } from './resources/reservations.ts';
export type { Reservation } from './state/reservation.ts';

// The replay of a job log.
export type { JobVariant } from './replay/job-variant.ts';
export type { PendingRecord } from './replay/pending-record.ts';
export { type PinnedRun, PinnedReplay } from './replay/pinned-replay.ts';
export type { Assessment } from './replay/queue-assessor.ts';
export { isSameCause, type RecordedWait, type WaitCause } from './replay/wait-cause.ts';

// Priority and fair-share.
export { getPriority } from './priority/priority.ts';
export {
  compareShares,
  computeFairShareValues,
  type FairShareValues,
  peekFairShareFactor,
  type ShareComparison,
  type ShareUsage,
} from './queries/fair-share.ts';
export {
  computePriorityTerms,
  findPrecedenceCause,
  getRecordedPriority,
  type PrecedenceCause,
  type PriorityFactor,
} from './queries/priority.ts';

// The queue, preemption and the scheduler's timing.
export { canBePreempted } from './admission/preemption.ts';
export type { QueueEntry } from './admission/queue-entry.ts';
export { PRIORITY } from './common/reasons.ts';
export { roundUp } from './common/time.ts';
export { computeReactionSec } from './event-loop/stall-deadline.ts';
export { countPrecedingEntries, findFirstViolation, findPlanConflict, getPartitionQueue } from './queries/queue.ts';
export { findCompletion, findJobCompletion } from './jobs/completion.ts';
export { isInService } from './state/readonly-state.ts';
export {
  computePowerDownEnd,
  findCompleteWait,
  findCompletionsOnNodes,
  findNodeTransition,
  listBootingNodes,
} from './queries/node-lifecycle.ts';

// Suspension.
export { listSuspendingJobs } from './admission/gang.ts';
export { findInactiveState, isSuspended } from './state/job.ts';
