# [a|b] with -w nodes of both kinds, and backfill planning each alternative by itself.
extends: clusters/small.yaml
nodes:
  a[1-2]: {CPUs: 8, RealMemory: 32000, Features: old}
  b[1-2]: {CPUs: 8, RealMemory: 32000, Features: new}
partitions:
  mixed: {Nodes: "a[1-2],b[1-2]"}
jobs:
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-p mixed -w a1,b1 -C '[old|new]' -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p mixed -w a1 -c 8 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p mixed -w b1 -c 8 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p mixed -N 2 -c 8 -C '[new|old]' -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p mixed -n 1 -t 2"}
