// Splits checkpointed work into a chain of segments, and searches for the segment length that ends soonest.

import { findLiveJob, listPartitionRequests, QueryContext } from '../../engine/query.ts';
import type { Request } from '../../model/request.ts';
import { DAY, HOUR, MINUTE, resolveTimeSpec, UNLIMITED } from '../../model/units.ts';
import { findPartitionPoint } from '../../util/search.ts';
import { findBlockersInPartition } from '../job-blockers.ts';
import { WorkBudget } from '../work-budget.ts';
import type { PlannedJob, WorkPlanner } from './planner.ts';

export interface CheckpointedWork {
  readonly request: Request;
  readonly totalSec: number;
  /** The time that each segment but the first loses. */
  readonly restartSec: number;
}

export interface Segmentation {
  readonly jobs: readonly PlannedJob[];
  /** The time limit of each segment. Absent if no chain can run, in which case `jobs` shows why. */
  readonly segmentSec?: number;
}

/** A longer chain is not planned. */
const MAX_SEGMENT_COUNT = 1000;
/** Shorter segments than a partition allows are tried only up to this count. */
const MAX_SHORTENED_COUNT = 100;
const ROUND_LENGTHS_SEC = [14, 7, 4, 3, 2, 1]
  .map((days) => days * DAY)
  .concat([12, 8, 6, 4, 2, 1].map((hours) => hours * HOUR));
/** For the search in all partitions together. */
const SEARCH_WORK_UNITS = 50_000_000;
/** A few futures are too noisy to tell ends apart that differ by less than this fraction of the duration. */
const MIN_FORECAST_GAIN = 0.03;

function countSegments({ totalSec, restartSec }: CheckpointedWork, segmentSec: number): number {
  if (totalSec <= segmentSec) return 1;
  return segmentSec > restartSec ? Math.ceil((totalSec - restartSec) / (segmentSec - restartSec)) : Infinity;
}

/** `--time-min` would let Slurm shorten a segment, so that the chain does less work. */
function createSegmentRequest(request: Request, partition: string, timeLimitMin: number): Request {
  const timeMin = request.timeMinMin === undefined ? {} : { timeMinMin: timeLimitMin };
  return { ...request, partitions: [partition], timeLimitMin, ...timeMin };
}

/** `singleton` would also run the tasks of one array in turn, so arrays are chained with `afterany`. */
function createChain(work: CheckpointedWork, first: Request, firstId: number): PlannedJob[] {
  const segmentSec = (first.timeLimitMin as number) * MINUTE;
  const length = countSegments(work, segmentSec);
  const singleton: Request = { ...first, dependency: { needs: 'all', terms: [{ kind: 'singleton' }] } };
  const createRequest = (index: number): Request => {
    if (index === 0) return length === 1 || first.dependency || first.array ? first : singleton;
    if (first.array === undefined) return singleton;
    return { ...first, dependency: { needs: 'all', terms: [{ kind: 'afterany', job: { id: firstId + index - 1 } }] } };
  };
  const lastSec = work.totalSec - (length - 1) * (segmentSec - work.restartSec);
  return Array.from({ length }, (_, index) => ({
    request: createRequest(index),
    runtimeSec: index === length - 1 ? lastSec : segmentSec,
  }));
}

/** Whether Slurm accepts `request` with its time limit and partition, and nothing lasting blocks it there. */
function canRun(planner: WorkPlanner, request: Request): boolean {
  const spec = { ...planner.options.template, request };
  const context = new QueryContext(planner.submitJobs([spec]));
  const job = findLiveJob(context.state, { id: spec.id });
  if (job === undefined || job.timeLimitMin !== request.timeLimitMin) return false;
  return listPartitionRequests(job).some(
    (partitionRequest) =>
      context.getPartitionName(partitionRequest.partition) === request.partitions?.[0] &&
      (!job.isPending || !findBlockersInPartition(context, job, partitionRequest).some(({ lasting }) => lasting)),
  );
}

function getUpperLimitMin({ before }: WorkPlanner, { totalSec }: CheckpointedWork, partition: string): number {
  const { setup, partitionIndex } = before.state.cluster;
  return Math.min(Math.ceil(totalSec / MINUTE), setup.partitions[partitionIndex.get(partition) as number].MaxTime);
}

/** The longest time limit up to that of the whole work, found by submission, so that every rule counts. 0 for none. */
function findMaxTimeLimitMin(planner: WorkPlanner, work: CheckpointedWork, partition: string): number {
  const { request } = work;
  const upperMin = getUpperLimitMin(planner, work, partition);
  const isAllowed = (minutes: number): boolean => canRun(planner, createSegmentRequest(request, partition, minutes));
  if (upperMin > 0 && isAllowed(upperMin)) return upperMin;
  // A site may also have a minimum, which the job's own time limit is likely to meet.
  const lowerMin = [1, Math.min(upperMin, request.timeLimitMin ?? 1)].find(isAllowed);
  return lowerMin === undefined
    ? 0
    : lowerMin + findPartitionPoint(upperMin - lowerMin, (offset) => !isAllowed(lowerMin + offset + 1));
}

/** Round lengths, which backfill may start sooner, and those that fill the time until a reservation. Longest first. */
function listShorterLengths({ before, options }: WorkPlanner, maxSec: number): number[] {
  const { at } = options.template;
  const eventStarts = before.scenario.events.flatMap((event) =>
    event.command.kind === 'create-reservation' && 'at' in event
      ? resolveTimeSpec(event.command.reservation.StartTime, event.at)
      : [],
  );
  const gapLengths = [...before.state.reservations.map(({ start }) => start), ...eventStarts]
    .filter((start) => start > at + HOUR)
    .sort((a, b) => a - b)
    .slice(0, 3)
    // A job must end before the reservation begins, and may start only at the next pass.
    .map((start) => (Math.floor((start - at) / Math.ceil((start - at) / maxSec) / MINUTE) - 2) * MINUTE);
  return [...new Set([...ROUND_LENGTHS_SEC, ...gapLengths])].filter((length) => length < maxSec).sort((a, b) => b - a);
}

function findSegmentation(
  planner: WorkPlanner,
  work: CheckpointedWork,
  partition: string,
  workBudget: WorkBudget,
): Segmentation {
  const { id, at } = planner.options.template;
  const createRequest = (seconds: number): Request => createSegmentRequest(work.request, partition, seconds / MINUTE);
  const createSegmentation = (segmentSec: number): Segmentation => ({
    jobs: createChain(work, createRequest(segmentSec), id),
    segmentSec,
  });
  const maxSec = findMaxTimeLimitMin(planner, work, partition) * MINUTE;
  if (maxSec === 0 || countSegments(work, maxSec) > MAX_SEGMENT_COUNT)
    return {
      jobs: [
        {
          request: createRequest(
            maxSec ||
              Math.min(getUpperLimitMin(planner, work, partition), work.request.timeLimitMin ?? UNLIMITED) * MINUTE,
          ),
          runtimeSec: work.totalSec,
        },
      ],
    };
  let best = createSegmentation(maxSec);
  const forecastEnd = planner.options.futures && planner.computeMeanEnd(best.jobs, workBudget, true);
  const usesFutures = Number.isFinite(forecastEnd);
  let bestEnd = usesFutures ? (forecastEnd as number) : planner.computeMeanEnd(best.jobs, workBudget, false);
  for (const segmentSec of listShorterLengths(planner, maxSec)) {
    const segmentCount = countSegments(work, segmentSec);
    const minGainSec = planner.options.futures ? MIN_FORECAST_GAIN * (bestEnd - at) : MINUTE;
    const earliestEnd = at + work.totalSec + (segmentCount - 1) * work.restartSec;
    if (segmentCount > MAX_SHORTENED_COUNT || earliestEnd + minGainSec >= bestEnd || workBudget.isExhausted) break;
    const candidate = createSegmentation(segmentSec);
    const end = planner.computeMeanEnd(candidate.jobs, workBudget, usesFutures);
    if (end + minGainSec < bestEnd) [best, bestEnd] = [candidate, end];
  }
  return best;
}

/** The best segmentation in each of `partitions`. */
export function findSegmentations(
  planner: WorkPlanner,
  work: CheckpointedWork,
  partitions: readonly string[],
): Segmentation[] {
  const { user } = planner.options.template;
  // A singleton would also wait for the user's other jobs of that name.
  const takenNames = new Set(
    planner.before.scenario.jobs.flatMap((job) => (job.user === user ? job.request.name : [])),
  );
  let { name } = work.request;
  while (takenNames.has(name)) name += '-chain';
  const namedWork = { ...work, request: { ...work.request, name } };
  const workBudget = new WorkBudget(SEARCH_WORK_UNITS);
  return partitions.map((partition, index) =>
    findSegmentation(planner, namedWork, partition, workBudget.createShare(partitions.length - index)),
  );
}
