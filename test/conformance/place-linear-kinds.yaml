# select/linear tries kinds of node in the order written, and wants GPUs that reach every socket.
extends: clusters/small.yaml
config: {SelectType: select/linear, SelectTypeParameters: CR_Memory}
nodes:
  c[1-2]: {CPUs: 8, RealMemory: 32000}
  t1: {CPUs: 8, Sockets: 2, CoresPerSocket: 4, RealMemory: 32000, Gres: "gpu:t4:2", GpuCores: [0-3, 4-7]}
partitions:
  all: {Nodes: "c[1-2],n[1-4],t1"}
jobs:
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-p all -n 8 -t 2"}
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-p all -N 4 -t 2"}
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-p all -n 1 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p all --gres=gpu:t4:1 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p all --gres=gpu:t4:2 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p all --gpus=1 -t 2"}
  - {at: 4m, user: alice, runtime: 1m, sbatch: "-p all -N 5 -n 70 -t 2"}
