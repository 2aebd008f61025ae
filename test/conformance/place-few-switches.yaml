# --switches: a job waits for nodes under so few leaves, for its own time or max_switch_wait, counted from its first
# trial. With a range of nodes, it gives up nodes to stay under them.
extends: clusters/small.yaml
config: {SchedulerParameters: "bf_interval=60,max_switch_wait=240"}
switches:
  left: {Nodes: "n[1-2]"}
  right: {Nodes: "n[3-4]"}
  spine: {Switches: "left,right"}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-N 2-4 --switches=1 -t 2"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-N 3 --switches=1@2:00 -t 2"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-N 3 --switches=1@30 -t 2"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-N 3 --switches=1@2:00 -t 2 -H"}
  - {at: 0, user: carol, runtime: 1m, sbatch: "-N 3 --switches=2 -t 2"}
events:
  - {at: 6m, command: scontrol release 4}
