# Backfill starts task 1, which fills the throttle, and gives task 2 the Reason. It passes over task 3, the array's own
# record, which takes that Reason from task 2 all the same.
extends: clusters/small.yaml
config: {PriorityWeightAge: 1000}
qos:
  normal: {MaxJobsAccruePerUser: 4}
jobs:
  - {at: 0, user: alice, runtime: 10m, sbatch: "-N 3 --exclusive -t 10"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-N 4 --exclusive -t 1"}
  - {at: 1m, user: carol, runtime: 2m, sbatch: "-t 2 -a 1-3%1"}
