# To `after`, an array that is cancelled before its tasks split stays pending until it is purged: job 3 waits five
# minutes. A plain job that is cancelled counts as started at once, which frees job 4.
extends: clusters/small.yaml
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 2 -a 1-3 -H"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 2 -H"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-t 2 -d after:1"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-t 2 -d after:2"}
events:
  - {at: 1m, command: scancel 1}
  - {at: 1m, command: scancel 2}
