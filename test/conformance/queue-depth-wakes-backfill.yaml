# Writing `Priority` to a job beyond partition_job_depth counts as a change, and so gives backfill one more cycle. That
# shows in job 3, whose limit each cycle clears, since its start lies beyond the window.
extends: clusters/small.yaml
config: {SchedulerParameters: "bf_interval=60,bf_window=2,partition_job_depth=1", PriorityType: priority/basic}
qos:
  normal: {MaxJobsPerUser: 1, MaxTRESPerJob: gres/gpu=2}
jobs:
  - {at: 0, user: alice, runtime: 20m, sbatch: "-N 4 --ntasks-per-node=15 -t 30"}
  - {at: 0, user: bob, runtime: 4m, sbatch: "-t 5"}
  - {at: 1m, user: carol, runtime: 1m, sbatch: "-n 16 --gres=gpu:4 -t 5"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-n 16 -t 5"}
