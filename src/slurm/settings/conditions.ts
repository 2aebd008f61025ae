// Conditions under which a setting that is not modelled can change a scenario's results.

import { isPreemptionEnabled } from '../../model/config.ts';
import type { Scenario } from '../../model/scenario.ts';
import { isSharedGres } from '../../model/shared-gres.ts';

export function canPreempt({ config }: Scenario): boolean {
  return isPreemptionEnabled(config);
}

export function canRequeue(scenario: Scenario): boolean {
  return canPreempt(scenario) || scenario.events.length > 0;
}

export function hasLicenses({ config }: Scenario): boolean {
  return config.Licenses.size > 0;
}

export function hasFailingJobs({ jobs }: Scenario): boolean {
  return jobs.some(({ exitCode }) => exitCode !== 0);
}

export function hasSharedGresPerTask({ jobs }: Scenario): boolean {
  return jobs.some(({ request }) => request.resources.gpusPerTask?.some(isSharedGres));
}

export function hasReservations({ events, snapshot }: Scenario): boolean {
  return events.some(({ command }) => command.kind === 'create-reservation') || Boolean(snapshot?.reservations.length);
}

/** Rights decide who may run a command, and who may give a negative `--nice`. */
export function usesUserRights({ events, jobs }: Scenario): boolean {
  return events.some(({ user }) => user !== undefined) || jobs.some(({ request }) => (request.nice ?? 0) < 0);
}

export function hasOversubscribingJobs({ jobs }: Scenario): boolean {
  return jobs.some(({ request }) => request.resources.oversubscribe);
}
