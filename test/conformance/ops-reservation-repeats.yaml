# A scheduler with a job to test moves a DAILY reservation on as it ends, and its running jobs are then not ended.
extends: clusters/small.yaml
jobs:
  - {at: 1m, user: alice, runtime: 5m, sbatch: "--reservation=early -t 10"}
  - {at: 5m, user: alice, runtime: 5m, sbatch: "--reservation=late -c 16 -t 10"}
  - {at: 5m, user: alice, runtime: 5m, sbatch: "--reservation=late -c 16 -t 10"}
events:
  - {at: 0, command: "scontrol create reservation ReservationName=early StartTime=now Duration=3 Users=alice Nodes=n1 Flags=DAILY"}
  - {at: 0, command: "scontrol create reservation ReservationName=late StartTime=now Duration=7 Users=alice Nodes=n2 Flags=DAILY"}
