// The script that runs a sweep's shards on Slurm. The user submits it; slurmsim never does.

import type { Scenario } from '../../model/scenario.ts';
import { joinShellArgs } from '../../slurm/getopt.ts';
import { getProgramArgs } from '../bundle.ts';
import { STANDARD_STREAM } from '../options.ts';
import { UsageError } from '../usage-error.ts';

export interface JobArray {
  readonly taskCount: number;
  readonly cpusPerTask: number;
  readonly memoryGiB: number;
}

/** The highest index under Slurm's default MaxArraySize of 1001. */
const MAX_TASK_COUNT = 1000;
/** A thread needs about 150 MiB, and 3 KiB for each job or array task; these leave a wide margin. */
const THREAD_MIB = 600;
const JOB_KIB = 8;

export function planJobArray(requestedTasks: number, runCount: number, { jobs }: Scenario, threads = 1): JobArray {
  const jobCount = jobs.reduce((total, { request }) => total + (request.array?.tasks.length ?? 1), 0);
  return {
    taskCount: Math.min(requestedTasks, runCount, MAX_TASK_COUNT),
    cpusPerTask: threads,
    memoryGiB: Math.ceil((threads * (THREAD_MIB + (jobCount * JOB_KIB) / 1024)) / 1024),
  };
}

export function checkNoStandardInput(paths: readonly (string | undefined)[]): void {
  if (paths.includes(STANDARD_STREAM))
    throw new UsageError('--sbatch requires files, since its tasks cannot read standard input', 'save the input first');
}

/** `args` are those of the whole sweep. The compute node needs this directory and this program at the same paths. */
export function formatJobArrayScript(args: readonly string[], { taskCount, cpusPerTask, memoryGiB }: JobArray): string {
  return `#!/bin/sh
#SBATCH --job-name=slurmsim-sweep
#SBATCH --array=1-${taskCount}
#SBATCH --cpus-per-task=${cpusPerTask}
#SBATCH --mem=${memoryGiB}G
#SBATCH --output=slurmsim-sweep-%A_%a.out
# Give sbatch your site's --partition, --account and --time. A task that is run again resumes where it stopped.
cd ${joinShellArgs([process.cwd()])} || exit
exec ${joinShellArgs(getProgramArgs())} \\
  ${joinShellArgs(args)} \\
  --threads "\${SLURM_CPUS_PER_TASK:-1}" --shard "$SLURM_ARRAY_TASK_ID/${taskCount}"
`;
}
