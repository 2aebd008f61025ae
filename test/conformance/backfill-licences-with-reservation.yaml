# While there is any reservation, bf_licenses does not plan a job whose licences are in use. So job 3 takes the licence
# that a plan would have kept for job 2.
extends: clusters/small.yaml
config: {Licenses: "matlab:2", SchedulerParameters: "bf_interval=60,bf_licenses"}
jobs:
  - {at: 0, user: alice, runtime: 3m, sbatch: "-L matlab -t 4"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-L matlab:2 -t 2"}
  - {at: 1m, user: carol, runtime: 5m, sbatch: "-L matlab -t 20"}
events:
  - {at: 0, command: "scontrol create reservation ReservationName=class StartTime=now+60minutes Duration=10 Users=dave Nodes=n4"}
