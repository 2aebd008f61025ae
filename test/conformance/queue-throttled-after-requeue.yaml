# A requeued task whose delay ends while its array is throttled gains no age until the throttle lifts.
extends: clusters/small.yaml
config: {PriorityWeightAge: 1000, PriorityMaxAge: 20, PriorityCalcPeriod: 1}
jobs:
  - {at: 0, user: alice, runtime: 6m, sbatch: "-c 16 -t 10 -a 1-2%1"}
  - {at: 2m, user: bob, runtime: 3m, sbatch: "-N 3 -c 16 -t 10 --begin=now+4minutes"}
  - {at: 6m, user: carol, runtime: 4m, sbatch: "-N 4 -c 16 -t 10"}
events:
  - {at: 1m, command: "scontrol requeue 1_1"}
