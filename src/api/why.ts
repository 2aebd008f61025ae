import { explainWaits, type WaitExplanations } from '../explain/wait.ts';
import { explainAt, matchesQuery, type WhyQuery } from '../explain/why.ts';
import type { JobRef, Request } from '../model/request.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import { createRecordedData } from '../report/history/recorded-data.ts';
import { type AnswerData, generateExplanationData } from '../report/why/explanation-data.ts';
import { getSnapshotTime } from '../scenario/time-bounds.ts';
import { BadValue, createUnknownNameError, quoteInput, suggestName } from '../util/bad-value.ts';
import {
  assertOptions,
  assertScenario,
  type QueryTarget,
  resolveTarget,
  resolveTime,
  TIME_TYPE,
  type Time,
} from './arguments.ts';
import { checkSubmitted, parseJobIds } from './job-ids.ts';
import type { LiveCluster } from './live-cluster.ts';
import { computeRecordedWhy, type RecordedWhy } from './recorded-why.ts';

export interface WhyOptions {
  /** Ids such as `5` or `'5_2'`. Absent, every job that waits; in a snapshot, those of the user who took it. */
  readonly jobs?: readonly (number | string)[];
  /** In place of `jobs`: this user's jobs that wait. */
  readonly user?: string;
  /** Absent, the time of the snapshot or the simulation, or else each job's whole wait. */
  readonly at?: Time;
}

const WHY_OPTION_TYPES = { jobs: 'a list of job ids', user: 'a string', at: TIME_TYPE } as const;

/** What only the command has: a live cluster, and formats that need less work than JSON. */
interface WhyContext extends Pick<WhyQuery, 'maxFixSearchCount' | 'isLookaheadLimited'> {
  readonly cluster?: LiveCluster;
}

export interface WhyResult extends WaitExplanations {
  readonly at?: Instant;
  /** The waits that a job log records. `explanations` has only the other jobs. */
  readonly recorded?: RecordedWhy;
  /** Set if the result is limited to this user's jobs. */
  readonly user?: string;
}

export function why(target: QueryTarget, options: WhyOptions = {}): AnswerData[] {
  assertOptions(options, WHY_OPTION_TYPES);
  const { scenario, at } = resolveTarget(target, options.at);
  const result = computeWhy(scenario, { ...options, at });
  return [...generateWhyData(result, scenario)];
}

export function* generateWhyData({ recorded, explanations }: WhyResult, scenario: Scenario): Generator<AnswerData> {
  const isCurrent = scenario.snapshot !== undefined && recorded?.at === undefined;
  for (const explanation of recorded?.explanations ?? [])
    yield createRecordedData(explanation, recorded?.scenario as Scenario, recorded?.at, isCurrent);
  yield* generateExplanationData(explanations, scenario);
}

/** `why` before it is made plain data. */
export function computeWhy(scenario: Scenario, options: WhyOptions, { cluster, ...work }: WhyContext = {}): WhyResult {
  assertScenario(scenario);
  assertOptions(options, WHY_OPTION_TYPES);
  const at = options.at === undefined ? getSnapshotTime(scenario) : resolveTime(options.at, scenario);
  const queriedJobs = options.jobs?.flatMap((id) => parseJobIds(String(id)));
  if (options.user !== undefined) checkUser(options.user, queriedJobs, scenario);
  const pastJobs = cluster && queriedJobs && options.at === undefined ? listPastJobs(queriedJobs, scenario) : [];
  const log = pastJobs.length === 0 ? undefined : cluster?.loadLogOfJobs(pastJobs);
  const recorded = computeRecordedWhy(log ?? scenario, {
    jobs: log ? pastJobs : queriedJobs,
    user: options.user,
    at: log ? undefined : at,
  });
  const jobs = recorded === undefined ? queriedJobs : (queriedJobs ?? []).filter((job) => !recorded.foundJobs.has(job));
  if (recorded !== undefined && jobs?.length === 0)
    return { explanations: [], omittedCount: recorded.omittedCount, recorded };
  checkSubmitted(jobs ?? [], scenario, at);
  const user = jobs === undefined ? (options.user ?? scenario.snapshot?.user) : undefined;
  const history = cluster?.loadHistory(listPendingRequests(scenario, { jobs, user }));
  const question = { jobs, user, history, ...work };
  if (at === undefined) return { ...explainWaits(scenario, question), user, recorded };
  return { explanations: explainAt(scenario, at, question), omittedCount: 0, at, user, recorded };
}

/** The jobs that are not pending in a snapshot. An array with a pending task is explained as it is now. */
function listPastJobs(jobs: readonly JobRef[], { snapshot }: Scenario): JobRef[] {
  const pendingRecords = snapshot?.jobs.filter(({ run, ended }) => (run ?? ended) === undefined) ?? [];
  return jobs.filter(
    ({ id, task }) => !pendingRecords.some((job) => job.id === id && (task === undefined || job.tasks?.includes(task))),
  );
}

function checkUser(user: string, jobs: WhyQuery['jobs'], { users, snapshot }: Scenario): void {
  if (jobs !== undefined) throw new BadValue('expected job IDs or a user, got both', 'remove one of the two');
  const names = users.map(({ name }) => name);
  if (names.includes(user)) return;
  if (snapshot === undefined) throw createUnknownNameError('user', user, names);
  throw new BadValue(
    `no job or association of user ${quoteInput(user)} is visible`,
    snapshot.hasRealNames ? suggestName(user, names) : 'this snapshot has pseudonyms such as user07; give a job ID',
  );
}

function listPendingRequests({ snapshot, jobs }: Scenario, question: WhyQuery): Request[] {
  const pendingIds = new Set(snapshot?.jobs.flatMap(({ id, run, ended }) => (run || ended ? [] : id)));
  return jobs
    .filter((spec) => pendingIds.has(spec.id) && matchesQuery(question, { spec }))
    .map(({ request }) => request);
}
