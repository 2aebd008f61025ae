// The job that fixes are searched for, and edits of its request.

import {
  applyChanges,
  createHypotheticalJob,
  type Job,
  listPartitionRequests,
  type QueryContext,
} from '../../engine/query.ts';
import type { Caveat } from '../../model/caveat.ts';
import type { JobRef, Request } from '../../model/request.ts';
import type { JobSpec } from '../../model/scenario.ts';
import type { Instant } from '../../model/units.ts';
import type { Blocker } from '../blocker.ts';
import { computeEffectiveRequest, type EffectiveRequest } from '../effective-request.ts';
import { findJobBlockers } from '../job-blockers.ts';
import type { Edit } from './fix.ts';

export interface FixTarget {
  /** The state one second before `at`. */
  readonly context: QueryContext;
  /** The time at which fixes are applied. */
  readonly at: Instant;
  readonly ref: JobRef;
  readonly spec: JobSpec;
  /** Absent if the job is not in the queue: it was rejected, or has not been submitted. */
  readonly job: Job | undefined;
  /** The request that would submit an equivalent job at `at`. */
  readonly request: Request;
  readonly blockers: readonly Blocker[];
  /** The caveats that the explanation reports. */
  readonly caveats?: readonly Caveat[];
}

/** `current` with the original of each value that is still the one in `after`. */
function restoreFields<Fields extends object>(current: Fields, before: Fields, after: Fields): Fields {
  const fields = Object.keys({ ...before, ...after }) as (keyof Fields)[];
  const restored = fields.filter((field) => after[field] !== before[field] && current[field] === after[field]);
  const entries = Object.entries({
    ...current,
    ...Object.fromEntries(restored.map((field) => [field, before[field]])),
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Fields;
}

/** A new submission starts from the user's options, and the site's filter changes it again. */
function undoFilterChanges(filtered: Request): Request {
  if (filtered.filterReport === undefined) return filtered;
  const { filterReport, ...request } = filtered;
  const { before, after } = filterReport;
  const { filteredSize: _, ...resources } = restoreFields(request.resources, before.resources, after.resources);
  return { ...restoreFields(request, before, after), resources };
}

export function createQueuedTarget(context: QueryContext, at: Instant, job: Job, ref: JobRef): FixTarget {
  const { request, unmetDependencies, beginTime, deadline, submission } = job;
  return {
    context,
    at,
    ref,
    spec: submission.spec,
    job,
    request: undoFilterChanges(
      applyChanges(request, {
        // `scontrol update` changes the job's time limit, not that of its request.
        timeLimitMin: request.timeLimitMin === undefined ? null : job.timeLimitMin,
        dependency:
          unmetDependencies.length > 0 && request.dependency
            ? { ...request.dependency, terms: unmetDependencies }
            : null,
        begin: beginTime !== undefined && beginTime > at && request.begin ? { at: beginTime } : null,
        deadline: deadline === undefined ? null : { at: deadline },
        hold: job.isHeld || null,
      }),
    ),
    blockers: findJobBlockers(context, job).blockers,
  };
}

/** The job that `request` would create, or undefined if a name in it is unknown or a site rule rejects it. */
export function createProbeJob({ context, spec, at }: FixTarget, request: Request): Job | undefined {
  return createHypotheticalJob(context.state, { ...spec, at, request });
}

/** The amounts that the target would be allocated in the partition of its main blocker. */
export function computeTargetRequest(target: FixTarget): EffectiveRequest | undefined {
  const { context, blockers, request } = target;
  const job = target.job ?? createProbeJob(target, request);
  if (job === undefined) return undefined;
  const partitionRequests = listPartitionRequests(job);
  const partitionRequest =
    partitionRequests.find(({ partition }) => context.getPartitionName(partition) === blockers[0]?.partition) ??
    partitionRequests[0];
  return computeEffectiveRequest(context, job, partitionRequest);
}

export function applyEdit(request: Request, edit: Edit = {}): Request {
  const resources = edit.resources ? applyChanges(request.resources, edit.resources) : request.resources;
  // `applyChanges` would merge the licenses with the old ones.
  const base = edit.request?.licenses ? applyChanges(request, { licenses: null }) : request;
  return { ...applyChanges(base, edit.request ?? {}), resources };
}

/** A later edit overrides an earlier one. */
export function mergeEdits(...edits: readonly (Edit | undefined)[]): Edit {
  const request = Object.assign({}, ...edits.map((edit) => edit?.request));
  const resources = Object.assign({}, ...edits.map((edit) => edit?.resources));
  return {
    ...(Object.keys(request).length > 0 && { request }),
    ...(Object.keys(resources).length > 0 && { resources }),
  };
}

export function listEditedFields(edit: Edit = {}): string[] {
  return Object.keys({ ...edit.request, ...edit.resources });
}
