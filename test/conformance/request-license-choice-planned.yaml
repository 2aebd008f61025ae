# `-L 'a|b'` takes the first license that is free, and bf_licenses plans for it.
slurm: "26.05"
start: 2024-01-01T00:00
config: {DefMemPerCPU: 100, Licenses: "a:2,b:2,c:1", AccountingStorageTRES: "license/a,license/b", SchedulerParameters: "bf_interval=60,bf_licenses"}
nodes:
  n[1-2]: {CPUs: 4, RealMemory: 8000}
partitions:
  p: {Nodes: "n[1-2]", Default: YES}
jobs:
  - {at: 0m, user: u0, runtime: 4m, sbatch: "-n 1 -L 'a|b' -t 6"}
  - {at: 0m, user: u1, runtime: 9m, sbatch: "-n 3 -L 'b:2|a' -t 16"}
  - {at: 0m, user: u2, runtime: 5m, sbatch: "-n 1 -L 'b:2|a' -t 6"}
  - {at: 1m, user: u0, runtime: 8m, sbatch: "-n 3 -L 'c|a:2' -t 9"}
  - {at: 1m, user: u1, runtime: 9m, sbatch: "-n 2 -L 'a,c' -t 13"}
  - {at: 1m, user: u2, runtime: 3m, sbatch: "-n 2 -L 'a' -t 4"}
  - {at: 2m, user: u0, runtime: 2m, sbatch: "-n 1 -L 'b:2|a' -t 6"}
  - {at: 2m, user: u1, runtime: 8m, sbatch: "-n 1 -L 'c|a:2' -t 12"}
  - {at: 2m, user: u2, runtime: 9m, sbatch: "-n 3 -L 'c|a:2' -t 13"}
  - {at: 3m, user: u0, runtime: 7m, sbatch: "-n 1 -L 'a,c' -t 11"}
  - {at: 3m, user: u1, runtime: 9m, sbatch: "-n 2 -L 'a' -t 16"}
  - {at: 3m, user: u2, runtime: 3m, sbatch: "-n 1 -L 'a,c' -t 8"}
  - {at: 4m, user: u0, runtime: 3m, sbatch: "-n 2 -L 'a,c' -t 12"}
  - {at: 4m, user: u1, runtime: 8m, sbatch: "-n 1 -L 'a|b' -t 13"}
  - {at: 4m, user: u2, runtime: 9m, sbatch: "-n 3 -L 'c|a:2' -t 10"}
  - {at: 5m, user: u0, runtime: 9m, sbatch: "-n 1 -L 'a,c' -t 16"}
  - {at: 5m, user: u1, runtime: 8m, sbatch: "-n 1 -L 'a|b' -t 17"}
  - {at: 5m, user: u2, runtime: 7m, sbatch: "-n 1 -L 'b:2|a' -t 16"}
  - {at: 6m, user: u0, runtime: 3m, sbatch: "-n 1 -L 'c|a:2' -t 10"}
  - {at: 6m, user: u1, runtime: 7m, sbatch: "-n 3 -L 'a,c' -t 8"}
  - {at: 6m, user: u2, runtime: 9m, sbatch: "-n 1 -L 'a|b' -t 16"}
  - {at: 7m, user: u0, runtime: 4m, sbatch: "-n 1 -L 'c|a:2' -t 8"}
  - {at: 7m, user: u1, runtime: 2m, sbatch: "-n 1 -L 'c|a:2' -t 11"}
  - {at: 7m, user: u2, runtime: 5m, sbatch: "-n 3 -L 'c|a:2' -t 11"}
