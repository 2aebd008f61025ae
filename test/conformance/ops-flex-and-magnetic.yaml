# A FLEX reservation's nodes come first for its jobs. A MAGNETIC one that is yet to begin leaves its Reason on others.
extends: clusters/small.yaml
jobs:
  - {at: 1m, user: alice, runtime: 4m, sbatch: "--reservation=flex -c 16 -t 5"}
  - {at: 1m, user: carol, runtime: 1m, sbatch: "-N 4 -c 16 -t 60"}
  - {at: 2m, user: bob, runtime: 1m, sbatch: "--reservation=flex -N 4 -c 16 -t 60"}
events:
  - {at: 0, command: "scontrol create reservation ReservationName=flex StartTime=2024-04-01T00:01:00 Duration=3 Accounts=physics Nodes=n3 Flags=FLEX"}
  - {at: 0, command: "scontrol create reservation ReservationName=pull StartTime=2024-04-01T00:07:00 Duration=2 Accounts=biology Nodes=n4 Flags=MAGNETIC"}
