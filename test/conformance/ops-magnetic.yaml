# A MAGNETIC reservation draws jobs that fit in it; Slurm 26.05 draws only those that would also end within it.
extends: clusters/small.yaml
config: {SchedulerParameters: bf_interval=30}
jobs:
  - {at: 0, user: carol, runtime: 9m, sbatch: "-N 2 --exclusive -t 10"}
  - {at: 1m, user: alice, runtime: 2m, sbatch: "--exclusive -t 3"}
  - {at: 1m, user: alice, runtime: 2m, sbatch: "--exclusive -t 30"}
  - {at: 1m, user: bob, runtime: 2m, sbatch: "-N 3 -t 3"}
  - {at: 1m, user: bob, runtime: 2m, sbatch: "-N 2 --exclusive -t 3"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-t 2"}
  - {at: 1m, user: dave, runtime: 1m, sbatch: "-t 1"}
events:
  - {at: 0, command: "scontrol create reservation ReservationName=class StartTime=now+3minutes Duration=10 Accounts=physics Nodes=n[3-4] Flags=MAGNETIC"}
  - {at: 2m, command: "scontrol update NodeName=n[1-2] State=DRAIN Reason=repair"}
