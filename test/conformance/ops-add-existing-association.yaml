# `sacctmgr add user` changes nothing if the association exists: MaxJobs stays 1, and the share is counted once.
#> 2m sshare -a -o Account,User,RawShares
start: 2024-01-01T00:00
config: {DefMemPerCPU: 100, PriorityWeightFairshare: 1000}
nodes:
  n1: {CPUs: 4, RealMemory: 8000}
partitions:
  main: {Nodes: n1, Default: YES}
accounts: {lab: {}}
users: {ann: {Account: lab, MaxJobs: 1}}
jobs:
  - {at: 2m, user: ann, runtime: 1m, sbatch: "-t 5"}
  - {at: 2m, user: ann, runtime: 1m, sbatch: "-t 5"}
events:
  - {at: 1m, command: sacctmgr -i add user ann Account=lab MaxJobs=2}
