# MinNodes and MaxNodes against requests with and without -N, and a memory request above MaxMemPerNode, where
# partition limits are not enforced at submission. Slurm 26.05 takes the task count for a maximum of nodes.
extends: clusters/small.yaml
partitions:
  wide: {Nodes: "n[1-4]", MinNodes: 2}
  narrow: {Nodes: "n[1-4]", MaxNodes: 2, MaxMemPerNode: 32000}
qos:
  free: {Flags: PartitionMinNodes}
users:
  bob: {Account: physics, QOS: "normal,free", DefaultQOS: normal}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p wide -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p wide -n 1 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p wide -N 1 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p wide -N 1-3 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p wide,gpu -t 5"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-p wide -q free -t 5"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-p wide -q free -N 1 -t 5"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p narrow -n 8 -t 5"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p narrow -n 4 --ntasks-per-node=2 -t 5"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p narrow -n 6 --ntasks-per-node=2 -t 5"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p narrow -n 2 -t 5"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p narrow --mem=40G -t 5"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p narrow --mem=70G -t 5"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p narrow -w n[1-3] -t 5"}
  - {at: 4m, user: alice, runtime: 1m, sbatch: "-p narrow -n 40 -t 5"}
  - {at: 4m, user: alice, runtime: 1m, sbatch: "-p wide -w n2 -t 5"}
