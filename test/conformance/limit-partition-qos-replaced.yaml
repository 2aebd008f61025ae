# A job that runs while scontrol replaces its partition's QOS is taken off the new one, and never off the old.
extends: clusters/small.yaml
partitions:
  gpu: {QOS: old}
  other: {Nodes: "n[1-4]", QOS: old}
qos:
  old: {MaxTRESPerUser: gres/gpu=3}
  cap: {MaxTRESPerUser: gres/gpu=2}
jobs:
  - {at: 0, user: alice, runtime: 3m, sbatch: "--gres=gpu:2 -t 10"}
  - {at: 2m, user: alice, runtime: 3m, sbatch: "-a 1-5 --gres=gpu:2 -t 10"}
  - {at: 4m, user: alice, runtime: 1m, sbatch: "-p other --gres=gpu:2 -t 10"}
events:
  - {at: 1m, command: scontrol update PartitionName=gpu QOS=cap}
