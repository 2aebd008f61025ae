# Job 2 has its time limit from a QOS's GrpWall, and so passes its association's shorter MaxWall. Job 3, which asked
# for as much, does not. Job 4 is in a QOS with UsageFactor=0, so the minutes that job 1 holds do not count against it.
extends: clusters/small.yaml
qos:
  normal: {}
  pooled: {GrpWall: 100}
  free: {UsageFactor: 0}
accounts:
  physics: {MaxWall: 10}
  biology: {GrpTRESRunMins: cpu=20}
users:
  alice: {Account: physics, QOS: pooled, DefaultQOS: pooled}
  carol: {Account: biology, QOS: "normal,free", DefaultQOS: normal}
jobs:
  - {at: 0, user: carol, runtime: 3m, sbatch: "-t 15"}
  - {at: 0, user: alice, runtime: 2m, sbatch: "-n 1"}
  - {at: 0, user: alice, runtime: 2m, sbatch: "-t 100"}
  - {at: 1m, user: carol, runtime: 1m, sbatch: "-t 15 -q free"}
  - {at: 1m, user: carol, runtime: 1m, sbatch: "-t 15"}
