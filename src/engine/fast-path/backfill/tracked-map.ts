import { type Instant, MINUTE, NEVER } from '../../../model/units.ts';
import { NodeSet } from '../../common/node-set.ts';
import type { LicenseRequest } from '../../resources/licenses.ts';
import { NodeSpaceMap } from '../../scheduler/backfill/node-space-map.ts';

/** Adds what caches need to know of the map: whether it has changed, and until when the next cycle would build the same. */
export class TrackedNodeSpaceMap extends NodeSpaceMap {
  version = 0;
  readonly #nodeBuffer = new NodeSet(this.state.cluster.hardware.nodeCount);

  /** Whether nothing is reserved. */
  get isBlank(): boolean {
    return this.createdCount === 1;
  }

  /**
   * The first time from `start` on at which `count` of `candidates` are free for `durationSec`, or NEVER. Unless that is
   * `start`, a plan releases one of them then, and a search tries every such time.
   */
  findStartWithNodes(candidates: NodeSet, count: number, start: Instant, durationSec: number): Instant {
    const { slices } = this;
    let time = start;
    for (let firstIndex = this.findSliceIndex(time); firstIndex < slices.length;) {
      const nodes = this.#nodeBuffer.assign(candidates);
      const lastIndex = Math.min(this.findSliceIndex(time + durationSec), slices.length - 1);
      // From the end backwards, since a shortage excludes every start up to the slice in which it appears.
      let index = lastIndex;
      for (; index >= firstIndex; index--) {
        if (index < lastIndex && !slices[index + 1].gainsNodes) continue;
        if (!nodes.intersectWith(slices[index].freeNodes).hasIntersectionOfSize(nodes, count)) break;
      }
      if (index < firstIndex) return time;
      time = slices[index].end;
      firstIndex = index + 1;
    }
    return time === start ? start : NEVER;
  }

  override reset(): void {
    super.reset();
    this.version++;
  }

  override reserve(nodes: NodeSet, start: Instant, end: Instant, request: LicenseRequest): void {
    const { clock, now, cluster } = this.state;
    const { bf_window, bf_resolution } = cluster.params;
    // As the window moves, its start reaches this reservation, and its end passes both ends of the reservation.
    clock.expireAt(start > now ? start : this.roundUp(now + 1));
    const reservedEnd = Math.max(end, start + bf_resolution);
    if (reservedEnd >= this.end)
      clock.expireAt(Math.max(now + 1, (start >= this.end ? start : reservedEnd) - bf_window * MINUTE));
    this.version++;
    super.reserve(nodes, start, end, request);
  }
}
