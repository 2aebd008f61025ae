# With linked GPUs, --gpus keeps pairs together. A job that needs more nodes than GPUs gets some on each.
extends: clusters/small.yaml
nodes:
  n[1-4]: {CPUs: 16, Sockets: 2, CoresPerSocket: 8, RealMemory: 64000, Gres: "gpu:a100:4", GpuLinks: ["-1,2,0,0", "2,-1,0,0", "0,0,-1,2", "0,0,2,-1"]}
partitions:
  defaults: {Nodes: "n[1-4]", DefCpuPerGPU: 2}
jobs:
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-w n1 --gres=gpu:1 -t 2"}
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-w n1 --gpus=2 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-n 12 -c 4 --gpus=1 -t 2"}
  - {at: 4m, user: alice, runtime: 1m, sbatch: "-n 20 --gpus=2 --cpus-per-gpu=4 -t 2"}
  - {at: 6m, user: alice, runtime: 1m, sbatch: "-p defaults -N 2 --gpus-per-task=a100:2 --cpus-per-gpu=1 -t 2"}
  - {at: 8m, user: alice, runtime: 1m, sbatch: "-n 3 -c 2 --gpus=4 --ntasks-per-gpu=1 -t 2"}
  - {at: 10m, user: alice, runtime: 1m, sbatch: "-n 1 --gpus=4 --gpus-per-node=2 -t 2"}
  - {at: 12m, user: alice, runtime: 1m, sbatch: "-n 2 --ntasks-per-node=3 -c 2 -t 2"}
  - {at: 14m, user: alice, runtime: 1m, sbatch: "-n 1 -w n[1-2] --gres=gpu:v100:1 -t 2"}
