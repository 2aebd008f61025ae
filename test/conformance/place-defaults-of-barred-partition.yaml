# The DefCpuPerGPU that goes with a job into all its partitions is not that of one which bars it, and is never tried.
extends: clusters/small.yaml
partitions:
  owners: {Nodes: "n[1-2]", DenyQos: normal, DefCpuPerGPU: 8}
  batch: {Nodes: "n[3-4]", Default: YES}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p owners,batch --gres=gpu:1 -t 2"}
