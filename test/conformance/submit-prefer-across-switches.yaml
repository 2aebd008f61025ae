# sbatch tests a job with --prefer on the preferred features alone, so its error is about those nodes: they are under
# unconnected switches. The nodes of --constraint have too little memory, which is never tested.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100}
nodes:
  n[1-2]: {CPUs: 4, RealMemory: 4000, Features: x}
  m[1-2]: {CPUs: 8, RealMemory: 16000, Features: y}
switches:
  s1: {Nodes: "n1,m1"}
  s2: {Nodes: "n2,m2"}
partitions:
  p: {Nodes: ALL, Default: YES}
jobs:
  - {at: 0, user: ana, runtime: 1m, sbatch: "-N 2 --mem=6000 -C x --prefer=y -t 10"}
  - {at: 0, user: ana, runtime: 1m, sbatch: "-N 2 -C [x|y] --prefer=x -t 10"}
  - {at: 0, user: ana, runtime: 1m, sbatch: "-N 2 -C y -t 10"}
