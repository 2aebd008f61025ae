# A job that may preempt another is queued before it, even if the other has a reservation.
extends: clusters/small.yaml
config: {PreemptType: preempt/partition_prio, PreemptMode: CANCEL}
partitions:
  urgent: {Nodes: "n[1-4]", PriorityTier: 2}
jobs:
  - {at: 0, user: carol, runtime: 4m, sbatch: "-p urgent -N 3 -c 16 -t 10"}
  - {at: 1m, user: dave, runtime: 1m, sbatch: "-p urgent -c 16 -t 10"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "--reservation=class -t 2"}
events:
  - {at: 0, command: "scontrol create reservation ReservationName=class StartTime=2024-04-01T00:01:00 Duration=9 Accounts=physics Nodes=n4"}
