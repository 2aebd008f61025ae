# Only backfill starts a heterogeneous job, when all its components fit on different nodes. The main scheduler blocks
# the partition of each component.
#> 2m squeue
#> 2m scontrol show job 2
#> 5m squeue -t all
#> 5m sacct -X -o JobID,State,NodeList
start: 2024-04-01T00:00
config: {DefMemPerCPU: 500}
nodes:
  c[1-2]: {CPUs: 8, RealMemory: 64000}
  g1: {CPUs: 8, RealMemory: 64000, Gres: "gpu:4"}
partitions:
  cpu: {Nodes: "c[1-2]", Default: YES}
  gpu: {Nodes: g1}
jobs:
  - {id: 1, at: 0, user: ana, runtime: 3m, sbatch: "-p gpu --gres=gpu:4 -t 8"}
  - {id: 2, at: 1m, user: ben, runtime: 2m, sbatch: "-p cpu -n 4 -t 5 : -p gpu --gres=gpu:4"}
  - {id: 4, at: 1m, user: cai, runtime: 1m, sbatch: "-N 2 -t 2"}
  - {id: 5, at: 1m, user: cai, runtime: 1m, sbatch: "-N 2 -t 20"}
  - {id: 6, at: 1m, user: ben, runtime: 1m, sbatch: "-d afterok:2 -t 2"}
  - {id: 7, at: 8m, user: ana, runtime: 1m, sbatch: "-n 1 -t 2 --mem=1G : -n 2"}
  # The partition has two nodes, so the third component never starts.
  - {id: 9, at: 10m, user: ana, runtime: 1m, sbatch: "-n 1 -t 2 : -n 1 : -n 1"}
  - {id: 12, at: 11m, user: ben, runtime: 1m, sbatch: "-n 1 -t 2"}
