# MinNodes widens both jobs to more nodes than they have tasks, which 26.05 refuses. But it tests the limits first, so
# job 1 is refused for its GPUs.
extends: clusters/small.yaml
partitions:
  gpu: {MinNodes: 3}
qos:
  normal: {MaxTRESPerUser: gres/gpu=2, Flags: DenyOnLimit}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-n 2 --gres=gpu:1 -t 1"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-n 2 -t 1"}
