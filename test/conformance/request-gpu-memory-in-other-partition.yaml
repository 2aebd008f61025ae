# A trial in gpu, which has DefMemPerGPU, erases the default memory of jobs 2, 3 and 6. In spare each takes all of a node's.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100, SchedulerParameters: bf_interval=60}
nodes:
  g[1-2]: {CPUs: 4, RealMemory: 8000, Gres: "gpu:a100:2"}
partitions:
  gpu: {Nodes: g1, Default: YES, DefMemPerGPU: 1000, PriorityTier: 2}
  spare: {Nodes: g2}
jobs:
  - {at: 0, user: ana, runtime: 5m, sbatch: "--gres=gpu:2 -t 10"}
  - {at: 1m, user: ben, runtime: 2m, sbatch: "-p gpu,spare --gres=gpu:1 -t 10"}
  - {at: 1m, user: ben, runtime: 2m, sbatch: "-p gpu,spare --gres=gpu:1 -t 10"}
  - {at: 1m, user: chen, runtime: 2m, sbatch: "-p gpu,spare --gres=gpu:1 --mem=500 -t 10"}
  - {at: 7m, user: ana, runtime: 5m, sbatch: "--gres=gpu:2 -t 10"}
  - {at: 7m, user: chen, runtime: 1m, sbatch: "--gres=gpu:1 -t 10"}
events:
  - {at: 8m, command: scontrol update JobId=6 Partition=spare}
