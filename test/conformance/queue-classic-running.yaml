# A classic factor is made from the usage so far when the tick first prices a job of that user. It prices no job whose
# priority root has set, and under CALCULATE_RUNNING it prices those that run. So alice's own job counts against her.
extends: clusters/small.yaml
config: {PriorityFlags: "NO_FAIR_TREE,CALCULATE_RUNNING", PriorityWeightFairshare: 10000, PriorityCalcPeriod: 5}
jobs:
  - {at: 0, user: bob, runtime: 1m, sbatch: "--gres=gpu:1 -t 10"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-N 4 --gres=gpu:4 -t 10 --begin=now+20minutes"}
  - {at: 1m, user: alice, runtime: 5m, sbatch: "-N 4 --gres=gpu:4 -t 10"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-N 4 --gres=gpu:4 -t 10"}
  - {at: 2m, user: bob, runtime: 1m, sbatch: "-N 4 --gres=gpu:4 -t 10"}
events:
  - {at: 1m, command: "scontrol update JobId=2 Priority=1"}
