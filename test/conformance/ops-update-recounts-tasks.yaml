# On Slurm 24.11 any update, even a release, leaves a job with --ntasks-per-gpu the tasks of one GPU on each node. Job 4
# can then never run, and the running job 5 cannot be updated.
extends: clusters/small.yaml
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "--gpus=4 --ntasks-per-gpu=1 -t 5 -H"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "--gpus=3 --ntasks-per-gpu=2 -t 5 -H"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "--gpus=8 --ntasks-per-gpu=2 -t 5 -H"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "--gpus=8 --ntasks-per-gpu=1 -t 5 -H"}
  - {at: 0, user: bob, runtime: 3m, sbatch: "--gpus=2 --ntasks-per-gpu=2 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "--gpus=12 --ntasks-per-gpu=2 -t 5 -H"}
events:
  - {at: 1m, command: "scontrol release 1"}
  - {at: 1m, command: "scontrol update JobId=5 TimeLimit=2"}
  - {at: 3m, command: "scontrol release 2"}
  - {at: 5m, command: "scontrol release 3"}
  - {at: 7m, command: "scontrol release 4"}
  - {at: 9m, command: "scontrol release 6"}
