# A term that has failed stays failed after Slurm has forgotten its job, and a failed scancel wakes backfill.
extends: clusters/small.yaml
config: {PriorityType: priority/basic, SchedulerParameters: bf_interval=30}
jobs:
  - {at: 0, user: alice, runtime: 1m, exit_code: 1, sbatch: "-t 5"}
  - {at: 0, user: alice, runtime: 10m, exit_code: 1, sbatch: "-t 15"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -d afterok:1?afterok:2"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -d afterok:1"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-t 5 --begin=now+500"}
events:
  - {at: 500s, command: "scancel 1"}
  - {at: 11m, user: alice, command: "scontrol update JobId=4 TimeLimit=4"}
