import { LimitChecker } from '../admission/limit-checker.ts';
import { StartAttempt } from '../admission/start-attempt.ts';
import { storeAllPriorities } from '../priority/priority.ts';
import { BackfillCycle } from '../scheduler/backfill/cycle.ts';
import { FutureUsage } from '../scheduler/backfill/future-usage.ts';
import { NodeSpaceMap } from '../scheduler/backfill/node-space-map.ts';
import { StartSearch } from '../scheduler/backfill/start-search.ts';
import { WillRunTest } from '../scheduler/backfill/will-run-test.ts';
import { MainPass } from '../scheduler/main-pass.ts';
import { QueueBuilder } from '../scheduler/queue-builder.ts';
import { Scheduler } from '../scheduler/scheduler.ts';
import type { State } from '../state/state.ts';
import { Submitter } from '../submission/submit.ts';
import { Timers } from '../timers/timers.ts';
import type { UsageResets } from '../timers/usage-resets.ts';

/** The parts of slurmctld that the event loop drives. fast-path/ has a faster subclass of each. */
export interface Controller {
  readonly timers: Timers;
  readonly submitter: Submitter;
  readonly scheduler: Scheduler;
}

/** Runs every timer and every pass, over every pending job. */
export function createReferenceController(state: State, resets: UsageResets): Controller {
  const limits = new LimitChecker(state);
  const attempt = new StartAttempt(state, limits);
  const map = new NodeSpaceMap(state);
  const search = new StartSearch(state, limits, attempt, map, new WillRunTest(state, new FutureUsage(state)));
  // `state` can be a fork in which priorities were deferred.
  storeAllPriorities(state);
  return {
    timers: new Timers(state, resets),
    submitter: new Submitter(state),
    scheduler: new Scheduler(state, {
      queue: new QueueBuilder(state),
      mainPass: new MainPass(state, limits, attempt),
      backfill: new BackfillCycle(state, limits, map, search),
    }),
  };
}
