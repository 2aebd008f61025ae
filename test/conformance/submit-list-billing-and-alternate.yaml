# sbatch bills a job by the partition written first, and tests that amount in all of its partitions: job 1 is refused in
# `cheap`, where it would cost 4, and job 2 is let into `capped`, where it would cost 40. A partition whose Alternate is in
# the list already queues job 4 there twice, so that it waits behind itself, for Priority.
extends: clusters/small.yaml
qos:
  small: {MaxTRESPerJob: billing=20, Flags: DenyOnLimit}
partitions:
  dear: {Nodes: "n[1-2]", TRESBillingWeights: CPU=10}
  capped: {Nodes: "n[1-2]", TRESBillingWeights: CPU=10, QOS: small}
  cheap: {Nodes: "n[3-4]", QOS: small}
  old: {Nodes: n1, State: DRAIN, Alternate: gpu}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p dear,cheap -n 4 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p cheap,capped -n 4 -t 5"}
  - {at: 2m, user: bob, runtime: 3m, sbatch: "-N 4 --exclusive -t 5"}
  - {at: 3m, user: bob, runtime: 1m, sbatch: "-p old,gpu -t 5"}
