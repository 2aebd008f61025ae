# Which reservations can be made and changed, the nodes that Slurm picks for one, and FLEX jobs' liking for theirs.
extends: clusters/small.yaml
config: {SchedulerParameters: bf_interval=30}
partitions:
  half: {Nodes: "n[1-2]"}
jobs:
  - {at: 0, user: alice, runtime: 3m, sbatch: "-t 4"}
  - {at: 2m, user: bob, runtime: 1m, sbatch: "--reservation=class -t 2"}
  - {at: 2m, user: carol, runtime: 1m, sbatch: "--reservation=flex -t 2"}
  - {at: 2m, user: carol, runtime: 1m, sbatch: "--reservation=flex -N 2 -t 2"}
  - {at: 2m, user: bob, runtime: 1m, sbatch: "--reservation=class --mem=70G -t 2"}
  - {at: 6m, user: bob, runtime: 9m, sbatch: "--reservation=class -t 20"}
  - {at: 6m, user: bob, runtime: 1m, sbatch: "--reservation=class --begin=now+10minutes -t 2"}
  - {at: 13m, user: dave, runtime: 1m, sbatch: "-w n4 -t 30"}
events:
  - {at: 1m, command: "scontrol create reservation ReservationName=class StartTime=now+2minutes Duration=20 Users=bob NodeCnt=1"}
  - {at: 1m, command: "scontrol create reservation ReservationName=flex StartTime=now Duration=10 Users=carol Nodes=n4 Flags=FLEX"}
  - {at: 7m, command: "scontrol update ReservationName=class StartTime=now+10minutes"}
  - {at: 7m, command: "scontrol update ReservationName=class Users=alice"}
  - {at: 7m, command: "scontrol delete ReservationName=class"}
  - {at: 9m, command: "scontrol update ReservationName=class Duration=2"}
  - {at: 12m, command: "scontrol create reservation ReservationName=all StartTime=now+3minutes Duration=3 Users=root PartitionName=half Nodes=ALL"}
