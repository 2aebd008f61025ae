# A time limit that root has set frees a job from MaxWall and GrpWall, but not from limits on TRES minutes.
extends: clusters/small.yaml
config: {PriorityCalcPeriod: 1}
qos:
  normal: {GrpWall: 1, MaxWall: 5, MaxTRESMinsPerJob: cpu=100}
jobs:
  - {at: 0, user: alice, runtime: 2m, sbatch: "-t 5"}
  - {at: 3m, user: bob, runtime: 30s, sbatch: "-t 5"}
  - {at: 3m, user: carol, runtime: 1m, sbatch: "-c 8 -t 5"}
events:
  - {at: 4m, command: "scontrol update JobId=2 TimeLimit=20"}
  - {at: 4m, command: "scontrol update JobId=3 TimeLimit=20"}
