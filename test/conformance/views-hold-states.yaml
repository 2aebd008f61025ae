# squeue and scontrol have states of their own for a job that is held at MaxBatchRequeue or by a deleted reservation.
#> 5m squeue
#> 5m squeue -t PD -o "%i %T %t"
#> 5m squeue -t RH,RD -o "%i %T %t %r"
#> 5m squeue -t all -S t -o "%i %T"
#> 5m scontrol show job 1
#> 5m sacct -X -o JobID,State
start: 2024-01-01T00:00
config: {PreemptType: preempt/partition_prio, PreemptMode: REQUEUE, MaxBatchRequeue: 1, SchedulerParameters: bf_interval=60}
nodes:
  n[1-2]: {CPUs: 4, RealMemory: 8000}
partitions:
  low: {Nodes: n1, Default: YES, GraceTime: 300}
  high: {Nodes: n1, PriorityTier: 2}
  other: {Nodes: n2}
jobs:
  - {at: 0, user: alice, runtime: 2m, sbatch: "-n 4 -t 30"}
  - {at: 1m, user: bob, runtime: 10m, sbatch: "-p high -n 4 -t 15"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-p other --reservation=r -t 1 -b now+600"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-H -t 5"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-p other --reservation=r -t 1 -b now+600 -a 1-3"}
events:
  - {at: 0, command: scontrol create reservation ReservationName=r StartTime=now Duration=2 Users=bob Nodes=n2}
