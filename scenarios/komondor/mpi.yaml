# The guide's MPI job needs all four ai nodes, so one full node holds it up.
#
# It asks for eight tasks and a GPU on each node: 32 tasks and 4 GPUs. bob has the eight GPUs of one node, and alice
# waits for him beside 24 idle ones.
extends: komondor
jobs:
  - {at: 0, user: bob, runtime: 2h, sbatch: "-p ai --gres=gpu:8 -c 32 -t 3:00:00"}
  - {at: 10m, user: alice, runtime: 1h,
     sbatch: "-A hpcteszt --partition=ai --job-name=nvidia-mpi --output=nvidia-mpi.out --time=06:00:00 --nodes=4
       --ntasks-per-node=8 --gres=gpu:1"}
