# With LL_SHARED_GRES job 2 takes the unused GPU, so job 3 finds no whole one. With MULTIPLE_SHARING_GRES_PJ job 4 takes
# shards of two GPUs. On 26.05 it is backfilled, and the limit on gres/shard then holds job 5 back.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100, SelectTypeParameters: "CR_Core_Memory,LL_SHARED_GRES,MULTIPLE_SHARING_GRES_PJ"}
nodes:
  g1: {CPUs: 16, RealMemory: 64000, Gres: "gpu:2,shard:8"}
partitions:
  gpu: {Nodes: g1, Default: YES}
qos:
  normal: {MaxTRESPerUser: gres/shard=7}
jobs:
  - {at: 0, user: ana, runtime: 2m, sbatch: "--gres=shard:1 -t 3"}
  - {at: 0, user: ana, runtime: 3m, sbatch: "--gres=shard:1 -t 4"}
  - {at: 0, user: ben, runtime: 1m, sbatch: "--gres=gpu:1 -t 3 --nice=100"}
  - {at: 0, user: ana, runtime: 1m, sbatch: "--gres=shard:5 -t 2"}
  - {at: 0, user: ana, runtime: 1m, sbatch: "--gres=shard:1 -t 2"}
