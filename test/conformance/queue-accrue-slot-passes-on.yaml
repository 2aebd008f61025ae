# Job 2 gives up the one slot for accruing age as it starts, and job 3, next in line, starts in the same pass. So the
# slot goes to job 4, which ages, and stays ahead of job 5 although that has the better QOS.
extends: clusters/small.yaml
config: {PriorityWeightAge: 10000, PriorityMaxAge: 10, PriorityWeightQOS: 100, PriorityCalcPeriod: 1}
qos:
  normal: {GrpJobsAccrue: 1}
  high: {Priority: 10}
users:
  bob: {Account: physics, QOS: high, DefaultQOS: high}
jobs:
  - {at: 0, user: alice, runtime: 2m, sbatch: "-N 4 --exclusive -t 3"}
  - {at: 0, user: alice, runtime: 5m, sbatch: "-N 2 --exclusive -t 6"}
  - {at: 0, user: alice, runtime: 5m, sbatch: "-N 2 --exclusive -t 6"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-N 4 --exclusive -t 2"}
  - {at: 5m, user: bob, runtime: 1m, sbatch: "-N 4 --exclusive -t 2"}
