# sbatch refuses a job that excludes a node it requires. scontrol update does not, and the job is then held.
start: 2024-04-01T00:00
config:
  SelectTypeParameters: CR_Core
nodes:
  n[1-2]: {CPUs: 4, Sockets: 1, CoresPerSocket: 4, ThreadsPerCore: 1, RealMemory: 8000}
partitions:
  all: {Nodes: 'n[1-2]', Default: 'YES'}
accounts:
  lab: {}
users:
  alice: {Account: lab}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 4m, sbatch: -w n1 -c 4 -t 5}
  - {id: 2, at: 1m, user: alice, runtime: 1m, sbatch: -w n1 -t 5}
  - {id: 3, at: 1m, user: alice, runtime: 1m, sbatch: -w n1 -x n1 -t 5}
events:
  - {at: 2m, user: alice, command: scontrol update JobId=2 ExcNodeList=n1}
