// Backfill's plan (Slurm's node_space): consecutive time slices that cover bf_window, each with the nodes that no
// waiting job has reserved. A plan reserves whole nodes, however little of them its job needs
// (recording: backfill-whole-node).

import { type Instant, MINUTE, NEVER } from '../../../model/units.ts';
import { insertAt, removeAt } from '../../common/lists.ts';
import { NodeSet } from '../../common/node-set.ts';
import { roundDown } from '../../common/time.ts';
import { areLicensesAvailable, type LicenseRequest, selectLicenses } from '../../resources/licenses.ts';
import { addLicenses, type LicenseCounts } from '../../state/license-counts.ts';
import type { State } from '../../state/state.ts';

class Slice {
  begin: Instant = 0;
  end: Instant = 0;
  readonly freeNodes: NodeSet;
  /** Only under bf_licenses. */
  reservedLicenses: LicenseCounts | undefined = undefined;
  /** Whether `freeNodes` has a node that the previous slice lacks, and the reverse. */
  gainsNodes = false;
  losesNodes = false;

  constructor(nodeCount: number) {
    this.freeNodes = new NodeSet(nodeCount);
  }
}

export class NodeSpaceMap {
  /** The end of the window. */
  end: Instant = 0;
  /** The slices that were created in this cycle, including those that have since been merged. */
  createdCount = 0;
  protected readonly state: State;
  protected readonly slices: Slice[] = [];
  readonly #unusedSlices: Slice[] = [];
  #resolutionSec = 1;
  /** How far the scenario's start is into a period of bf_resolution. */
  #phaseSec = 0;

  constructor(state: State) {
    this.state = state;
  }

  /** bf_node_space_size. */
  get maxSliceCount(): number {
    const { params } = this.state.cluster;
    return params.bf_node_space_size ?? params.bf_max_job_test;
  }

  /** The nodes that are free at the end of the window. */
  get lastFreeNodes(): NodeSet {
    return this.slices[this.slices.length - 1].freeNodes;
  }

  isFull(): boolean {
    return this.createdCount >= this.maxSliceCount;
  }

  /** Slices end on multiples of bf_resolution in Unix time. */
  roundDown(time: Instant): Instant {
    return (roundDown(time + this.#phaseSec, this.#resolutionSec) - this.#phaseSec) | 0;
  }

  roundPlanEnd(end: Instant): Instant {
    return this.state.cluster.behaviours.roundsPlanEndUp ? this.roundUp(end) : this.roundDown(Math.min(NEVER, end));
  }

  roundUp(time: Instant): Instant {
    return this.roundDown(Math.min(NEVER, time) + this.#resolutionSec - 1);
  }

  reset(): void {
    const { now, availableNodes, cluster, calendar } = this.state;
    this.#resolutionSec = cluster.params.bf_resolution;
    this.#phaseSec = (calendar.epochSec % this.#resolutionSec) | 0;
    while (this.slices.length > 0) this.#unusedSlices.push(this.slices.pop() as Slice);
    this.end = this.roundDown(now + cluster.params.bf_window * MINUTE);
    this.slices.push(this.#createSlice(this.roundDown(now), this.end, availableNodes, undefined));
    this.createdCount = 1;
  }

  /** Whether the window's end has reached `time`. */
  isInWindow(time: Instant): boolean {
    return this.state.clock.hasReached(this.roundUp(time) - this.state.cluster.params.bf_window * MINUTE);
  }

  /** Keeps in `nodes` those that are free from `start` to `end`. A plan that begins exactly at `end` conflicts. */
  keepFreeNodes(nodes: NodeSet, start: Instant, end: Instant): NodeSet {
    const { slices } = this;
    const firstIndex = this.findSliceIndex(start);
    for (let index = firstIndex; index < slices.length && slices[index].begin <= end; index++)
      if (index === firstIndex || slices[index].losesNodes) nodes.intersectWith(slices[index].freeNodes);
    return nodes;
  }

  /**
   * The next start to try for a job that does not fit at `start`, or NEVER: the time at which a plan releases one of
   * `nodes`. If none does until the job would end, Slurm takes the end of the second slice after that.
   */
  findRetryTime(nodes: NodeSet, start: Instant, durationSec: number): Instant {
    const { slices } = this;
    const { clock } = this.state;
    let retryTime = NEVER;
    for (let index = this.findSliceIndex(start); index < slices.length; index++) {
      const slice = slices[index];
      const next = index + 1 < slices.length ? slices[index + 1] : undefined;
      if (retryTime === NEVER && next?.gainsNodes && next.freeNodes.hasNodeAbsentFrom(slice.freeNodes, nodes))
        retryTime = slice.end;
      if (slice.begin > start + durationSec) {
        if (start === clock.now) clock.expireAt(slice.begin - durationSec);
        const hasFallback = this.state.cluster.behaviours.hasFallbackRetryTime && index + 2 < slices.length;
        return retryTime === NEVER && hasFallback ? slices[index + 1].end : retryTime;
      }
      if (retryTime < NEVER && start > clock.now) break;
    }
    return retryTime;
  }

  /** The start of the first slice between `start` and `end` in which one of `nodes` is reserved, or NEVER. */
  findFirstConflict(nodes: NodeSet, start: Instant, end: Instant): Instant {
    const { slices } = this;
    const firstIndex = this.findSliceIndex(start);
    for (let index = firstIndex; index < slices.length && slices[index].begin < end; index++) {
      const { losesNodes, freeNodes, begin } = slices[index];
      if ((index === firstIndex || losesNodes) && !freeNodes.includesAll(nodes)) return begin;
    }
    return NEVER;
  }

  /** Under bf_licenses, the end of the last slice between `start` and `end` that has too few licenses for `request`. */
  findLicenseShortageEnd(request: LicenseRequest, start: Instant, end: Instant): Instant | undefined {
    if (request.licenses === undefined || !this.state.cluster.params.bf_licenses) return undefined;
    const isShort = (slice: Slice): boolean =>
      !areLicensesAvailable(request, (name, count) => count <= this.#countFreeLicenses(slice, name));
    return this.slices.findLast((slice) => slice.end > start && slice.begin <= end && isShort(slice))?.end;
  }

  /** Reserves `nodes`, and under bf_licenses those of `request`, between two rounded times and for at least one period. */
  reserve(nodes: NodeSet, start: Instant, end: Instant, request: LicenseRequest): void {
    const { slices } = this;
    const reservedEnd = Math.max(end, start + this.#resolutionSec);
    const previousIndex = this.findSliceIndex(start - 1);
    if (previousIndex === slices.length) return;
    // A plan that begins with the window leaves an empty first slice, which counts towards bf_node_space_size.
    if (slices[previousIndex].end > start) this.#split(previousIndex, start);
    let index = previousIndex + 1;
    for (; index < slices.length && slices[index].begin < reservedEnd; index++) {
      if (reservedEnd < slices[index].end) this.#split(index, reservedEnd);
      slices[index].freeNodes.deleteAll(nodes);
      if (request.licenses !== undefined && this.state.cluster.params.bf_licenses)
        this.#reserveLicenses(slices[index], request);
    }
    this.#compareBoundaries(previousIndex + 1, index, start <= this.state.now);
    this.#mergeFirstEqualPair(Math.max(1, previousIndex), index);
  }

  /** The first slice that ends after `time`. */
  protected findSliceIndex(time: Instant): number {
    const { slices } = this;
    let low = 0;
    for (let high = slices.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (slices[middle].end > time) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /**
   * Updates `gainsNodes` and `losesNodes` after a reservation. A future plan takes only nodes that were free throughout,
   * which changes no inner boundary.
   */
  #compareBoundaries(firstIndex: number, lastIndex: number, includesInner: boolean): void {
    const { slices } = this;
    const step = includesInner ? 1 : Math.max(1, lastIndex - firstIndex);
    for (let index = firstIndex; index <= lastIndex && index < slices.length; index += step) {
      const slice = slices[index];
      const previousNodes = slices[index - 1].freeNodes;
      slice.gainsNodes = !previousNodes.includesAll(slice.freeNodes);
      slice.losesNodes = !slice.freeNodes.includesAll(previousNodes);
    }
  }

  /** Slurm merges at most one pair of equal slices for each reservation. */
  #mergeFirstEqualPair(firstIndex: number, lastIndex: number): void {
    const { slices } = this;
    for (let index = firstIndex; index <= lastIndex && index < slices.length; index++) {
      const slice = slices[index];
      const previous = slices[index - 1];
      if (slice.gainsNodes || slice.losesNodes || !haveEqualCounts(previous.reservedLicenses, slice.reservedLicenses))
        continue;
      previous.end = slice.end;
      removeAt(slices, index);
      this.#unusedSlices.push(slice);
      return;
    }
  }

  #split(index: number, time: Instant): void {
    const slice = this.slices[index];
    insertAt(this.slices, index + 1, this.#createSlice(time, slice.end, slice.freeNodes, slice.reservedLicenses));
    slice.end = time;
    this.createdCount++;
  }

  #createSlice(begin: Instant, end: Instant, freeNodes: NodeSet, reservedLicenses: LicenseCounts | undefined): Slice {
    const slice = this.#unusedSlices.pop() ?? new Slice(this.state.cluster.hardware.nodeCount);
    slice.begin = begin;
    slice.end = end;
    slice.freeNodes.assign(freeNodes);
    slice.reservedLicenses = reservedLicenses;
    slice.gainsNodes = slice.losesNodes = false;
    return slice;
  }

  #countFreeLicenses({ reservedLicenses }: Slice, name: string): number {
    return (this.state.cluster.config.Licenses.get(name) ?? 0) - (reservedLicenses?.get(name) ?? 0);
  }

  #reserveLicenses(slice: Slice, request: LicenseRequest): void {
    const counts = new Map(slice.reservedLicenses);
    addLicenses(
      counts,
      selectLicenses(request, (name, count) => count <= this.#countFreeLicenses(slice, name)),
      1,
    );
    slice.reservedLicenses = counts;
  }
}

function haveEqualCounts(a: LicenseCounts | undefined, b: LicenseCounts | undefined): boolean {
  return a === b || (a?.size === b?.size && [...(a ?? [])].every(([name, count]) => b?.get(name) === count));
}
