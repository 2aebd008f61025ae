# Task 1 has been split off to accrue age, and backfill starts it, which fills the throttle. Backfill then passes over
# the array's own record without a word, so task 2 shows JobArrayTaskLimit only from the next pass.
extends: clusters/small.yaml
config: {PriorityWeightAge: 1000}
qos:
  normal: {MaxJobsAccruePerUser: 4}
jobs:
  - {at: 0, user: alice, runtime: 10m, sbatch: "-N 3 --exclusive -t 10"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-N 4 --exclusive -t 1"}
  - {at: 1m, user: carol, runtime: 2m, sbatch: "-t 2 -a 1,2%1"}
