# The CPUs that MaxMemPerCPU raised in one partition stay raised in the next, which shuts the job out: it fits neither.
extends: clusters/small.yaml
config: {MaxMemPerCPU: 1000}
partitions:
  batch: {Nodes: "n[1-2]", Default: YES}
  wide: {Nodes: "n[3-4]", MinNodes: 2}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p batch,wide -N 1 --mem=17000 -t 2"}
