# One task of an array is given a time limit of its own, and is assumed to fail because another task has.
slurm: '26.05'
start: 2024-04-30T23:30
config:
  Licenses: matlab:3
  SelectTypeParameters: CR_CPU_Memory
  PriorityWeightJobSize: 100
  PriorityDecayHalfLife: 30
  PriorityUsageResetPeriod: DAILY
  SchedulerParameters: bf_interval=60,default_queue_depth=1
  EnforcePartLimits: ANY
nodes:
  a[1-2]: {Sockets: 2, CoresPerSocket: 4, ThreadsPerCore: 2, RealMemory: 32000, CoreSpecCount: 1, Gres: gpu:a100:4, Features: 'new,ib'}
  b1: {Sockets: 2, CoresPerSocket: 8, ThreadsPerCore: 1, RealMemory: 32000, Gres: 'gpu:v100:2,gpu:a100:2', Features: 'old,ib'}
  c1: {Sockets: 2, CoresPerSocket: 8, ThreadsPerCore: 2, RealMemory: 32000, Gres: 'gpu:v100:2,fpga:2', Features: old}
  d[1-2]: {Sockets: 2, CoresPerSocket: 8, ThreadsPerCore: 1, RealMemory: 32000, Features: new}
partitions:
  main: {DefaultTime: 30, QOS: shared, PriorityTier: 2, Nodes: ALL, Default: 'YES'}
  fast: {ExclusiveUser: 'YES', Nodes: 'a[1-2]'}
  side: {MaxTime: 45, PriorityTier: 3, PriorityJobFactor: 1, MaxNodes: 2, TRESBillingWeights: 'CPU=1.0,GRES/gpu=4.0', Nodes: 'b1,c1'}
qos:
  normal: {GrpTRESMins: cpu=532, Priority: 29}
  high: {Priority: 66, Preempt: 'normal,low'}
  low: {GrpWall: 40, MaxJobsAccruePerAccount: 1, Priority: 89}
  shared: {GraceTime: 36}
accounts:
  science: {}
  physics: {Parent: science, MaxWall: 22}
  arts: {}
users:
  ann: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, Groups: lab, Fairshare: parent}
  ben: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal}
  cat: {Account: science, QOS: 'normal,high,low', DefaultQOS: normal, GrpJobs: 3, Priority: 7}
  dan: {Account: arts, QOS: 'normal,high,low', DefaultQOS: normal}
jobs:
  - {at: 120s, user: ben, runtime: 2280s, sbatch: --gres=gpu:2 -c 2 -t 79 -C "old&ib" --deadline=now+4000}
  - {at: 665s, user: dan, runtime: 1260s, sbatch: --gres=gpu:3 -t 60 --time-min=10}
  - {at: 665s, user: ben, runtime: 3602s, sbatch: '-n 3 --gpus-per-task=1 -t 60 -p fast,side'}
  - {at: 665s, user: cat, runtime: 341s, sbatch: '-N 2 --gres=gpu:1 -t 24 -p side,main --mem=20G'}
  - {at: 825s, user: ben, runtime: 2580s, sbatch: --gres=gpu:v100:1 -t 78}
  - {at: 825s, user: ann, runtime: 2340s, sbatch: -c 4 --hint=nomultithread -t 57 --mem-per-cpu=3000}
  - {at: 825s, user: dan, runtime: 143s, sbatch: '-n 20 -t 22 -p side,main --qos=high --mem=6G'}
  - {at: 1065s, user: ben, runtime: 1131s, sbatch: --gres=gpu:1 -c 6 -t 60 --time-min=10 --qos=high --mem-per-cpu=3000 --array=1-2%2 --deadline=now+4000, exit_code: 1}
  - {at: 1943s, user: ann, runtime: 1s, sbatch: '--gres=gpu:2 -t 33 -p side,main --mem=6G --no-requeue'}
events:
  - {at: 1770s, command: sacctmgr modify user ben set MaxTRESMinsPerJob=gres/gpu=185}
  - {at: 3287s, command: sacctmgr modify qos normal set MaxTRESMinsPerJob=gres/gpu=191}
  - {at: 406s, command: scontrol update JobId=3 TimeLimit=5}
  - {at: 27m, user: ben, command: scontrol update JobId=8_2 TimeLimit=00:22:00}
