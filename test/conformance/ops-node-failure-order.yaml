# When a node fails, a job with other nodes is back in the queue only once they have answered. Under priority/basic the
# later, one-node job 2 thus gets ahead of job 1.
extends: clusters/small.yaml
config: {PriorityType: priority/basic}
jobs:
  - {at: 0, user: alice, runtime: 4m, sbatch: "-N 2 --ntasks-per-node=8 -t 10 --mem=1G"}
  - {at: 0, user: bob, runtime: 4m, sbatch: "-w n1 -n 8 -t 10 --mem=1G"}
  - {at: 2m, user: carol, runtime: 4m, sbatch: "-N 4 --exclusive -t 10"}
events:
  - {at: 1m, command: "scontrol update NodeName=n1 State=DOWN Reason=repair"}
  - {at: 2m, command: "scontrol update NodeName=n1 State=RESUME"}
