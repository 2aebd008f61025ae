# Backfill clears a limit from each task that it meets, and then copies the first task's Reason to it. That write wakes
# the next cycle, so job 4, which backfill clears and bf_max_job_user keeps it from testing, goes on showing None.
extends: clusters/small.yaml
config: {SchedulerParameters: "bf_interval=60,bf_max_job_user=1"}
qos:
  normal: {MaxTRESPerUser: cpu=4, MaxJobsAccruePerUser: 2}
jobs:
  - {at: 0, user: alice, runtime: 9m, sbatch: "-n 4 -t 10"}
  - {at: 0, user: bob, runtime: 9m, sbatch: "-n 4 -t 10"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 2 -a 1-3"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 2"}
