// Opens what `why`, `check` and `idle` query: a scenario, or else the live cluster.
import type { LiveCluster } from '../api/live-cluster.ts';
import { createLoadOptions } from '../api/load.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import type { ClientOptions, ResultOptions, ScenarioOptions } from './options.ts';
import { checkWritable } from './output.ts';
import { FILE_SOURCE, openScenario, parseTimeOption } from './scenario.ts';
import { printNote } from './terminal.ts';
import { UsageError } from './usage-error.ts';

export interface QueryOptions extends ScenarioOptions, ClientOptions, ResultOptions {
  readonly at?: string;
}

interface QueryInput {
  readonly scenario: Scenario;
  readonly cluster?: LiveCluster;
  /** The value of `--at`. */
  readonly at?: Instant;
}

/** Opens the live cluster if `name` is undefined. */
export async function openQueryInput(
  name: string | undefined,
  options: Omit<QueryOptions, 'format'>,
): Promise<QueryInput> {
  if (name !== undefined) checkNoClusterOption(options);
  const cluster = name === undefined ? await openCluster(options) : undefined;
  const scenario = cluster?.scenario ?? openScenario(name as string, options);
  checkWritable(options.output);
  return { scenario, cluster, at: parseTimeOption('--at', options.at, scenario) };
}

export function checkNoClusterOption({ ssh, clusters }: ClientOptions): void {
  if ((ssh ?? clusters) === undefined) return;
  const option = ssh === undefined ? '-M' : '--ssh';
  throw new UsageError(`${option} selects a live cluster, but a scenario is named too`, 'remove one of the two');
}

export async function openCluster(
  options: ScenarioOptions & ClientOptions,
  overlay?: readonly string[],
): Promise<LiveCluster> {
  const { openLiveCluster } = await import('../api/live.ts');
  const { createConnection } = await import('./clients.ts');
  return openLiveCluster(createConnection(options), {
    ...createLoadOptions({ ...options, overlay }, FILE_SOURCE),
    onNote: printNote,
  });
}
