# Backfill takes overdue job 1 for gone, and tries to start job 2 on its --time-min. That fails, so the full limit is
# put back, and is what the limits see before the job is planned.
extends: clusters/small.yaml
config: {OverTimeLimit: 3}
qos:
  normal: {MaxTRESRunMinsPerUser: cpu=500}
jobs:
  - {at: 0, user: alice, runtime: 4m, sbatch: "-N 4 --exclusive -t 1"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-n 16 -t 60 --time-min=5"}
