# Backfill starts job 3 on its soft limit and then lengthens it. Its running minutes stop counting down at that limit,
# and those up to the last tick are never given back, so job 4 waits for ever.
extends: clusters/small.yaml
config: {SchedulerParameters: "bf_interval=60,time_min_as_soft_limit", PriorityCalcPeriod: 1}
users:
  bob: {Account: physics, GrpTRESRunMins: cpu=20}
jobs:
  - {at: 0, user: alice, runtime: 3m, sbatch: "-N 3 --exclusive -t 4"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-N 4 --exclusive -t 2"}
  - {at: 0, user: bob, runtime: 7m, sbatch: "-t 15 --time-min=2"}
  - {at: 9m, user: bob, runtime: 1m, sbatch: "-t 16"}
  - {at: 9m, user: bob, runtime: 1m, sbatch: "-t 15"}
