# A reservation on a node that a job lists only takes that node away, so the maintenance after it is still seen. For
# an --exclusive job the search ends at the first.
extends: clusters/small.yaml
jobs:
  - {at: 1m, user: carol, runtime: 1m, sbatch: "-w n1 -t 20"}
  - {at: 1m, user: carol, runtime: 1m, sbatch: "-w n2 --exclusive -t 20"}
events:
  - {at: 0, command: "scontrol create reservation ReservationName=class StartTime=now Duration=3 Users=alice Nodes=n[1-2]"}
  - {at: 0, command: "scontrol create reservation ReservationName=maint StartTime=now+4minutes Duration=2 Users=root Flags=MAINT Nodes=ALL"}
