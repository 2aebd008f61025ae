# A job that has ended can be requeued until Slurm forgets it. A time limit that the partition gave is given afresh.
extends: clusters/small.yaml
partitions:
  short: {Nodes: "n[1-4]", MaxTime: 2}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-t 5 -a 1-3"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-t 5 --begin=now+1hour"}
  - {at: 0, user: carol, runtime: 4m, sbatch: "-p short"}
  - {at: 0, user: carol, runtime: 1m, sbatch: "-t 5 --no-requeue"}
  - {at: 3m, user: alice, runtime: 1m, sbatch: "-t 5 -d afterok:1"}
events:
  - {at: 1m, command: "scancel 4"}
  - {at: 1m, command: "scontrol requeue 5"}
  - {at: 2m, command: "scontrol update PartitionName=short MaxTime=10"}
  - {at: 2m, user: alice, command: "scontrol requeue 1"}
  - {at: 2m, command: "scontrol requeuehold 3_2"}
  - {at: 2m, command: "scontrol requeue 4"}
  - {at: 2m, command: "scontrol requeue 6"}
  - {at: 5m, user: bob, command: "scontrol release 3_2"}
  - {at: 8m, command: "scontrol requeue 2"}
