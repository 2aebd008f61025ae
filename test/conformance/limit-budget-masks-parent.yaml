# At submission a user's budget hides the account's, so a job that the account's could never cover is accepted.
extends: clusters/small.yaml
qos:
  normal: {Flags: DenyOnLimit}
accounts:
  physics: {GrpTRESMins: cpu=100}
users:
  alice: {GrpTRESMins: cpu=1000}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-c 8 -t 30"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-c 8 -t 30"}
