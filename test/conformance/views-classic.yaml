# What Slurm's clients print under classic fair-share, with preemption and arrays whose tasks have come apart.
#> 7m squeue
#> 7m squeue --start
#> 7m squeue -r --start
#> 7m sinfo
#> 7m sinfo -l
#> 7m sinfo -s
#> 7m sinfo -N -l
#> 7m sprio
#> 7m sprio -l
#> 7m sprio -n
#> 7m sprio -w
#> 7m sshare -a -l -P
#> 7m sshare -a
#> 7m sacct -a -X -o JobID%20,State,Timelimit,NNodes,NCPUS,ReqTRES%40,ReqMem,Start,End
#> 7m scontrol show job 4
#> 7m scontrol show job 5
#> 7m scontrol show partition
#> 7m scontrol show node n5
#> 7m scontrol show reservation
#> 20m squeue -l
#> 20m squeue -t all
#> 20m squeue --start
#> 20m sinfo
#> 20m sinfo -s
#> 20m sinfo -N -l
#> 20m sprio -l
#> 20m sshare -a -l -P
#> 20m scontrol show job 1
#> 20m scontrol show node n3
#> 20m sacct -a -o JobID%20,JobName,Partition,Account,State,ExitCode,Timelimit,NNodes,NCPUS,Start,End,NodeList
start: 2024-04-01T00:00
config:
  SelectTypeParameters: CR_Core
  SchedulerParameters: bf_interval=60
  PriorityFlags: NO_FAIR_TREE
  PriorityWeightFairshare: 100000
  PriorityWeightAssoc: 100
  PriorityDecayHalfLife: "1:00:00"
  PreemptType: preempt/qos
  PreemptMode: CANCEL
nodes:
  n[1-6]: {CPUs: 4, RealMemory: 8000}
partitions:
  a-long-partition-name: {Nodes: "n[1-4]", Default: YES}
  secret: {Nodes: "n[5-6]", Hidden: YES, MaxTime: 90, OverSubscribe: EXCLUSIVE, MinNodes: 1, AllowGroups: lab, RootOnly: NO}
qos:
  urgent: {Preempt: normal}
accounts:
  zoo: {Fairshare: 4, Priority: 5}
  ants: {Parent: zoo, Fairshare: parent}
  bees: {Parent: zoo, Fairshare: 2}
users:
  alice: {Account: ants, QOS: "normal,urgent", Groups: lab}
  bob: [{Account: bees, Fairshare: 3, Priority: 10}, {Account: bees, Partition: secret}]
  carol: {Account: zoo, Fairshare: parent}
  zed: {Account: root}
jobs:
  - {at: 0, user: bob, runtime: 1h, sbatch: "-N 2 -n 8 -t 18"}
  - {at: 0, user: carol, runtime: 1h, sbatch: "-n 4 -t 60 --no-requeue"}
  - {at: 0, user: alice, runtime: 1h, sbatch: "-n 4"}
  - {at: 0, user: alice, runtime: 1h, sbatch: "-p secret -t 60"}
  - {at: 1m, user: zed, runtime: 10m, sbatch: "-N 4 -t 10 --deadline=2024-04-01T00:18"}
  - {at: 1m, user: bob, runtime: 10m, sbatch: "-n 3"}
  - {at: 2m, user: carol, runtime: 3m, sbatch: "-n 4 -t 5 -a 1-3,7,9-12"}
  - {at: 2m, user: bob, runtime: 3m, sbatch: "-n 4 -t 5 -a 0-20:5"}
  - {at: 2m, user: zed, runtime: 3m, sbatch: "-n 4 -t 5 -a 4"}
  - {at: 2m, user: alice, runtime: 10m, sbatch: "-q urgent -n 4 -t 15 --begin=2024-04-01T00:16"}
events:
  - {at: 3m, command: "scontrol hold 7_3"}
  - {at: 3m, command: "scancel 8_10"}
  - {at: 4m, command: "scontrol create reservation ReservationName=fix StartTime=2024-04-01T00:05 Duration=60 Nodes=n[5-6] Users=root Flags=MAINT,IGNORE_JOBS"}
  - {at: 17m, command: "scontrol update NodeName=n3 State=DOWN Reason=disk"}
  - {at: 17m, command: "scontrol update NodeName=n6 State=DRAIN Reason=disk"}
  - {at: 18m, command: "scancel 8"}
