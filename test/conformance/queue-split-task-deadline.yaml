# A task that has been split off to accrue age misses its deadline at the sweep, although no scheduler reaches it.
extends: clusters/small.yaml
config: {SchedulerType: sched/builtin}
qos:
  normal: {MaxJobsAccruePerUser: 1}
jobs:
  - {at: 0, user: alice, runtime: 6m, sbatch: "-N 4 --exclusive -t 7"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 2"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-t 2 --deadline=2024-04-01T00:05:00 -a 1-3"}
