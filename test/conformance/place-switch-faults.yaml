# What Slurm says of jobs that the switches cannot hold, now or ever.
extends: clusters/small.yaml
switches:
  s1: {Nodes: "n[1-2]"}
  s2: {Nodes: "n[3-4]"}
jobs:
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-N 3 -t 2"}
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-w n[2-3] -t 2"}
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-N 2 -n 40 -t 2"}
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-N 4 -n 4 -c 17 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-w n1 -c 10 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-w n3 -c 10 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-N 2 -n 28 -t 2"}
