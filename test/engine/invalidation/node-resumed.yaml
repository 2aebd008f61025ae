# A queued job starts on a node that is resumed.
start: 2024-04-01T00:00
nodes:
  n[1-2]: {CPUs: 4}
partitions:
  batch: {Nodes: 'n[1-2]', Default: 'YES'}
jobs:
  - {id: 1, at: 1m, user: alice, runtime: 5m, sbatch: -N 2 -t 5}
events:
  - {at: 0m, command: scontrol update NodeName=n2 State=DRAIN Reason=repair}
  - {at: 7m, command: scontrol update NodeName=n2 State=RESUME}
