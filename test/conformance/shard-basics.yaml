# Shards are divided evenly among the GPUs, the last of which get the remainder, and have the type of their GPU. A job's
# shards come from one GPU, which no job can then have whole. Job 2 is accepted and never starts. MPS uses one GPU of a
# node at a time, so job 9 waits for job 8. Slurm ignores the counts per GPU on m2, whose GPUs have no type or cores.
# A whole-node job gets the GPUs, unless it requests shards.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100, AccountingStorageTRES: "gres/gpu,gres/gpu:a100,gres/shard,gres/shard:a100,gres/mps"}
nodes:
  g1: {CPUs: 16, RealMemory: 64000, Gres: "gpu:2,shard:9"}
  g2: {CPUs: 16, RealMemory: 64000, Gres: "gpu:a100:2,gpu:t4:1,shard:12"}
  g3: {CPUs: 16, RealMemory: 64000, Gres: "gpu:a100:1,shard:a100:4"}
  m1: {CPUs: 16, RealMemory: 64000, Gres: "gpu:t4:3,mps:150", GpuShares: [0, 100, 50]}
  m2: {CPUs: 16, RealMemory: 64000, Gres: "gpu:3,mps:150", GpuShares: [0, 100, 50]}
partitions:
  shards: {Nodes: "g[1-3]", Default: YES, TRESBillingWeights: "CPU=1,GRES/gpu=8,GRES/shard=2"}
  large: {Nodes: g1}
  mps: {Nodes: m1}
  untyped: {Nodes: m2}
jobs:
  - {at: 0, user: ana, runtime: 2m, sbatch: "--gres=shard:5 -t 5"}
  - {at: 0, user: ana, runtime: 2m, sbatch: "-p large --gres=shard:6 -t 5 --nice=100"}
  - {at: 0, user: ana, runtime: 2m, sbatch: "--gres=shard:1,gpu:1 -t 5"}
  - {at: 0, user: ana, runtime: 2m, sbatch: "--gres=shard:t4:1 -t 5"}
  - {at: 0, user: ana, runtime: 2m, sbatch: "--gres=shard:3 -w g2 -t 5"}
  - {at: 0, user: ana, runtime: 2m, sbatch: "--gres=gpu:1 -w g2 -t 5"}
  - {at: 0, user: ana, runtime: 2m, sbatch: "--gres=shard:20 -t 5"}
  - {at: 0, user: ana, runtime: 2m, sbatch: "-p mps --gres=mps:60 -t 5"}
  - {at: 0, user: ana, runtime: 2m, sbatch: "-p mps --gres=mps:50 -t 5"}
  - {at: 0, user: ana, runtime: 2m, sbatch: "-p mps --gres=gpu:2 -t 5"}
  - {at: 1m, user: ana, runtime: 1m, sbatch: "--gres=gpu:t4:1 -t 5"}
  - {at: 4m, user: ana, runtime: 1m, sbatch: "--gres=shard:1 --exclusive -t 5"}
  - {at: 4m, user: ana, runtime: 1m, sbatch: "--exclusive -t 5"}
  - {at: 4m, user: ana, runtime: 1m, sbatch: "-n 2 --tres-per-task=gres/shard:2 -t 5"}
  - {at: 4m, user: ana, runtime: 1m, sbatch: "-p untyped --gres=mps:60 -t 5"}
