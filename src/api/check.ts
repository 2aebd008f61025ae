import { Simulation } from '../engine/simulation.ts';
import { checkJob, listOpenPartitions, prepareSubmission, type SubmissionCheck } from '../explain/check.ts';
import { getNextJobId } from '../explain/fixes/trial.ts';
import { DEFAULT_USER_NAME, ensureUser } from '../explain/hypothetical-job.ts';
import type { Scenario } from '../model/scenario.ts';
import { type CheckData, type CheckReport, createCheckData } from '../report/why/check-data.ts';
import { splitShellArgs } from '../slurm/getopt.ts';
import type { Script } from '../slurm/sbatch/script.ts';
import { UNNAMED_SCRIPT } from '../slurm/sbatch/submission.ts';
import {
  assertArgument,
  assertOptions,
  assertScenario,
  type QueryTarget,
  resolveTarget,
  resolveTime,
  TIME_TYPE,
  type Time,
} from './arguments.ts';
import { listSbatchInputs, type ParsedInputs, parseSbatchInputs, type SbatchInput } from './check-input.ts';
import {
  checkDeadline,
  checkPlan,
  describeSubmitTime,
  getDefaultSubmitTime,
  PLAN_OPTION_TYPES,
  type PlanOptions,
  parsePlan,
} from './check-plan.ts';
import type { LiveCluster } from './live-cluster.ts';

export interface CheckOptions extends PlanOptions {
  /** One of the scenario's users, or anyone whom it admits. */
  readonly user: string;
  readonly at?: Time;
  /** The text of a job script, or a list of sbatch commands whose scripts `read` returns. */
  readonly script?: string;
  /** The path of that script, for the job's name and for the commands of fixes. */
  readonly scriptPath?: string;
  /** Further scripts, each of which runs after the previous one. */
  readonly scripts?: readonly Script[];
  /** Options, as typed after `sbatch`, or as a list of arguments. */
  readonly sbatch?: string | readonly string[];
  /** The environment of sbatch, whose `SBATCH_*` variables override the script. */
  readonly environment?: Readonly<Record<string, string | undefined>>;
  /** Returns the text of a file that an sbatch command, `--nodelist` or `--exclude` names; undefined if it does not exist. */
  readonly read?: (path: string) => string | undefined;
}

/** What only the command has: a live cluster, and a format that needs less work than JSON. */
interface CheckContext {
  readonly cluster?: LiveCluster;
  readonly isHasty?: boolean;
  readonly onNote?: (note: string) => void;
  /** Replaces `read` for scripts. */
  readonly readScript?: CheckOptions['read'];
  /** As in `JobSpec`. */
  readonly followsPasses?: boolean;
}

export interface CheckResult extends CheckReport {
  /** Includes the user, even if the input scenario did not name them. */
  readonly scenario: Scenario;
  /** Whether the job would be rejected or never start, or the work would not finish. */
  readonly hasFailed: boolean;
}

export function check(target: QueryTarget, options: CheckOptions): CheckData {
  const { scenario, at } = resolveTarget(target, options?.at);
  assertScenario(scenario);
  assertArgument('user', options?.user, 'a string');
  const followsPasses = target instanceof Simulation && at === target.now && target.hasRunPasses;
  const result = computeCheck(scenario, { ...options, at }, { followsPasses });
  return createCheckData(result, result.scenario);
}

/** `check` before it is made plain data. Without `user`, for the user of the snapshot, or else one without jobs. */
export function computeCheck(
  base: Scenario,
  options: Partial<CheckOptions>,
  { cluster, isHasty, onNote, readScript, followsPasses }: CheckContext = {},
): CheckResult {
  assertScenario(base);
  assertOptions(options, {
    user: 'a string',
    at: TIME_TYPE,
    script: 'a string',
    scriptPath: 'a string',
    scripts: 'a list of objects',
    ...PLAN_OPTION_TYPES,
    sbatch: 'a string or a list of strings',
    environment: 'an object',
    read: 'a function',
  });
  const user = options.user ?? base.snapshot?.user ?? selectUser(base, onNote);
  const scenario = ensureUser(base, user);
  const firstId = getNextJobId(scenario);
  const { sbatch = [], read } = options;
  const args = typeof sbatch === 'string' ? splitShellArgs(sbatch) : sbatch;
  const inputs = listSbatchInputs(listScripts(options), { args, firstId, readScript: readScript ?? read, onNote });
  const plan = parsePlan(options, inputs.length, scenario);
  const at = resolveTime(options.at ?? getDefaultSubmitTime(scenario, plan !== undefined), scenario);
  checkDeadline(plan, at, scenario);
  const readInputs = (calls: readonly SbatchInput[]): ParsedInputs =>
    parseSbatchInputs(calls, scenario, {
      at,
      firstId,
      environment: options.environment,
      read,
      cluster: user === scenario.snapshot?.user ? cluster : undefined,
    });
  const { requests, caveatsByJob, sbatchTest } = readInputs(inputs);
  const [original] = requests;
  const firstJob = { user, at, request: original, ...(followsPasses && { followsPasses }) };
  const prepared = prepareSubmission(scenario, firstJob, caveatsByJob);
  // A plan compares all partitions, so it needs the history of all.
  const partitions = plan && listOpenPartitions(prepared.beforeSubmission, prepared.spec, []);
  const needsHistory = sbatchTest?.status !== 'rejected' || plan !== undefined;
  const history = needsHistory
    ? cluster?.loadHistory([...requests, { ...original, ...(partitions && { partitions }) }])
    : [];
  const query = { ...firstJob, prepared, sbatchTest, history, isLookaheadLimited: isHasty };
  const readWithArgs = (extraArgs: readonly string[]): ParsedInputs =>
    readInputs([{ ...inputs[0], args: [...inputs[0].args, ...extraArgs] }]);
  const checked =
    plan === undefined ? checkJob(scenario, query) : checkPlan(scenario, query, plan, requests, readWithArgs);
  return {
    ...checked,
    scenario,
    hasFailed: hasFailed(checked, scenario),
    plan: plan && {
      original,
      deadline: plan.deadline,
      isSplit: plan.totalSec !== undefined,
      isRuntimeAssumed: plan.runtimesSec.length === 0 && plan.totalSec === undefined,
    },
    submitTimeNote: describeSubmitTime(scenario, at, options.at === undefined),
  };
}

function listScripts({ script, scriptPath = UNNAMED_SCRIPT, scripts = [] }: Partial<CheckOptions>): readonly Script[] {
  for (const { path, text } of scripts) {
    assertArgument("a script's path", path, 'a string');
    assertArgument("a script's text", text, 'a string');
  }
  return script === undefined ? scripts : [{ path: scriptPath, text: script }, ...scripts];
}

export function selectUser(scenario: Scenario, onNote: CheckContext['onNote']): string {
  const admitted = ensureUser(scenario, DEFAULT_USER_NAME)
    .users.filter(({ name, associations }) => name !== 'root' && associations.length > 0)
    .map(({ name }) => name);
  const user = admitted.includes(DEFAULT_USER_NAME) ? DEFAULT_USER_NAME : (admitted[0] ?? DEFAULT_USER_NAME);
  onNote?.(
    `checked for ${user === DEFAULT_USER_NAME ? 'a user who has no other jobs' : user}; name another with --user`,
  );
  return user;
}

function hasFailed({ explanation: { verdict, prediction, work } }: SubmissionCheck, { snapshot }: Scenario): boolean {
  // A real job without a time limit ends all the same, so in a snapshot a wait without an end proves nothing.
  const waitsForever =
    verdict === 'waits' && snapshot === undefined && (prediction.start ?? prediction.notBy) === undefined;
  return verdict === 'rejected' || verdict === 'never' || waitsForever || work?.failure?.isCertain === true;
}
