# A new NodeCnt keeps the nodes that a reservation has, or gives up its idle ones first.
extends: clusters/small.yaml
jobs:
  - {at: 0, user: alice, runtime: 2m, sbatch: "-N 2 -t 5"}
  - {at: 4m, user: bob, runtime: 1m, sbatch: "-N 3 --reservation=r -t 5"}
  - {at: 4m, user: bob, runtime: 5m, sbatch: "-w n3 --reservation=r -t 5"}
  - {at: 7m, user: alice, runtime: 1m, sbatch: "-N 2 -t 5"}
events:
  - {at: 1m, command: scontrol create reservation ReservationName=r StartTime=now Duration=15 Users=bob NodeCnt=2}
  - {at: 3m, command: scontrol update ReservationName=r NodeCnt=3}
  - {at: 6m, command: scontrol update ReservationName=r NodeCnt=2}
