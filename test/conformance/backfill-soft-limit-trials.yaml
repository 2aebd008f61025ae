# Under time_min_as_soft_limit, 26.05 plans job 2 for the end of job 1's --time-min, so that job 3 would be in its way.
# Once job 1 is past that, it is expected to use half of what is left, and job 4 fits before then. 24.11 plans by the
# full limit, and backfills both at once.
extends: clusters/small.yaml
config: {SchedulerParameters: "bf_interval=60,time_min_as_soft_limit"}
jobs:
  - {at: 0, user: alice, runtime: 20m, sbatch: "-N 2 --exclusive -t 30 --time-min=4"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-N 4 --exclusive -t 5"}
  - {at: 1m, user: carol, runtime: 2m, sbatch: "--exclusive -t 20"}
  - {at: 1m, user: carol, runtime: 2m, sbatch: "--exclusive -t 8"}
