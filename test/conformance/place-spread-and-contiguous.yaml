# --spread-job across two weights, and --contiguous around a busy node.
extends: clusters/small.yaml
nodes:
  m[1-2]: {CPUs: 8, RealMemory: 64000, Weight: 5}
partitions:
  all: {Nodes: "m[1-2],n[1-4]"}
jobs:
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-p all -n 5 --spread-job -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p all -N 2 -n 6 -c 2 --spread-job -t 2"}
  - {at: 4m, user: alice, runtime: 1m, sbatch: "-w n2 -c 16 -t 2"}
  - {at: 4m, user: alice, runtime: 1m, sbatch: "-p all -n 20 --contiguous -t 2"}
  - {at: 6m, user: alice, runtime: 1m, sbatch: "-p all -w n1,n3 -N 3 --contiguous -t 2"}
