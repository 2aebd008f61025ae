# A user's GPU cap doubles on Friday at five, and halves on Sunday at eight.
#
# On Friday afternoon two of alice's three whole-node jobs start, and the third at 17:00. On Sunday evening bob starts
# 24 GPUs just in time. They run on past 20:00, but he starts nothing more until he is back under 16.
# The clocks go forward that Sunday, and the timer keeps local time.
extends: austral
start: 2025-03-28T15:00
jobs:
  - {at: 0, user: alice, runtime: 4h, sbatch: "-p gpu --gres=gpu:8 -t 5:00:00"}
  - {at: 0, user: alice, runtime: 4h, sbatch: "-p hpda --gres=gpu:8 -t 5:00:00"}
  - {at: 0, user: alice, runtime: 1h, sbatch: "-p gpu_all --gres=gpu:8 -t 5:00:00"}

  - {at: 2025-03-30T19:30, user: bob, runtime: 2h, sbatch: "-p gpu -N 2 --gres=gpu:8 -t 5:00:00"}
  - {at: 2025-03-30T19:30, user: bob, runtime: 3h, sbatch: "-p hpda --gres=gpu:8 -t 5:00:00"}
  - {at: 2025-03-30T20:10, user: bob, runtime: 1h, sbatch: "-p gpu_all --gres=gpu:1 -t 5:00:00"}
