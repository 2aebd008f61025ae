// Formatters for job IDs, TRES amounts, times and source locations.

import type { EffectiveRequest } from '../../explain/effective-request.ts';
import type { JobRef } from '../../model/request.ts';
import type { Scenario } from '../../model/scenario.ts';
import { type Instant, MINUTE, UNLIMITED, YEAR_MIN } from '../../model/units.ts';
import { formatDate } from '../../slurm/calendar.ts';
import { foldHostlist } from '../../slurm/hostlist.ts';
import { formatJobRef } from '../../slurm/sbatch/dependency.ts';
import { formatScenarioDuration } from '../../slurm/scenario-time.ts';
import { formatCount, formatInteger, formatJobIds, formatList, formatRoundedDuration } from '../format.ts';
import { formatRecordName, formatSettingName } from '../setting-names.ts';

export function formatJobNames(jobs: readonly JobRef[]): string {
  return formatJobIds(jobs.map(formatJobRef));
}

export function formatJobName(job: JobRef): string {
  return formatJobNames([job]);
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function formatMemorySize(mebibytes: number): string {
  const gibibytes = mebibytes / 1024;
  if (gibibytes < 1) return `${Math.round(mebibytes)} MB`;
  return `${gibibytes < 100 ? Number(gibibytes.toFixed(1)) : formatInteger(gibibytes)} GB`;
}

export function formatTimeLimitMin(amount: number): string {
  return amount === UNLIMITED ? 'unlimited time' : formatScenarioDuration(amount * MINUTE);
}

/** Follows "This job". Slurm plans with one year for a job without a time limit. */
export function formatMaxRuntime(durationSec: number): string {
  return durationSec >= YEAR_MIN * MINUTE ? 'has no time limit' : `may run for ${formatScenarioDuration(durationSec)}`;
}

const GRES_UNIT_NAMES = new Map([
  ['gpu', 'GPU'],
  ['shard', 'GPU shard'],
  ['mps', 'MPS unit'],
]);

/** Returns the name of one unit of the TRES `resource`. */
export function getUnitName(resource: string): string {
  const [kind, name, type] = resource.split(/[/:]/);
  if (kind === 'gres') return [type, GRES_UNIT_NAMES.get(name) ?? `${name} device`].filter(Boolean).join(' ');
  return { cpu: 'CPU', mem: 'MB', billing: 'billing unit', license: `${name} licence` }[kind] ?? kind;
}

/** The resources that are measured in MiB. */
const SIZE_NAMES = new Map([
  ['mem', 'memory'],
  ['tmp', 'temporary disk'],
]);

/** `2 GPUs`, `16 GB of memory`. */
export function formatQuantity(resource: string, amount: number): string {
  const sizeName = SIZE_NAMES.get(resource);
  return sizeName ? `${formatMemorySize(amount)} of ${sizeName}` : formatCount(amount, getUnitName(resource));
}

/** `GPUs`, `memory`. */
export function formatResourceName(resource: string): string {
  return SIZE_NAMES.get(resource) ?? `${getUnitName(resource)}s`;
}

export function formatRequestedResources(
  { nodeCount, cpuCount, gpuCount, sharedGres, memoryMiB }: EffectiveRequest,
  includesNodeCount = true,
): string {
  const amounts = [
    gpuCount > 0 ? formatCount(gpuCount, 'GPU') : '',
    sharedGres === undefined ? '' : formatQuantity(sharedGres.resource, sharedGres.count),
    formatCount(cpuCount, 'CPU'),
    memoryMiB > 0 ? formatQuantity('mem', memoryMiB) : '',
  ];
  return (
    formatList(amounts.filter(Boolean)) +
    (includesNodeCount ? ` on ${nodeCount === 1 ? 'one node' : `${nodeCount} nodes`}` : '')
  );
}

/** Formatters that depend on a scenario and on the current time, `now`. */
export class ScenarioFormatter {
  readonly scenario: Scenario;
  readonly now: Instant;

  constructor(scenario: Scenario, now: Instant) {
    this.scenario = scenario;
    this.now = now;
  }

  /** Formats `instant` as `--at` accepts it: a date for a snapshot, else an offset from the scenario's start. */
  formatTime(instant: Instant): string {
    return this.scenario.snapshot === undefined ? formatScenarioDuration(instant) : formatDate(instant, this.scenario);
  }

  /** Formats the duration from `now` to `instant`, rounded to its two largest units. */
  formatTimeUntil(instant: Instant): string {
    return formatRoundedDuration(Math.max(0, instant - this.now));
  }

  /**
   * Formats the time until a running job's `end`. In a snapshot this is an upper bound: a real job may end before its
   * limit.
   */
  formatRemainingTime(end: Instant): string {
    return `for ${this.scenario.snapshot ? 'up to' : 'another'} ${this.formatTimeUntil(end)}`;
  }

  formatNodes(indices: readonly number[]): string {
    const list = foldHostlist(indices.map((node) => this.scenario.nodes[node].name));
    return list.length > 40 ? formatCount(indices.length, 'node') : list;
  }

  /** `cfca.yaml:28`. Undefined for a snapshot, whose line numbers are meaningless to the cluster's users. */
  findLocation(path: string | undefined): string | undefined {
    const { sources, snapshot } = this.scenario;
    if (path === undefined || snapshot !== undefined) return undefined;
    const source = sources.get(path) ?? sources.get(path.replace(/^(config\.\w+|nodes\..+)\..*/, '$1'));
    return source && `${source.file.split(/[/\\]/).at(-1)}:${source.line}`;
  }

  /** `qos ga-1gpu, cfca.yaml:28`, or the setting's name if it has no location. */
  formatSettingSource(path: string | undefined): string | undefined {
    const location = this.findLocation(path);
    return path && (location === undefined ? formatSettingName(path) : `${formatRecordName(path)}, ${location}`);
  }
}
