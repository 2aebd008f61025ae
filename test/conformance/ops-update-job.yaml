# What an owner may change in a job, and how a change by root exempts the job from a limit.
extends: clusters/small.yaml
config: {SchedulerParameters: bf_interval=30}
partitions:
  other: {Nodes: "n[1-4]", MaxTime: 30}
qos:
  normal: {MaxTRESPerJob: "mem=8000,node=1", MaxWall: 60, Flags: DenyOnLimit}
  high: {}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "--begin=now+3minutes -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "--begin=now+3minutes -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "--begin=now+3minutes -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "--begin=now+3minutes -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "--begin=now+3minutes -N 1 -t 5"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "--begin=now+3minutes -N 2 -t 5 --deadline=now+1hour"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "--begin=now+3minutes -t 50"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "--begin=now+3minutes -t 5 -p other"}
  - {at: 0, user: carol, runtime: 1m, sbatch: "--begin=now+3minutes -t 5"}
  - {at: 0, user: carol, runtime: 1m, sbatch: "-d afterok:9 -t 5"}
  - {at: 0, user: dave, runtime: 10m, sbatch: "-t 20"}
  - {at: 0, user: dave, runtime: 1m, sbatch: "--begin=now+3minutes -t 5"}
events:
  - {at: 1m, user: alice, command: "scontrol update JobId=1 MinMemoryNode=16000"}
  - {at: 1m, command: "scontrol update JobId=2 MinMemoryNode=16000"}
  - {at: 1m, user: alice, command: "scontrol update JobId=3 TimeLimit=90"}
  - {at: 1m, command: "scontrol update JobId=4 TimeLimit=90"}
  - {at: 1m, command: "scontrol update JobId=5 NumNodes=2-2"}
  - {at: 1m, user: bob, command: "scontrol update JobId=7 Partition=other"}
  - {at: 1m, user: carol, command: "scontrol update JobId=9 Dependency=afterok:10"}
  - {at: 1m, user: dave, command: "scontrol update JobId=12 QOS=high"}
  - {at: 1m, command: "scontrol update PartitionName=other State=DRAIN"}
  - {at: 2m, user: bob, command: "scontrol update JobId=8 StartTime=now"}
  - {at: 2m, user: dave, command: "scontrol update JobId=12 Deadline=now+2minutes"}
  - {at: 2m, command: "scontrol update JobId=12 QOS=high"}
  - {at: 2m, user: dave, command: "scontrol update JobId=11 TimeLimit=25"}
  - {at: 4m, user: dave, command: "scontrol update JobId=11 TimeLimit=2"}
