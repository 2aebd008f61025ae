// Usage with exponential decay. Slurm updates every total at each priority calculation (a tick). `DecayedUsage`
// computes the same sums in closed form, so a tick costs nothing until a total is read.
// A unary `+` tells V8 that a slow path returns a number too, so that it does not box the fast path's result.
import { HOUR, type Instant } from '../../model/units.ts';

// biome-ignore lint/suspicious/noApproximativeNumericConstant: Slurm decays usage by this, and not by ln 2.
const LN_2 = 0.693;

/** The decay factors of one half-life, and the times of the last tick and the last reset. */
export class DecaySchedule {
  readonly periodSec: number;
  readonly factorPerSecond: number;
  readonly factorPerTick: number;
  /** The usage that a rate of 1 adds over a whole period. */
  readonly fullPeriodCharge: number;
  tickAt: Instant = 0;
  /** The last tick that reset all usage (PriorityUsageResetPeriod). */
  resetAt: Instant = -1;
  #powers = [1];
  /** Caches `computeCharge` for durations within a period. */
  readonly #chargeBySeconds: Float64Array;

  constructor(periodSec: number, halfLifeSec: number) {
    this.periodSec = periodSec;
    this.#chargeBySeconds = new Float64Array(Math.min(periodSec, HOUR) + 1);
    this.factorPerSecond = halfLifeSec > 0 ? 1 - LN_2 / halfLifeSec : 1;
    this.factorPerTick = this.factorPerSecond ** periodSec;
    this.fullPeriodCharge = this.computeCharge(periodSec);
  }

  computeCharge(seconds: number): number {
    if (seconds >= this.#chargeBySeconds.length || seconds < 0) return seconds * this.factorPerSecond ** seconds;
    this.#chargeBySeconds[seconds] ||= seconds * this.factorPerSecond ** seconds;
    return this.#chargeBySeconds[seconds];
  }

  countTicks(seconds: number): number {
    return (seconds / this.periodSec) | 0;
  }

  /** The fraction of a usage that remains after `tickCount` ticks. */
  getDecayFactor(tickCount: number): number {
    return tickCount < this.#powers.length ? this.#powers[tickCount] : +this.#extendPowers(tickCount);
  }

  #extendPowers(tickCount: number): number {
    if (this.factorPerTick === 1) return 1;
    const powers = this.#powers;
    while (powers.length <= tickCount) powers.push(powers[powers.length - 1] * this.factorPerTick);
    return powers[tickCount];
  }

  /** The total after `tickCount` ticks, each of which decayed it and added 1. */
  computeGeometricSum(tickCount: number): number {
    return this.factorPerTick === 1 ? tickCount : (1 - this.getDecayFactor(tickCount)) / (1 - this.factorPerTick);
  }

  /** Copies the tick and reset times of `source`. */
  continueFrom(source: DecaySchedule): this {
    this.tickAt = source.tickAt;
    this.resetAt = source.resetAt;
    if (source.factorPerTick === this.factorPerTick) this.#powers = source.#powers;
    return this;
  }
}

const SUMMED_FIELDS = ['atTick', 'beforeTick', 'sinceTick', 'rate', 'newRate', 'newCharge', 'jobCount'] as const;

export class DecayedUsage {
  /** The tick that the other fields refer to. */
  tickAt: Instant = 0;
  atTick = 0;
  /** The total just before that tick's decay. */
  beforeTick = 0;
  /** The usage that ending jobs have added since that tick. */
  sinceTick = 0;
  /** The usage per second of the jobs that were running at that tick. */
  rate = 0;
  /** The usage per second of the jobs that started since, and what the next tick charges for them. */
  newRate = 0;
  newCharge = 0;
  jobCount = 0;

  copy(): DecayedUsage {
    return Object.assign(new DecayedUsage(), this);
  }

  static computeSum(decay: DecaySchedule, parts: readonly DecayedUsage[]): DecayedUsage {
    const sum = new DecayedUsage();
    sum.tickAt = decay.tickAt;
    for (const part of parts) {
      part.advanceToTick(decay);
      for (const field of SUMMED_FIELDS) sum[field] += part[field];
    }
    return sum;
  }

  /** The total just after the last tick. */
  getAfterTick(decay: DecaySchedule): number {
    return this.#getTotalAt(decay, decay.tickAt);
  }

  getCurrent(decay: DecaySchedule): number {
    return this.tickAt === decay.tickAt ? this.atTick + this.sinceTick : this.getAfterTick(decay);
  }

  /** The total just before the last tick. */
  getBeforeTick(decay: DecaySchedule): number {
    if (this.tickAt === decay.tickAt) return this.beforeTick;
    if (decay.resetAt === decay.tickAt) return 0;
    const previousTick = decay.tickAt - decay.periodSec;
    return previousTick <= this.tickAt ? this.atTick + this.sinceTick : this.#getTotalAt(decay, previousTick);
  }

  addJob(decay: DecaySchedule, rate: number, start: Instant): void {
    this.advanceToTick(decay);
    this.jobCount++;
    if (start < this.tickAt) {
      this.rate += rate;
    } else {
      this.newRate += rate;
      this.newCharge += rate * decay.computeCharge(this.tickAt + decay.periodSec - start);
    }
  }

  removeJob(decay: DecaySchedule, rate: number, start: Instant, end: Instant): void {
    this.advanceToTick(decay);
    this.sinceTick += rate * decay.computeCharge(Math.max(0, end - Math.max(start, this.tickAt)));
    if (--this.jobCount === 0) {
      // Discards accumulated rounding errors.
      this.rate = this.newRate = this.newCharge = 0;
    } else if (start < this.tickAt) {
      this.rate -= rate;
    } else {
      this.newRate -= rate;
      this.newCharge -= rate * decay.computeCharge(this.tickAt + decay.periodSec - start);
    }
  }

  advanceToTick(decay: DecaySchedule): void {
    if (this.tickAt === decay.tickAt) return;
    this.beforeTick = this.getBeforeTick(decay);
    this.atTick = this.getAfterTick(decay);
    this.tickAt = decay.tickAt;
    this.rate += this.newRate;
    this.sinceTick = this.newRate = this.newCharge = 0;
  }

  #getTotalAt(decay: DecaySchedule, tickAt: Instant): number {
    if (tickAt === this.tickAt) return this.atTick;
    if (this.jobCount > 0 || decay.resetAt > this.tickAt) return +this.#computeActiveTotal(decay, tickAt);
    return (this.atTick + this.sinceTick) * decay.getDecayFactor(decay.countTicks(tickAt - this.tickAt));
  }

  /** Separate from the idle case, so that V8 can inline that one. Fair Tree reads it for most users at every tick. */
  #computeActiveTotal(decay: DecaySchedule, tickAt: Instant): number {
    const rate = this.rate + this.newRate;
    const nextTick = this.tickAt + decay.periodSec;
    let firstTick = nextTick;
    let total = this.rate * decay.fullPeriodCharge + this.newCharge;
    if (decay.resetAt > nextTick) {
      firstTick = decay.resetAt;
      total = rate * decay.fullPeriodCharge;
    } else if (decay.resetAt < nextTick) {
      total += (this.atTick + this.sinceTick) * decay.factorPerTick;
    }
    const tickCount = decay.countTicks(tickAt - firstTick);
    total *= decay.getDecayFactor(tickCount);
    return rate === 0 ? total : total + rate * decay.fullPeriodCharge * decay.computeGeometricSum(tickCount);
  }
}
