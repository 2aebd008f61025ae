import type { Instant, TimeInterval } from '../model/units.ts';

/** Computes the time-weighted mean of a quantity in each of `binCount` equal bins of a window. */
export class BinnedTimeSeries {
  readonly #deltas: Float64Array;
  readonly #from: Instant;
  readonly #binsPerSec: number;

  constructor({ from, until }: TimeInterval, binCount: number) {
    this.#deltas = new Float64Array(binCount + 2);
    this.#from = from;
    this.#binsPerSec = binCount / (until - from);
  }

  addInterval(from: Instant, until: Instant, amount: number): void {
    this.#addStep(from, amount);
    this.#addStep(until, -amount);
  }

  computeMeans(): number[] {
    let level = 0;
    return Array.from(this.#deltas.subarray(0, -2), (delta) => {
      level += delta;
      return level < 1e-9 ? 0 : level;
    });
  }

  #addStep(time: Instant, amount: number): void {
    const position = Math.max(0, Math.min(this.#deltas.length - 2, (time - this.#from) * this.#binsPerSec));
    const binIndex = Math.floor(position);
    this.#deltas[binIndex] += amount * (binIndex + 1 - position);
    this.#deltas[binIndex + 1] += amount * (position - binIndex);
  }
}
