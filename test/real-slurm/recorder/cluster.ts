import { existsSync, fstatSync, openSync, readFileSync, readSync, writeFileSync } from 'node:fs';
import type { JobRecord } from '../recording.ts';
import { epochOf, type Scenario, seconds } from '../scenario.ts';
import {
  assignUserIds,
  BASE_CONFIG,
  type DaemonOptions,
  formatConfigurationFiles,
  formatUnixFiles,
  getMaxGpuCount,
  listAccountingCommands,
  SLURMDBD_CONF,
} from './configuration.ts';
import { formatLifecycleScripts, NodeLifecycle } from './node-lifecycle.ts';
import { parseRelease } from './releases.ts';
import { Sandbox } from './sandbox.ts';

const FIELDS = [
  'JobArrayID',
  'JobID',
  'State',
  'Reason',
  'StartTime',
  'EndTime',
  'Partition',
  'NodeList',
  'tres-alloc',
  'RestartCnt',
] as const;
export type QueueRow = Record<(typeof FIELDS)[number], string>;

/** Every job waits on a pipe of its own for its exit code. */
const JOB_SCRIPT = [
  '#!/bin/sh',
  `f=/rig/end/$SLURM_JOB_ID.\${SLURM_RESTART_COUNT:-0}`,
  'mkfifo $f',
  'read code <$f',
  'exit $code',
];

const MARIADB = `mariadbd --no-defaults --user=root --datadir=/rig/mysql --skip-grant-tables --socket=/rig/mysql.sock
--bind-address=127.0.0.1 --innodb-log-file-size=8M --innodb-use-native-aio=0 --skip-ssl`.split(/\s/);

/** One slurmctld, slurmdbd and MariaDB, and a slurmd for each node, configured from a scenario. */
export class Cluster {
  readonly sandbox: Sandbox;
  readonly lifecycle: NodeLifecycle;
  readonly version: string;
  /** Seconds between priority updates; 0 if there are none. */
  readonly priorityPeriod: number;
  readonly hasBackfill: boolean;
  readonly #hostnamesByList = new Map<string, string[]>();
  readonly #controllerPid: string;
  readonly #log: number;
  #logSize = 0;

  constructor(root: string, scenario: Scenario, options: DaemonOptions) {
    const epoch = epochOf(scenario);
    const sandbox = new Sandbox(root, assignUserIds(scenario), getMaxGpuCount(scenario));
    this.sandbox = sandbox;
    sandbox.setClock(epoch - 1200, false);
    this.#writeFiles(scenario, options);
    this.lifecycle = new NodeLifecycle(this, scenario);
    this.#startDaemons(scenario);
    this.#controllerPid = readFileSync(`${sandbox.directory}/slurmctld.pid`, 'utf8').trim();
    this.#log = openSync(`${sandbox.directory}/slurmctld.log`, 'r');

    const config = sandbox.runCommand('scontrol', 'show', 'config');
    const getSetting = (key: string): string => config.match(new RegExp(`^${key} += (.*)`, 'm'))?.[1] ?? '';
    this.version = getSetting('SLURM_VERSION');
    this.priorityPeriod = getSetting('PriorityType').includes('multifactor')
      ? seconds(getSetting('PriorityCalcPeriod'))
      : 0;
    this.hasBackfill = getSetting('SchedulerType').includes('backfill');
    sandbox.setClock(epoch - 1200);
    if (this.priorityPeriod) sandbox.waitUntilParked('priority');
    sandbox.waitUntilParked('timers');
    sandbox.waitUntilParked('main');
    if (this.hasBackfill) sandbox.waitUntilParked('backfill');

    // Limits come last, as one may name a TRES only once slurmctld has registered it.
    for (const args of listAccountingCommands(scenario)) sandbox.runCommand('sacctmgr', '-i', ...args);
    sandbox.waitUntilQuiet(500);
    // A first pass makes the schedulers read their parameters, and pings the nodes.
    sandbox.setClock(epoch - 600);
    this.runMain();
    sandbox.waitUntilQuiet(500);
    this.lifecycle.resetIdleTimes(epoch);
  }

  #writeFiles(scenario: Scenario, options: DaemonOptions): void {
    const { sandbox } = this;
    for (const [name, lines] of Object.entries(formatUnixFiles(scenario))) sandbox.writeFile(name, lines);
    sandbox.writeFile('job.sh', JOB_SCRIPT);
    for (const [name, lines] of Object.entries(formatLifecycleScripts(scenario))) sandbox.writeFile(name, lines, 0o755);
    // Older releases cannot disable the plugin. cgroup/v1 does nothing until a job is confined.
    const isCgroupOptional = parseRelease(sandbox.runCommand('slurmd', '-V')) >= '24';
    sandbox.writeFile('cgroup.conf', [`CgroupPlugin=${isCgroupOptional ? 'disabled' : 'cgroup/v1'}`]);
    sandbox.writeFile('slurmdbd.conf', [...SLURMDBD_CONF, ...(options.slurmdbd ?? [])], 0o600);
    sandbox.writeFile('slurm.conf', BASE_CONFIG); // Enough for scontrol to expand host lists.
    const files = formatConfigurationFiles(scenario, options, (hostlist) => this.expandHostlist(hostlist));
    for (const [name, lines] of Object.entries(files)) sandbox.writeFile(name, lines);
    sandbox.runCommand('scontrol', 'show', 'hostnames', 'any'); // Fails early if slurm.conf is invalid.
  }

  #startDaemons(scenario: Scenario): void {
    const { sandbox } = this;
    sandbox.startDaemon(MARIADB, { onClock: false });
    sandbox.waitFor('MariaDB', () => existsSync(`${sandbox.directory}/mysql.sock`));
    sandbox.startDaemon(['slurmdbd', '-D']);
    const clusterName = `${scenario.config?.ClusterName ?? 'sim'}`;
    sandbox.waitFor(
      'slurmdbd',
      () => sandbox.tryCommand(['sacctmgr', '-i', 'add', 'cluster', clusterName]).status === 0,
      50,
    );
    for (const name of Object.keys(scenario.qos ?? {}))
      if (name !== 'normal') sandbox.runCommand('sacctmgr', '-i', 'add', 'qos', name);
    sandbox.startDaemon(['slurmctld', '-D', '-i']);
    sandbox.waitFor('slurmctld', () => sandbox.tryCommand(['scontrol', 'ping']).stdout.includes('UP'), 50);
    this.lifecycle.startDaemons();
    this.#waitForNodes();
  }

  #waitForNodes(): void {
    const readStates = (): string => this.sandbox.runCommand('sinfo', '-h', '-a', '-N', '-o', '%T');
    this.sandbox.waitFor('the nodes to register', () => !/unknown|idle\*/.test(readStates()), 50);
  }

  /** Waits until a command has taken effect in all daemons. The timer thread pings the nodes that were resumed. */
  propagateChanges(): void {
    this.sandbox.waitUntilQuiet(300);
    this.sandbox.runPass('timers');
    this.#waitForNodes();
    this.readStableQueue();
  }

  /** Runs the main scheduler if a pass is queued. The timer thread forwards most such requests. */
  runMain(): void {
    this.sandbox.waitUntilIdle([this.#controllerPid]);
    this.sandbox.runPass('timers');
    this.sandbox.runPass('main');
  }

  expandHostlist(hostlist: string): string[] {
    if (!hostlist.includes('[')) return hostlist.split(',');
    const names =
      this.#hostnamesByList.get(hostlist) ??
      this.sandbox.runCommand('scontrol', 'show', 'hostnames', hostlist).trim().split('\n');
    this.#hostnamesByList.set(hostlist, names);
    return names;
  }

  /** What slurmctld has logged since the last call. */
  readNewLog(): string {
    const text = Buffer.alloc(fstatSync(this.#log).size - this.#logSize);
    this.#logSize += readSync(this.#log, text, 0, text.length, this.#logSize);
    return text.toString();
  }

  #readQueue(): QueueRow[] {
    const table = this.sandbox.runCommand(
      'squeue',
      '-h',
      '-a',
      '-r',
      '-t',
      'all',
      '-O',
      FIELDS.map((field) => `${field}:|`).join(),
    );
    // squeue has separate states for pending jobs that are held after a requeue or the deletion of their reservation.
    const rows = table
      .replaceAll(/\|(RESV_DEL_HOLD|REQUEUE_HOLD)\|/g, '|PENDING|')
      .split('\n')
      .filter(Boolean)
      .map((line) => line.split('|'));
    return rows.map((cells) => Object.fromEntries(FIELDS.map((field, index) => [field, cells[index]])) as QueueRow);
  }

  #isInTransition(row: QueueRow): boolean {
    return (row.State === 'COMPLETING' || row.State === 'CONFIGURING') && !this.lifecycle.isWaiting(row);
  }

  /** Waits until no job is COMPLETING or CONFIGURING, except for a script or a boot. `hadTransition` is whether any was. */
  readStableQueue(): { rows: QueueRow[]; hadTransition: boolean } {
    let rows: QueueRow[] = [];
    let readCount = 0;
    const isStable = (): boolean => {
      rows = this.#readQueue();
      readCount++;
      return !rows.some((row) => this.#isInTransition(row));
    };
    this.sandbox.waitFor('jobs to finish completing', isStable, 10);
    return { rows, hadTransition: readCount > 1 };
  }

  #getExitPipe(row: QueueRow): string {
    return `${this.sandbox.directory}/end/${row.JobID}.${row.RestartCnt}`;
  }

  waitForLaunch(row: QueueRow): void {
    this.sandbox.waitFor(
      `job ${row.JobID} to launch`,
      () => existsSync(this.#getExitPipe(row)) || this.lifecycle.isInProlog(row),
    );
  }

  /** Lets these running jobs exit, and waits until their nodes are free. */
  endJobs(jobs: { row: QueueRow; exitCode: string }[]): void {
    for (const { row, exitCode } of jobs) {
      this.waitForLaunch(row);
      writeFileSync(this.#getExitPipe(row), `${exitCode}\n`);
    }
    const ids = new Set(jobs.map(({ row }) => row.JobID));
    const isAlive = (row: QueueRow): boolean =>
      ids.has(row.JobID) && (row.State === 'RUNNING' || this.#isInTransition(row));
    this.sandbox.waitFor('jobs to end', () => !this.#readQueue().some(isAlive), 10);
  }

  readFinalState(slurmId: string): string {
    const table = this.sandbox.runCommand('sacct', '-X', '-n', '-P', '-j', slurmId, '-o', 'JobIDRaw,State');
    return table.match(new RegExp(`^${slurmId}\\|(\\w+)`, 'm'))?.[1] ?? 'MISSING';
  }

  /** Reads the fields of a running job that squeue does not print. */
  readDetails(row: QueueRow): Pick<JobRecord, 'gpus' | 'backfilled'> {
    // The leader of a heterogeneous job is followed by its other components.
    const [text] = this.sandbox.runCommand('scontrol', '-d', 'show', 'job', row.JobArrayID).split(/\n(?=JobId=)/);
    const gpus: Record<string, number[]> = {};
    for (const [, hostlist, gres] of text.matchAll(/^ +Nodes=(\S+) .*GRES=(.*)/gm)) {
      const ranges = [...gres.matchAll(/IDX:([\d,-]+)/g)].flatMap(([, list]) => list.split(','));
      const indices = ranges.flatMap((range) => {
        const [first, last = first] = range.split('-').map(Number);
        return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
      });
      for (const name of indices.length ? this.expandHostlist(hostlist) : [])
        gpus[name] = indices.toSorted((a, b) => a - b);
    }
    return { gpus, backfilled: text.includes('Scheduler=Backfill') };
  }
}
