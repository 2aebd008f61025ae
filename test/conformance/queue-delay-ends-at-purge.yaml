# The delay of `after:1+15` ends early: once Slurm has purged job 1, the dependency counts as met.
extends: clusters/small.yaml
jobs:
  - {id: 1, at: 0, user: alice, runtime: 2m, sbatch: "-t 5"}
  - {id: 2, at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -d after:1+15"}
  - {id: 3, at: 4m, user: bob, runtime: 1m, sbatch: "-t 5 -d after:1+15"}
  - {id: 4, at: 4m, user: bob, runtime: 1m, sbatch: "-t 5 -d after:1+5"}
