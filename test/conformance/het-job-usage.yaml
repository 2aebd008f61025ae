# The test of a heterogeneous job's limits fixes its billing, from estimated memory that CR_Core does not allocate.
# On 26.05, its submission also subtracts the second component from the running jobs, so job 4 exceeds the limit.
start: 2024-04-01T00:00
config: {SelectTypeParameters: CR_Core}
nodes:
  c[1-4]: {CPUs: 8, RealMemory: 64000}
partitions:
  cpu: {Nodes: "c[1-4]", Default: YES, TRESBillingWeights: "CPU=1.0,Mem=0.25G"}
qos:
  normal: {MaxJobsPerUser: 2}
jobs:
  - {id: 1, at: 0, user: ana, runtime: 3m, sbatch: "-t 5"}
  - {id: 2, at: 0, user: ana, runtime: 3m, sbatch: "-t 5"}
  - {id: 3, at: 1m, user: ana, runtime: 1m, sbatch: "-t 2 -N 2 : -n 2"}
  - {id: 4, at: 2m, user: ana, runtime: 30s, sbatch: "-t 2"}
