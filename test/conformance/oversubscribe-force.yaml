# FORCE:2 lets two jobs of a partition have each core, so job 4 waits, and takes the row of job 1 when that ends. Job 5
# of another tier needs no row of theirs. Job 6 does not share cores, and so cannot join them. Job 7 has a whole node,
# which job 8 shares, but not its GPUs.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100}
nodes:
  c1: {CPUs: 8, Sockets: 2, CoresPerSocket: 4, RealMemory: 64000}
  g1: {CPUs: 8, RealMemory: 64000, Gres: "gpu:2"}
partitions:
  lab: {Nodes: c1, Default: YES, OverSubscribe: "FORCE:2"}
  high: {Nodes: c1, OverSubscribe: "FORCE:1", PriorityTier: 2}
  plain: {Nodes: c1}
  gpu: {Nodes: g1, OverSubscribe: FORCE}
jobs:
  - {at: 0, user: ana, runtime: 2m, sbatch: "-c 6 -t 5"}
  - {at: 0, user: ana, runtime: 4m, sbatch: "-c 4 -t 5"}
  - {at: 0, user: ana, runtime: 4m, sbatch: "-c 2 -t 5"}
  - {at: 0, user: ben, runtime: 1m, sbatch: "-c 6 -t 5"}
  - {at: 1m, user: ben, runtime: 1m, sbatch: "-p high -c 8 -t 5"}
  - {at: 1m, user: cho, runtime: 1m, sbatch: "-p plain -t 5"}
  - {at: 1m, user: cho, runtime: 2m, sbatch: "-p gpu --exclusive -t 5"}
  - {at: 1m, user: cho, runtime: 1m, sbatch: "-p gpu -c 8 -t 5"}
  - {at: 1m, user: cho, runtime: 1m, sbatch: "-p gpu --gres=gpu:1 -t 5"}
