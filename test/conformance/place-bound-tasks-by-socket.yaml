# Under enforce-binding, a socket can get more tasks than it has free GPUs. 24.11 runs the job a GPU short; 26.05 waits.
extends: clusters/small.yaml
nodes:
  n[1-4]: {GpuCores: [0-7, 0-7, 8-15, 8-15]}
jobs:
  - {at: 0, user: alice, runtime: 2m, sbatch: "-w n1 --gres=gpu:1 -t 5"}
  - {at: 0, user: alice, runtime: 4m, sbatch: "-w n1 --gres=gpu:1 -t 5"}
  - {at: 3m, user: bob, runtime: 1m, sbatch: "-w n1 -N 1 -n 3 --gpus-per-task=1 --gres-flags=enforce-binding -t 5"}
