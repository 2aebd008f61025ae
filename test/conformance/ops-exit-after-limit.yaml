# A job that succeeds after its limit, before the check has caught it, still ends as TIMEOUT.
extends: clusters/small.yaml
jobs:
  - {at: 10s, user: alice, runtime: 70s, sbatch: "-t 1"}
  - {at: 10s, user: alice, runtime: 60s, sbatch: "-t 1"}
  - {at: 10s, user: bob, runtime: 70s, sbatch: "-t 1", exit_code: 1}
