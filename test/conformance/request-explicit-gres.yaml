# With Flags=explicit, a whole-node job gets only the GRES that it requests, and a limit counts only those. mic is not explicit.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100, ExplicitGres: "gpu,scratch", SchedulerParameters: bf_interval=60}
nodes:
  g[1-2]: {CPUs: 8, Sockets: 2, CoresPerSocket: 4, RealMemory: 8000, Gres: "gpu:a100:4,scratch:10,mic:2", GpuCores: [0-3, 0-3, 4-7, 4-7]}
partitions:
  p: {Nodes: ALL, Default: YES}
  whole: {Nodes: ALL, OverSubscribe: EXCLUSIVE}
qos: {normal: {MaxTRESPerUser: gres/gpu=3}}
jobs:
  - {at: 0, user: ana, runtime: 2m, sbatch: "--exclusive -t 10"}
  - {at: 0, user: ana, runtime: 2m, sbatch: "--exclusive --gres=gpu:1,scratch:3 -t 10"}
  - {at: 0, user: ana, runtime: 1m, sbatch: "--exclusive --gres=gpu:2 -t 10"}
  - {at: 0, user: ben, runtime: 1m, sbatch: "-p whole --gres=gpu:a100:3 -t 10"}
  - {at: 0, user: ben, runtime: 1m, sbatch: "--exclusive --gres=gpu:4 -t 10"}
  - {at: 4m, user: chen, runtime: 1m, sbatch: "--exclusive -N 2 --gpus=3 -t 10"}
  - {at: 6m, user: chen, runtime: 1m, sbatch: "--exclusive -n 2 --gpus-per-task=1 --mem-per-gpu=1000 -t 10"}
