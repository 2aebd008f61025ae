# A project's budget runs out, in the middle of a job.
#
# hpcteszt has 40 GPU-hours. Job 1 spends 16. Job 2 would need 32, and Slurm ends it after 90 minutes, when the other 24
# are gone. Job 3 then waits for the new year's budget. Another project is not affected.
# With --set config.AccountingStorageEnforce=safe, job 2 is not started at all, and job 3 runs on what is left.
extends: komondor
start: 2024-12-31T18:00
jobs:
  - {at: 0, user: alice, runtime: 1h, sbatch: "-p gpu -N 4 --gres=gpu:4 -t 1:10:00"}
  - {at: 90m, user: alice, runtime: 2h, sbatch: "-p gpu -N 4 --gres=gpu:4 -t 2:10:00"}
  - {at: 3h30m, user: alice, runtime: 30m, sbatch: "-p gpu --gres=gpu:1 -t 1:00:00"}
  - {at: 3h30m, user: bob, runtime: 30m, sbatch: "-p gpu --gres=gpu:1 -t 1:00:00"}
