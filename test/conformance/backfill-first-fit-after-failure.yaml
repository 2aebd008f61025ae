# 26.05 plans a job for one node on the first that fits, but puts last the nodes where its trial of the present found
# some GPUs. Job 3 is planned on n2, which lets job 4 start on n1.
extends: clusters/small.yaml
partitions:
  pair: {Nodes: "n[1-2]"}
jobs:
  - {at: 0, user: alice, runtime: 3m, sbatch: "-p pair -w n1 --gres=gpu:2 -t 3"}
  - {at: 0, user: alice, runtime: 3m, sbatch: "-p pair -w n2 --gres=gpu:4 -t 3"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-p pair -N 1 --gpus=4 -t 5"}
  - {at: 0, user: carol, runtime: 1m, sbatch: "-p pair -w n1 -t 20"}
