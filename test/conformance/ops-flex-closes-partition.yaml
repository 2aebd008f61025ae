# A blocked job of a FLEX reservation closes its partition but for the reserved nodes. The next job behind it that has no
# reservation closes those too, to other partitions as well.
extends: clusters/small.yaml
partitions:
  other: {Nodes: n1}
jobs:
  - {at: 0, user: carol, runtime: 5m, sbatch: "-N 3 -w n[2-4] --gres=gpu:4 -t 10"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-N 2 --gres=gpu:4 -t 5 --reservation=class"}
  - {at: 2m, user: bob, runtime: 1m, sbatch: "--gres=gpu:4 -t 5"}
  - {at: 2m, user: dave, runtime: 1m, sbatch: "-p other -t 5"}
events:
  - {at: 1m, command: "scontrol create reservation ReservationName=class StartTime=now Duration=10 Users=alice Nodes=n1 Flags=FLEX"}
