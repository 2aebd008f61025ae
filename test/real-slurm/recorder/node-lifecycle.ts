// The site's part of a node's lifecycle: boots, prologs and epilogs, which take the time that the scenario states.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type NodeSettings, type Scenario, type Settings, seconds } from '../scenario.ts';
import type { Cluster, QueueRow } from './cluster.ts';

const SCRIPT_KINDS = ['Prolog', 'Epilog'] as const;
type ScriptKind = (typeof SCRIPT_KINDS)[number];

/** A script waits on a pipe, which is named by its kind, job and node. */
const formatScript = (kind: ScriptKind): string[] => [
  '#!/bin/sh',
  `f=/rig/end/${kind}.$SLURM_JOB_ID.$SLURMD_NODENAME`,
  '/usr/bin/mkfifo $f',
  'read line <$f',
];

const getDurationSec = ({ config }: Scenario, kind: ScriptKind): number =>
  seconds(`${config?.[`${kind}Duration`] ?? 0}`);

const listScriptKinds = (scenario: Scenario): ScriptKind[] =>
  SCRIPT_KINDS.filter((kind) => getDurationSec(scenario, kind) > 0);

function hasPowerSaving({ config = {}, partitions }: Scenario): boolean {
  return [config, ...Object.values(partitions)].some(({ SuspendTime }) => /^\d/.test(`${SuspendTime}`));
}

/** The lines of each script, by file name. */
export const formatLifecycleScripts = (scenario: Scenario): Record<string, string[]> =>
  Object.fromEntries(listScriptKinds(scenario).map((kind) => [`${kind}.sh`, formatScript(kind)]));

/** ResumeRate and SuspendRate are measured on the real clock, so they are off. */
export function getLifecycleConfig(scenario: Scenario): Settings {
  return {
    ...Object.fromEntries(listScriptKinds(scenario).map((kind) => [kind, `/rig/${kind}.sh`])),
    ...(hasPowerSaving(scenario) && {
      ResumeProgram: '/bin/true',
      SuspendProgram: '/bin/true',
      ResumeRate: 0,
      SuspendRate: 0,
      SlurmctldParameters: [scenario.config?.SlurmctldParameters, 'power_save_interval=1'].filter(Boolean).join(),
    }),
  };
}

export class NodeLifecycle {
  readonly #cluster: Cluster;
  readonly #scenario: Scenario;
  readonly hasPowerSaving: boolean;
  readonly #settingsByNode: Map<string, NodeSettings>;
  readonly #nodesWithDaemon = new Set<string>();
  /** When each script, by the name of its pipe, and each boot, by node, is to end. */
  readonly #scriptEnds = new Map<string, number>();
  readonly #bootEnds = new Map<string, number>();

  constructor(cluster: Cluster, scenario: Scenario) {
    this.#cluster = cluster;
    this.#scenario = scenario;
    this.hasPowerSaving = hasPowerSaving(scenario);
    this.#settingsByNode = new Map(
      Object.entries(scenario.nodes).flatMap(([hostlist, node]) =>
        cluster.expandHostlist(hostlist).map((name) => [name, node]),
      ),
    );
  }

  get isBusy(): boolean {
    return this.#scriptEnds.size + this.#bootEnds.size > 0;
  }

  get prologSec(): number {
    return getDurationSec(this.#scenario, 'Prolog');
  }

  /** A CLOUD node has no slurmd until it boots. */
  startDaemons(): void {
    for (const [name, { State }] of this.#settingsByNode)
      if (State !== 'CLOUD' || !this.hasPowerSaving) this.#startDaemon(name);
  }

  /** Makes the nodes that are up count as idle from `epoch`. */
  resetIdleTimes(epoch: number): void {
    if (!this.hasPowerSaving) return;
    const { sandbox } = this.#cluster;
    sandbox.waitUntilParked('power');
    sandbox.setClock(epoch);
    const names = [...this.#readStates()].flatMap(([name, state]) => (state === 'idle' ? name : []));
    if (names.length > 0) sandbox.runCommand('scontrol', 'update', `NodeName=${names}`, 'State=IDLE');
  }

  isInProlog({ JobID }: QueueRow): boolean {
    return this.#listPipes().some((pipe) => pipe.startsWith(`Prolog.${JobID}.`));
  }

  /** Whether a job is COMPLETING or CONFIGURING because of something that takes simulated time. */
  isWaiting(row: QueueRow): boolean {
    if (row.State === 'CONFIGURING') return this.hasPowerSaving;
    if (listScriptKinds(this.#scenario).length === 0 || row.NodeList === '') return false;
    const pipes = this.#listPipes();
    return this.#cluster
      .expandHostlist(row.NodeList)
      .every((name) => SCRIPT_KINDS.some((kind) => pipes.includes(`${kind}.${row.JobID}.${name}`)));
  }

  /** The first part of a step. */
  finishDueWork(now: number): void {
    const { sandbox } = this.#cluster;
    const takeDueKeys = (ends: Map<string, number>, hasBegun = (_key: string): boolean => true): string[] =>
      [...ends].flatMap(([key, end]) => (end <= now && hasBegun(key) && ends.delete(key) ? key : []));
    const pipes = takeDueKeys(this.#scriptEnds);
    for (const pipe of pipes) {
      writeFileSync(`${sandbox.directory}/end/${pipe}`, '\n');
      rmSync(`${sandbox.directory}/end/${pipe}`);
    }
    if (pipes.length > 0) this.#cluster.readStableQueue();
    const states = this.#bootEnds.size > 0 ? this.#readStates() : undefined;
    const names = takeDueKeys(this.#bootEnds, (name) => states?.get(name)?.includes('powering_up') === true);
    if (names.length === 0) return;
    for (const name of names) this.#startDaemon(name, '-b');
    const hasRegistered = (): boolean =>
      ![...this.#readStates()].some(([name, state]) => names.includes(name) && state.includes('powering_up'));
    sandbox.waitFor('the booted nodes to register', hasRegistered, 20);
  }

  /** Does what SuspendProgram and ResumeProgram would. slurmctld scans once a second, so a boot counts from allocation. */
  applyPowerStates(now: number): void {
    const { sandbox } = this.#cluster;
    for (const [name, state] of this.#readStates()) {
      const bootDuration = this.#settingsByNode.get(name)?.BootDuration ?? this.#scenario.config?.BootDuration ?? 0;
      if (/powering_up|^(?:allocated|mixed).*powered_down/.test(state))
        this.#bootEnds.getOrInsert(name, now + seconds(`${bootDuration}`));
      else this.#bootEnds.delete(name);
      if (/power(?:ing|ed)_down/.test(state) && this.#nodesWithDaemon.delete(name))
        process.kill(Number(readFileSync(`${sandbox.directory}/spool/${name}.pid`, 'utf8')), 'SIGKILL');
    }
  }

  /** The last part of a step: notes when the scripts that have started in it are to end. */
  scheduleScriptEnds(now: number): void {
    for (const pipe of this.#listPipes())
      this.#scriptEnds.getOrInsert(pipe, now + getDurationSec(this.#scenario, pipe.split('.')[0] as ScriptKind));
  }

  #listPipes(): string[] {
    if (listScriptKinds(this.#scenario).length === 0) return [];
    return readdirSync(`${this.#cluster.sandbox.directory}/end`).filter((name) => /^\D/.test(name));
  }

  #startDaemon(name: string, ...options: string[]): void {
    this.#cluster.sandbox.startDaemon(['slurmd', '-D', '-N', name, ...options]);
    this.#nodesWithDaemon.add(name);
  }

  #readStates(): Map<string, string> {
    const table = this.#cluster.sandbox.runCommand('sinfo', '-h', '-a', '-N', '-O', 'NodeList:|,StateComplete:|');
    return new Map(
      table
        .trim()
        .split('\n')
        .map((line) => line.split('|').slice(0, 2) as [string, string]),
    );
  }
}
