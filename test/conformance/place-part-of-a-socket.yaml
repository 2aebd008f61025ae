# Under CR_Socket, --ntasks-per-node can leave a job with part of a socket. The rest is closed to its own partition,
# and open to another that has run a job.
start: 2024-04-01T00:00
config: {SelectTypeParameters: CR_Socket, SchedulerParameters: bf_interval=60}
nodes:
  n1: {CPUs: 8, Sockets: 2, CoresPerSocket: 4, RealMemory: 32000, Gres: "gpu:a100:4", GpuCores: [0-3, 0-3, 4-7, 4-7]}
partitions:
  first: {Nodes: n1, Default: YES}
  second: {Nodes: n1}
accounts:
  physics: {}
users:
  alice: {Account: physics}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p second -t 2"}
  - {at: 1m, user: alice, runtime: 4m, sbatch: "--ntasks-per-node=6 -t 5"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p second -n 2 --gpus-per-task=1 -t 2"}
  - {at: 4m, user: alice, runtime: 1m, sbatch: "-t 2"}
