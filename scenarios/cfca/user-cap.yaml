# A user holds at most 16 GPUs over all partitions.
#
# With both DGX nodes, alice has her 16. Her one-GPU job waits for an hour in an empty partition, where bob's starts.
extends: cfca
jobs:
  - {at: 0, user: alice, runtime: 2h, sbatch: "-p dgx-full --gres=gpu:8 -t 3:00:00"}
  - {at: 0, user: alice, runtime: 1h, sbatch: "-p dgx-full --gres=gpu:8 -t 3:00:00"}
  - {at: 5m, user: alice, runtime: 1h, sbatch: "-p ga40-1gpu --gres=gpu:1 -t 3:00:00"}
  - {at: 5m, user: bob, runtime: 1h, sbatch: "-p ga40-1gpu --gres=gpu:1 -t 3:00:00"}
