# Per-socket counts, --tmp and CpuSpecList limit the nodes and cores that a job can use.
start: 2024-04-01T00:00
config: {SelectTypeParameters: CR_Core}
nodes:
  a1: {Sockets: 1, CoresPerSocket: 8}
  b1: {Sockets: 2, CoresPerSocket: 4, TmpDisk: 1000}
  c1: {Sockets: 2, CoresPerSocket: 4, CpuSpecList: "0-2"}
partitions:
  main: {Nodes: ALL, Default: YES}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "--sockets-per-node=2 -n 2 -t 2"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "--cores-per-socket=6 -t 2"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "--ntasks-per-socket=1 -n 4 -t 2"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "--tmp=500 -n 6 -t 2"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "--tmp=2G -t 2"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "--sockets-per-node=4 -t 2"}
  - {at: 2m, user: bob, runtime: 1m, sbatch: "-w c1 -N 1 -n 6 -t 2"}
  - {at: 2m, user: bob, runtime: 1m, sbatch: "-w c1 -N 1 -n 5 -t 2"}
  - {at: 2m, user: bob, runtime: 1m, sbatch: "-N 2 -n 6 -m cyclic -t 2"}
  - {at: 2m, user: bob, runtime: 1m, sbatch: "-N 2 -n 6 -m plane=4 -t 2"}
