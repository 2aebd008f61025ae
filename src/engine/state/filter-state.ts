// The part of the state that belongs to the site's job_submit.lua.
import type { FilterUnknown } from '../../lua/filter-call.ts';
import { type FilterInstance, formatUnknown, loadFilter } from '../../lua/filter-instance.ts';
import type { FilterOutcome } from '../../lua/job-submit.ts';
import type { Caveat } from '../../model/caveat.ts';
import { FILTER_SETTING, type JobSubmitFilter } from '../../model/job-submit.ts';
import type { Scenario } from '../../model/scenario.ts';
import { type Instant, NEVER } from '../../model/units.ts';
import type { ReadonlyState } from './readonly-state.ts';
import type { State } from './state.ts';

/** A list, latest first, that forks share. */
interface UnknownEntry {
  readonly unknown: FilterUnknown;
  readonly jobId: number;
  readonly isRejected: boolean;
  readonly previous: UnknownEntry | undefined;
}

export interface FilterState {
  readonly instance: FilterInstance;
  readonly isSnapshot: boolean;
  /** Set once a simulation tracks Reasons, and then also in its forks, whose results explain it. */
  readonly tracesLines: boolean;
  lastUnknown: UnknownEntry | undefined;
  /** `slurm.jobs` has the records below `listedJobCount`, as of the update at `listedUpdateTime`. */
  listedUpdateTime: Instant;
  listedJobCount: number;
}

export function createFilterState(scenario: Scenario, tracesLines: boolean): FilterState | undefined {
  if (scenario.jobSubmit === undefined) return undefined;
  const loaded = loadFilter(scenario.jobSubmit, scenario);
  if ('message' in loaded) throw new RangeError(`jobSubmit does not load: ${loaded.message}`);
  const isSnapshot = scenario.snapshot !== undefined;
  return {
    instance: loaded.fork(),
    isSnapshot,
    tracesLines,
    lastUnknown: undefined,
    listedUpdateTime: -NEVER,
    listedJobCount: 0,
  };
}

export function forkFilterState(source: FilterState, tracesLines: boolean): FilterState {
  return { ...source, instance: source.instance.fork(), tracesLines: source.tracesLines || tracesLines };
}

/** Slurm compares whole seconds, so the filter misses a job that arrived in the second of the last refresh. */
export function refreshJobList({ lastUpdateTime, nextJobId }: ReadonlyState, filter: FilterState): void {
  if (lastUpdateTime <= filter.listedUpdateTime) return;
  filter.listedUpdateTime = lastUpdateTime;
  filter.listedJobCount = nextJobId;
}

export function recordUnknowns({ filter }: State, jobId: number, { result, unknowns }: FilterOutcome<object>): void {
  for (const unknown of unknowns) {
    // The scenario has a caveat for what happened while the filter was loaded.
    if (filter === undefined || unknown.isFromLoading) continue;
    filter.lastUnknown = { unknown, jobId, isRejected: 'cause' in result, previous: filter.lastUnknown };
  }
}

/** A rejected job is in no queue, so its own caveat does not reach the jobs that it would compete with. */
const UNCERTAIN_REJECTION: Caveat = {
  setting: FILTER_SETTING,
  message: 'the filter rejects a job on data that slurmsim does not have, and that job could delay others',
  affects: 'timing',
};

const caveatCache = new WeakMap<UnknownEntry, Caveat[]>();

/** What the filter has done so far that slurmsim cannot reproduce, with the jobs that it concerns. */
export function listFilterCaveats({ filter, cluster }: ReadonlyState): readonly Caveat[] {
  if (filter?.lastUnknown === undefined) return [];
  return caveatCache.getOrInsertComputed(filter.lastUnknown, (last) => {
    const entries: UnknownEntry[] = [];
    for (let entry: UnknownEntry | undefined = last; entry !== undefined; entry = entry.previous) entries.push(entry);
    const formatMessage = (unknown: FilterUnknown): string =>
      formatUnknown(unknown, cluster.setup.jobSubmit as JobSubmitFilter);
    // One caveat for each line and action, even if each job gives it another argument.
    const groups = Map.groupBy(entries.reverse(), ({ unknown }) => formatMessage({ ...unknown, argument: undefined }));
    const caveats = Array.from(groups, ([summary, group]) => ({
      setting: FILTER_SETTING,
      message: group.every(({ unknown }) => unknown.argument === group[0].unknown.argument)
        ? formatMessage(group[0].unknown)
        : summary,
      jobs: [...new Set(group.map(({ jobId }) => jobId))],
    }));
    return entries.some(({ isRejected }) => isRejected) ? [...caveats, UNCERTAIN_REJECTION] : caveats;
  });
}
