# A requeued job keeps the billing of its first run, wherever it runs next.
extends: clusters/small.yaml
partitions:
  dear: {Nodes: n1, TRESBillingWeights: CPU=4}
  cheap: {Nodes: n2, TRESBillingWeights: CPU=1}
jobs:
  - {at: 0, user: alice, runtime: 3m, sbatch: "-p dear,cheap -c 2 -t 10"}
events:
  - {at: 1m, command: "scontrol update NodeName=n1 State=DOWN Reason=repair"}
