# Refusals that come from a partition's own association, from MinNodes and from a reservation's nodes.
extends: clusters/small.yaml
config: {EnforcePartLimits: ALL}
partitions:
  wide: {Nodes: "n[1-4]", MinNodes: 2}
  short: {Nodes: "n[1-4]"}
users:
  alice: [{Account: physics}, {Account: physics, Partition: short}]
jobs:
  - {at: 1m, user: alice, runtime: 1m, sbatch: "-p gpu,short -t 5"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-p wide -t 5"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "--reservation=class -w n1 -t 5"}
events:
  - {at: 0, command: "scontrol create reservation ReservationName=class StartTime=2024-04-01T00:01:00 Duration=2 Accounts=physics Nodes=n4"}
