# At 4m backfill starts task 3_4, which fills both the throttle and MaxJobsPerUser. The requeued task 3_1 is then stopped
# by the limit, and still takes the Reason of its array's last failure, JobArrayTaskLimit.
start: 2024-01-01T00:00
config: {DefMemPerCPU: 100, PriorityWeightAge: 100000, PriorityMaxAge: 60, PriorityCalcPeriod: 1, SchedulerParameters: bf_interval=60}
nodes:
  n1: {CPUs: 4, RealMemory: 8000}
partitions:
  main: {Nodes: n1, Default: YES}
qos:
  normal: {MaxJobsPerUser: 2}
jobs:
  - {at: 0, user: bob, runtime: 60m, sbatch: "-t 60"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-n 4 -t 5"}
  - {at: 0, user: alice, runtime: 4m, sbatch: "-t 5 -a 1-6%2"}
events:
  - {at: 1m, command: scontrol requeue 3_1}
