# Task 1 is split off to accrue age. 24.11 tries all of an array's tasks with --prefer before any without, so the rest
# of the array follows task 1's failure and is given its Reason. On 26.05 task 1's two tries come first and use up
# partition_job_depth, so the rest shows Priority.
extends: clusters/small.yaml
config: {PriorityWeightAge: 1000, SchedulerType: sched/builtin, SchedulerParameters: partition_job_depth=2}
nodes:
  n[1-4]: {Features: ib}
qos:
  normal: {MaxJobsAccruePerUser: 1, MaxTRESPerUser: cpu=1}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-n 2 --prefer=ib -t 1 -a 1-3"}
