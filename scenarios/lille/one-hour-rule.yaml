# Short CPU jobs borrow the GPU nodes, and a GPU job waits beside eight idle cards.
#
# alice has the CPU nodes for hours. bob's two short jobs take every core of the GPU nodes, as the rule allows, so
# carol's GPU job has no core to run on. The rule also bounds her wait: it ends with bob's jobs, within the hour.
# dave's CPU job is too long to borrow, and waits for alice.
extends: lille
jobs:
  - {at: 0, user: alice, runtime: 3h, sbatch: "-p long -N 8 -n 128 -t 4:00:00"}
  - {at: 5m, user: bob, runtime: 55m, sbatch: "-c 16 -t 1:00:00"}
  - {at: 5m, user: bob, runtime: 55m, sbatch: "-c 16 -t 1:00:00"}
  - {at: 10m, user: carol, runtime: 1h, sbatch: "-p gpu --gres=gpu:K80:1 -t 2:00:00"}
  - {at: 15m, user: dave, runtime: 90m, sbatch: "-p long -c 16 -t 2:00:00"}
