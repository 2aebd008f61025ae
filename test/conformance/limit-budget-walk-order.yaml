# One walk of the job list checks time limits and budgets. Job 2 times out and its minutes spend the budget: job 3, which
# comes after it, ends at once, but job 1 only at the next check.
extends: clusters/small.yaml
qos:
  normal: {GrpTRESMins: cpu=20}
jobs:
  - {at: 0, user: alice, runtime: 10m, sbatch: "-t 10"}
  - {at: 0, user: bob, runtime: 10m, sbatch: "-n 16 -t 2"}
  - {at: 0, user: carol, runtime: 10m, sbatch: "-t 10"}
