# Incident: gxa1 loses two GPUs, so jobs of eight queue for gxa2.
#
# As announced on 31 October 2023; the hour and the jobs are ours. Before the failure two 8-GPU jobs run side by side.
# After it they take turns on gxa2, while a 6-GPU job still starts at once on gxa1.
extends: cfca
start: 2023-10-31T00:00
events:
  - {at: 2h, set: {nodes: {gxa1: {Gres: "gpu:a100_sxm:6"}}}}
jobs:
  - {at: 0, user: alice, runtime: 1h, sbatch: "-p dgx-full --gres=gpu:8 -t 2:00:00"}
  - {at: 0, user: bob, runtime: 1h, sbatch: "-p dgx-full --gres=gpu:8 -t 2:00:00"}
  - {at: 3h, user: alice, runtime: 1h, sbatch: "-p dgx-full --gres=gpu:8 -t 2:00:00"}
  - {at: 3h, user: bob, runtime: 1h, sbatch: "-p dgx-full --gres=gpu:8 -t 2:00:00"}
  - {at: 3h10m, user: carol, runtime: 1h, sbatch: "-p dgx-full --gres=gpu:6 -t 2:00:00"}
