# CR_Socket, binding to one socket, and GPUs for each task on nodes with two threads a core.
extends: clusters/small.yaml
nodes:
  t[1-2]: {CPUs: 32, Sockets: 2, CoresPerSocket: 8, ThreadsPerCore: 2, RealMemory: 96000, Gres: "gpu:a100:4",
           GpuCores: [0-7, 0-7, 8-15, 8-15]}
partitions:
  smt: {Nodes: "t[1-2]"}
  sockets: {Nodes: "t[1-2]", SelectTypeParameters: CR_Socket_Memory}
jobs:
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-p sockets -n 1 -t 2"}
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-p sockets -n 3 --gres=gpu:1 -t 2"}
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-p sockets -c 20 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p smt --gpus=1 --gres-flags=enforce-binding -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p smt -N 1 -n 3 -c 3 --gpus-per-task=1 -t 2"}
  - {at: 4m, user: alice, runtime: 1m, sbatch: "-p smt -N 1 -n 2 --gpus-per-task=1 --hint=nomultithread -t 2"}
  - {at: 4m, user: alice, runtime: 1m, sbatch: "-p smt -n 5 -c 3 --ntasks-per-core=1 --gres=gpu:2 -t 2"}
