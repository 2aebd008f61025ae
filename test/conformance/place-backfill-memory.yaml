# Backfill plans without the memory that rounding adds, and wants memory for the least CPUs even if it is not tracked.
extends: clusters/small.yaml
nodes:
  t[1-2]: {CPUs: 8, Sockets: 1, CoresPerSocket: 4, ThreadsPerCore: 2, RealMemory: 32000}
partitions:
  smt: {Nodes: "t[1-2]"}
  cores: {Nodes: "n[1-4]", SelectTypeParameters: CR_Core}
jobs:
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-p smt -N 2 -c 4 -t 2"}
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-p smt -N 2 -n 16 -t 2"}
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-p smt -n 1 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p cores -w n1 -c 16 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p cores -w n[1-2] -n 32 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p cores -c 8 --mem-per-cpu=9000 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p cores -c 4 --mem-per-cpu=9000 -t 2"}
