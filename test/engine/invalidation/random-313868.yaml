slurm: '24.11'
start: '2024-04-01T00:00:17'
config:
  SelectTypeParameters: CR_CPU
  SchedulerParameters: bf_window=33,bf_max_job_array_resv=1,bf_interval=7
  PriorityWeightFairshare: 100000
  PriorityWeightAge: 1000
  PriorityWeightQOS: 100000
  PriorityWeightPartition: 1000
  PriorityWeightTRES: CPU=1000,Mem=500,GRES/gpu=4000
  PriorityMaxAge: '20'
  PriorityDecayHalfLife: '2:00:00'
  PriorityFlags: NO_NORMAL_ASSOC
  AccountingStorageEnforce: safe,qos
  ResvOverRun: 5
nodes:
  g1: {CPUs: 16, Sockets: 2, CoresPerSocket: 8, ThreadsPerCore: 1, RealMemory: 256000, Gres: gpu:a100:8}
  c[1-2]: {CPUs: 16, Sockets: 2, CoresPerSocket: 8, ThreadsPerCore: 1, RealMemory: 64000}
  v1: {CPUs: 12, Sockets: 2, CoresPerSocket: 6, ThreadsPerCore: 1, RealMemory: 192000, Gres: gpu:v100:4}
switches: {}
partitions:
  batch: {Nodes: 'g1,c1,c2,v1', Default: 'YES', MaxTime: 240, DefMemPerCPU: 8000, MaxMemPerCPU: 16000, PriorityTier: 1, PriorityJobFactor: 10}
  long: {Nodes: 'c1,c2', MaxTime: 1-00:00:00, PriorityTier: 2, PriorityJobFactor: 5, LLN: 'YES'}
qos:
  normal: {Priority: 10, Flags: NoDecay}
  high: {Priority: 100, GrpTRES: node=4}
  low: {Priority: 0, MaxTRESPerUser: node=2}
accounts:
  physics: {Fairshare: 30}
  biology: {Fairshare: 10}
  chemistry: {Fairshare: 2}
users:
  alice: [{Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 30}, {Account: biology, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 1}]
  bob: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 30}
  carol: [{Account: chemistry, QOS: 'normal,high,low', DefaultQOS: normal, GrpTRES: 'node=3,gres/gpu=8', Fairshare: 5}, {Account: chemistry, Partition: batch, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 10}]
  dave: [{Account: biology, QOS: 'normal,high,low', DefaultQOS: normal, GrpTRES: 'node=4,cpu=20', Fairshare: 10}, {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 2}]
  erin: [{Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 10}, {Account: physics, Partition: long, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 1}]
  frank: [{Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 2}, {Account: biology, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 10}, {Account: physics, Partition: long, QOS: 'normal,high,low', DefaultQOS: normal, GrpTRES: gres/gpu:a100=12, Fairshare: 30}]
jobs:
  - {id: 1, at: 14s, user: dave, runtime: 749s, sbatch: -N 1 -n 1 -c 4 --mem-per-cpu=2000 -t 30 --time-min=15 -A physics}
  - {id: 2, at: 119s, user: carol, runtime: 287s, sbatch: -p long -N 2 --ntasks-per-node=1 -c 4 --mem-per-cpu=2000 -t 15 --time-min=4 -q low}
  - {id: 3, at: 231s, user: alice, runtime: 1988s, sbatch: -N 1 -n 2 -c 2 -t 75 -A physics}
  - {id: 4, at: 273s, user: erin, runtime: 378s, sbatch: -N 2 -c 16 -t 15}
  - {id: 5, at: 273s, user: erin, runtime: 938s, sbatch: -N 2 -c 16 -t 15}
  - {id: 6, at: 294s, user: alice, runtime: 1414s, sbatch: -p long -c 16 --mem=32G --exclusive -t 30 -A biology --reservation=class}
  - {id: 7, at: 294s, user: alice, runtime: 126s, sbatch: -p long -c 16 --mem=32G --exclusive -t 30 -A biology --reservation=class}
  - {id: 8, at: 294s, user: alice, runtime: 378s, sbatch: -p long -c 16 --mem=32G --exclusive -t 30 -A biology --reservation=class}
  - {id: 9, at: 294s, user: alice, runtime: 910s, sbatch: -p long -c 16 --mem=32G --exclusive -t 30 -A biology --reservation=class}
  - {id: 10, at: 301s, user: erin, runtime: 196s, sbatch: -p long -n 6 -c 2 --reservation=class}
  - {id: 11, at: 315s, user: alice, runtime: 861s, sbatch: -p long -n 4 --ntasks-per-node=2 --mem-per-cpu=4000 -t 15 -A physics}
  - {id: 12, at: 315s, user: alice, runtime: 945s, sbatch: -p long -n 4 --ntasks-per-node=2 --mem-per-cpu=4000 -t 15 -A physics}
  - {id: 13, at: 336s, user: dave, runtime: 224s, sbatch: -n 1 -c 8 --gres=gpu:4 --mem=125G -A biology -q low --reservation=class}
  - {id: 14, at: 392s, user: bob, runtime: 385s, sbatch: -n 16}
  - {id: 15, at: 469s, user: alice, runtime: 1015s, sbatch: -N 1 --ntasks-per-node=4 -c 1 --gpus-per-node=4 --mem=160G -t 45 -A biology}
  - {id: 16, at: 483s, user: alice, runtime: 1029s, sbatch: --gres=gpu:1 -c 1 --mem-per-cpu=8000 --exclusive -A biology}
events:
  - {at: 0m, command: 'scontrol create reservation ReservationName=class StartTime=2024-04-01T00:28:00 Duration=19 Accounts=physics Nodes=c2,v1 Flags=FLEX'}
  - {at: 385s, user: alice, command: scontrol requeue 12}
  - {at: 497s, user: alice, command: scontrol update JobId=3 Dependency=}
  - {at: 3465s, command: 'sacctmgr modify user dave set GrpTRES=mem=76000,cpu=40'}
