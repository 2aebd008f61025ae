# A job that backfill plans on a node which its user already holds adds nothing to the user's node count.
extends: clusters/small.yaml
qos:
  normal: {MaxTRESPerUser: node=1}
jobs:
  - {at: 0, user: alice, runtime: 5m, sbatch: "-c 16 -t 10"}
  - {at: 0, user: bob, runtime: 6m, sbatch: "-c 16 -t 60"}
  - {at: 0, user: carol, runtime: 6m, sbatch: "-c 16 -t 60"}
  - {at: 0, user: dave, runtime: 6m, sbatch: "-c 16 -t 60"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "-c 8 -t 10"}
