# On 24.11, a job with whole nodes, one thread a core and --gpus-per-task waits for ever if its tasks look too wide
# for Slurm to find a socket for each: job 1 has one task for each socket and runs, job 2 has more and does not.
# --ntasks-per-core tells Slurm how wide they are (job 3).
start: 2024-04-01T00:00
config:
  SelectTypeParameters: CR_Core
nodes:
  g[1-3]: {CPUs: 24, Sockets: 2, CoresPerSocket: 6, ThreadsPerCore: 2, Gres: gpu:8}
partitions:
  batch: {Nodes: 'g[1-3]', Default: 'YES'}
jobs:
  - {id: 1, at: 0m, user: dave, runtime: 1m, sbatch: -n 2 --gpus-per-task=1 --exclusive --threads-per-core=1 -t 1}
  - {id: 2, at: 2m, user: dave, runtime: 1m, sbatch: -n 4 --gpus-per-task=1 --exclusive --threads-per-core=1 -t 1}
  - id: 3
    at: 2m
    user: dave
    runtime: 1m
    sbatch: -n 4 --gpus-per-task=1 --exclusive --threads-per-core=1 --ntasks-per-core=1 -t 1
