// The variants of a request that a search tries: a fixed list for each route, and random combinations.
import { type Arbitrary, array, constantFrom, nat, oneof, option, record } from 'fast-check';
import { listForms, NODE_LAYOUTS, type Options } from './job-forms.ts';
import { listDevices, type Variant } from './job-plan.ts';
import type { Route } from './routes.ts';

const CLIENTS = ['srun', 'salloc'] as const;
const NODE_FACTORS = [2, Infinity];
const MAX_OTHER_ROUTE_COUNT = 6;
const MAX_RANDOM_FILL_COUNT = 8;
const NO_CHANGE = constantFrom(undefined);

/** Each removes or changes an option on which a filter or a default may depend. */
const OPTION_CHANGES: readonly Options[] = [
  { partition: undefined },
  { qos: undefined },
  { account: undefined },
  { time: undefined },
  { time: 2 },
  { 'time-min': 1 },
  { mem: undefined, 'cpus-per-task': undefined },
  { exclusive: 'user' },
];

function countDifferences(a: Route, b: Route): number {
  return Number(a.partition !== b.partition) + Number(a.account !== b.account) + Number(a.qos !== b.qos);
}

/** The routes of the same users that a job on `route` can come from: one for each other account, QOS and partition. */
function findOtherRoutes(route: Route, routes: readonly Route[]): Route[] {
  const candidates = routes.filter(
    (other) => other !== route && other.qos !== undefined && other.users.includes(route.users[0]),
  );
  const groups = Map.groupBy(
    [1, 2, 3].flatMap((count) => candidates.filter((other) => countDifferences(route, other) === count)),
    ({ partition, account, qos }) => (partition === route.partition ? `${account} ${qos}` : partition),
  );
  const others = [...groups.values()].map(([first]) => first);
  const [samePartition, otherPartitions] = [true, false].map((isSame) =>
    others.filter(({ partition }) => (partition === route.partition) === isSame).slice(0, MAX_OTHER_ROUTE_COUNT),
  );
  return [...samePartition, ...otherPartitions];
}

function listPartitionLists({ partition }: Route, otherRoutes: readonly Route[]): Options[] {
  const names = new Set(otherRoutes.map((other) => other.partition)).difference(new Set([partition]));
  return [...names].flatMap((name) => [{ partition: `${name},${partition}` }, { partition: `${partition},${name}` }]);
}

/** Each form with each type, and then each other change alone. */
export function listVariants(route: Route, routes: readonly Route[], resource: string): Variant[] {
  const forms = listForms(resource);
  const devices = listDevices(route, resource);
  const otherRoutes = findOtherRoutes(route, routes);
  const typedVariants: Variant[] = devices.length === 0 ? [{}] : devices.map((device) => ({ device }));
  const combineWithTypes = (variants: readonly Variant[]): Variant[] =>
    variants.flatMap((variant) => typedVariants.map((typed) => ({ ...variant, ...typed })));
  return [
    ...combineWithTypes(forms.map((form) => ({ form }))),
    ...combineWithTypes([{ isResized: true }, ...NODE_LAYOUTS.slice(1).map((layout) => ({ layout }))]),
    ...NODE_FACTORS.flatMap((nodeFactor) => NODE_LAYOUTS.map((layout) => ({ nodeFactor, layout }))),
    ...forms.slice(1).map((form) => ({ form, isResized: true })),
    ...OPTION_CHANGES.map((options) => ({ options })),
    ...CLIENTS.map((client) => ({ client })),
    { isArray: true },
    ...otherRoutes.flatMap((origin) => [{ origin }, { origin, isResized: true }]),
    ...listPartitionLists(route, otherRoutes).map((options) => ({ options })),
  ];
}

function createVariantArbitrary(route: Route, routes: readonly Route[], resource: string): Arbitrary<Variant> {
  const otherRoutes = findOtherRoutes(route, routes);
  const pickSometimes = <Value>(values: readonly Value[], weight: number): Arbitrary<Value | undefined> =>
    values.length === 0
      ? NO_CHANGE
      : oneof({ arbitrary: constantFrom(...values), weight }, { arbitrary: NO_CHANGE, weight: 3 });
  const pickOften = <Value>(values: readonly Value[]): Arbitrary<Value | undefined> => pickSometimes(values, 6);
  const pickRarely = <Value>(values: readonly Value[]): Arbitrary<Value | undefined> => pickSometimes(values, 1);
  return record({
    form: pickOften(listForms(resource)),
    device: pickOften(listDevices(route, resource)),
    layout: pickRarely(NODE_LAYOUTS),
    nodeFactor: pickRarely(NODE_FACTORS),
    options: pickRarely([...OPTION_CHANGES, ...listPartitionLists(route, otherRoutes)]),
    client: pickRarely(CLIENTS),
    isArray: pickRarely([true]),
    isResized: pickRarely([true]),
    origin: pickRarely(otherRoutes),
  }).map((variant) => Object.fromEntries(Object.entries(variant).filter(([, value]) => value !== undefined)));
}

export interface RandomFill {
  readonly route: Route;
  readonly variant: Variant;
  /** The route is filled up to this share of the goal; by default, for as long as jobs start. */
  readonly percent: number | undefined;
}

/** Sequences of routes to fill, each with a combination of changes. `candidates` must not be empty. */
export function createSequenceArbitrary(
  candidates: readonly Route[],
  routes: readonly Route[],
  resource: string,
): Arbitrary<RandomFill[]> {
  const fill = nat(candidates.length - 1).chain((index) =>
    record({
      route: constantFrom(candidates[index]),
      variant: option(createVariantArbitrary(candidates[index], routes, resource), { nil: {}, freq: 3 }),
      percent: option(nat(100), { nil: undefined, freq: 2 }),
    }),
  );
  return array(fill, { minLength: 1, maxLength: MAX_RANDOM_FILL_COUNT });
}
