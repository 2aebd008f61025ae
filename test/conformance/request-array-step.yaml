# An array's step and the end of each range must be below MaxArraySize.
start: 2024-01-01T00:00
config: {MaxArraySize: 11}
nodes:
  n1: {CPUs: 64, RealMemory: 64000}
partitions:
  main: {Nodes: n1, Default: YES, DefMemPerCPU: 100}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -a 0-5:10"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -a 0-5:11"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -a 0-11:10"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -a 0-10:9"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -a 0-5:+2"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -a 0-+2"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -a 1,0-0:11%2"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -a 0-5:99999999999"}
