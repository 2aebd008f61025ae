// No plan outlives its cycle. So a cycle has to continue only while some job further down could start, or could be
// left with something that is read later.

import { MINUTE, NEVER } from '../../../model/units.ts';
import { canPreempt } from '../../admission/preemption.ts';
import { NodeSet } from '../../common/node-set.ts';
import { NONE } from '../../common/reasons.ts';
import type { CompiledConfig } from '../../config/compiled-config.ts';
import { applyReservations } from '../../resources/reservations.ts';
import { getPlannedMinutes, isPlannedForOneMinute } from '../../scheduler/backfill/time-limits.ts';
import type { State } from '../../state/state.ts';
import type { CachedLimitChecker } from '../cached-limit-checker.ts';
import type { JobClass } from '../queue/job-class.ts';
import type { PreempteeCache } from './preemptee-cache.ts';
import { mayChangeReadReason, mayTryLaterStart } from './search-effects.ts';
import type { TrackedNodeSpaceMap } from './tracked-map.ts';

export class EarlyExitCheck {
  /** After `hasCapacityNow`: the nodes that the plans leave. */
  readonly unplannedNodes: NodeSet;
  readonly #state: State;
  readonly #map: TrackedNodeSpaceMap;
  readonly #limits: CachedLimitChecker;
  readonly #preemptees: PreempteeCache;
  #classes: readonly JobClass[] = [];
  /** The classes after this index cannot matter, until a job starts. */
  #lastIndex = -1;
  /** The version of the map at which that class was found to matter. */
  #checkedVersion = -1;
  /** No member of that class before this index can start. */
  #candidateIndex = 0;

  constructor(state: State, map: TrackedNodeSpaceMap, limits: CachedLimitChecker, preemptees: PreempteeCache) {
    this.#preemptees = preemptees;
    this.#state = state;
    this.#map = map;
    this.#limits = limits;
    this.unplannedNodes = new NodeSet(state.cluster.hardware.nodeCount);
  }

  /** To be called at the start of a cycle, and whenever a class that did not matter could matter again. */
  reset(classes = this.#classes): void {
    this.#classes = classes;
    this.#lastIndex = classes.length - 1;
    this.#checkedVersion = -1;
    this.#candidateIndex = 0;
  }

  /** Until `hasPlans`, it is unknown whether the cycle will wake the next one. */
  canRestMatter(hasPlans: boolean): boolean {
    const { passNumber } = this.#state;
    for (; this.#lastIndex >= 0; this.#lastIndex--, this.#checkedVersion = -1, this.#candidateIndex = 0) {
      const jobClass = this.#classes[this.#lastIndex];
      const nextIndex = jobClass.lastVisitPass === passNumber ? jobClass.cursor : jobClass.firstIndex;
      if (nextIndex >= jobClass.entries.length) continue;
      const isUnchanged = this.#checkedVersion === this.#map.version && nextIndex <= this.#candidateIndex;
      this.#candidateIndex = Math.max(nextIndex, this.#candidateIndex);
      if (!isUnchanged && !this.#canMatter(jobClass, hasPlans)) continue;
      this.#checkedVersion = this.#map.version;
      return true;
    }
    return false;
  }

  /** Whether a job of the class might start now and run for `durationSec`, given the plans so far. */
  hasCapacityNow({ noFitCache, partitionRequest, head }: JobClass, durationSec: number): boolean {
    const state = this.#state;
    const { cluster, now, availableNodes, passNumber } = state;
    if (noFitCache.noRoomPass === passNumber && durationSec >= noFitCache.noRoomSec) return false;
    const nodes = this.#map.keepFreeNodes(this.unplannedNodes.assign(availableNodes), now, now + durationSec);
    const usage = cluster.hasPreemption ? this.#preemptees.getRemainingUsage(head) : state.nodeUsage;
    const { status } = applyReservations(state, partitionRequest, undefined, now, durationSec, nodes);
    if (status === 'allowed' && cluster.selector.mayFit(partitionRequest.selection, usage, nodes)) return true;
    // Only preemption releases resources within a cycle.
    if (!cluster.hasPreemption) noFitCache.noRoomPass = passNumber;
    noFitCache.noRoomSec = durationSec;
    return false;
  }

  #canMatter(jobClass: JobClass, hasPlans: boolean): boolean {
    const state = this.#state;
    if (jobClass.hasSideEffects || !jobClass.switches.earlyExit) return true;
    const { preSelectReason, postSelectReason, entries } = this.#limits.update(jobClass);
    if (preSelectReason !== NONE)
      return jobClass.settledReason !== preSelectReason || jobClass.settledEnd < entries.length;
    if (jobClass.hasUnpredictableSearch || mayChangeReadReason(state, jobClass)) return true;
    if (postSelectReason === NONE) return !hasPlans || this.#mayStart(jobClass);
    return (
      jobClass.findFirstUnreported(postSelectReason) < entries.length ||
      (!hasPlans && mayTryLaterStart(state, this.#map, jobClass))
    );
  }

  /** Plans only remove nodes, and a longer job only overlaps more plans. */
  #mayStart(jobClass: JobClass): boolean {
    const { cluster } = this.#state;
    const { partitionRequest, entries } = jobClass;
    if (!jobClass.switches.preempteeCache && canPreempt(cluster, partitionRequest)) return true;
    const minMinutes = getMinPlannedMinutes(cluster, jobClass);
    if (!this.hasCapacityNow(jobClass, minMinutes * MINUTE)) return false;
    let tooLongMinutes = NEVER;
    for (; this.#candidateIndex < entries.length; this.#candidateIndex++) {
      const minutes = getPlannedMinutes(cluster, entries[this.#candidateIndex]);
      if (minutes >= tooLongMinutes) continue;
      if (minutes === minMinutes || this.hasCapacityNow(jobClass, minutes * MINUTE)) return true;
      tooLongMinutes = minutes;
    }
    return false;
  }
}

/** A lower bound on `getPlannedMinutes` for the members of a class. */
export function getMinPlannedMinutes(cluster: CompiledConfig, { partitionRequest, minTimeLimitMin }: JobClass): number {
  if (isPlannedForOneMinute(cluster, partitionRequest)) return 1;
  return Math.min(minTimeLimitMin, cluster.setup.partitions[partitionRequest.partition].MaxTime);
}
