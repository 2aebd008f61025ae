// Finds jobs that sbatch accepts and that never start.
import { UNLIMITED } from '../../model/units.ts';
import type { Finding, FindingExample } from './finding.ts';
import { getLastRecord } from './finding.ts';
import { createProbeOfSize, isTimeMeasure } from './limit-violation.ts';
import { getAccessSettingPath, type SubmissionRoute } from './submission-route.ts';
import { type Probe, type Testbed, updateProbe } from './testbed.ts';

type Attempt = readonly [setting: string, createProbe: () => Probe | undefined];

/** The number of routes on which a setting is tested before it is assumed to be correct. */
const MAX_ATTEMPT_COUNT = 4;

function listPartitionLimitAttempts(route: SubmissionRoute): Attempt[] {
  const { name, MaxTime, MaxNodes, Nodes } = route.partition;
  if (route.isDenied) return [[getAccessSettingPath(route.partition), () => route.baseProbe]];
  const createProbeFactory = (updateSmallProbe: (smallProbe: Probe) => Probe) => () =>
    route.smallProbe && updateSmallProbe(route.smallProbe);
  const timeAttempt: Attempt = [
    `partitions.${name}.MaxTime`,
    createProbeFactory((smallProbe) => updateProbe(smallProbe, {}, { timeLimitMin: MaxTime + 1 })),
  ];
  const nodeAttempt: Attempt = [
    `partitions.${name}.MaxNodes`,
    createProbeFactory((smallProbe) => updateProbe(smallProbe, { minNodes: MaxNodes + 1, maxNodes: MaxNodes + 1 })),
  ];
  return [...(MaxTime < UNLIMITED ? [timeAttempt] : []), ...(MaxNodes < Nodes.length ? [nodeAttempt] : [])];
}

const SINGLE_JOB_MEASURES = ['held', 'of-job', 'of-node', 'time-limit', 'minutes-of-job', 'minutes-committed'];

function listAccountingLimitAttempts(route: SubmissionRoute): Attempt[] {
  if (route.isDenied || route.applicableLimits.denyOnLimit) return [];
  return route.limits.flatMap((limitSetting): Attempt[] => {
    const { measure } = limitSetting.limit;
    if (measure === 'minimum') return [[limitSetting.setting, () => route.baseProbe]];
    // A job that exceeds its partition's time limit is blocked by that limit instead.
    if (
      !SINGLE_JOB_MEASURES.includes(measure) ||
      (measure === 'time-limit' && limitSetting.max >= route.partition.MaxTime)
    )
      return [];
    return [
      [
        `${limitSetting.setting} ${limitSetting.resource}`,
        () => createProbeOfSize(route, limitSetting, limitSetting.max + 1),
      ],
    ];
  });
}

function findPendingExample(testbed: Testbed, probe: Probe | undefined): FindingExample | undefined {
  const example = probe && testbed.simulate([probe]);
  return example && getLastRecord(example).state === 'PENDING' ? example : undefined;
}

function findAcceptedViolations(
  testbed: Testbed,
  fixSetting: 'EnforcePartLimits' | 'DenyOnLimit',
  attempts: readonly Attempt[],
): Finding[] {
  const examples = new Map<string, FindingExample>();
  const attemptCounts = new Map<string, number>();
  for (const [key, createProbe] of attempts) {
    const setting = key.replace(/ \S+$/, '');
    attemptCounts.set(key, (attemptCounts.get(key) ?? 0) + 1);
    const example =
      examples.has(setting) || (attemptCounts.get(key) as number) > MAX_ATTEMPT_COUNT
        ? undefined
        : findPendingExample(testbed, createProbe());
    const reason = example && getLastRecord(example).reason;
    if (example && reason && ('isLimit' in reason && reason.isLimit) === (fixSetting === 'DenyOnLimit'))
      examples.set(setting, example);
  }
  const [example] = examples.values();
  return example === undefined ? [] : [{ code: 'never-starts', fixSetting, settings: [...examples.keys()], example }];
}

/** Finds jobs that start with an explicit time limit, but not with the default one. */
function findUnusableDefaultTimes(testbed: Testbed, routes: readonly SubmissionRoute[]): Finding[] {
  const findingByPartition = new Map<string, Finding>();
  const defaultQosRoutes = routes.filter(({ isDenied, baseProbe }) => !isDenied && baseProbe.request.qos === undefined);
  const getTimeLimitKey = ({ partitionIndex, limits }: SubmissionRoute): string =>
    [
      partitionIndex,
      ...limits.filter(({ limit }) => isTimeMeasure(limit.measure)).map(({ limit, max }) => limit.setting + max),
    ].join();
  for (const route of [...Map.groupBy(defaultQosRoutes, getTimeLimitKey).values()].flatMap((equivalentRoutes) =>
    equivalentRoutes.slice(0, MAX_ATTEMPT_COUNT),
  )) {
    const { name, DefaultTime } = route.partition;
    if (findingByPartition.has(name) || route.smallProbe === undefined) continue;
    const probeWithoutTime = updateProbe(route.smallProbe, {}, { timeLimitMin: undefined });
    if (testbed.startsImmediately(probeWithoutTime)) continue;
    const example = testbed.simulate([probeWithoutTime]);
    const { run, refusal } = getLastRecord(example);
    // A site rule that requires a time limit gives its own message.
    if (run !== undefined || (refusal !== undefined && refusal.code === undefined)) continue;
    const settings = [`partitions.${name}${DefaultTime === undefined ? '' : '.DefaultTime'}`];
    findingByPartition.set(name, { code: 'default-never-starts', partition: name, settings, example });
  }
  return [...findingByPartition.values()];
}

export function findNeverStartingJobs(testbed: Testbed, routes: readonly SubmissionRoute[]): Finding[] {
  const { config, enforces } = testbed.cluster;
  return [
    ...findUnusableDefaultTimes(testbed, routes),
    ...findAcceptedViolations(
      testbed,
      'EnforcePartLimits',
      config.EnforcePartLimits === 'NO' ? routes.flatMap(listPartitionLimitAttempts) : [],
    ),
    ...findAcceptedViolations(
      testbed,
      'DenyOnLimit',
      enforces.limits ? routes.flatMap(listAccountingLimitAttempts) : [],
    ),
  ];
}
