// Job submission. An accepted job is only tested here; a later pass starts it.

import type { FilterOutcome } from '../../lua/job-submit.ts';
import { listComponentSpecs } from '../../model/het-job.ts';
import type { Rejection } from '../../model/rejection.ts';
import type { Request } from '../../model/request.ts';
import type { JobSpec } from '../../model/scenario.ts';
import { NEVER, resolveTimeSpec } from '../../model/units.ts';
import { CandidateNodes } from '../admission/candidate-nodes.ts';
import type { Mutable } from '../common/mutable.ts';
import { DEPENDENCY, HELD_BY_USER, NONE, PRIORITY } from '../common/reasons.ts';
import { listCounterIds } from '../config/name-resolution.ts';
import { listAwaitedCompletions } from '../jobs/completion.ts';
import { checkDependency, updateDependency } from '../jobs/dependencies.ts';
import { updateEligibility } from '../jobs/eligibility.ts';
import { schedulePurge } from '../jobs/lifecycle.ts';
import { recordEndInJournal } from '../jobs/records.ts';
import { countSubmitted, recountSubmitted } from '../limits/charges.ts';
import { listSbatchWarnings } from '../placement/request/job-details.ts';
import { recomputePriority } from '../priority/priority.ts';
import { canUseReservation, findReservation } from '../resources/reservations.ts';
import { type FilterState, recordUnknowns, refreshJobList } from '../state/filter-state.ts';
import { isComponent } from '../state/het-job.ts';
import { Job } from '../state/job.ts';
import { JobSubmission } from '../state/job-submission.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';
import { filterRequest } from './filter.ts';
import {
  checkComponent,
  checkRunLimits,
  checkTotalLimits,
  computeSubmittedBilling,
  excludeRequiredNodes,
  undercountUsage,
} from './het-job.ts';
import { createAheadTest, isCompetingForNodes } from './initial-reason.ts';
import { runSubmitFilter } from './lua-filter.ts';
import { testAtSubmission } from './submit-test.ts';
import { checkSyntax, type ValidatedRequest, validateSubmission } from './validation.ts';

export class Submitter {
  protected readonly state: State;
  readonly #candidates: CandidateNodes;

  constructor(state: State) {
    this.state = state;
    this.#candidates = new CandidateNodes(state);
  }

  submit(spec: JobSpec): void {
    const { state } = this;
    const rejection = this.#tryToAccept(spec);
    state.lastJobActivityTime = state.now;
    if (rejection === undefined) return;
    const details = [...listSbatchWarnings(spec.request.resources), ...(rejection.details ?? [])];
    state.records.push({ spec, state: 'REJECTED', requeuedRuns: [], restarts: 0, refusal: { ...rejection, details } });
  }

  protected runFilter(filter: FilterState, user: number, request: Request): FilterOutcome<Request> {
    return runSubmitFilter(this.state, filter, user, request);
  }

  protected validate(user: number, request: Request): ValidatedRequest | Rejection {
    return validateSubmission(this.state, user, request);
  }

  protected isOutranked(job: Job): boolean {
    const { state } = this;
    const isAhead = createAheadTest(state, job);
    return state.listPendingJobs().some((other) => isAhead(other) && isCompetingForNodes(state, other));
  }

  protected testPlacement(job: Job): Rejection | undefined {
    return testAtSubmission(this.state, this.#candidates, job);
  }

  #tryToAccept(spec: JobSpec): Rejection | undefined {
    const { state } = this;
    if (spec.request.sbatchErrors !== undefined)
      return { details: spec.request.sbatchErrors, cause: { kind: 'parse-error', option: 'sbatch' } };
    const user = state.cluster.userIndex.get(spec.user);
    if (user === undefined) return { code: 'invalid-account', cause: { kind: 'no-association' } };
    if (spec.request.laterComponents !== undefined) return this.#acceptHetJob(listComponentSpecs(spec), user);
    const request = this.#applySiteFilters(spec, spec.request, user);
    if (!('resources' in request)) return request;
    const result = this.#createTestedJob(spec, user, request);
    if ('cause' in result) return prependDetails(result, request.filterReport?.messages);
    // Under CompleteWait, no queue build follows that would set this Reason.
    if (listAwaitedCompletions(state).length > 0 && isAwaitingDependency(state, result))
      state.setReason(result, DEPENDENCY);
    registerJob(state, result);
    state.isPassRequested = true;
    return undefined;
  }

  /** Filters all components, and then tests each as if the earlier ones were accepted. One error rejects them all. */
  #acceptHetJob(specs: readonly JobSpec[], user: number): Rejection | undefined {
    const { state } = this;
    const { testsHetJobAsRunning } = state.cluster.behaviours;
    const messages: string[] = [];
    const requests: Request[] = [];
    for (const [offset, unfiltered] of excludeRequiredNodes(specs).entries()) {
      const request = this.#applySiteFilters(specs[offset], unfiltered, user);
      const lines = 'resources' in request ? request.filterReport?.messages : request.details;
      messages.push(...(lines ?? []).map((line) => `${offset}: ${line}`));
      const error = 'resources' in request ? checkComponent(state, request, offset) : { ...request, details: [] };
      if (error !== undefined) return prependDetails({ ...error, componentOffset: offset }, messages);
      requests.push(request as Request);
    }
    const jobs: Mutable<Job>[] = [];
    let rejection: Rejection | undefined;
    for (const [offset, request] of requests.entries()) {
      const result = this.#createTestedJob(specs[offset], user, request, offset);
      if ('cause' in result) {
        rejection = { ...result, componentOffset: offset };
        break;
      }
      if (testsHetJobAsRunning) {
        rejection = checkRunLimits(state, result, jobs);
        if (result.reason.isLimit) state.setReason(result, NONE);
        result.billing = computeSubmittedBilling(state, result);
      } else recountSubmitted(state, result, listCounterIds(result.partitionRequests));
      if (rejection !== undefined) {
        // Slurm undoes the test of the rejected component first.
        jobs.unshift(result);
        break;
      }
      jobs.push(result);
    }
    if (testsHetJobAsRunning) undercountUsage(state, jobs);
    else {
      for (const job of jobs) countSubmitted(state, job, -1);
      rejection ??= checkTotalLimits(state, jobs);
    }
    if (rejection !== undefined) {
      state.unpurgedTaskCount += jobs.length;
      if (jobs.length > 0) schedulePurge(state, -1, jobs.length);
      return prependDetails(rejection, messages);
    }
    for (const job of jobs) registerJob(state, job);
    return undefined;
  }

  /** The request as the site's rules and then its job_submit.lua leave it. */
  #applySiteFilters(spec: JobSpec, unfiltered: Request, user: number): Request | Rejection {
    const { state } = this;
    const request = filterRequest(state.cluster, unfiltered, user);
    if (state.filter === undefined || spec.isFiltered || !('resources' in request)) return request;
    refreshJobList(state, state.filter);
    const outcome = this.runFilter(state.filter, user, request);
    recordUnknowns(state, spec.id, outcome);
    return outcome.result;
  }

  /** The job is not registered yet, and neither are the `offset` components before it. */
  #createTestedJob(spec: JobSpec, user: number, request: Request, offset = 0): Mutable<Job> | Rejection {
    const { state } = this;
    const validated = this.validate(user, request);
    if (!('partitionRequests' in validated)) return validated;

    // From here on slurmctld has created a job record, which is an update even if it rejects the job.
    state.markUpdated();
    const job = createJob(state, spec, request, validated, state.nextJobId++, state.records.length + offset);
    // A job that is rejected for these options leaves no record to purge (recording: backfill-after-refusal).
    const invalidOption =
      checkSyntax(request, 'dependency') ?? checkJobDependency(state, job) ?? checkReservation(state, job);
    if (invalidOption !== undefined) return invalidOption;
    this.#setInitialState(job);
    const rejection = this.testPlacement(job);
    if (rejection !== undefined) {
      // The record stays as a failed job until it is purged.
      job.state = 'ENDED';
      if (rejection.code === 'node-configuration') recordEndInJournal(state, job, 'REJECTED');
      state.unpurgedTaskCount++;
      schedulePurge(state, -1, 1);
      return rejection;
    }
    return job;
  }

  #setInitialState(job: Job): void {
    const { state } = this;
    const { defer, defer_batch } = state.cluster.params;
    const isDeferred = defer || defer_batch || listAwaitedCompletions(state).length > 0;
    if (job.isHeld) return;
    // The first priority is for the requested CPUs, before MaxMemPerCPU has raised them
    // (recording: request-memory-raises-cpus-late).
    recomputePriority(state, job, job.partitionRequests[0].selection.details.cpus);
    // An unmet dependency is left to the queue build that follows, which can cancel the job.
    const isIndependent = job.unsplitTaskIndices === undefined && updateDependency(state, job) === 'met';
    if (isIndependent && updateEligibility(state, job) && !isDeferred && !isComponent(job) && this.isOutranked(job))
      state.setReason(job, PRIORITY);
  }
}

function isAwaitingDependency(state: State, job: Job): boolean {
  return !job.isHeld && job.unsplitTaskIndices === undefined && updateDependency(state, job) !== 'met';
}

function prependDetails(rejection: Rejection, lines: readonly string[] | undefined): Rejection {
  return lines?.length ? { ...rejection, details: [...lines, ...(rejection.details ?? [])] } : rejection;
}

/** The job is writable until `registerJob`, since nothing else refers to it. */
export function createJob(
  state: ReadonlyState,
  spec: JobSpec,
  request: Request,
  validated: ValidatedRequest,
  slurmJobId: number,
  recordIndex = state.records.length,
): Mutable<Job> {
  const { array, begin, dependency } = request;
  const submission = new JobSubmission(spec, recordIndex, array);
  const job: Mutable<Job> = new Job(submission, request, spec.at);
  job.listOrder = job.slurmJobId = slurmJobId;
  job.partitionRequests = validated.partitionRequests;
  job.firstListedPartition = validated.firstListedPartition;
  job.timeLimitMin = validated.timeLimitMin;
  job.timeLimitSource = validated.timeLimitSource;
  job.timeMinMin = validated.timeMinMin;
  job.deadline = validated.deadline;
  if (array !== undefined) {
    job.unsplitTaskIndices = array.tasks.map((_, index) => index);
    job.taskIndex = NEVER;
  }
  if (begin !== undefined && resolveTimeSpec(begin, state.now) > state.now)
    job.beginTime = resolveTimeSpec(begin, state.now);
  if (dependency !== undefined) {
    job.unmetDependencies = dependency.terms;
    job.isDependent = true;
  }
  if (request.hold) {
    job.isHeld = true;
    job.reason = HELD_BY_USER;
  }
  return job;
}

/** Adds an accepted job to the state. */
export function registerJob(state: State, job: Mutable<Job>): void {
  const { taskCount } = job;
  for (let task = 0; task < taskCount; task++) state.records.push(undefined);
  state.unpurgedTaskCount += taskCount;
  job.submitCounterIds = listCounterIds(job.partitionRequests);
  countSubmitted(state, job, taskCount);
  state.addJob(job);
}

function checkJobDependency(state: State, { request: { dependency }, submission }: Job): Rejection | undefined {
  const cause = dependency && checkDependency(state, dependency, submission.spec.id);
  return cause && { code: 'dependency', cause };
}

function checkReservation(state: State, { request, partitionRequests }: Job): Rejection | undefined {
  const name = request.reservation;
  if (name === undefined) return undefined;
  const { limits } = partitionRequests[0];
  const reservation = findReservation(state, name);
  if (reservation === undefined)
    return {
      code: 'invalid-reservation',
      cause: { kind: 'unknown-name', entity: 'reservation', names: [name], option: 'reservation' },
    };
  const unrestricted = { ...reservation, Users: undefined, Accounts: undefined, Groups: undefined };
  const list = (['Users', 'Accounts', 'Groups'] as const).find(
    (key) => !canUseReservation(state.cluster, { ...unrestricted, [key]: reservation[key] }, limits),
  );
  if (list === undefined) return undefined;
  const values = {
    entries: reservation[list] ?? [],
    account: limits.association?.account,
    setting: `reservations.${name}.${list}`,
  };
  return { code: 'reservation-access', cause: { kind: 'reservation-access', reservation: name, list, ...values } };
}
