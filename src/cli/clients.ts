// Runs a script of read-only calls where Slurm's clients are: locally, or through one ssh connection.
import { spawnSync } from 'node:child_process';
import type { Connection } from '../api/live.ts';
import { describeError } from './input.ts';
import type { ClientOptions } from './options.ts';
import { UsageError } from './usage-error.ts';

/** Each call has its own timeout. This one leaves time to type a password. */
const SESSION_TIMEOUT_MS = 10 * 60 * 1000;

/** ssh starts no login shell, and many sites put Slurm on PATH only in one. Any shell can run this line. */
const REMOTE_SHELL = "sh -c 'command -v scontrol >/dev/null && exec sh -s; exec bash -l -s'";

export function createConnection({ ssh: host, clusters }: ClientOptions): Connection {
  if (host !== undefined && !/^[^-\s]\S*$/.test(host)) throw new UsageError(`--ssh takes a host name, got '${host}'`);
  const [program, ...args] =
    host === undefined ? ['sh', '-s'] : ['ssh', '-T', '-o', 'ConnectTimeout=30', host, REMOTE_SHELL];
  const runScript: Connection['runScript'] = (input) => {
    const result = spawnSync(program, args, {
      input,
      encoding: 'utf8',
      timeout: SESSION_TIMEOUT_MS,
      maxBuffer: Infinity,
    });
    // A process that ran and failed has written its cause to stderr, even if it closed its input early or timed out.
    if (result.error !== undefined && !result.pid)
      throw new UsageError(`cannot run ${program}: ${describeError(result.error)}`);
    return result;
  };
  return { runScript, host, cluster: clusters };
}
