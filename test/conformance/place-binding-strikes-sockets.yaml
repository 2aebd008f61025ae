# Slurm's first attempt wants a GPU's share of the CPUs on the GPU's own socket. Under enforce-binding it strikes out
# the GPUs of a socket that is too small for that, and on 24.11 the second attempt does not see them. So jobs 1 and 3
# are refused, though a whole node would hold them. Job 2 does not enforce the binding.
start: 2024-04-01T00:00
config:
  SelectTypeParameters: CR_Core
nodes:
  g[1-2]: {CPUs: 8, Sockets: 2, CoresPerSocket: 4, Gres: gpu:2, GpuCores: [0-3, 4-7]}
partitions:
  batch: {Nodes: 'g[1-2]', Default: 'YES'}
jobs:
  - {at: 0, user: dave, runtime: 1m, sbatch: -n 1 -c 8 --gpus=1 --exclusive --gres-flags=enforce-binding -t 1}
  - {at: 0, user: dave, runtime: 1m, sbatch: -n 1 -c 8 --gpus=1 --exclusive -t 1}
  - {at: 0, user: dave, runtime: 1m, sbatch: -N 1 -n 1 -c 8 --gpus=1 --exclusive --gres-flags=enforce-binding -t 1}
