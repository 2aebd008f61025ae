# A command changes the reservation of a queued job.
start: 2024-04-01T00:00
nodes:
  n[1-2]: {CPUs: 4}
partitions:
  batch: {Nodes: 'n[1-2]', Default: 'YES'}
jobs:
  - {id: 1, at: 1m, user: alice, runtime: 20m, sbatch: -n 4 -t 20 --reservation=class}
  - {id: 2, at: 1m, user: alice, runtime: 5m, sbatch: -n 4 -t 5 --reservation=class}
events:
  - {at: 0m, command: scontrol create reservation ReservationName=class StartTime=now Duration=40 Users=alice Nodes=n1}
  - {at: 7m, command: 'scontrol update ReservationName=class Nodes=n[1-2]'}
