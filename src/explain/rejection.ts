// The blockers of a rejected job: the engine's cause first, then any other that would block the job.

import {
  createHypotheticalJob,
  getPlacementQuery,
  type Job,
  listPartitionRequests,
  type PartitionRequest,
  type QueryContext,
  type ReadonlyState,
} from '../engine/query.ts';
import { listComponentSpecs } from '../model/het-job.ts';
import type { SlurmError } from '../model/reason.ts';
import type { NamedEntity, RejectionCause } from '../model/rejection.ts';
import type { JobSpec } from '../model/scenario.ts';
import type { Blocker } from './blocker.ts';
import { createMismatchBlocker } from './blockers/hardware.ts';
import { createComponentBlocker } from './blockers/het-job.ts';
import { createDenialBlocker, findSubmitLimitBlockers } from './blockers/limits.ts';
import { createViolationBlocker } from './blockers/partition.ts';
import { findBlockersInPartition } from './job-blockers.ts';

/** `context` must be at the job's submission time. */
export function findRejectionBlockers(context: QueryContext, spec: JobSpec, refusal: SlurmError): Blocker[] {
  const { componentOffset, ...componentError } = refusal;
  if (componentOffset) {
    const component = listComponentSpecs(spec)[componentOffset];
    return [createComponentBlocker(component, findRejectionBlockers(context, component, componentError)[0])];
  }
  const job = createHypotheticalJob(context.state, spec);
  const { cause } = refusal;
  const otherBlockers = (
    job === undefined
      ? []
      : listPartitionRequests(job).flatMap((partitionRequest) => [
          ...findSubmitLimitBlockers(context, job, partitionRequest),
          ...findBlockersInPartition(context, job, partitionRequest),
        ])
  )
    .filter((blocker) => (blocker.lasting || blocker.blocksWhenIdle) && blocker.cause !== 'nodes-unavailable')
    .map((blocker) => ({ ...blocker, lasting: true }));
  const partitionRequest =
    job && listPartitionRequests(job).find(({ partition }) => context.getPartitionName(partition) === cause?.partition);
  const specificBlocker =
    cause && job && partitionRequest && createSpecificBlocker(context, job, partitionRequest, cause, otherBlockers);
  const mainBlocker = {
    ...(specificBlocker || createRejectedBlocker(context.state, spec, refusal)),
    lasting: true,
    rejection: cause,
  };
  return [mainBlocker, ...otherBlockers.filter((blocker) => !isSameBlocker(blocker, mainBlocker))];
}

function isSameBlocker(blocker: Blocker, mainBlocker: Blocker): boolean {
  if (blocker.cause === 'node-mismatch' && mainBlocker.cause === 'node-mismatch')
    return blocker.partition === mainBlocker.partition;
  return (
    blocker.setting !== undefined &&
    blocker.setting === mainBlocker.setting &&
    blocker.resource === mainBlocker.resource &&
    blocker.partition === (mainBlocker.partition ?? blocker.partition)
  );
}

/** For the causes that can also keep an accepted job pending, the blocker that such a job has. */
function createSpecificBlocker(
  context: QueryContext,
  job: Job,
  partitionRequest: PartitionRequest,
  cause: RejectionCause,
  otherBlockers: readonly Blocker[],
): Blocker | undefined {
  switch (cause.kind) {
    case 'partition-rule': {
      const { kind: _, ...violation } = cause;
      return createViolationBlocker(context.state.cluster, job, partitionRequest, violation);
    }
    case 'accounting-limit':
      return createDenialBlocker(context, job, partitionRequest, cause, otherBlockers);
    case 'node-mismatch':
      return (
        otherBlockers.find(
          (blocker) => blocker.cause === 'partition-rule' && blocker.setting === `partitions.${cause.partition}.Nodes`,
        ) ?? createMismatchBlocker(getPlacementQuery(context, job, partitionRequest), cause.mismatch)
      );
    default:
      return undefined;
  }
}

function createRejectedBlocker(state: ReadonlyState, { user }: JobSpec, refusal: SlurmError): Blocker {
  const { cause } = refusal;
  const { partition, setting, resource, limit, used, requested } = cause ?? {};
  const entity = cause?.kind === 'unknown-name' ? cause.entity : cause && CHOICE_ENTITIES[cause.kind];
  return {
    cause: 'rejected',
    lasting: true,
    refusal,
    ...{ partition, setting, resource, limit, used, requested },
    rule: cause?.kind === 'site-rule' ? cause.rule : undefined,
    choices: entity && [...new Set(listAvailableNames(state, user, entity))],
  };
}

/** The causes, besides an unknown name, that another name would remove. */
const CHOICE_ENTITIES: Partial<Record<RejectionCause['kind'], NamedEntity>> = {
  'no-default-partition': 'partition',
  'partition-closed': 'partition',
  'account-not-granted': 'account',
  'qos-not-granted': 'qos',
};

function listAvailableNames({ cluster, reservations }: ReadonlyState, user: string, entity: NamedEntity): string[] {
  const { setup, associations, hardware, config } = cluster;
  switch (entity) {
    case 'partition':
      return setup.partitions.filter(({ State, Hidden }) => State === 'UP' && !Hidden).map(({ name }) => name);
    case 'account':
      return associations.listForUser(user).map(({ account }) => account);
    case 'qos':
      return cluster.enforces.qos ? associations.listForUser(user).flatMap(({ qos }) => qos) : [...cluster.qos.keys()];
    case 'reservation':
      return reservations.map(({ name }) => name);
    case 'node':
      return [];
    case 'feature':
      return hardware.kinds.flatMap(({ node }) => node.Features);
    case 'gres':
      return hardware.gresModels.map(({ name }) => name);
    case 'license':
      return [...config.Licenses.keys()];
  }
}
