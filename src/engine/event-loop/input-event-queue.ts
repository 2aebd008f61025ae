// The scenario's remaining submissions and commands, in time order.

import type { Event } from '../../model/command.ts';
import type { JobSpec } from '../../model/scenario.ts';
import { type Instant, NEVER } from '../../model/units.ts';
import { type Calendar, Recurrence } from '../common/calendar.ts';

interface ScheduledEvent {
  readonly at: Instant;
  /** Its index among the scenario's events. */
  readonly order: number;
  readonly event: Event;
  readonly recurrence: Recurrence | undefined;
}

/** Latest first, so that the next is at the end. */
function compareScheduledEvents(a: ScheduledEvent, b: ScheduledEvent): number {
  return b.at - a.at || b.order - a.order;
}

export class InputEventQueue {
  submittedCount = 0;
  #jobs: readonly JobSpec[] = [];
  #nextJobIndex = 0;
  /**
   * The jobs from `addJobs`, latest first. They are separate from `#jobs`, so that adding one does not copy a long
   * trace.
   */
  #addedJobs: JobSpec[] = [];
  #oneTimeEvents: ScheduledEvent[] = [];
  #recurringEvents: ScheduledEvent[] = [];
  #eventCount = 0;

  /** The first `snapshotJobCount` of `jobs` are in the snapshot, and are not submitted again. */
  constructor(jobs: readonly JobSpec[], snapshotJobCount = 0) {
    this.#jobs = jobs;
    this.#nextJobIndex = snapshotJobCount;
  }

  copy(): InputEventQueue {
    const copy = new InputEventQueue(this.#jobs);
    copy.submittedCount = this.submittedCount;
    copy.#nextJobIndex = this.#nextJobIndex;
    copy.#addedJobs = this.#addedJobs.slice();
    copy.#oneTimeEvents = this.#oneTimeEvents.slice();
    copy.#recurringEvents = this.#recurringEvents.slice();
    copy.#eventCount = this.#eventCount;
    return copy;
  }

  get totalCount(): number {
    return this.submittedCount + this.#jobs.length - this.#nextJobIndex + this.#addedJobs.length;
  }

  addJobs(jobs: readonly JobSpec[]): void {
    this.#addedJobs = [...jobs.toReversed(), ...this.#addedJobs].sort((a, b) => b.at - a.at);
  }

  addEvents(events: readonly Event[], calendar: Calendar, now: Instant): void {
    for (const event of events) {
      const order = this.#eventCount++;
      if ('at' in event) {
        this.#oneTimeEvents.push({ at: event.at, order, event, recurrence: undefined });
      } else {
        const recurrence = new Recurrence(event.cron, calendar);
        this.#recurringEvents.push({ at: recurrence.findNextAfter(now), order, event, recurrence });
      }
    }
    this.#oneTimeEvents.sort(compareScheduledEvents);
    this.#recurringEvents.sort(compareScheduledEvents);
  }

  get nextJobTime(): Instant {
    const listedTime = this.#nextJobIndex < this.#jobs.length ? this.#jobs[this.#nextJobIndex].at : NEVER;
    return this.#addedJobs.length === 0 ? listedTime : Math.min(listedTime, (this.#addedJobs.at(-1) as JobSpec).at);
  }

  popJob(): JobSpec {
    this.submittedCount++;
    const isListed = this.#nextJobIndex < this.#jobs.length && this.#jobs[this.#nextJobIndex].at === this.nextJobTime;
    return isListed ? this.#jobs[this.#nextJobIndex++] : (this.#addedJobs.pop() as JobSpec);
  }

  get nextOneTimeEventTime(): Instant {
    return this.#oneTimeEvents.length === 0 ? NEVER : (this.#oneTimeEvents.at(-1) as ScheduledEvent).at;
  }

  get hasOnlyRecurringEvents(): boolean {
    return this.nextJobTime === NEVER && this.nextOneTimeEventTime === NEVER;
  }

  get nextEventTime(): Instant {
    return this.#recurringEvents.length === 0
      ? this.nextOneTimeEventTime
      : Math.min(this.nextOneTimeEventTime, (this.#recurringEvents.at(-1) as ScheduledEvent).at);
  }

  popEvent(): Event {
    const [oneTime, recurring] = [this.#oneTimeEvents.at(-1), this.#recurringEvents.at(-1)];
    if (recurring === undefined || (oneTime !== undefined && compareScheduledEvents(oneTime, recurring) > 0)) {
      return (this.#oneTimeEvents.pop() as ScheduledEvent).event;
    }
    this.#recurringEvents[this.#recurringEvents.length - 1] = {
      ...recurring,
      at: (recurring.recurrence as Recurrence).findNextAfter(recurring.at),
    };
    this.#recurringEvents.sort(compareScheduledEvents);
    return recurring.event;
  }

  /** The time by which every recurring event has occurred twice after `time`. */
  findSecondRecurrence(time: Instant): Instant {
    const times = this.#recurringEvents.map(({ recurrence }) =>
      (recurrence as Recurrence).findNextAfter((recurrence as Recurrence).findNextAfter(time)),
    );
    return Math.max(time, ...times.filter((candidate) => candidate < NEVER));
  }
}
