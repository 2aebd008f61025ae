// Finds values that were probably intended in a larger unit than the one that Slurm assumes.

import type { ResourceDefaults } from '../../model/config.ts';
import { MEM } from '../../model/tres.ts';
import type { Finding, FindingOf, LimitSetting } from './finding.ts';
import { getLastRecord } from './finding.ts';
import type { SubmissionRoute } from './submission-route.ts';
import { type Probe, type Testbed, updateProbe } from './testbed.ts';

interface SuspectValue extends Pick<FindingOf<'implausible-unit'>, 'unit' | 'amount'> {
  readonly setting: string;
  /** Creates a small job that demonstrates the error, from the route's `smallProbe`. */
  readonly createProbe: (smallProbe: Probe) => Probe;
  /** Tests the allocated TRES. If absent, the error is confirmed when the job does not run. */
  readonly isConfirmedBy?: (tres: readonly number[]) => boolean;
}

const MIB_PER_GIB = 1024;
/** The largest value, in MiB, that is too small to be intended. */
const MAX_IMPLAUSIBLE_MIB = {
  DefMemPerCPU: 32,
  DefMemPerGPU: 128,
  DefMemPerNode: 64,
  MaxMemPerCPU: 32,
  MaxMemPerNode: MIB_PER_GIB - 1,
} as const;
/** The weight per MiB at which one GiB is billed as about 50 CPUs. */
const MIN_IMPLAUSIBLE_WEIGHT = 0.05;

/** Such as 7 or 48: a typical number of days or hours, and not a round number of minutes. */
function isLikelyHoursOrDays(minutes: number): boolean {
  return minutes > 0 && minutes % 5 !== 0 && (minutes <= 14 || (minutes <= 168 && minutes % 12 === 0));
}

function listSuspectTimes(route: SubmissionRoute): SuspectValue[] {
  const { name, MaxTime } = route.partition;
  const createProbe = (smallProbe: Probe): Probe => updateProbe(smallProbe, {}, { timeLimitMin: 180 });
  const wallLimits = route.limits.filter(({ limit }) => limit.setting === 'MaxWall');
  return [{ setting: `partitions.${name}.MaxTime`, max: MaxTime }, ...wallLimits]
    .filter(({ max }) => isLikelyHoursOrDays(max))
    .map(({ setting, max }) => ({ setting, unit: 'minutes', amount: max, createProbe }));
}

function requestOneGiB(smallProbe: Probe): Probe {
  return updateProbe(smallProbe, { memoryPerNode: MIB_PER_GIB });
}

/** Under 1 GiB, or very small for the CPUs or GPUs that the same limit allows, or too small for two default CPUs. */
function isImplausibleMemoryLimit(
  { setting, resource, max, limit }: LimitSetting,
  { limits, partition, testbed }: SubmissionRoute,
): boolean {
  if (resource !== 'mem' || max === 0 || limit.measure === 'minimum') return false;
  const getSibling = (name: string): number | undefined =>
    limits.find((limitSetting) => limitSetting.setting === setting && limitSetting.resource === name)?.max;
  const defaultPerCpu = partition.DefMemPerCPU ?? testbed.scenario.config.DefMemPerCPU ?? 0;
  const cpus = getSibling('cpu');
  return (
    max < MIB_PER_GIB * Math.max(1, getSibling('gres/gpu') ?? 0) ||
    max <= MAX_IMPLAUSIBLE_MIB.MaxMemPerCPU * (cpus ?? 0) ||
    (max % MIB_PER_GIB !== 0 && max < defaultPerCpu * Math.min(2, cpus ?? 2))
  );
}

function listSuspectMemory(route: SubmissionRoute): SuspectValue[] {
  const { testbed, partition } = route;
  const { config, nodes } = testbed.scenario;
  const limitSuspects = route.limits
    .filter((limitSetting) => isImplausibleMemoryLimit(limitSetting, route))
    .map(({ setting, max }) => {
      const memoryPerNode = MIB_PER_GIB * (Math.floor(max / MIB_PER_GIB) + 1);
      return { setting, amount: max, createProbe: (smallProbe: Probe) => updateProbe(smallProbe, { memoryPerNode }) };
    });
  const nodeSuspects = route.kinds
    .filter(({ node }) => node.RealMemory < MIB_PER_GIB && node.CPUs > 1)
    .map(({ node }) => ({
      setting: `nodes.${node.name}.RealMemory`,
      amount: node.RealMemory,
      createProbe: (smallProbe: Probe) => route.pinToNode(nodes.indexOf(node), requestOneGiB(smallProbe)),
    }));
  const sources: [string, ResourceDefaults][] = [
    ['config', config],
    [`partitions.${partition.name}`, partition],
  ];
  const defaultSuspects = sources.flatMap(([path, source]) =>
    (Object.keys(MAX_IMPLAUSIBLE_MIB) as (keyof typeof MAX_IMPLAUSIBLE_MIB)[]).flatMap((key) => {
      const amount = source[key] ?? 0;
      if (amount === 0 || amount > MAX_IMPLAUSIBLE_MIB[key]) return [];
      const setting = `${path}.${key}`;
      if (key.startsWith('Max')) return { setting, amount, createProbe: requestOneGiB };
      const gres = key === 'DefMemPerGPU' ? { gres: [{ name: 'gpu', count: 1 }] } : {};
      const isConfirmedBy = (tres: readonly number[]): boolean =>
        tres[MEM] > 0 && tres[MEM] % amount === 0 && tres[MEM] < MIB_PER_GIB / 4;
      return {
        setting,
        amount,
        createProbe: (smallProbe: Probe) => updateProbe(smallProbe, { ...gres, memoryPerNode: undefined }),
        isConfirmedBy,
      };
    }),
  );
  return [...limitSuspects, ...nodeSuspects, ...defaultSuspects].map((suspect) => ({ ...suspect, unit: 'megabytes' }));
}

function listSuspectWeights({ partition: { name, TRESBillingWeights } }: SubmissionRoute): SuspectValue[] {
  const amount = TRESBillingWeights?.get('mem') ?? 0;
  const perCpu = TRESBillingWeights?.get('cpu') ?? 0;
  if (amount < MIN_IMPLAUSIBLE_WEIGHT * Math.max(1, perCpu)) return [];
  return [
    {
      setting: `partitions.${name}.TRESBillingWeights`,
      unit: 'per-megabyte',
      amount,
      createProbe: requestOneGiB,
      isConfirmedBy: (tres) => tres[MEM] > 0,
    },
  ];
}

export function findImplausibleUnits(testbed: Testbed, routes: readonly SubmissionRoute[]): Finding[] {
  const findingByKey = new Map<string, Finding>();
  const confirmedSettings = new Set<string>();
  for (const route of routes.filter(({ isDenied }) => !isDenied)) {
    for (const { setting, unit, amount, createProbe, isConfirmedBy } of [
      listSuspectTimes,
      listSuspectMemory,
      listSuspectWeights,
    ].flatMap((listSuspects) => listSuspects(route))) {
      if (confirmedSettings.has(setting)) continue;
      const example = testbed.simulate([createProbe(route.smallProbe ?? route.baseProbe)]);
      const { run } = getLastRecord(example);
      if (isConfirmedBy === undefined ? run === undefined : run !== undefined && isConfirmedBy(run.tres)) {
        // The same value in several records is one finding.
        const key = `${setting.split('.').at(-1)} ${amount}`;
        const earlier = findingByKey.get(key) ?? { code: 'implausible-unit', settings: [], unit, amount, example };
        findingByKey.set(key, { ...earlier, settings: [...earlier.settings, setting] });
        confirmedSettings.add(setting);
      }
    }
  }
  return [...findingByKey.values()];
}
