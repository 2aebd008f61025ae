# Bob may not use the partition, so backfill's start fails before any node is chosen. The nodes of its trial are still
# there for the limit test that follows, and n1 counts already: job 2 never shows QOSGrpNodeLimit.
extends: clusters/small.yaml
partitions:
  owners: {Nodes: n1, AllowGroups: lab}
qos:
  normal: {GrpTRES: node=1}
users:
  alice: {Groups: lab}
jobs:
  - {at: 0, user: alice, runtime: 5m, sbatch: "-p owners -t 5"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-p owners -t 1"}
