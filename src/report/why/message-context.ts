// The types and helpers that all blocker messages share.

import type { ResourceHolder } from '../../explain/blocker.ts';
import type { JobExplanation } from '../../explain/job-explanation.ts';
import type { JobRef } from '../../model/request.ts';
import { findSnapshotJob } from '../../model/snapshot.ts';
import { formatList } from '../format.ts';
import type { LabeledRow } from '../layout.ts';
import { formatJobName, formatMemorySize, formatQuantity, type ScenarioFormatter } from './formatters.ts';

export interface BlockerMessage {
  /** Completes "Job 3 waits for …". */
  readonly awaited: string;
  /** Completes "Job 3 will never start: …". */
  readonly because?: string;
  readonly rows: readonly LabeledRow[];
}

/** The job that a message describes, and a formatter for the time of the query. */
export interface MessageContext extends Pick<JobExplanation, 'spec' | 'effectiveRequest' | 'capacities'> {
  readonly formatter: ScenarioFormatter;
}

/** Returns the JobState that the cluster reported, if it is neither PENDING nor RUNNING. */
export function getUnusualState({ id, task }: JobRef, { formatter }: MessageContext): string | undefined {
  const { snapshot } = formatter.scenario;
  return snapshot && findSnapshotJob(snapshot, id, task)?.state;
}

/**
 * `job 1 for another 1h40m, job 2 for another 40m`. A long list keeps the earliest to end. With `resource`, adds each
 * amount.
 */
export function formatHolders(holders: readonly ResourceHolder[], context: MessageContext, resource?: string): string {
  const { formatter, spec } = context;
  const visibleHolders = holders.length > 4 ? holders.slice(0, 3) : holders.toSorted((a, b) => a.job.id - b.job.id);
  const items = visibleHolders.map((holder) => {
    const notes = [
      holder.user === spec.user ? '' : holder.user,
      resource === 'mem' ? formatMemorySize(holder.amount) : resource && formatQuantity(resource, holder.amount),
      holder.isInGrace && 'told to make way',
    ].filter(Boolean);
    const remainingTime =
      holder.endsAt === undefined ? 'without a time limit' : formatter.formatRemainingTime(holder.endsAt);
    const state = getUnusualState(holder.job, context) ?? holder.state;
    return `${formatJobName(holder.job)}${notes.length > 0 ? ` (${notes.join(', ')})` : ''} ${state === undefined ? remainingTime : `in state ${state}`}`;
  });
  return visibleHolders.length < holders.length ? formatList([...items, 'others that end later']) : items.join(', ');
}
