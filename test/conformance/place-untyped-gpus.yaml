# GPUs with neither a type nor cores are only counted: their links are ignored, and a total fills the first nodes.
extends: clusters/small.yaml
nodes:
  n[1-4]: {CPUs: 16, Sockets: 2, CoresPerSocket: 8, RealMemory: 64000, Gres: "gpu:4", GpuLinks: ["-1,2,0,0", "2,-1,0,0", "0,0,-1,2", "0,0,2,-1"]}
jobs:
  - {at: 0m, user: alice, runtime: 1m, sbatch: "--gres=gpu:2 -t 2"}
  - {at: 0m, user: alice, runtime: 1m, sbatch: "--gres=gpu:3 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-w n1 -c 8 --gres=gpu:1 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-N 2 --gpus=4 -n 3 -c 8 -w n[1-2] -t 2"}
  - {at: 4m, user: alice, runtime: 1m, sbatch: "-N 2 --gpus-per-task=2 -t 2"}
