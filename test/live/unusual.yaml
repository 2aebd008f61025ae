# Stopped at 4m: a suspended job, tasks that are held, requeued and updated, and changes by root.
start: 2025-03-03T09:00
config: {SelectTypeParameters: CR_Core_Memory, DefMemPerCPU: 1000, PriorityWeightFairshare: 10000, PriorityWeightAge: 1000}
nodes:
  g[1-2]: {CPUs: 8, RealMemory: 64000, Gres: "gpu:a100:4", Features: "ib,gpu_mem=80"}
  c1: {CPUs: 8, RealMemory: 64000}
partitions:
  gpu: {Nodes: "g[1-2]", Default: YES, MaxTime: 1-00:00:00}
  cpu: {Nodes: c1}
qos: {short: {MaxWall: 2:00:00}}
accounts: {optics: {}, biology: {}}
users: {alice: {Account: optics, QOS: "normal,short"}, bob: {Account: biology}}
jobs:
  - {at: 0, user: bob, runtime: 1h, sbatch: "--array=1-8 --gres=gpu:4 -t 120"}
  - {at: 0, user: bob, runtime: 1h, sbatch: "-p cpu -n 8 --mem=60000 -t 90"}
  - {at: 1m, user: alice, runtime: 1h, sbatch: "--gres=gpu:1 -C gpu_mem=80 -t 60"}
  - {at: 1m, user: alice, runtime: 1h, sbatch: "--gres=gpu:4 -t 60"}
  - {at: 1m, user: alice, runtime: 1h, sbatch: "--gres=gpu:1 -q short -t 60"}
  - {at: 1m, user: alice, runtime: 1h, sbatch: "-p cpu --mem=8000 -t 60"}
events:
  - {at: 2m, command: "scontrol requeue 1_1"}
  - {at: 2m, command: "scontrol hold 1_5"}
  - {at: 2m, command: "scontrol update JobId=1_6 TimeLimit=30 Partition=gpu,cpu"}
  - {at: 2m, command: "scontrol suspend 2"}
  - {at: 2m, command: "scontrol update JobId=4 Priority=7777"}
  - {at: 2m, command: "scontrol update JobId=3 TimeLimit=2-00:00:00"}
  - {at: 2m, command: "scontrol update JobId=5 TimeLimit=5:00:00"}
  - {at: 2m, command: "sacctmgr add account 'bio lab' GrpJobs=3"}
