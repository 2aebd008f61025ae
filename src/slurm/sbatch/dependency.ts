// `--dependency`, and the job ids in it.

import { formatComponentId, getComponentId, isComponentId, MAX_COMPONENT_COUNT } from '../../model/het-job.ts';
import type { Dependency, DependencyTerm, JobRef } from '../../model/request.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { parseInteger } from '../settings/values.ts';

const KINDS = ['after', 'afterany', 'afterok', 'afternotok', 'aftercorr'] as const;

/** Parses `5`, `5_2`, `5_*` for all tasks, or `5+1` for a component of a heterogeneous job. */
export function parseJobRef(text: string): JobRef {
  const [, id, task, offset] = /^0*([1-9]\d{0,9})(?:_(?:(\d{1,7})|\*)|\+(\d+))?$/.exec(text) ?? [];
  if (id === undefined || Number(offset) >= MAX_COMPONENT_COUNT)
    throw new BadValue(`${quoteInput(text)} is not a job id`, 'write it like 5, or 5_2 for a task');
  if (offset !== undefined) return { id: getComponentId(Number(id), Number(offset)) };
  return task === undefined ? { id: Number(id) } : { id: Number(id), task: Number(task) };
}

/** Parses `5` or `5+1`. */
export function parseJobId(text: string): number {
  return /^\d+\+\d+$/.test(text) ? parseJobRef(text).id : parseInteger(text, 1);
}

export function formatJobRef({ id, task }: JobRef): string {
  if (isComponentId(id)) return formatComponentId(id);
  return task === undefined ? String(id) : `${id}_${task}`;
}

/** Returns undefined for an empty string or `0`. A single `?` makes every term an alternative. */
export function parseDependency(text: string): Dependency | undefined {
  if (text === '' || text === '0') return undefined;
  const terms = text
    .replace(/\((?:unfulfilled|failed)\)/g, '')
    .split(/[,?]/)
    .flatMap(parseTerms);
  return { needs: text.includes('?') ? 'any' : 'all', terms };
}

function parseTerms(text: string): DependencyTerm[] {
  const [kindText, ...jobs] = text.toLowerCase().split(/:\s*/);
  if (kindText === 'singleton' && jobs.length === 0) return [{ kind: 'singleton' }];
  if (/^\d/.test(kindText) && jobs.length === 0) return parseTerms(`afterany:${kindText}`);
  // Without burst buffers, nothing is left to stage out when a job ends.
  const kind = kindText === 'afterburstbuffer' ? 'afterany' : KINDS.find((candidate) => candidate === kindText);
  if (kind === undefined)
    throw new BadValue(`${quoteInput(text)} is not a dependency`, 'write it like afterok:5:6 or singleton');
  if (jobs.length === 0 || jobs.includes(''))
    throw new BadValue(`${quoteInput(text)} lacks a job ID`, `write it like ${kind}:5:6`);
  return jobs.map((job) => {
    const [, id = job, delay] = /^([^+]*)\+(\d{1,7})$/.exec(job) ?? [];
    return { kind, job: parseJobRef(id), ...(delay !== undefined && kind === 'after' && { delayMin: Number(delay) }) };
  });
}

export function formatDependency({ needs, terms }: Dependency): string {
  const formatTerm = (term: DependencyTerm): string =>
    term.kind === 'singleton'
      ? term.kind
      : `${term.kind}:${formatJobRef(term.job)}${term.delayMin ? `+${term.delayMin}` : ''}`;
  return terms.map(formatTerm).join(needs === 'any' ? '?' : ',');
}
