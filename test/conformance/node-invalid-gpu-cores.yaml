# gres.conf binds each GPU to part of a socket, so Slurm marks the node invalid. 24.11 rejects GPU jobs; on 26.05 they wait.
start: 2024-01-01T00:00
nodes:
  g1: {CPUs: 24, Sockets: 1, CoresPerSocket: 12, ThreadsPerCore: 2, RealMemory: 95116, Gres: "gpu:2", GpuCores: [0-5, 6-11]}
partitions:
  gpu: {Nodes: g1, Default: YES, DefMemPerCPU: 1000}
jobs:
  - {at: 0, user: alice, runtime: 10m, sbatch: "--gres=gpu:1 -c 4 -t 30"}
  - {at: 1m, user: bob, runtime: 10m, sbatch: "--gres=gpu:1 -c 16 -t 30"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-t 30"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-t 30"}
