# Once job 1 is overdue, backfill's trial finds job 2 able to start now. The start finds no nodes, and passes the limit
# on those of the trial, one of which counts already. That uses them up: the plan that follows is refused.
extends: clusters/small.yaml
config: {OverTimeLimit: 10}
qos:
  normal: {GrpTRES: node=4}
jobs:
  - {at: 0, user: alice, runtime: 6m, sbatch: "--gres=gpu:4 -t 2"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-N 4 --gres=gpu:1 -t 10"}
  - {at: 4m, user: carol, runtime: 1m, sbatch: "-w n1 -t 1"}
