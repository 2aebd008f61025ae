# A requeue splits no pending task off, only the first task of a range gets a new QOS, and scancel -p misses a list.
extends: clusters/small.yaml
config: {PriorityWeightQOS: 1000}
partitions:
  other: {Nodes: "n[1-4]"}
qos:
  high: {Priority: 10}
users:
  DEFAULT: {QOS: "normal,high", DefaultQOS: normal}
jobs:
  - {at: 0, user: alice, runtime: 2m, sbatch: "-N 4 -c 16 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-N 4 -c 16 -t 5 -a 1-6"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-p gpu,other -H -t 5"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-p other -H -t 5"}
events:
  - {at: 1m, command: "scontrol requeue 2_2"}
  - {at: 1m, user: alice, command: "scontrol update JobId=2_[4-5] QOS=high"}
  - {at: 1m, command: "scancel -u bob -p other"}
