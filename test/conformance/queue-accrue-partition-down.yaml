# A job whose dependency ends while its partition is down takes a slot to accrue age only after those behind it.
extends: clusters/small.yaml
config: {PriorityWeightAge: 1000, PriorityMaxAge: 20, PriorityCalcPeriod: 1}
qos:
  normal: {MaxJobsAccruePerUser: 1}
jobs:
  - {at: 0, user: bob, runtime: 3m, sbatch: "-t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-N 4 -c 16 -t 5 -d afterany:1"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-N 4 -c 16 -t 5"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-N 4 -c 16 -t 5"}
events:
  - {at: 1m, command: "scontrol update PartitionName=gpu State=DOWN"}
  - {at: 3m, command: "scancel 3"}
  - {at: 6m, command: "scontrol update PartitionName=gpu State=UP"}
