# Backfill keeps a job off the nodes of --exclusive=user until their last job is due to end.
extends: clusters/small.yaml
jobs:
  - {at: 0m, user: bob, runtime: 1m, sbatch: "-N 3 --exclusive=user -t 2"}
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-w n4 -c 4 -t 2"}
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-N 2 -c 8 -t 2"}
  - {at: 0m, user: bob, runtime: 1m, sbatch: "-n 1 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-N 3 -n 6 -t 2"}
  - {at: 2m, user: bob, runtime: 1m, sbatch: "-N 2 --exclusive=user -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-N 1-3 -c 5 -t 2"}
