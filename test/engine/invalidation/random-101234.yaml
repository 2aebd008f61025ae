slurm: '26.05'
start: '2024-04-01T00:00:17'
config:
  SelectTypeParameters: CR_CPU_Memory,CR_CORE_DEFAULT_DIST_BLOCK
  DefMemPerCPU: 2000
  SchedulerParameters: bf_interval=45
  PriorityWeightAge: 1000
  PriorityWeightJobSize: 1000
  PriorityWeightQOS: 2000
  PriorityWeightPartition: 100000
  PriorityMaxAge: 1-0
  PriorityFlags: MAX_TRES
  PreemptType: preempt/qos
  PreemptMode: CANCEL
  MessageTimeout: 100
  PreemptExemptTime: '00:07:00'
  PreemptParameters: strict_order
  AccountingStorageEnforce: associations,qos
  Licenses: matlab:4,ansys:7
  DependencyParameters: kill_invalid_depend
nodes:
  g[1-3]: {CPUs: 48, Sockets: 2, CoresPerSocket: 12, ThreadsPerCore: 2, RealMemory: 192000, Gres: gpu:a100:8, Features: 'milan,ib'}
  c[1-3]: {CPUs: 48, Sockets: 2, CoresPerSocket: 12, ThreadsPerCore: 2, RealMemory: 96000, Gres: mic:2, Features: 'skylake,ib'}
switches:
  leaf1: {Nodes: 'g1,g2,g3,c1'}
  leaf2: {Nodes: 'c2,c3'}
  spine: {Switches: 'leaf1,leaf2'}
partitions:
  batch: {Nodes: 'g1,g2,g3,c1,c2,c3', Default: 'YES', MaxTime: 240, PriorityTier: 2, PriorityJobFactor: 5, OverSubscribe: EXCLUSIVE, TRESBillingWeights: 'CPU=0.5,Mem=0.25G,GRES/gpu=2.0'}
qos:
  normal: {Priority: 10, GrpTRES: gres/gpu:a100=13, MaxTRESPerJob: billing=70, Flags: 'DenyOnLimit,OverPartQOS', PreemptMode: 'within,requeue'}
  high: {Priority: 100, GrpTRES: 'billing=96,cpu=120', MaxTRESPerJob: gres/gpu=15, Preempt: 'low,normal'}
  low: {Priority: 0, GrpTRES: cpu=84, MaxJobsPerUser: 1, Flags: DenyOnLimit}
accounts:
  physics: {}
users:
  alice: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, MaxTRESPerJob: 'cpu=42,mem=90000'}
  bob: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, GrpTRES: node=4}
  carol: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, GrpTRES: billing=72}
  dave: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, MaxTRESPerJob: cpu=42}
  erin: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal}
  frank: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal}
jobs:
  - {id: 1, at: 1m, user: dave, runtime: 4m, sbatch: -N 1 -n 3 -c 4 --prefer=skylake -t 15 --deadline=2024-04-01T00:35:00}
  - {id: 2, at: 3m, user: carol, runtime: 13m, sbatch: -n 3 -c 4 -t 30 -q low -d afterany:1}
  - {id: 3, at: 3m, user: carol, runtime: 38m, sbatch: --gpus=a100:6 -t 90 --deadline=2024-04-01T01:49:00 -q low -J train -d singleton -L ansys:3}
  - {id: 4, at: 5m, user: bob, runtime: 5m, sbatch: --gres=gpu:6 -c 18 --mem=71G --prefer=milan -t 15 -q low -L ansys:3 --reservation=class}
  - {id: 5, at: 5m, user: bob, runtime: 13m, sbatch: '-N 1 -n 3 -c 4 --gres=mic:1 -t 30 -q normal -a 1,2%1 -J post -d singleton'}
  - {id: 6, at: 5m, user: bob, runtime: 37m, sbatch: -c 48 --mem=24G -t 60 -a 1-5%2 -J train -d singleton}
  - {id: 7, at: 5m, user: bob, runtime: 15m, sbatch: -c 48 --mem=24G -t 60 -a 1-5%2 -J train -d singleton}
  - {id: 8, at: 7m, user: alice, runtime: 39m, sbatch: -N 1 --ntasks-per-node=12 -c 2 --gres=gpu:4 --mem-per-cpu=1000 -t 120 -a 1-7:2}
  - {id: 9, at: 9m, user: erin, runtime: 13m, sbatch: --gpus=12 --cpus-per-gpu=6 --mem-per-cpu=4000 --prefer=milan -t 45 -q normal}
  - {id: 10, at: 11m, user: bob, runtime: 20m, sbatch: -N 1 -n 36 -t 45 --deadline=2024-04-01T01:07:00 -q low -d after:2?afterany:7 -L matlab:2}
  - {id: 11, at: 11m, user: alice, runtime: 19m, sbatch: -N 1 --ntasks-per-node=6 -c 4 -t 30 -q high --reservation=class}
  - {id: 12, at: 11m, user: alice, runtime: 10m, sbatch: -N 1 --ntasks-per-node=6 -c 4 -t 30 -q high --reservation=class}
  - {id: 13, at: 11m, user: alice, runtime: 4m, sbatch: -N 1 --ntasks-per-node=6 -c 4 -t 30 -q high --reservation=class}
  - {id: 14, at: 11m, user: dave, runtime: 13m, sbatch: '--gres=gpu:a100:8 -c 24 -t 30 -q low -d after:7,afterany:9'}
  - {id: 15, at: 13m, user: carol, runtime: 23m, sbatch: --gpus=a100:4 -t 45 -q normal -J train -d singleton}
  - {id: 16, at: 14m, user: carol, runtime: 24m, sbatch: -n 1 -c 48 --mem=80G --gres=mic:2 -t 45 -q normal}
events:
  - {at: 0m, command: 'scontrol create reservation ReservationName=class StartTime=2024-04-01T00:12:00 Duration=21 Users=alice,bob Nodes=c1,g2'}
  - {at: 20m, command: scontrol delete ReservationName=class}
  - {at: 20m, user: erin, command: scontrol update JobId=9 Nice=500}
  - {at: 22m, command: scontrol update JobId=15 MinMemoryNode=2000}
