// sbatch's input environment variables. They override the script, and the command line overrides them.
import { formatNotModelled } from '../settings/table.ts';
import { getSbatchOption } from './options.ts';
import type { RequestBuilder } from './request-builder.ts';

/** Options whose variable is the long name in upper case: `--mem-per-cpu` is SBATCH_MEM_PER_CPU. */
const SAME_NAME_OPTIONS = `account acctg-freq batch cluster-constraint clusters consolidate-segments constraint container
  container-id container-type core-spec cpus-per-gpu delay-boot distribution error exclusive export get-user-env gpu-bind
  gpu-freq gpus gpus-per-node gpus-per-socket gpus-per-task gres gres-flags hint input job-name mem-bind mem-per-cpu
  mem-per-gpu network no-kill no-requeue open-mode output overcommit partition profile qos requeue reservation signal
  spread-job spread-segments thread-spec threads-per-core tres-bind tres-per-task use-min-nodes wait wait-all-nodes wckey`;

/** SLURM_CLUSTERS is absent, because it also selects the cluster that slurmsim reads. */
const OTHER_VARIABLES = {
  SLURM_HINT: 'hint',
  SBATCH_ARRAY_INX: 'array',
  SBATCH_BURST_BUFFER: 'bb',
  SBATCH_CPU_FREQ_REQ: 'cpu-freq',
  SBATCH_MEM_PER_NODE: 'mem',
  SBATCH_REQ_SWITCH: 'switches',
  SBATCH_SEGMENT_SIZE: 'segment',
  SBATCH_TIMELIMIT: 'time',
};

type Environment = Readonly<Record<string, string | undefined>>;

/** Whether `value` enables an option that takes no argument, by sbatch's rules. */
export function isFlagSet(value: string | undefined): boolean {
  return value !== undefined && /^(?:|yes|[+-]?0*[1-9]\d*)$/i.test(value);
}

export function readEnvironment(environment: Environment, builder: RequestBuilder): void {
  const sameNameVariables = SAME_NAME_OPTIONS.split(/\s+/).map((name) => [
    `SBATCH_${name.toUpperCase().replaceAll('-', '_')}`,
    name,
  ]);
  for (const [variable, name] of [...Object.entries(OTHER_VARIABLES), ...sameNameVariables]) {
    const value = environment[variable];
    if (value === undefined) continue;
    const option = getSbatchOption(name);
    if (option.value !== 'none') builder.addOption(option, value, 'environment', variable);
    else if (isFlagSet(value)) builder.addOption(option, undefined, 'environment', variable);
    else builder.removeOption(name);
  }
  const [switchCount] = builder.getValue('switches')?.split('@') ?? [];
  const switchWait = environment.SBATCH_WAIT4SWITCH;
  if (switchCount !== undefined && switchWait !== undefined)
    builder.addOption(getSbatchOption('switches'), `${switchCount}@${switchWait}`, 'environment', 'SBATCH_WAIT4SWITCH');
  if (environment.SLURM_HOSTFILE !== undefined)
    builder.caveats.push({
      setting: 'SLURM_HOSTFILE',
      message: formatNotModelled('a distribution of tasks from a host file'),
    });
}
