# A node that MinNodes adds to a one-task job keeps its memory free.
start: 2024-04-01T00:00
config:
  SelectTypeParameters: CR_Core_Memory
nodes:
  n[1-2]: {CPUs: 4, Sockets: 1, CoresPerSocket: 4, ThreadsPerCore: 1, RealMemory: 8000}
partitions:
  wide: {Nodes: 'n[1-2]', MinNodes: 2}
  all: {Nodes: 'n[1-2]', Default: 'YES'}
accounts:
  lab: {}
users:
  alice: {Account: lab}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 3m, sbatch: -p wide -n 1 -c 2 --mem=6000 -t 5}
  - {id: 2, at: 1m, user: alice, runtime: 1m, sbatch: -c 4 --mem=6000 -t 5}
