// The start of a heterogeneous job: all its components at once, on different nodes (recording: het-job-start).

import { NODE } from '../../../model/tres.ts';
import { NEVER } from '../../../model/units.ts';
import type { StartAttempt } from '../../admission/start-attempt.ts';
import { NONE } from '../../common/reasons.ts';
import { countsDistinctNodes, type LimitCheck } from '../../config/applicable-limits.ts';
import { computeBilling } from '../../config/billing.ts';
import { undoStart } from '../../jobs/requeue.ts';
import { chargeRunningTres } from '../../limits/charges.ts';
import { createEstimatedRequest, findLimitReason, findPreSelectReason } from '../../limits/limit-requests.ts';
import type { LimitRequest } from '../../limits/measures.ts';
import { getHetJobId } from '../../state/het-job.ts';
import type { RunningJob } from '../../state/job.ts';
import type { State } from '../../state/state.ts';
import { type ComponentPlan, computeCommonStart, type HetPlan } from './het-plans.ts';
import type { NodeSpaceMap } from './node-space-map.ts';
import { applyStartingLimit, getStartingLimit } from './time-limits.ts';

/**
 * Tests the components from `index` on, each as if the earlier ones were running. The first that fails gets the limit
 * as its Reason.
 */
function passesLimitsTogether(state: State, components: readonly ComponentPlan[], index = 0): boolean {
  if (index === components.length) return true;
  const { job, partitionRequest } = components[index].entry;
  const { counterIds, postSelectChecks } = partitionRequest.limits;
  const request = createEstimatedRequest(state, job, partitionRequest, components[index], job.timeLimitMin);
  // The counters hold only the nodes of running jobs, so a limit on distinct nodes needs those of earlier components.
  const addEarlierNodes = ({ counterId }: LimitCheck): LimitRequest => {
    const charged = components
      .slice(0, index)
      .filter(({ entry }) => entry.partitionRequest.limits.counterIds.includes(counterId));
    return {
      ...request,
      tres: request.tres.with(
        NODE,
        charged.reduce((sum, { nodeCount }) => sum + nodeCount, request.tres[NODE]),
      ),
    };
  };
  const isExceeded = (check: LimitCheck): boolean =>
    findLimitReason(state, [check], countsDistinctNodes(check) ? addEarlierNodes(check) : request) !== NONE;
  let reason = findPreSelectReason(state, job, partitionRequest);
  if (reason === NONE) reason = postSelectChecks.find(isExceeded)?.reason ?? NONE;
  if (reason !== NONE || job.reason.isLimit) state.setReason(job, reason);
  if (reason !== NONE) return false;
  // The test fixes the component's billing, from the estimated TRES (recording: het-job-usage).
  if (job.billing === undefined && state.cluster.enforces.limits && state.cluster.weights.isMultifactor)
    state.modifyJob(job).billing = computeBilling(state.cluster, partitionRequest.partition, request.tres);
  chargeRunningTres(state, counterIds, request.tres, 1);
  const doOthersPass = passesLimitsTogether(state, components, index + 1);
  chargeRunningTres(state, counterIds, request.tres, -1);
  return doOthersPass;
}

export class HetJobStarter {
  /** The components that the current cycle has started. */
  startedCount = 0;
  readonly #state: State;
  readonly #attempt: StartAttempt;
  readonly #map: NodeSpaceMap;

  constructor(state: State, attempt: StartAttempt, map: NodeSpaceMap) {
    this.#state = state;
    this.#attempt = attempt;
    this.#map = map;
  }

  /** Starts the job if all its components are planned for now. */
  tryToStart(plan: HetPlan): void {
    const state = this.#state;
    const components = [...plan.components.values()];
    const componentCount = state.hetJobs.get(getHetJobId(components[0].entry.job))?.componentCount;
    if (components.length !== componentCount || !components.every(({ entry }) => entry.isQueued)) return;
    plan.earliestStart = computeCommonStart(plan);
    if (!state.clock.hasReached(plan.earliestStart)) return;
    if (!passesLimitsTogether(state, components)) plan.earliestStart = NEVER;
    else if (this.#startComponents(components)) this.startedCount += componentCount;
  }

  /** The attempts ignore backfill's plans. If one fails, the components that have started are stopped again. */
  #startComponents(components: readonly ComponentPlan[]): boolean {
    const state = this.#state;
    const unusedNodes = state.availableNodes.clone();
    const startedJobs: RunningJob[] = [];
    for (const { entry } of components) {
      const startingLimit = getStartingLimit(state, entry);
      const result = this.#attempt.run(entry, entry.job.timeLimitMin, state.availableNodes, unusedNodes);
      if (result.kind !== 'started') {
        for (const job of startedJobs) undoStart(state, job);
        return false;
      }
      if (entry.job.timeMinMin !== undefined) applyStartingLimit(state, this.#map, result.job, startingLimit);
      startedJobs.push(result.job);
      for (const { node } of result.job.run.allocation.shares) unusedNodes.delete(node);
    }
    return true;
  }
}
