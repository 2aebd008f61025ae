// The result of `test` as plain data, as `--format json` prints it and the library returns it.
import type { AssertionCheck, GoalCheck, SearchCoverage } from '../../assertions/evaluate.ts';
import type { Assertion } from '../../model/assertion.ts';
import type { CaveatData } from '../../model/caveat.ts';
import type { Scenario, SourcePosition } from '../../model/scenario.ts';
import { joinShellArgs } from '../../slurm/getopt.ts';
import { formatScenarioDuration } from '../../slurm/scenario-time.ts';
import type { ExampleJob } from '../lint/lint-data.ts';
import type { AnswerData } from '../why/explanation-data.ts';
import { formatAssertion, formatCheckSummary, listCheckNotes } from './assertion-messages.ts';

export interface ExampleEvent {
  readonly at: string;
  readonly user?: string;
  readonly command: string;
}

/** A scenario, once `extends` names the policy. It removes the policy's own jobs and events. */
export interface Counterexample {
  readonly trace: null;
  readonly workload: null;
  readonly snapshot: null;
  readonly events: readonly ExampleEvent[] | null;
  readonly jobs: readonly ExampleJob[];
}

export interface AssertionFix {
  /** Each is `PATH=VALUE`, as `--set` takes it. */
  readonly set: readonly string[];
  /** True if the search finds no counterexample with these settings. */
  readonly isComplete: boolean;
  /** The limits that these settings mask or replace in some partition, by a higher limit or by none. */
  readonly weakened: readonly string[];
  /** The other assertions that pass now, and fail with these settings. */
  readonly breaks: readonly string[];
}

export interface SearchData extends SearchCoverage {
  readonly resource: string;
  /** The largest amount that the search has reached. It is absent for an unlimited time. */
  readonly reached?: number;
}

export interface AssertionData extends Partial<SourcePosition> {
  readonly name: string;
  readonly passed: boolean;
  readonly kind: Assertion['kind'];
  /** The assertion as a sentence. */
  readonly claim: string;
  readonly summary: string;
  readonly notes: readonly string[];
  readonly searches?: readonly SearchData[];
  readonly counterexample?: Counterexample;
  /** The setting to change: the last of `fix`, or the one that blocks the last job of `counterexample`. */
  readonly setting?: string;
  readonly fix?: AssertionFix;
}

export interface TestData {
  readonly assertions: readonly AssertionData[];
  readonly seed: number;
  readonly caveats: readonly CaveatData[];
}

export interface FailureDetails {
  /** Its jobs and events are the counterexample. */
  readonly example?: Scenario;
  /** The amount that `example` reaches, if it exceeds a `max`. */
  readonly amount?: number;
  /** `why` for the last job of `example`. */
  readonly explanation?: AnswerData;
  /** The job whose wait is too long. */
  readonly jobId?: string;
  readonly fix?: AssertionFix;
}

function createCounterexample({ jobs, events }: Scenario): Counterexample {
  const exampleEvents = events.flatMap((event) =>
    'at' in event ? { at: formatScenarioDuration(event.at), user: event.user, command: event.text } : [],
  );
  return {
    trace: null,
    workload: null,
    snapshot: null,
    events: exampleEvents.length > 0 ? exampleEvents : null,
    jobs: jobs.map(({ at, user, runtimeSec, request }) => ({
      at: formatScenarioDuration(at),
      user,
      runtime: formatScenarioDuration(runtimeSec),
      sbatch: joinShellArgs(request.args ?? []),
    })),
  };
}

function createSearchData({ goal, best, coverage }: GoalCheck): SearchData {
  const reached = best?.trial.amount ?? 0;
  return { resource: goal.resource, reached: reached < Infinity ? reached : undefined, ...coverage };
}

export function createAssertionData(check: AssertionCheck, details: FailureDetails, scenario: Scenario): AssertionData {
  const { assertion, passed } = check;
  const { example, explanation, fix } = details;
  return {
    name: assertion.name,
    passed,
    kind: assertion.kind,
    ...scenario.sources.get(`assertions.${assertion.name}`),
    claim: formatAssertion(assertion),
    summary: formatCheckSummary(check, details),
    notes: listCheckNotes(check, scenario),
    searches: check.kind === 'amount' ? check.goals.map(createSearchData) : undefined,
    counterexample: example && createCounterexample(example),
    setting: fix?.set.at(-1)?.split('=')[0] ?? explanation?.blockers.find(({ setting }) => setting)?.setting,
    fix,
  };
}
