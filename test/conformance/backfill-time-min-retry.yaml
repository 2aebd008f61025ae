# Once a try has failed, backfill holds a job's full limit against the limits, and no longer its --time-min.
extends: clusters/small.yaml
qos:
  normal: {MaxTRESMinsPerJob: cpu=700}
jobs:
  - {at: 0, user: alice, runtime: 4m, sbatch: "-n 64 -t 10"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-n 64 -t 5"}
  - {at: 1m, user: carol, runtime: 1m, sbatch: "-c 16 -t 60 --time-min=5"}
