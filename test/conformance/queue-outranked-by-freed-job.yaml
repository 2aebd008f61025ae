# A job whose dependency is met in the very second outranks one that is submitted then. The pass does not get as far as
# job 3, which keeps the Reason from its submission.
extends: clusters/small.yaml
config: {SchedulerType: sched/builtin, SchedulerParameters: "default_queue_depth=0,sched_interval=120"}
jobs:
  - {id: 1, at: 0, user: alice, runtime: 1m, sbatch: "-t 5"}
  - {id: 2, at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -d afterok:1"}
  - {id: 3, at: 1m, user: bob, runtime: 1m, sbatch: "-t 5"}
