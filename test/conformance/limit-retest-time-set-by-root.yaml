# A change of limits tests even a job whose time root has set. Job 2 keeps that time, since the MaxWall is a QOS's, but
# job 3 gets its association's MaxWall in its place.
extends: clusters/small.yaml
qos:
  normal: {}
  short: {MaxWall: 2}
users:
  alice: {Account: physics, QOS: "normal,short", DefaultQOS: normal}
  bob: {Account: physics, MaxWall: 2}
jobs:
  - {at: 0, user: alice, runtime: 3m, sbatch: "-N 4 --exclusive -t 5"}
  - {at: 0, user: alice, runtime: 4m, sbatch: "-q short -t 1"}
  - {at: 0, user: bob, runtime: 4m, sbatch: "-t 1"}
events:
  - {at: 1m, command: "scontrol update JobId=2 TimeLimit=10"}
  - {at: 1m, command: "scontrol update JobId=3 TimeLimit=10"}
  - {at: 2m, command: "sacctmgr modify qos normal,short set GrpTRES=cpu=100"}
