import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { CLIENTS, type Sandbox } from '../recorder/sandbox.ts';
import type { CommandResult } from './stop-record.ts';

const SLURMSIM = resolve(process.env.SLURMSIM ?? 'dist/slurmsim.cjs');
const TIMEOUT_MS = 300_000;

/** Runs slurmsim and shell commands as a user of the cluster. */
export class UserSession {
  readonly #sandbox: Sandbox;
  readonly #path: string;

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
    const clientDirectory = sandbox.exposeClients([...CLIENTS, 'id', 'getent']);
    mkdirSync(`${sandbox.directory}/failing`);
    for (const client of CLIENTS) {
      const failure = `echo "${client}: error: Socket timed out on send/recv operation" >&2; exit 1`;
      const script = [
        `case "${client} $*" in $FAILING_CALL) ${failure}; esac`,
        `exec ${clientDirectory}/${client} "$@"`,
      ];
      sandbox.writeFile(`failing/${client}`, ['#!/bin/sh', ...script], 0o755);
    }
    this.#path = `${clientDirectory}:${process.env.PATH}`;
  }

  /** Client calls that match the shell pattern `failingCall` fail. */
  runSlurmsim(args: string[], user: string, failingCall?: string): CommandResult {
    const { directory } = this.#sandbox;
    const env = {
      ...process.env,
      PATH: failingCall ? `${directory}/failing:${this.#path}` : this.#path,
      SLURM_CONF: `${directory}/slurm.conf`,
      AS_USER: user,
      FAILING_CALL: failingCall,
    };
    const options = { cwd: directory, env, encoding: 'utf8', timeout: TIMEOUT_MS, maxBuffer: 2 ** 30 } as const;
    const { status, stdout, stderr } = spawnSync(process.execPath, [SLURMSIM, ...args], options);
    return { command: `slurmsim ${args.join(' ')}`, status, stdout, stderr };
  }

  /** Stops at the first command that fails, so that `status` covers all of them. */
  runShell(command: string, user: string): CommandResult {
    const { status, stdout, stderr } = this.#sandbox.tryCommand(['sh', '-ec', command], user);
    return { command, status, stdout, stderr };
  }
}
