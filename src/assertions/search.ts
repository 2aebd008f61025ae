// Searches for submissions that reach a goal, within a fixed number of simulated submissions.
import { Random } from 'fast-check';
import { xorshift128plus } from 'pure-rand/generator/xorshift128plus';
import type { Goal } from './goal.ts';
import type { Variant } from './job-plan.ts';
import type { Route, RouteTable, Subject } from './routes.ts';
import { SubjectSearch } from './subject-search.ts';
import { createEmptyScenario, type SearchLog, type Trial, TrialRunner } from './trial.ts';
import { createSequenceArbitrary, listVariants } from './variants.ts';

export interface SearchOptions {
  readonly seed: number;
  /** The approximate maximum number of submissions to simulate for one goal. */
  readonly budget: number;
}

/** What a search has tried. */
export interface SearchCoverage {
  readonly submissionCount: number;
  readonly partitions: readonly string[];
  readonly qos: readonly string[];
  readonly accounts: readonly string[];
  /** The kinds of user or account that the policy distinguishes, and how many of them were tried. */
  readonly subjectCount: number;
  readonly triedSubjectCount: number;
  /** The listed variants on the routes of the tried subjects, and how many of them were tried. */
  readonly variantCount: number;
  readonly triedVariantCount: number;
}

export interface SearchResult {
  /** The trial with the largest amount. Undefined if no selected user can submit. */
  readonly best?: { readonly trial: Trial; readonly search: SubjectSearch };
  readonly hasReachedGoal: boolean;
  readonly coverage: SearchCoverage;
}

/** The share of the budget that may be spent by the end of each phase. */
const PLAIN_PHASE_END = 0.35;
const VARIANT_PHASE_END = 0.9;
const RANDOM_PHASE_SHARE = 0.1;
const MAX_SUBJECT_COUNT = 24;
const MAX_VARIANT_ROUTE_COUNT = 200;
/** Each route starts this much further in its list of variants than the previous one. */
const VARIANT_STRIDE = 7;
const MAX_RANDOM_SEQUENCE_COUNT = 30;

interface VariantTask {
  readonly search: SubjectSearch;
  readonly route: Route;
  readonly variant: Variant;
}

export function searchGoal(
  table: RouteTable,
  goal: Goal,
  log: SearchLog,
  { seed, budget }: SearchOptions,
): SearchResult {
  const random = new Random(xorshift128plus(seed));
  const initialCount = log.submissionCount;
  const subjects = table.listSubjects(goal);
  const searches: SubjectSearch[] = [];
  /** Lets `search` run until `endCount` submissions. Returns false if the phase is over. */
  const resume = (search: SubjectSearch | undefined, endCount: number): boolean => {
    if (search !== undefined) search.maxSubmissionCount = endCount;
    return log.submissionCount < endCount && !searches.some(({ hasReachedGoal }) => hasReachedGoal);
  };
  const createSearch = ({ userNames, listRoutes }: Subject): SubjectSearch =>
    new SubjectSearch(new TrialRunner(createEmptyScenario(table.scenario, userNames), goal, log), listRoutes());

  // The first subject may use the whole budget, since a large goal takes many jobs.
  const plainEnd = initialCount + budget * PLAIN_PHASE_END;
  for (const subject of subjects.slice(0, MAX_SUBJECT_COUNT)) {
    if (!resume(undefined, plainEnd)) break;
    const search = createSearch(subject);
    searches.push(search);
    resume(search, searches.length === 1 ? initialCount + budget * VARIANT_PHASE_END : plainEnd);
    search.fillRoutes(search.runner.emptyTrial);
    // A limit may count jobs that it does not stop, so the order of the routes matters.
    resume(search, plainEnd);
    if (goal.assertion.scope !== 'job') search.fillRoutes(search.runner.emptyTrial, search.routes.toReversed());
  }

  const variantEnd = initialCount + budget * VARIANT_PHASE_END;
  const tasks = resume(undefined, variantEnd) ? listVariantTasks(searches, goal) : [];
  let triedVariantCount = 0;
  for (const { search, route, variant } of tasks) {
    if (!resume(search, variantEnd)) break;
    search.tryVariant(route, variant);
    triedVariantCount++;
  }

  const randomEnd = log.submissionCount + budget * RANDOM_PHASE_SHARE;
  for (let index = 0; index < MAX_RANDOM_SEQUENCE_COUNT && searches.length > 0; index++) {
    const search = searches[index % searches.length];
    if (!resume(search, randomEnd)) break;
    tryRandomSequence(search, random);
  }

  const bestSearch = searches.toSorted((a, b) => b.best.amount - a.best.amount).at(0);
  const routes = searches.flatMap((search) => search.routes.filter(isCandidate));
  const listDistinct = (field: 'partition' | 'qos' | 'account'): string[] => [
    ...new Set(routes.flatMap((route) => route[field] ?? [])),
  ];
  return {
    best: bestSearch && { trial: bestSearch.best, search: bestSearch },
    hasReachedGoal: bestSearch?.hasReachedGoal ?? false,
    coverage: {
      submissionCount: log.submissionCount - initialCount,
      partitions: listDistinct('partition'),
      qos: listDistinct('qos'),
      accounts: listDistinct('account'),
      subjectCount: subjects.length,
      triedSubjectCount: searches.length,
      variantCount: tasks.length,
      triedVariantCount,
    },
  };
}

function isCandidate({ isCounted, pool }: Route): boolean {
  return isCounted && pool.totalCapacity > 0;
}

/** Ordered so that any prefix has as many different routes and as many different variants as possible. */
function listVariantTasks(searches: readonly SubjectSearch[], { resource }: Goal): VariantTask[] {
  const routeLists = searches.map((search) => search.routes.filter(isCandidate).map((route) => ({ search, route })));
  const entries = interleave(routeLists).slice(0, MAX_VARIANT_ROUTE_COUNT);
  return interleave(
    entries.map(({ search, route }, index) => {
      const tasks = listVariants(route, search.routes, resource).map((variant) => ({ search, route, variant }));
      const offset = (index * VARIANT_STRIDE) % tasks.length;
      return [...tasks.slice(offset), ...tasks.slice(0, offset)];
    }),
  );
}

/** The first item of each list, then the second of each, and so on. */
function interleave<Item>(lists: readonly (readonly Item[])[]): Item[] {
  const maxLength = lists.reduce((max, { length }) => Math.max(max, length), 0);
  return Array.from({ length: maxLength }, (_, index) => lists.flatMap((list) => list.slice(index, index + 1))).flat();
}

function tryRandomSequence(search: SubjectSearch, random: Random): void {
  const { goal, emptyTrial } = search.runner;
  const candidates = search.routes.filter(isCandidate);
  if (candidates.length === 0) return;
  const sequence = createSequenceArbitrary(candidates, search.routes, goal.resource).generate(random, undefined).value;
  let trial = emptyTrial;
  for (const { route, variant, percent = Infinity } of sequence) {
    trial = search.fillWithVariant(trial, route, variant, Math.floor((goal.amount * percent) / 100));
  }
}
