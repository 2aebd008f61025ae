# MinNodes gives job 1 a node without tasks, n2. Backfill takes it for idle, fails to start job 2 there, and plans
# job 2 from now on n2 and n3. Job 3 has to wait for that.
extends: clusters/small.yaml
partitions:
  wide: {Nodes: "n[1-3]", MinNodes: 2}
jobs:
  - {at: 0, user: alice, runtime: 4m, sbatch: "-p wide -n 1 -t 5"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-p wide -N 2 --exclusive -t 2"}
  - {at: 0, user: carol, runtime: 1m, sbatch: "-w n3 -t 2"}
