# A command on a whole array reaches the array's own record, which is its last task, and then the others from the
# latest to the first. Under priority/basic that is the order in which they run again.
extends: clusters/small.yaml
config: {PriorityType: priority/basic}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-N 4 --exclusive -t 2 -a 1-4"}
events:
  - {at: 5m, command: "scontrol requeue 1"}
