// The visible time range, shared by all charts, and the selected job.
import type { Instant } from '../../../model/units.ts';

const MIN_RANGE_SEC = 10;

export class View {
  from: Instant;
  until: Instant;
  /** An index in `RunPageData.jobs`. */
  selectedJob: number | undefined = undefined;
  readonly #fullRange: readonly [Instant, Instant];
  readonly #listeners: (() => void)[] = [];

  constructor(from: Instant, until: Instant) {
    this.from = from;
    this.until = until;
    this.#fullRange = [from, until];
  }

  /** Calls `listener` immediately, and on every redraw. */
  subscribe(listener: () => void): void {
    this.#listeners.push(listener);
    listener();
  }

  redraw(): void {
    for (const listener of this.#listeners) listener();
  }

  setRange(from: Instant, until: Instant): void {
    const [first, last] = this.#fullRange;
    const durationSec = Math.min(last - first, Math.max(MIN_RANGE_SEC, until - from));
    this.from = Math.max(first, Math.min(from, last - durationSec));
    this.until = this.from + durationSec;
    this.redraw();
  }

  resetRange(): void {
    this.setRange(...this.#fullRange);
  }

  zoom(factor: number, center = (this.from + this.until) / 2): void {
    this.setRange(center - (center - this.from) * factor, center + (this.until - center) * factor);
  }

  pan(fraction: number): void {
    const shift = (this.until - this.from) * fraction;
    this.setRange(this.from + shift, this.until + shift);
  }
}
