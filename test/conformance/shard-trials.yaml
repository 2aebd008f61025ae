# Backfill plans job 3 on g1. Up to 24.11 its trial ignores the shard of job 1, and plans it at once. Job 4
# would overlap that plan, and waits. Later releases plan for the end of job 1, and job 4 starts.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100}
nodes:
  g1: {CPUs: 4, RealMemory: 64000, Gres: "gpu:1,shard:4"}
partitions:
  gpu: {Nodes: g1, Default: YES}
jobs:
  - {at: 0, user: ana, runtime: 8m, sbatch: "--gres=shard:1 -t 20"}
  - {at: 0, user: ana, runtime: 3m, sbatch: "-t 4"}
  - {at: 0, user: ben, runtime: 1m, sbatch: "--gres=gpu:1 -t 5"}
  - {at: 1m, user: cho, runtime: 1m, sbatch: "-t 10"}
