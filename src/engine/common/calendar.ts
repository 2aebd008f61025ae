import { Cron } from 'croner';
import type { Config } from '../../model/config.ts';
import type { Scenario } from '../../model/scenario.ts';
import { type Instant, NEVER } from '../../model/units.ts';

export type Calendar = Pick<Scenario, 'epochSec' | 'timezone'>;

/** The times that match a cron expression, in the cluster's time zone. */
export class Recurrence {
  readonly #cron: Cron;
  readonly #epochSec: number;

  constructor(pattern: string, { epochSec, timezone }: Calendar) {
    // A named zone loads ICU's tables, which costs more than a small run.
    this.#cron = new Cron(pattern, timezone === 'UTC' ? { utcOffset: 0 } : { timezone });
    this.#epochSec = epochSec;
  }

  findNextAfter(time: Instant): Instant {
    const next = this.#cron.nextRun(new Date((this.#epochSec + time) * 1000));
    return next === null ? NEVER : Math.min(NEVER, next.getTime() / 1000 - this.#epochSec);
  }
}

const USAGE_RESET_PATTERNS: Record<Config['PriorityUsageResetPeriod'], string | undefined> = {
  NONE: undefined,
  NOW: undefined,
  DAILY: '0 0 * * *',
  WEEKLY: '0 0 * * 0',
  MONTHLY: '0 0 1 * *',
  QUARTERLY: '0 0 1 1,4,7,10 *',
  YEARLY: '0 0 1 1 *',
};

export function createUsageResetRecurrence(config: Config, calendar: Calendar): Recurrence | undefined {
  const pattern = USAGE_RESET_PATTERNS[config.PriorityUsageResetPeriod];
  return pattern === undefined ? undefined : new Recurrence(pattern, calendar);
}
