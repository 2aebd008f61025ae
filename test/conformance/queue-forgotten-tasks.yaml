# Slurm forgets a task that is cancelled before it has been split off, and purges ended tasks one by one.
extends: clusters/small.yaml
config: {MinJobAge: 120}
jobs:
  - {at: 0, user: alice, runtime: 2m, sbatch: "-a 1-7%1 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-d afterok:1_4 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-a 3-5 -d aftercorr:1 -t 5"}
  - {at: 6m, user: alice, runtime: 1m, sbatch: "-d afterok:1_1 -t 5"}
  - {at: 6m, user: alice, runtime: 1m, sbatch: "-a 1-3 -d aftercorr:1 -t 5"}
  - {at: 6m, user: alice, runtime: 1m, sbatch: "-d afterok:1_4 -t 5"}
  - {at: 6m, user: alice, runtime: 1m, sbatch: "-d 1 -t 5"}
events:
  - {at: 1m, command: scancel 1_4}
