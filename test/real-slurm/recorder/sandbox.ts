import { execFileSync, execSync, type SpawnSyncReturns, spawn, spawnSync } from 'node:child_process';
import { constants, mkdirSync, openSync, readdirSync, readFileSync, readSync, writeFileSync, writeSync } from 'node:fs';
import { join as shellJoin } from 'shlex';
import { SHIM } from './install.ts';
import { PREFIX_VARIABLE } from './releases.ts';

const GATES = ['priority', 'timers', 'main', 'backfill', 'power'] as const;
/** One of slurmctld's periodic threads, which lockstep.c parks between passes. */
export type Gate = (typeof GATES)[number];

export const CLIENTS = 'sacct sacctmgr sbatch scancel scontrol sdiag sinfo sprio squeue sshare'.split(' ');
const PREFIX = process.env[PREFIX_VARIABLE];
const PATH = [PREFIX ?? [], '/usr']
  .flat()
  .map((prefix) => `${prefix}/sbin:${prefix}/bin`)
  .join(':');
const ENVIRONMENT = { PATH, TZ: 'UTC', SLURM_CONF: '/rig/slurm.conf', HOME: '/rig' };
const TIMEOUT_MS = 60_000;

const sleepMs = (ms: number): void => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/** Returns undefined if `call` throws an error with one of `codes`. */
function ignoreErrors<T>(codes: string[], call: () => T): T | undefined {
  try {
    return call();
  } catch (error) {
    if (!codes.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
}

/** sacctmgr exits 0 after rejecting a value, if it accepted another one in the same command. */
export const hasFailed = (program: string, { status, stderr }: SpawnSyncReturns<string>): boolean =>
  status !== 0 || (program === 'sacctmgr' && stderr.includes('Invalid value'));

function isRunnable(pid: string): boolean {
  const readIfAlive = <T>(read: () => T): T | undefined => ignoreErrors(['ENOENT', 'ESRCH'], read);
  const status = (task: string): string =>
    readIfAlive(() => readFileSync(`/proc/${pid}/task/${task}/stat`, 'utf8')) ?? '';
  return (readIfAlive(() => readdirSync(`/proc/${pid}/task`)) ?? []).some((task) => /\) [RD] /.test(status(task)));
}

/**
 * The machine that Slurm runs on: an installed root, a temporary directory that it sees as /rig, and its clock.
 * The caller must be process 1 of private namespaces, so that no mount or daemon outlives it.
 */
export class Sandbox {
  readonly directory: string;
  readonly #root: string;
  readonly #userIds: Map<string, number>;
  readonly #clock: number;
  readonly #gates: Map<Gate, { go: number; parked: number }>;

  constructor(root: string, userIds: Map<string, number>, gpuCount: number) {
    this.#root = root;
    this.#userIds = userIds;
    this.directory = `${root}/rig`;
    // getaddrinfo requires an IPv4 address besides 127.0.0.1.
    execSync(`set -e
      ip link set lo up; ip address add 127.0.0.2/8 dev lo; hostname localhost
      cd ${root}; mount -t tmpfs rig rig; mount -t proc proc proc; mount --rbind /dev dev; mount --rbind /sys sys
      cp -a var/lib/m*/mysql/.. rig/mysql
      cd ${this.directory}; mkdir gate state spool dev; mkdir -m 777 end
      touch passwd group; mount --bind passwd ${root}/etc/passwd; mount --bind group ${root}/etc/group
      mkfifo ${GATES.map((gate) => `gate/${gate}.go gate/${gate}.parked`).join(' ')}
      for gpu in $(seq 0 ${gpuCount - 1}); do mknod -m 666 dev/gpu$gpu c 1 3; done`);
    // The paths of plugins and libraries are compiled into Slurm, so the prefix must keep its path inside the root.
    if (PREFIX !== undefined) execFileSync('mount', ['--bind', '--mkdir', PREFIX, root + PREFIX]);
    this.#clock = openSync(`${this.directory}/clock`, 'w+', 0o644);
    const openGate = (name: string): number =>
      openSync(`${this.directory}/gate/${name}`, constants.O_RDWR | constants.O_NONBLOCK);
    this.#gates = new Map(
      GATES.map((gate) => [gate, { go: openGate(`${gate}.go`), parked: openGate(`${gate}.parked`) }]),
    );
  }

  writeFile(name: string, lines: string[], mode = 0o644): void {
    writeFileSync(`${this.directory}/${name}`, `${lines.join('\n')}\n`, { mode });
  }

  /** Until `started`, slurmctld's timer thread runs freely, which it needs in order to come up. */
  setClock(unixTime: number, started = true): void {
    writeSync(this.#clock, BigInt64Array.of(BigInt(unixTime), BigInt(started)), 0, 16, 0);
  }

  /** The arguments of `unshare` that run a program inside the root. */
  #getUnshareArgs(args: string[], user: string, onClock: boolean): string[] {
    const id = this.#userIds.get(user);
    if (id === undefined) throw new Error(`the scenario has no user ${user}`);
    const preload = onClock ? ['env', `LD_PRELOAD=${SHIM}`] : [];
    return [`--root=${this.#root}`, '--wd=/rig', `--setgid=${id}`, `--setuid=${id}`, ...preload, ...args];
  }

  startDaemon(args: string[], { onClock = true } = {}): void {
    const out = openSync(`${this.directory}/${args[0]}.out`, 'a');
    spawn('unshare', this.#getUnshareArgs(args, 'root', onClock), {
      env: ENVIRONMENT,
      stdio: ['ignore', out, out],
    }).unref();
  }

  tryCommand(args: string[], user = 'root', { onClock = true } = {}): SpawnSyncReturns<string> {
    const env = { ...ENVIRONMENT, USER: user };
    return spawnSync('unshare', this.#getUnshareArgs(args, user, onClock), {
      env,
      encoding: 'utf8',
      maxBuffer: 2 ** 30,
    });
  }

  runCommand(...args: string[]): string {
    const result = this.tryCommand(args);
    if (hasFailed(args[0], result)) throw new Error(`${shellJoin(args)}\n${result.stdout}${result.stderr}`);
    return result.stdout;
  }

  /** Creates a directory of Slurm's clients that can be called from outside the root, as root or as $AS_USER. */
  exposeClients(clients = CLIENTS): string {
    mkdirSync(`${this.directory}/bin`);
    const env = shellJoin(Object.entries({ ...ENVIRONMENT, LD_PRELOAD: SHIM }).map((pair) => pair.join('=')));
    for (const client of clients) {
      const command = `exec /usr/sbin/chroot --userspec="\${AS_USER:-root}" ${this.#root} env ${env} ${client} "$@"`;
      this.writeFile(`bin/${client}`, ['#!/bin/sh', command], 0o755);
    }
    return `${this.directory}/bin`;
  }

  waitFor(description: string, isDone: () => unknown, firstIntervalMs = 0.2): void {
    const deadline = Date.now() + TIMEOUT_MS;
    for (let ms = firstIntervalMs; !isDone(); ms = Math.min(ms * 1.5, 200)) {
      if (Date.now() > deadline) throw new Error(`timed out waiting for ${description}\n${this.#readLogTails()}`);
      sleepMs(ms);
    }
  }

  #readLogTails(): string {
    const outputs = readdirSync(this.directory).filter((name) => name.endsWith('.out'));
    return outputs
      .map((name) => `--- ${name}\n${readFileSync(`${this.directory}/${name}`, 'utf8').slice(-1500)}`)
      .join('');
  }

  waitUntilParked(gate: Gate): void {
    const { parked } = this.#gates.get(gate) as { parked: number };
    this.waitFor(`the ${gate} thread`, () => ignoreErrors(['EAGAIN'], () => readSync(parked, Buffer.alloc(1))));
  }

  /** Runs exactly one pass of the thread at `gate`. */
  runPass(gate: Gate): void {
    writeSync((this.#gates.get(gate) as { go: number }).go, 'x');
    this.waitUntilParked(gate);
  }

  /** Waits until no thread of `pids` is runnable. A daemon responds to a request before it has processed it. */
  waitUntilIdle(pids: string[]): void {
    const isIdle = (): boolean => !pids.some(isRunnable);
    this.waitFor('the daemons to fall idle', () => isIdle() && isIdle(), 1);
  }

  /** Waits for messages between the daemons. Sleeping for `minDelayMs` is not enough on a loaded machine. */
  waitUntilQuiet(minDelayMs: number): void {
    sleepMs(minDelayMs);
    this.waitUntilIdle(readdirSync('/proc').filter((pid) => Number(pid) > 1));
  }
}
