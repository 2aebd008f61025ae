// The entry point of fast-path/. Each class here extends one of the reference scheduler, calls its rules, and omits or
// caches only work that cannot change a result. shadow.ts tests that.

import type { Controller } from '../event-loop/controller.ts';
import type { State } from '../state/state.ts';
import type { UsageResets } from '../timers/usage-resets.ts';
import { LazyBackfillCycle } from './backfill/lazy-cycle.ts';
import { LimitFirstStartAttempt } from './cached-limit-checker.ts';
import { CachedSubmitter } from './cached-submitter.ts';
import { ChangeTracker } from './change-tracker.ts';
import { IncrementalQueueBuilder } from './incremental-queue-builder.ts';
import { JumpingMainPass } from './jumping-main-pass.ts';
import type { Optimization } from './optimizations.ts';
import { OutcomePredictor } from './outcome-predictor.ts';
import { QueueIterator } from './queue/queue-iterator.ts';
import { SkippingScheduler } from './skipping-scheduler.ts';
import { SkippingTimers } from './skipping-timers.ts';

export function createFastController(state: State, resets: UsageResets, disabled: readonly Optimization[]): Controller {
  const tracker = new ChangeTracker(state, disabled);
  state.observer = tracker;
  const iterator = new QueueIterator(state, tracker.queue);
  const attempt = new LimitFirstStartAttempt(state, tracker.limits);
  const predictor = new OutcomePredictor(state, tracker);
  const parts = {
    predictor,
    queue: new IncrementalQueueBuilder(state, tracker),
    mainPass: new JumpingMainPass(state, attempt, tracker, iterator),
    backfill: new LazyBackfillCycle(state, attempt, tracker, iterator, predictor),
  };
  return {
    timers: new SkippingTimers(state, resets, tracker),
    submitter: new CachedSubmitter(state, tracker),
    scheduler: new SkippingScheduler(state, parts, tracker),
  };
}
