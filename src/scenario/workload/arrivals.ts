// A group's submit times: a Poisson process whose rate depends on the hour of the week.
import { mean } from 'simple-statistics';
import { DAY, HOUR, type Instant } from '../../model/units.ts';
import type { SyntheticGroup } from '../../model/workload.ts';
import type { RandomStream } from '../../util/random.ts';

/** Unix time began on a Thursday. */
const FIRST_WEEKDAY = 3;

export interface ArrivalPeriod {
  /** The local time at second 0, from `toWallTime`. */
  readonly startWallTime: number;
  readonly until: Instant;
}

/** Returns the rate in each hour of the week from Monday 00:00, as a multiple of the mean rate. */
function computeHourlyRates({ daily, weekly }: SyntheticGroup): number[] {
  const rates = weekly.flatMap((dayWeight) =>
    Array.from({ length: 24 }, (_, hour) => dayWeight * daily[Math.floor((hour * daily.length) / 24)]),
  );
  const meanRate = mean(rates);
  return rates.map((rate) => rate / meanRate);
}

export function generateArrivalTimes(
  group: SyntheticGroup,
  arrivalsPerDay: number,
  period: ArrivalPeriod,
  random: RandomStream,
): Instant[] {
  const hourlyRates = computeHourlyRates(group);
  const times: Instant[] = [];
  const sampleGap = (): number => -Math.log(1 - random());
  // Gaps are sampled in units of expected arrivals, and converted to seconds at each hour's rate.
  let nextArrival = sampleGap();
  for (let hour = Math.floor(period.startWallTime / HOUR); hour * HOUR < period.startWallTime + period.until; hour++) {
    const startSec = Math.max(0, hour * HOUR - period.startWallTime);
    const endSec = Math.min(period.until, (hour + 1) * HOUR - period.startWallTime);
    const arrivalsPerSec =
      ((hourlyRates.at((hour + FIRST_WEEKDAY * 24) % hourlyRates.length) ?? 0) * arrivalsPerDay) / DAY;
    const expectedCount = arrivalsPerSec * (endSec - startSec);
    for (; nextArrival < expectedCount; nextArrival += sampleGap())
      times.push(startSec + Math.floor(nextArrival / arrivalsPerSec));
    nextArrival -= expectedCount;
  }
  return times;
}
