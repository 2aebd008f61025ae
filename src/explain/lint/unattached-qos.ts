// Finds QOSs with limits that no partition, association or rule assigns to a job.
import { LIMITS } from '../../engine/query.ts';
import type { Qos } from '../../model/accounting.ts';
import { listFilterWords } from '../../model/job-submit.ts';
import type { Finding, LimitSetting } from './finding.ts';
import { findLimitViolation } from './ineffective-limits.ts';
import type { SubmissionRoute } from './submission-route.ts';
import type { Testbed } from './testbed.ts';

/** A large site keeps many QOSs for later use, and each trial simulates several jobs. */
const MAX_TESTED_QOS_COUNT = 10;

function listAttachedQos({ cluster, scenario, eventTexts }: Testbed): Set<string | undefined> {
  return new Set([
    ...scenario.partitions.map(({ QOS }) => QOS),
    ...cluster.associations.all.flatMap(({ qos, settings }) => [...qos, settings.DefaultQOS]),
    ...scenario.rules.flatMap(({ set, defaults }) => [set?.qos, defaults?.qos]),
    ...listFilterWords(scenario.jobSubmit),
    // An event may attach a QOS later.
    ...eventTexts.flatMap((text) => text.toLowerCase().split(/[\s=,+'"]+/)),
  ]);
}

function hasUnknownAssociations({ scenario }: Testbed): boolean {
  return scenario.caveats.some(({ setting }) => /^(?:users|accounts)$|PrivateData|assoc/.test(setting));
}

function listLimits(qos: Qos): LimitSetting[] {
  return LIMITS.filter((limit) => limit.qos !== undefined && limit.measure !== 'minimum').flatMap(
    (limit): LimitSetting[] => {
      const setting = `qos.${qos.name}.${limit.setting}`;
      const value: number | ReadonlyMap<string, number> | undefined = Reflect.get(qos, limit.setting);
      const entries = typeof value === 'object' ? [...value] : [[undefined, value ?? Infinity] as const];
      return entries.flatMap(([resource, max]) => (Number.isFinite(max) ? { setting, limit, resource, max } : []));
    },
  );
}

/** One finding for all such QOSs; its example exceeds a limit of the first. */
export function findUnattachedQos(testbed: Testbed, routes: readonly SubmissionRoute[]): Finding[] {
  if (!testbed.cluster.enforces.limits || hasUnknownAssociations(testbed)) return [];
  const attached = listAttachedQos(testbed);
  const unattached = testbed.scenario.qos.filter((qos) => !attached.has(qos.name) && listLimits(qos).length > 0);
  const allowedRoutes = routes.filter(({ isDenied }) => !isDenied);
  for (const qos of unattached.slice(0, MAX_TESTED_QOS_COUNT)) {
    for (const limitSetting of listLimits(qos)) {
      const violation = findLimitViolation(testbed, limitSetting, allowedRoutes);
      if (violation === undefined) continue;
      const settings = [
        limitSetting.setting,
        ...unattached.filter((other) => other !== qos).map(({ name }) => `qos.${name}`),
      ];
      return [{ code: 'unattached-qos', settings, qos: qos.name, limitSetting, ...violation }];
    }
  }
  return [];
}
