# After a failed choice, 24.11 drops the smaller nodes and tries again. A node that the failed attempt cut to the
# socket of its GPU does not count as smaller, so none is dropped, and job 1 is refused though three whole nodes would
# hold it. Job 2 may have enough nodes at one socket each.
start: 2024-04-01T00:00
config:
  SelectTypeParameters: CR_CPU,CR_LLN
nodes:
  g[1-5]: {CPUs: 16, Sockets: 2, CoresPerSocket: 4, ThreadsPerCore: 2, Gres: 'gpu:a100:1,gpu:t4:1', GpuCores: [0-3, 4-7]}
partitions:
  batch: {Nodes: 'g[1-5]', Default: 'YES'}
jobs:
  - {id: 1, at: 0m, user: dave, runtime: 1m, sbatch: -N 1-3 -n 20 -c 2 --gres=gpu:t4:1 --exclusive -t 2}
  - {id: 2, at: 0m, user: dave, runtime: 1m, sbatch: -N 1-5 -n 20 -c 2 --gres=gpu:t4:1 --exclusive -t 2}
