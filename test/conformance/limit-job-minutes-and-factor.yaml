# Without `safe`, MaxTRESMinsPerJob ends a running job: job 1 in its OverTimeLimit, job 2 once the limit is lowered,
# and job 3 by its account's value, although its own association has a higher one.
# Only the first QOS's LimitFactor raises the cap on nodes, so job 4 waits where job 5 runs.
extends: clusters/small.yaml
config: {OverTimeLimit: 5}
partitions:
  gpu: {Nodes: "n[1-4]", Default: YES}
  pooled: {Nodes: "n[1-4]", QOS: pool}
qos:
  normal: {}
  metered: {MaxTRESMinsPerJob: cpu=8}
  lowered: {}
  pool: {}
  double: {LimitFactor: 2}
accounts:
  physics: {}
  biology: {MaxTRESMinsPerJob: cpu=10}
users:
  alice: {Account: physics, QOS: "metered,lowered", DefaultQOS: metered}
  bob: {Account: physics, QOS: double, DefaultQOS: double, MaxTRESPerJob: node=1}
  carol: {Account: biology, MaxTRESMinsPerJob: cpu=100}
jobs:
  - {at: 0, user: alice, runtime: 6m, sbatch: "-n 4 -t 2"}
  - {at: 0, user: alice, runtime: 6m, sbatch: "-n 4 -t 10 -q lowered"}
  - {at: 0, user: carol, runtime: 6m, sbatch: "-n 4 -t 10"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-p pooled -N 2 -t 2"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-N 2 -t 2"}
events:
  - {at: 1m, command: "sacctmgr modify qos lowered set MaxTRESMinsPerJob=cpu=15"}
