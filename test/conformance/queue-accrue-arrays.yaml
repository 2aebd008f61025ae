# An array that gives up a task goes to the end of Slurm's job list, so arrays take turns at a slot to accrue age.
extends: clusters/small.yaml
config: {PriorityWeightAge: 10000, PriorityMaxAge: 60, PriorityCalcPeriod: 1}
qos:
  normal: {MaxJobsAccruePerUser: 1}
jobs:
  - {at: 0, user: dave, runtime: 3m, sbatch: "-N 4 --exclusive -t 5"}
  - {at: 1m, user: alice, runtime: 3m, sbatch: "-N 4 --exclusive -t 5 -a 1-4"}
  - {at: 1m, user: alice, runtime: 3m, sbatch: "-N 4 --exclusive -t 5 -a 1-4"}
