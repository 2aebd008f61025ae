// A heterogeneous job is one submission of several components, which start together. Each component is a job of its
// own. Its id is the submission's id plus an exact binary fraction that encodes its offset, and is printed as `12+1`.
// So components sort in order, and take no ids from the scenario's other jobs.
import type { JobSpec } from './scenario.ts';

/** Slurm's limit. */
export const MAX_COMPONENT_COUNT = 128;

const ID_STEP = 1 / 256;

export function getComponentId(hetJobId: number, offset: number): number {
  return hetJobId + (offset + 1) * ID_STEP;
}

export function isComponentId(id: number): boolean {
  return !Number.isInteger(id);
}

/** The id of the heterogeneous job for a component's id, and otherwise `id`. */
export function getSubmittedId(id: number): number {
  return Math.floor(id);
}

/** 0 for the leader, and -1 if `id` is not that of a component. */
export function getComponentOffset(id: number): number {
  return (id - getSubmittedId(id)) / ID_STEP - 1;
}

export function formatComponentId(id: number): string {
  return `${getSubmittedId(id)}+${getComponentOffset(id)}`;
}

/** Whether a command or a query that names `namedId` applies to the job `id`. */
export function isNamedBy(id: number, namedId: number): boolean {
  return id === namedId || getSubmittedId(id) === namedId;
}

/** Whether `spec` is a heterogeneous job, or a component of one. */
export function isHeterogeneous({ id, request }: Pick<JobSpec, 'id' | 'request'>): boolean {
  return isComponentId(id) || request.laterComponents !== undefined;
}

/** The components of a heterogeneous job, or `spec` alone. */
export function listComponentSpecs(spec: JobSpec): JobSpec[] {
  const { laterComponents, ...leaderRequest } = spec.request;
  if (laterComponents === undefined) return [spec];
  return [leaderRequest, ...laterComponents].map((request, offset) => ({
    ...spec,
    id: getComponentId(spec.id, offset),
    request,
  }));
}
