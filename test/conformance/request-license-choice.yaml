# `-L 'a|b'` takes the first license that is free.
slurm: "26.05"
start: 2024-01-01T00:00
config: {DefMemPerCPU: 100, Licenses: "a:2,b:2,c:1", AccountingStorageTRES: "license/a,license/b", SchedulerParameters: "bf_interval=60,bf_window=1440"}
nodes:
  n[1-2]: {CPUs: 4, RealMemory: 8000}
partitions:
  p: {Nodes: "n[1-2]", Default: YES}
jobs:
  - {at: 0m, user: u0, runtime: 8m, sbatch: "-n 3 -L 'a' -t 13"}
  - {at: 0m, user: u1, runtime: 9m, sbatch: "-n 3 -L 'a|b|c' -t 14"}
  - {at: 0m, user: u2, runtime: 9m, sbatch: "-n 2 -L 'c|a:2' -t 13"}
  - {at: 1m, user: u0, runtime: 4m, sbatch: "-n 2 -L 'b' -t 6"}
  - {at: 1m, user: u1, runtime: 6m, sbatch: "-n 1 -L 'a|b' -t 8"}
  - {at: 1m, user: u2, runtime: 3m, sbatch: "-n 2 -L 'b:2|a' -t 12"}
  - {at: 2m, user: u0, runtime: 3m, sbatch: "-n 2 -L 'b:2|a' -t 9"}
  - {at: 2m, user: u1, runtime: 5m, sbatch: "-n 3 -L 'b:2|a' -t 14"}
  - {at: 2m, user: u2, runtime: 6m, sbatch: "-n 1 -L 'a|b|c' -t 15"}
  - {at: 3m, user: u0, runtime: 2m, sbatch: "-n 1 -L 'a,c' -t 9"}
  - {at: 3m, user: u1, runtime: 2m, sbatch: "-n 3 -L 'a|b|c' -t 8"}
  - {at: 3m, user: u2, runtime: 5m, sbatch: "-n 2 -L 'a,c' -t 7"}
  - {at: 4m, user: u0, runtime: 5m, sbatch: "-n 1 -L 'b' -t 8"}
  - {at: 4m, user: u1, runtime: 9m, sbatch: "-n 1 -L 'a' -t 15"}
  - {at: 4m, user: u2, runtime: 9m, sbatch: "-n 1 -L 'a|b' -t 18"}
  - {at: 5m, user: u0, runtime: 6m, sbatch: "-n 1 -L 'c|a:2' -t 12"}
  - {at: 5m, user: u1, runtime: 5m, sbatch: "-n 2 -L 'b:2|a' -t 7"}
  - {at: 5m, user: u2, runtime: 8m, sbatch: "-n 2 -L 'c|a:2' -t 12"}
  - {at: 6m, user: u0, runtime: 6m, sbatch: "-n 1 -L 'b' -t 9"}
  - {at: 6m, user: u1, runtime: 2m, sbatch: "-n 2 -L 'b:2|a' -t 4"}
  - {at: 6m, user: u2, runtime: 3m, sbatch: "-n 1 -L 'b' -t 4"}
  - {at: 7m, user: u0, runtime: 3m, sbatch: "-n 3 -L 'a|b|c' -t 12"}
  - {at: 7m, user: u1, runtime: 6m, sbatch: "-n 1 -L 'a|b|c' -t 10"}
  - {at: 7m, user: u2, runtime: 8m, sbatch: "-n 2 -L 'b:2|a' -t 16"}
