// Passes submissions and updates through the site's job_submit.lua.
import { type FilterOutcome, filterSubmission, filterUpdate } from '../../lua/job-submit.ts';
import type { JobChanges } from '../../model/command.ts';
import type { Rejection } from '../../model/rejection.ts';
import type { Request } from '../../model/request.ts';
import { computeSentSize } from '../placement/request/job-details.ts';
import { type FilterState, forkFilterState, recordUnknowns, refreshJobList } from '../state/filter-state.ts';
import type { Job } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';
import { ControllerView, createJobView } from './controller-view.ts';
import { filterRequest } from './filter.ts';
import { checkNice } from './validation.ts';

export function runSubmitFilter(
  state: ReadonlyState,
  filter: FilterState,
  user: number,
  request: Request,
): FilterOutcome<Request> {
  // sbatch and slurmctld make these checks before the filter runs.
  const size = computeSentSize(request.resources, state.cluster.hardware);
  if ('cause' in size) return { result: size, unknowns: [] };
  const niceRejection = checkNice(state.cluster, request, user);
  if (niceRejection !== undefined) return { result: niceRejection, unknowns: [] };
  return filterSubmission(filter.instance, new ControllerView(state, filter, user, false), request, size);
}

/** The request as the site's rules and then its filter would leave it. The state does not change. */
export function previewSubmission(state: ReadonlyState, userName: string, request: Request): Request | Rejection {
  const user = state.cluster.userIndex.get(userName);
  const result = user === undefined ? request : filterRequest(state.cluster, request, user);
  if (user === undefined || state.filter === undefined || !('resources' in result)) return result;
  const filter = forkFilterState(state.filter, true);
  refreshJobList(state, filter);
  return runSubmitFilter(state, filter, user, result).result;
}

/** The changes as the filter leaves them. `changes.priority` is 0 for a hold, and UNLIMITED for a release. */
export function applyModifyFilter(
  state: State,
  job: Job,
  changes: JobChanges,
  isAdmin: boolean,
): JobChanges | Rejection {
  const { filter } = state;
  if (filter === undefined) return changes;
  refreshJobList(state, filter);
  const controller = new ControllerView(state, filter, job.partitionRequests[0].limits.user, isAdmin);
  const outcome = filterUpdate(filter.instance, controller, createJobView(state, job), changes);
  recordUnknowns(state, job.submission.spec.id, outcome);
  return outcome.result;
}
