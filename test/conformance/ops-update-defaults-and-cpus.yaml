# JobDefaults replaces both defaults for a GPU, and a lower CPUsPerTask alone frees no CPU.
# 24.11 reads MAX_TRES_GRES as MAX_TRES.
extends: clusters/small.yaml
config: {PriorityFlags: MAX_TRES_GRES}
partitions:
  gpu: {DefMemPerGPU: 5000, TRESBillingWeights: "CPU=1,GRES/gpu=2"}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-c 12 -t 5 --begin=now+2minutes"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-c 12 -t 5 --begin=now+2minutes"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-n 2 -c 8 -t 5 --begin=now+2minutes"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "--gres=gpu:2 -t 5"}
events:
  - {at: 1m, command: "scontrol update JobId=1 CPUsPerTask=4"}
  - {at: 1m, command: "scontrol update JobId=2 CPUsPerTask=4 MinCPUsNode=4"}
  - {at: 1m, command: "scontrol update JobId=3 CPUsPerTask=2"}
  - {at: 1m, command: "scontrol update PartitionName=gpu JobDefaults=DefCpuPerGPU=3"}
