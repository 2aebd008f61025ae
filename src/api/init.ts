const STARTER_SCENARIO = `# A cluster, its policy and some jobs, in Slurm's own names and syntax. Edit it, and try:
#   slurmsim run FILE      when each job starts
#   slurmsim why FILE 3    why job 3 waits
#   slurmsim limits FILE   the limits that are in force
#   slurmsim test FILE     whether the assertions at the end hold
#   slurmsim lint FILE     settings that do not have their apparent effect

config: # slurm.conf
  SelectTypeParameters: CR_Core_Memory
  DefMemPerCPU: 4000 # MB, for a job without --mem
  EnforcePartLimits: ALL # sbatch rejects a job that exceeds a limit of its partition

nodes: # one entry for each NodeName line; memory is in MB
  gpu[1-2]: {CPUs: 32, RealMemory: 256000, Gres: "gpu:a100:4"}

partitions: # one entry for each PartitionName line
  gpu:
    Nodes: gpu[1-2]
    Default: YES
    MaxTime: 1-00:00:00
    QOS: gpu-limits # limits on users are set in a QOS
    TRESBillingWeights: CPU=1,GRES/gpu=8 # what fair-share charges

qos: # sacctmgr add qos
  gpu-limits: {MaxTRESPerUser: gres/gpu=4, Flags: DenyOnLimit}

jobs: # \`at\` is the submit time, and \`runtime\` is how long the job really runs
  - {at: 0, user: alice, runtime: 2h, sbatch: "--gres=gpu:4 --time=3:00:00"}
  - {at: 0, user: bob, runtime: 1h, sbatch: "--gres=gpu:2 --time=3:00:00"}
  - {at: 10m, user: alice, runtime: 1h, sbatch: "--gres=gpu:1 --time=3:00:00"}

assertions: # what you tell your users
  user-gpu-limit: {scope: user, max: gres/gpu=4}
  one-day-job: {sbatch: "--gres=gpu:4 --time=1-0", expect: started}
`;

/** The text of a short, commented scenario to start from. */
export function init(): string {
  return STARTER_SCENARIO;
}
