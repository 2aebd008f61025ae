# Once nodes have been chosen for a job, the main scheduler passes over a partition in which its reservation has fewer.
# Job 2 waits on Resources, where job 3, which has never had nodes chosen, shows BadConstraints.
extends: clusters/small.yaml
partitions:
  gpu: {Nodes: "n[1-2]", Default: YES}
  other: {Nodes: "n[3-4]"}
jobs:
  - {at: 0, user: alice, runtime: 4m, sbatch: "--exclusive -t 5 --reservation=class"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p gpu,other --exclusive -t 2 --reservation=class"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-p other -t 2 --reservation=class"}
events:
  - {at: 0, command: "scontrol create reservation ReservationName=class StartTime=now+1minutes Duration=10 Accounts=physics Nodes=n1"}
