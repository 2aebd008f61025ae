# select/linear too gives a job the nodes of its FLEX reservation first.
extends: clusters/small.yaml
config: {SelectType: select/linear, SelectTypeParameters: CR_Memory}
jobs:
  - {at: 1m, user: alice, runtime: 1m, sbatch: "--reservation=class -t 2"}
events:
  - {at: 0, command: "scontrol create reservation ReservationName=class StartTime=now Duration=5 Users=alice Nodes=n3 Flags=FLEX"}
