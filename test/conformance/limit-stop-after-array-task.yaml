# As a task starts, the rest of its array loses the limit that was its Reason. The main scheduler then tries it in full,
# and under assoc_limit_stop that failure closes the partition: job 2 waits for a pass in which no task starts.
extends: clusters/small.yaml
config: {SchedulerType: sched/builtin, SchedulerParameters: assoc_limit_stop}
qos:
  normal: {MaxJobsPerUser: 1}
jobs:
  - {at: 0, user: alice, runtime: 2m, sbatch: "-a 1-4 -t 5"}
  - {at: 2m, user: bob, runtime: 1m, sbatch: "-t 5"}
