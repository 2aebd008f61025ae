# With --no-kill a job of several nodes only loses the node that goes down, and gives back what it held there.
extends: clusters/small.yaml
qos:
  normal: {MaxTRESPerUser: gres/gpu=4}
jobs:
  - {at: 0, user: alice, runtime: 10m, sbatch: "-N 2 --gres=gpu:2 --no-kill -t 20"}
  - {at: 0, user: bob, runtime: 10m, sbatch: "-w n3 --no-kill -t 20"}
  - {at: 1m, user: alice, runtime: 2m, sbatch: "--gres=gpu:2 -t 20"}
events:
  - {at: 2m, command: "scontrol update NodeName=n[2-3] State=DOWN Reason=repair"}
