# An MPI job on two nodes gets twice the GPUs: --gres counts for each node.
#
# The guide's MPI request is five processes and two GPUs on one node. With --nodes=2 it is four GPUs on two.
extends: cfca
jobs:
  - {at: 0, user: alice, runtime: 5m, sbatch: "-p dgx-full --ntasks=5 --gres=gpu:2 -t 0:10:00"}
  - {at: 0, user: bob, runtime: 5m, sbatch: "-p dgx-full --ntasks=5 --gres=gpu:2 -t 0:10:00 --nodes=2 --gpu-bind=closest"}
