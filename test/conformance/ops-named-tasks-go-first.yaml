# On 26.05 tasks that a command has split off go before the one that is left. scontrol replaces all the billing weights.
extends: clusters/small.yaml
partitions:
  gpu: {TRESBillingWeights: "CPU=1,GRES/gpu=4"}
jobs:
  - {at: 0, user: alice, runtime: 2m, sbatch: "-N 4 --gres=gpu:4 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-N 4 --gres=gpu:4 -t 5 -a 1-3"}
events:
  - {at: 1m, command: "scontrol update JobId=2_[2-3] TimeLimit=4"}
  - {at: 1m, command: "scontrol update PartitionName=gpu TRESBillingWeights=CPU=2"}
