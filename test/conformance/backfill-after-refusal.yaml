# A job that is refused for its dependency leaves no record, so no purge wakes backfill five minutes later.
extends: clusters/small.yaml
config: {SchedulerParameters: bf_interval=120}
jobs:
  - {at: 4m, user: alice, runtime: 1m, sbatch: "-d afterok:99 -t 5"}
  - {at: 10m, user: alice, runtime: 2m, sbatch: "-N 3 --exclusive -t 10"}
  - {at: 10m, user: bob, runtime: 1m, sbatch: "-N 4 --exclusive -t 10"}
  - {at: 10m, user: carol, runtime: 1m, sbatch: "-t 5"}
