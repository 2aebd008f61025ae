# On 26.05 a one-node job takes the first node that fits, although its tasks need two nodes at --ntasks-per-node.
start: 2024-01-01T00:00
config: {SelectTypeParameters: "CR_Core,CR_ONE_TASK_PER_CORE"}
nodes:
  g1: {Sockets: 2, CoresPerSocket: 8, ThreadsPerCore: 2, RealMemory: 64000, Gres: "gpu:2"}
partitions:
  main: {Nodes: ALL, Default: YES}
jobs:
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-t 5 -N 1 -n 15 --ntasks-per-node=12 --gres=gpu:1"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "-t 5 -N 1 -n 15 --ntasks-per-node=12"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-t 5 -N 1 -n 15 --ntasks-per-node=7 --gres=gpu:1"}
  - {at: 3m, user: alice, runtime: 1m, sbatch: "-t 5 -N 1 -n 15 --ntasks-per-node=12 --gpus=1"}
