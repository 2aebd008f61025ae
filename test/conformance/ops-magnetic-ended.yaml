# A MAGNETIC reservation that a running job keeps past its end still draws jobs, and Slurm 24.11 holds them.
extends: clusters/small.yaml
config: {ResvOverRun: 5}
jobs:
  - {at: 0, user: carol, runtime: 9m, sbatch: "-N 3 --exclusive -t 10"}
  - {at: 1m, user: alice, runtime: 5m, sbatch: "--exclusive -t 6 --reservation=class"}
  - {at: 4m, user: bob, runtime: 1m, sbatch: "--exclusive -t 2"}
  - {at: 4m, user: dave, runtime: 1m, sbatch: "--exclusive -t 2"}
events:
  - {at: 0, command: "scontrol create reservation ReservationName=class StartTime=now Duration=3 Accounts=physics Nodes=n4 Flags=MAGNETIC"}
