# A half-hour build queues for a GPU node like any other job.
#
# The guide has NVIDIA code compiled inside a job, on the kind of node that it will run on. Four users hold all 16
# H200s, so erin's build for them waits two hours, while her build for the A100s starts at once.
extends: austral
jobs:
  - {at: 0, user: alice, runtime: 2h, sbatch: "-p gpu_h200 --gres=gpu:4 -t 4:00:00"}
  - {at: 0, user: bob, runtime: 3h, sbatch: "-p gpu_h200 --gres=gpu:4 -t 4:00:00"}
  - {at: 0, user: carol, runtime: 3h, sbatch: "-p gpu_h200 --gres=gpu:4 -t 4:00:00"}
  - {at: 0, user: dave, runtime: 3h, sbatch: "-p gpu_h200 --gres=gpu:4 -t 4:00:00"}
  # Assumed: a build takes one GPU for half an hour.
  - {at: 5m, user: erin, runtime: 30m, sbatch: "-J build -p gpu_h200 --gres=gpu:1 -t 0:40:00"}
  - {at: 5m, user: erin, runtime: 30m, sbatch: "-J build -p gpu_all --gres=gpu:1 -t 0:40:00"}
