# A job is drawn to the nodes that count already towards one group's limit on nodes: the nearest group that has ever run
# a job. Job 2 is alice's first, so it joins job 1 on the node that counts for her account. Job 3 does not.
extends: clusters/small.yaml
config: {SelectTypeParameters: "CR_Core_Memory,CR_LLN"}
accounts:
  physics: {GrpTRES: node=3}
users:
  alice: {Account: physics, GrpTRES: node=2}
jobs:
  - {at: 0, user: bob, runtime: 7m, sbatch: "-w n3 -t 10"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "-t 10"}
  - {at: 3m, user: alice, runtime: 1m, sbatch: "-t 10"}
