# select/linear refuses --gpus only after the partition has had its say (jobs 1 and 2). CPUs that one partition's
# MaxMemPerCPU has raised stay so for the next, which shuts the job out: job 3 is told of its CPUs, not its memory.
extends: clusters/small.yaml
config: {SelectType: select/linear, SelectTypeParameters: CR_Memory, MaxMemPerCPU: 4000}
partitions:
  gpu: {Nodes: "n[1-3]", Default: YES}
  small: {Nodes: n4}
  retired: {Nodes: n4, State: INACTIVE}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p retired --gpus=1"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "--gpus=1"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p gpu,small -n 20 --mem=100G"}
