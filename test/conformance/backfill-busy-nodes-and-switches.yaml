# bf_busy_nodes plans without the tree, but a job whose last choice among switches was scattered gets no plan from it.
# Job 2 thus holds nothing, and job 3 starts.
extends: clusters/small.yaml
config: {SchedulerParameters: "bf_interval=60,bf_busy_nodes"}
switches:
  left: {Nodes: "n[1-2]"}
  right: {Nodes: "n[3-4]"}
  spine: {Switches: "left,right"}
jobs:
  - {at: 0, user: alice, runtime: 2m, sbatch: "-w n1 -c 16 -t 2"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-N 4 --switches=1 -t 2"}
  - {at: 0, user: carol, runtime: 1m, sbatch: "-w n4 -t 20"}
