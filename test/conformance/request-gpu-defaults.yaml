# The cluster's DefMemPerGPU comes before a partition's DefMemPerCPU. A job in two partitions keeps, in its total of
# CPUs, the DefCpuPerGPU of the one that was tried first.
extends: clusters/small.yaml
config: {DefMemPerGPU: 4000}
partitions:
  first: {Nodes: n1, DefCpuPerGPU: 4, PriorityTier: 2}
  second: {Nodes: "n[2-3]", DefMemPerCPU: 500}
  third: {Nodes: n4, DefMemPerNode: 500}
jobs:
  - {at: 0, user: alice, runtime: 5m, sbatch: "-p first --gres=gpu:4 -t 6"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p second --gres=gpu:2 -t 2"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p third --gres=gpu:2 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p second,first --gres=gpu:2 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p second,first --gpus=3 -t 2"}
