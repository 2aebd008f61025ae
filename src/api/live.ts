// A live cluster, read through whatever runs Slurm's clients for the caller.
import { canForecast } from '../explain/forecast/forecast.ts';
import { hasDatabase } from '../model/config.ts';
import type { Request } from '../model/request.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import { buildScenario, type LoadOptions } from '../scenario/build.ts';
import { createDocument } from '../scenario/document.ts';
import {
  type CommandResults,
  createClientScript,
  createHistoryArgs,
  createSnapshotScript,
  NOT_FOUND_STATUS,
  parseCommandResults,
  selectCluster,
} from '../scenario/live/client-scripts.ts';
import { parseJobHistory } from '../scenario/live/history.ts';
import {
  createJobLogScript,
  createJobLookupArgs,
  createPastScenario,
  findWaitPeriod,
} from '../scenario/live/job-log.ts';
import { parseEnvironment, parseSbatchTest } from '../scenario/live/sbatch-test.ts';
import { createSnapshotDocument } from '../scenario/live/snapshot.ts';
import type { PlainMap } from '../scenario/tree.ts';
import { BadValue } from '../util/bad-value.ts';
import { type LiveCluster, NoSlurmError } from './live-cluster.ts';

export interface Connection {
  /** Runs a script of read-only calls with `sh`, on a host that has Slurm's clients. */
  readonly runScript: (script: string) => { readonly stdout: string; readonly stderr: string };
  /** The name of that host in messages, if it is not this one. */
  readonly host?: string;
  /** As `-M`. */
  readonly cluster?: string;
}

export interface LiveOptions extends LoadOptions {
  readonly onNote?: (note: string) => void;
}

/** `delimiter` is random, so that no text in a job can pass for the end of a client's output. */
function runClients(
  { runScript, host, cluster }: Connection,
  createScript: (delimiter: string) => string,
): { results: CommandResults; delimiter: string } {
  const delimiter = crypto.getRandomValues(new Uint8Array(12)).toHex();
  const { stdout, stderr } = runScript(selectCluster(cluster, createScript(delimiter)));
  const results = parseCommandResults(delimiter, stdout, stderr);
  if (results.size > 0) return { results, delimiter };
  throw new BadValue(`cannot reach ${host ?? "Slurm's clients"}: ${stderr.trim().split('\n').at(-1) || 'no response'}`);
}

export function readCluster(
  connection: Connection,
  { onNote, ...loadOptions }: LiveOptions,
  keepNames: boolean,
): { document: PlainMap; scenario: Scenario } {
  const { host, cluster } = connection;
  const { results, delimiter } = runClients(connection, createSnapshotScript);
  const clusters = results.get('cluster')?.stdout ?? '';
  if (clusters.includes(',') || clusters === 'all') {
    throw new BadValue(
      `${cluster === undefined ? 'SLURM_CLUSTERS' : '-M'} is '${clusters}', and slurmsim reads one cluster at a time`,
      `choose one with -M ${clusters === 'all' ? 'NAME' : clusters.split(',')[0]}`,
    );
  }
  if (results.get('config')?.status === NOT_FOUND_STATUS) {
    const help = 'run this on a login node, reach one with --ssh HOST, or name a scenario (`slurmsim examples`)';
    throw new NoSlurmError(`there is no Slurm ${host ? `on ${host}` : 'here'}: scontrol is not on PATH`, help);
  }
  const document = createSnapshotDocument(results, delimiter, keepNames);
  const { scenario, notes } = buildScenario(createDocument(document, 'the live cluster', loadOptions), loadOptions);
  for (const note of notes) onNote?.(note);
  return { document, scenario };
}

export function openLiveCluster(connection: Connection, options: LiveOptions): LiveCluster {
  const { document, scenario } = readCluster(connection, options, true);
  const runClient = (args: readonly string[], stdin?: string): CommandResults =>
    runClients(connection, (delimiter) => createClientScript(delimiter, args, stdin)).results;
  const loadLog = (from: Instant, to: Instant): Scenario => {
    if (!hasDatabase(scenario.config))
      throw new BadValue('this cluster has no accounting database, so it keeps no record of past jobs');
    const { results } = runClients(connection, (delimiter) => createJobLogScript(delimiter, { from, to }, scenario));
    options.onNote?.("past jobs are explained with the cluster's present configuration and limits");
    return createPastScenario(document, scenario, results, options);
  };
  return {
    scenario,
    loadLog,
    loadLogOfJobs(jobs) {
      if (!hasDatabase(scenario.config)) return undefined;
      const period = findWaitPeriod(runClient(createJobLookupArgs(jobs)).get('client'), jobs, scenario);
      return period && loadLog(period.from, period.to);
    },
    loadHistory(requests) {
      const partitions = listPartitions(scenario, requests);
      if (partitions.length === 0 || !hasDatabase(scenario.config) || !canForecast(scenario, partitions)) return [];
      return parseJobHistory(runClient(createHistoryArgs(partitions)).get('client'), scenario);
    },
    testSubmission(args, script) {
      const results = runClient(['sbatch', '--test-only', ...args], script);
      return {
        result: parseSbatchTest(results.get('client'), scenario),
        environment: parseEnvironment(results.get('environment')?.stdout ?? ''),
      };
    },
  };
}

/** The existing partitions that `requests` are for. */
function listPartitions({ partitions }: Scenario, requests: readonly Request[]): string[] {
  const defaults = partitions.filter(({ Default }) => Default).map(({ name }) => name);
  const requested = new Set(requests.flatMap((request) => request.partitions ?? defaults));
  return partitions.map(({ name }) => name).filter((name) => requested.has(name));
}
