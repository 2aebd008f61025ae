import { spawnSync } from 'node:child_process';
import { copyFileSync, readFileSync } from 'node:fs';
import { formatRecording, type Recording } from '../recording.ts';
import { DEFAULT_RELEASE, readScenario } from '../scenario.ts';
import { Cluster } from './cluster.ts';
import { ensureInstalled } from './install.ts';
import { getPrefix, getSuite, PREFIX_VARIABLE } from './releases.ts';
import { ScenarioRunner } from './scenario-runner.ts';

export interface RecordOptions {
  /** A release, a Debian suite, or the directory of an installed Slurm. The default is the scenario's own release. */
  slurm?: string;
  until?: number;
  /** Where to copy slurmctld's log. */
  log?: string;
  /** A shell command to run on the stopped cluster, instead of printing the recording. */
  exec?: string;
  /** The path of a Lua submit filter. */
  jobSubmit?: string;
  /** Further lines of slurmdbd.conf. */
  slurmdbd?: string[];
}

/** Keys of a scenario that change its outcome, and that the recorder does not translate for Slurm. */
const UNSUPPORTED_KEYS = ['rules', 'snapshot', 'timezone', 'trace', 'workload'];

type Task = RecordOptions & { file: string; root: string };

type Stdio = 'inherit' | 'pipe';

/** Runs this program again as process 1 of new namespaces, so that every daemon and mount ends with it. */
export function runIsolated(
  slurm: string,
  getArgs: (root: string) => string[],
  stdio: Stdio,
): ReturnType<typeof spawnSync> {
  if (process.getuid?.() !== 0) throw new Error('real Slurm needs root, on Debian');
  const args = getArgs(ensureInstalled(getSuite(slurm)));
  const namespaces = ['--net', '--mount', '--uts', '--pid', '--fork', '--kill-child', '--mount-proc'];
  return spawnSync('unshare', [...namespaces, process.execPath, process.argv[1], ...args], {
    stdio,
    env: { ...process.env, [PREFIX_VARIABLE]: getPrefix(slurm) },
    maxBuffer: 2 ** 30,
  });
}

export function recordIsolated(file: string, options: RecordOptions, stdio: Stdio): ReturnType<typeof spawnSync> {
  const getArgs = (root: string): string[] => ['record-in', JSON.stringify({ ...options, file, root } satisfies Task)];
  return runIsolated(options.slurm ?? readScenario(file).slurm ?? DEFAULT_RELEASE, getArgs, stdio);
}

export function record(file: string, options: RecordOptions): Recording {
  const { status, stdout, stderr } = recordIsolated(file, options, 'pipe');
  if (status !== 0) throw new Error(`${stderr}`);
  return JSON.parse(stdout.toString());
}

/** The child process of `recordIsolated`. */
export function recordInSandbox({ file, root, until, log, exec, jobSubmit, slurmdbd }: Task): void {
  if (process.pid !== 1) throw new Error('`record-in` mounts over the installed root, so only `record` may call it');
  const scenario = readScenario(file);
  const unsupportedKey = UNSUPPORTED_KEYS.find((key) => key in scenario);
  if (unsupportedKey) throw new Error(`${file}: the recorder cannot apply \`${unsupportedKey}\` to Slurm`);
  const cluster = new Cluster(root, scenario, { jobSubmit: jobSubmit && readFileSync(jobSubmit, 'utf8'), slurmdbd });
  const recording = new ScenarioRunner(cluster, scenario, readFileSync(file, 'utf8')).runUntil(until);
  if (log) copyFileSync(`${cluster.sandbox.directory}/slurmctld.log`, log);
  if (exec) {
    const env = { ...process.env, PATH: `${cluster.sandbox.exposeClients()}:${process.env.PATH}` };
    process.exitCode = spawnSync(exec, { shell: true, stdio: 'inherit', env }).status ?? 1;
  } else process.stdout.write(formatRecording(recording));
}
