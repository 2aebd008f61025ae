import { countBits } from '../../common/node-set.ts';

const arrayCache = new Map<number | string, readonly number[]>();

/** A set of the up to 64 GPUs of one node, as a bitmap of two 32-bit words. */
export class GpuSet {
  low = 0;
  high = 0;

  static of(gpus: Iterable<number>): GpuSet {
    const set = new GpuSet();
    for (const gpu of gpus) set.add(gpu);
    return set;
  }

  clone(): GpuSet {
    return new GpuSet().addAll(this);
  }

  has(gpu: number): boolean {
    return ((gpu < 32 ? this.low : this.high) & (1 << gpu)) !== 0;
  }

  add(gpu: number): void {
    if (gpu < 32) this.low |= 1 << gpu;
    else this.high |= 1 << gpu;
  }

  delete(gpu: number): void {
    if (gpu < 32) this.low &= ~(1 << gpu);
    else this.high &= ~(1 << gpu);
  }

  /** Adds the `count` lowest GPUs of `other`, or all of them if it has fewer. */
  addLowest(other: GpuSet, count: number): void {
    let { low, high } = other;
    let remaining = count;
    for (; remaining > 0 && low !== 0; remaining--) low &= low - 1;
    for (; remaining > 0 && high !== 0; remaining--) high &= high - 1;
    this.low |= other.low ^ low;
    this.high |= other.high ^ high;
  }

  addAll(other: GpuSet): this {
    this.low |= other.low;
    this.high |= other.high;
    return this;
  }

  deleteAll(other: GpuSet): this {
    this.low &= ~other.low;
    this.high &= ~other.high;
    return this;
  }

  intersectWith(other: GpuSet): this {
    this.low &= other.low;
    this.high &= other.high;
    return this;
  }

  assign(other: GpuSet): void {
    this.low = other.low;
    this.high = other.high;
  }

  clear(): void {
    this.low = 0;
    this.high = 0;
  }

  overlaps(other: GpuSet): boolean {
    return ((this.low & other.low) | (this.high & other.high)) !== 0;
  }

  count(): number {
    return this.countIntersection(this);
  }

  countIntersection(other: GpuSet): number {
    const high = this.high & other.high;
    return countBits(this.low & other.low) + (high === 0 ? 0 : countBits(high));
  }

  /** In ascending order. Equal sets return the same array, since a simulation keeps one for every job and node. */
  toArray(): readonly number[] {
    const key = this.high === 0 ? this.low : `${this.low},${this.high}`;
    let gpus = arrayCache.get(key);
    if (gpus === undefined) {
      gpus = Array.from({ length: 64 }, (_, gpu) => gpu).filter((gpu) => this.has(gpu));
      arrayCache.set(key, gpus);
    }
    return gpus;
  }
}
