# A license count that is empty or 0. On 24.11 the name must exist; 26.05 rejects an empty count and ignores a count of 0.
start: 2024-01-01T00:00
config: {Licenses: "l:2,m:1"}
nodes:
  n1: {CPUs: 64, RealMemory: 64000}
partitions:
  main: {Nodes: n1, Default: YES, DefMemPerCPU: 100}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L l:"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L l="}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L l:,m"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L l:0"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L nope:0"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L nope:"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L l,nope:0"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L l:-0"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L l:+"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L l:-1"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L l:1k"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L l:0000000001"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L ,"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L l:2"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L l:0"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L 'l:0|m'"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L 'nope:0|m'"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -L 'l:|m'"}
