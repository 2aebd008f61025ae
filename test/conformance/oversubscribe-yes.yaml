# With YES only jobs with --oversubscribe share cores: 1 and 2. Job 3 takes idle cores beside them, and then keeps job 4
# off the node. Job 7 cannot join job 5 on 24.11, because partition `other`, which has a count, has run a job somewhere.
# Backfill's trial does not see that, and plans job 7 at once.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100}
nodes:
  c[1-2]: {CPUs: 8, RealMemory: 64000}
partitions:
  lab: {Nodes: c1, Default: YES, OverSubscribe: "YES:3"}
  other: {Nodes: c2, OverSubscribe: YES}
jobs:
  - {at: 0, user: ana, runtime: 3m, sbatch: "-c 6 -s -t 5"}
  - {at: 0, user: ana, runtime: 3m, sbatch: "-c 6 -s -t 5"}
  - {at: 0, user: ben, runtime: 2m, sbatch: "-t 5"}
  - {at: 1m, user: ben, runtime: 1m, sbatch: "-s -t 5"}
  - {at: 4m, user: cho, runtime: 3m, sbatch: "-s -t 5"}
  - {at: 4m, user: cho, runtime: 1m, sbatch: "-p other -t 5"}
  - {at: 5m, user: cho, runtime: 1m, sbatch: "-t 5"}
  - {at: 5m, user: cho, runtime: 1m, sbatch: "-s -t 1"}
