# On 24.11 a reservation takes the nodes that are idle now, and then those that will be soonest.
extends: clusters/small.yaml
jobs:
  - {at: 0, user: alice, runtime: 3m, sbatch: "-c 16 -t 5"}
  - {at: 0, user: alice, runtime: 3m, sbatch: "-c 16 -t 7"}
  - {at: 0, user: alice, runtime: 3m, sbatch: "-c 4 -t 3"}
  - {at: 2m, user: bob, runtime: 1m, sbatch: "-N 2 --reservation=r -t 2"}
events:
  - {at: 1m, command: "scontrol create reservation ReservationName=r StartTime=now+8minutes Duration=5 Users=bob NodeCnt=2"}
