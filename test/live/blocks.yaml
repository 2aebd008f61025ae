# topology/block, with one running and one pending heterogeneous job, and a job that no block has room for.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 500}
nodes:
  n[1-8]: {CPUs: 8, RealMemory: 64000, Gres: "gpu:4"}
blocks:
  b1: {Nodes: "n[1-4]"}
  b2: {Nodes: "n[5-8]"}
partitions:
  gpu: {Nodes: "n[1-8]", Default: YES}
jobs:
  - {at: 0, user: bob, runtime: 1h, sbatch: "-t 60 -w n1 --gres=gpu:4 : -w n5 --gres=gpu:4"}
  - {at: 1m, user: alice, runtime: 1h, sbatch: "-t 60 -N 4 --gres=gpu:4"}
  - {at: 1m, user: alice, runtime: 1h, sbatch: "-t 600 -n 1 : -N 7 --segment=1 --gres=gpu:4"}
