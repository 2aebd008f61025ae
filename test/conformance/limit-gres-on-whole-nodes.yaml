# Under select/linear a job is tested against limits as if it took every GPU of its nodes.
extends: clusters/small.yaml
config: {SelectType: select/linear, SelectTypeParameters: CR_Memory}
qos:
  normal: {MaxTRESPerUser: gres/gpu=6}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-N 2 --gres=gpu:1 -t 5"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-N 1 --gres=gpu:1 -t 5"}
