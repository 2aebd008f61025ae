# With EnforcePartLimits, a partition that is down still refuses a node range wholly outside its own, and a time limit
# over MaxTime unless --time-min is given.
extends: clusters/small.yaml
config: {EnforcePartLimits: ALL}
partitions:
  wide: {Nodes: "n[1-4]", MinNodes: 2, MaxNodes: 3, MaxTime: 30, State: DOWN}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p wide -N 1 -t 10"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p wide -N 1-2 -t 10"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p wide -n 2 -t 10"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p wide -N 4 -t 10"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p wide -N 2 -t 40"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p wide -N 2 -t 40 --time-min=20"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p wide -N 2 -t 40 --time-min=35"}
