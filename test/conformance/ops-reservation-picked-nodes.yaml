# Slurm replaces a node that it picked for a reservation when it goes down, unless the reservation is static.
extends: clusters/small.yaml
config: {SchedulerParameters: bf_interval=30}
jobs:
  - {at: 2m, user: alice, runtime: 1m, sbatch: "--reservation=moving -t 2"}
  - {at: 2m, user: bob, runtime: 1m, sbatch: "--reservation=fixed -t 2"}
events:
  - {at: 0, command: "scontrol create reservation ReservationName=moving StartTime=now Duration=10 Users=alice NodeCnt=1"}
  - {at: 0, command: "scontrol create reservation ReservationName=fixed StartTime=now Duration=10 Users=bob NodeCnt=1 Flags=STATIC_ALLOC"}
  - {at: 1m, command: "scontrol update NodeName=n[1-2] State=DOWN Reason=repair"}
