# A job stays within the smallest block that holds it, and takes the block with the fewest free nodes. Segments of a
# job may be in different blocks.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 500}
nodes:
  n[01-16]: {CPUs: 8, RealMemory: 64000, Gres: "gpu:4"}
blocks:
  b1: {Nodes: "n[01-04]"}
  b2: {Nodes: "n[05-08]"}
  b3: {Nodes: "n[09-12]"}
  b4: {Nodes: "n[13-16]"}
block_sizes: 4,16
partitions:
  gpu: {Nodes: "n[01-16]", Default: YES}
jobs:
  - {at: 0, user: ana, runtime: 4m, sbatch: "-w n01 --gres=gpu:4 -t 5"}
  - {at: 0, user: ana, runtime: 4m, sbatch: "-w n05 --gres=gpu:4 -t 5"}
  - {at: 0, user: ana, runtime: 4m, sbatch: "-w n09 --gres=gpu:4 -t 5"}
  - {at: 0, user: ana, runtime: 4m, sbatch: "-w n[13-14] --gres=gpu:4 -t 5"}
  # 11 nodes are idle, but no block has 4, and no two blocks have 7.
  - {at: 1m, user: ben, runtime: 1m, sbatch: "-N 4 --gres=gpu:4 -t 2"}
  - {at: 1m, user: ben, runtime: 1m, sbatch: "-N 7 --gres=gpu:4 -t 2"}
  - {at: 1m, user: ben, runtime: 1m, sbatch: "-N 6 --segment=3 --gres=gpu:4 -t 2"}
  - {at: 1m, user: ben, runtime: 1m, sbatch: "-N 2 --gres=gpu:4 -t 2"}
  - {at: 2m, user: ben, runtime: 1m, sbatch: "-N 8 --segment=2 --gres=gpu:4 -t 2"}
  # Requests that some releases reject.
  - {at: 6m, user: cai, runtime: 1m, sbatch: "-N 4 --segment=3 -t 2"}
  - {at: 6m, user: cai, runtime: 1m, sbatch: "-N 2 --segment=4 -t 2"}
  - {at: 6m, user: cai, runtime: 1m, sbatch: "-N 16 --segment=8 -t 2"}
  - {at: 6m, user: cai, runtime: 1m, sbatch: "-N 4 --segment=2 -w n[01-02,05-06] -t 2"}
  - {at: 6m, user: cai, runtime: 1m, sbatch: "-N 4 --segment=2 -w n01 -t 2"}
  - {at: 6m, user: cai, runtime: 1m, sbatch: "-w n[04-05] -t 2"}
  - {at: 6m, user: cai, runtime: 1m, sbatch: "-n 40 -t 2"}
  - {at: 6m, user: cai, runtime: 1m, sbatch: "-N 4 --segment=2 --gpus=16 -t 2"}
  - {at: 6m, user: cai, runtime: 1m, sbatch: "-N 4 --segment=2 --gpus=7 -t 2"}
  - {at: 7m, user: cai, runtime: 1m, sbatch: "-N 4 --segment=2 --spread-segments --exclusive -t 2"}
  - {at: 7m, user: cai, runtime: 1m, sbatch: "-N 4 --segment=1 --consolidate-segments --exclusive -t 2"}
