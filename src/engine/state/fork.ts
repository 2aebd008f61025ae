import type { Mutable } from '../common/mutable.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { DecaySchedule } from './decayed-usage.ts';
import { forkFilterState } from './filter-state.ts';
import type { Job, RunningJob } from './job.ts';
import { JobSubmission } from './job-submission.ts';
import type { ReadonlyState } from './readonly-state.ts';
import { type EngineOptions, State } from './state.ts';

/** The part of a state that an approximation keeps. The nodes and the usage of the other jobs stay allocated. */
export interface Subset {
  readonly ids: ReadonlySet<number>;
  readonly cluster: CompiledConfig;
}

/** An independent copy of `source`, without its observer. Immutable values are shared. */
export function forkState(source: ReadonlyState, options: EngineOptions, subset?: Subset): State {
  const state = new State(subset?.cluster ?? source.cluster, source.calendar, options, source.nodeUsage.clone());
  const fields: Mutable<State> = state;
  state.setTime(source.now);
  const copies = new Map<Job, Job>();
  const submissions = new Map<number, JobSubmission>();
  for (const [id, original] of source.submissions) {
    if (subset?.ids.has(id) === false) continue;
    const submission: Mutable<JobSubmission> = Object.assign(new JobSubmission(original.spec, 0), original);
    submission.members = original.members.map((job) => {
      const copy = job.copy();
      copy.submission = submission;
      if (options.reasons && copy.isPending)
        copy.reasonHistory ??= { at: state.now, reason: copy.reason, previous: undefined };
      copies.set(job, copy);
      return copy;
    });
    submission.endedJobs = original.endedJobs?.slice();
    submissions.set(id, submission);
  }
  fields.submissions = submissions;
  for (const job of source.runningJobs.jobs) if (copies.has(job)) state.runningJobs.add(copies.get(job) as RunningJob);
  state.jobEnds = source.jobEnds.copy((job) => copies.get(job));
  state.purges = source.purges.copy((purge) => purge);
  state.filter = source.filter && forkFilterState(source.filter, options.reasons);
  state.hetJobs = new Map(source.hetJobs);
  state.records = source.records.slice();
  state.droppedTasks = new Set(source.droppedTasks);
  if (source.journal !== undefined) state.journal?.continueFrom(source.journal);

  state.availableNodes.assign(source.availableNodes);
  state.downNodes.assign(source.downNodes);
  state.drainedNodes.assign(source.drainedNodes);
  state.power = source.power?.copy();
  if (source.completions.length > 0) state.setCompletions(source.completions);
  fields.licensesInUse = new Map(source.licensesInUse);
  fields.usageCounters = source.usageCounters.map((usage) => usage?.copy());
  const { periodSec } = source.decay;
  fields.decay = new DecaySchedule(periodSec, source.cluster.config.PriorityDecayHalfLife).continueFrom(source.decay);
  state.noDecay.continueFrom(source.noDecay);
  fields.fairShare = source.fairShare.copy();
  for (const field of COPIED_FIELDS) Object.assign(state, { [field]: source[field] });
  fields.unheldPendingCount = copies.values().reduce((count, job) => count + Number(job.isPending && !job.isHeld), 0);
  return state;
}

const COPIED_FIELDS = [
  'nodeReasons',
  'reservations',
  'hasPendingHetJobs',
  'nextJobId',
  'unpurgedTaskCount',
  'lowestPriority',
  'tracksBudgets',
  'hasMiscountedUsage',
  'passNumber',
  'lastUpdateTime',
  'lastJobActivityTime',
] as const satisfies readonly (keyof State)[];
