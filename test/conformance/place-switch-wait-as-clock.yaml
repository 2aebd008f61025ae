# Slurm reads max_switch_wait=12:00:00 as 12 seconds.
start: 2024-04-01T00:00
config: {SchedulerParameters: "max_switch_wait=12:00:00"}
nodes:
  g1: {CPUs: 8, RealMemory: 64000, Gres: "gpu:1"}
partitions:
  main: {Nodes: g1, Default: YES}
jobs:
  - {at: 0, user: ana, runtime: 10m, sbatch: "--gres=gpu:1 -t 20"}
