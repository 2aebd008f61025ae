# Nothing happens at the start, so backfill is free to run as soon as the first jobs come.
extends: clusters/small.yaml
jobs:
  - {at: 90s, user: alice, runtime: 2m, sbatch: "-N 3 --exclusive -t 10"}
  - {at: 90s, user: bob, runtime: 1m, sbatch: "-N 4 --exclusive -t 10"}
  - {at: 90s, user: carol, runtime: 1m, sbatch: "-t 5"}
