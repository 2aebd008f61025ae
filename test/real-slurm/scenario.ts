// The part of the scenario format that Slurm itself can express. Nothing here comes from src, so the tests
// share no bug with the product.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dump, FAILSAFE_SCHEMA, load } from 'js-yaml';

export const DEFAULT_RELEASE = '24.11';

export type Settings = Record<string, string | number>;
export type NodeSettings = Record<string, string | number | string[]>;

export interface Job {
  id?: string | number;
  at?: string;
  user: string;
  runtime: string;
  sbatch: string;
  exit_code?: string | number;
}

export interface Event {
  at: string;
  user?: string;
  command: string;
}

export interface Scenario {
  slurm?: string;
  start: string;
  config?: Settings;
  nodes: Record<string, NodeSettings>;
  switches?: Record<string, Settings>;
  blocks?: Record<string, Settings>;
  block_sizes?: string;
  topologies?: Record<string, Pick<Scenario, 'switches' | 'blocks' | 'block_sizes'>>;
  partitions: Record<string, Settings>;
  qos?: Record<string, Settings>;
  accounts?: Record<string, Settings>;
  users?: Record<string, Settings | Settings[]>;
  /** The text of job_submit.lua and of the files beside it, by file name. */
  job_submit?: Record<string, string>;
  jobs: Job[];
  events?: Event[];
}

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function mergeMaps(base: unknown, overlay: unknown): unknown {
  if (!isMap(base) || !isMap(overlay)) return overlay;
  const merged = Object.entries(overlay).map(([key, value]) => [key, mergeMaps(base[key], value)]);
  return { ...base, ...Object.fromEntries(merged) };
}

/** Reads the filter at `path`, and the other Lua files in its directory. */
function readFilterFiles(path: string): Record<string, string> {
  const siblingNames = readdirSync(dirname(path)).filter((name) => name.endsWith('.lua'));
  const siblings = siblingNames.map((name) => [name, readFileSync(join(dirname(path), name), 'utf8')]);
  return { ...Object.fromEntries(siblings), 'job_submit.lua': readFileSync(path, 'utf8') };
}

/** Reads a scenario and those it extends. Every value stays text, as Slurm will read it. */
export function readScenario(path: string): Scenario {
  const { extends: base, ...own } = load(readFileSync(path, 'utf8'), { schema: FAILSAFE_SCHEMA }) as Scenario & {
    extends?: string;
  };
  if (typeof own.job_submit === 'string') own.job_submit = readFilterFiles(join(dirname(path), own.job_submit));
  return base ? (mergeMaps(readScenario(join(dirname(path), base)), own) as Scenario) : own;
}

/** A self-contained scenario, with one line for each node, partition, job and so on. */
export function printScenario(scenario: Scenario, comment: string): string {
  const { job_submit, ...sections } = scenario;
  const filled = Object.entries(sections).filter(([, value]) => Object.keys(value ?? {}).length > 0);
  const plain = JSON.parse(JSON.stringify(Object.fromEntries(filled)), (_, value) =>
    typeof value === 'string' && /^(0|[1-9]\d*)$/.test(value) ? Number(value) : value,
  );
  const filter = job_submit ? dump({ job_submit }, { lineWidth: -1 }) : '';
  return `# ${comment}\n${dump(plain, { flowLevel: 2, lineWidth: -1 })}${filter}`;
}

const SECONDS_BY_UNIT: Record<string, number> = { d: 86400, h: 3600, m: 60, s: 1 };

/** Reads `1d2h30m`, or any of Slurm's time formats. */
export function seconds(text = '0'): number {
  if (/^(\d+[dhms])+$/.test(text)) {
    return [...text.matchAll(/(\d+)(.)/g)].reduce(
      (sum, [, count, unit]) => sum + Number(count) * SECONDS_BY_UNIT[unit],
      0,
    );
  }
  const [rest, days] = text.split('-').reverse();
  const parts = rest.split(':').map(Number);
  const units = days || parts.length === 3 ? [3600, 60, 1] : [60, 1];
  return parts.reduce((sum, part, i) => sum + part * units[i], Number(days ?? 0) * SECONDS_BY_UNIT.d);
}

export const duration = (time: number): string => (time % 60 ? `${time}s` : `${time / 60}m`);

export const epochOf = (scenario: Pick<Scenario, 'start'>): number =>
  Date.parse(`${scenario.start.slice(0, 16)}Z`) / 1000;

export const withIds = (jobs: Job[]): Job[] => jobs.map((job, index) => ({ id: index + 1, ...job }));

/** Appends `parameter` to the list `key` of `config`. */
export function appendParameter(scenario: Scenario, key: string, parameter: string): void {
  scenario.config = { ...scenario.config, [key]: [scenario.config?.[key], parameter].filter(Boolean).join() };
}
