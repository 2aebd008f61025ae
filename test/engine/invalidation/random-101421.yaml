slurm: '26.05'
start: '2024-04-01T00:00:17'
config:
  SelectTypeParameters: CR_Core
  DefMemPerGPU: 4000
  SchedulerParameters: bf_window=22,bf_resolution=600,bf_interval=45
  PriorityWeightFairshare: 1000
  PriorityWeightAge: 100000
  PriorityWeightJobSize: 1000
  PriorityWeightQOS: 100000
  PriorityWeightAssoc: 1000
  PriorityMaxAge: '20'
  PriorityDecayHalfLife: 0
  AccountingStorageEnforce: associations,qos
  Licenses: matlab:2,ansys:10
  OverTimeLimit: 1
  MinJobAge: 120
  PriorityUsageResetPeriod: NONE
nodes:
  g[1-2]: {CPUs: 32, Sockets: 2, CoresPerSocket: 8, ThreadsPerCore: 2, RealMemory: 64000, Gres: gpu:a100:4, GpuCores: [0-7, 0-7, 8-15, 8-15], Features: 'milan,ib'}
  c[1-3]: {CPUs: 48, Sockets: 2, CoresPerSocket: 12, ThreadsPerCore: 2, RealMemory: 96000, Features: 'skylake,ib'}
switches: {}
partitions:
  gpu: {Nodes: 'g1,g2', Default: 'YES', MaxTime: 240, PriorityJobFactor: 5, OverSubscribe: EXCLUSIVE, LLN: 'YES'}
  cpu: {Nodes: 'c1,c2,c3', MaxTime: 1-00:00:00, PriorityJobFactor: 1, OverSubscribe: EXCLUSIVE, LLN: 'YES'}
  owners: {Nodes: 'g1,g2,c1,c2,c3', MaxTime: 1-00:00:00, PriorityJobFactor: 10, OverSubscribe: EXCLUSIVE, OverTimeLimit: 3}
  short: {Nodes: 'g1,g2,c1,c2,c3', MaxTime: 1-00:00:00, PriorityJobFactor: 1, OverSubscribe: EXCLUSIVE, LLN: 'YES'}
qos:
  normal: {Priority: 10, MaxTRESPerUser: 'cpu=52,mem=56000'}
  high: {Priority: 20, MaxTRESPerJob: node=3}
  low: {Priority: 0, MaxTRESPerUser: cpu=60}
accounts:
  science: {Fairshare: 10, Priority: 8}
  physics: {Parent: science, Fairshare: 1}
users:
  alice: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 10}
  bob: [{Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, MaxTRESPerJob: cpu=36, MaxJobs: 2, Fairshare: 1, Priority: 9}, {Account: physics, Partition: owners, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 2, Priority: 6}]
  carol: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 30}
  dave: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 30, Priority: 7}
  erin: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, MaxTRESPerJob: node=1, Fairshare: 2, Priority: 10}
  frank: [{Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 2}, {Account: physics, Partition: gpu, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 10, Priority: 6}]
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 5m, sbatch: -n 8 -c 4 --gres=gpu:4 -t 8 -q low}
  - {id: 2, at: 1m, user: frank, runtime: 7m, sbatch: -p owners -N 1 --gres=gpu:2 -t 7 -q normal -L ansys:3}
  - {id: 3, at: 2m, user: carol, runtime: 8m, sbatch: -p short -N 1 --ntasks-per-node=8 -t 10 -q low}
  - {id: 4, at: 2m, user: bob, runtime: 21m, sbatch: -p owners --gpus=3 --ntasks-per-gpu=2 --ntasks-per-core=1 -t 63 -q low --reservation=class}
  - {id: 5, at: 2m, user: bob, runtime: 36m, sbatch: -p short -n 36 -x c2 -t 2-0}
  - {id: 6, at: 4m, user: carol, runtime: 28m, sbatch: -p short -N 2 --gres=gpu:4 --mem=54G -t 42}
  - {id: 7, at: 7m, user: alice, runtime: 2m, sbatch: -N 2 --gres=gpu:2 --mem-per-cpu=4000 -C 'milan' --reservation=class}
  - {id: 8, at: 8m, user: carol, runtime: 6m, sbatch: -p cpu -c 12 --mem-per-cpu=4000 --ntasks-per-core=1 -L ansys:3}
  - {id: 9, at: 9m, user: dave, runtime: 5m, sbatch: -p short -n 24 --ntasks-per-node=12 --mem-per-cpu=1000 -t 10}
  - {id: 10, at: 12m, user: bob, runtime: 16m, sbatch: '-p owners -N 2 -c 32 --mem=54G -t 48 -H -L matlab:1,ansys:2 --reservation=class'}
  - {id: 11, at: 12m, user: erin, runtime: 7m, sbatch: --gpus=2 --ntasks-per-gpu=2 --mem=8G -x g1 -C 'milan|milan'}
  - {id: 12, at: 13m, user: carol, runtime: 38m, sbatch: -p owners -N 1 --gres=gpu:1 -t 76 -q normal}
  - {id: 13, at: 13m, user: carol, runtime: 9m, sbatch: -p owners -N 1 --gres=gpu:1 -t 76 -q normal}
  - {id: 14, at: 13m, user: carol, runtime: 17m, sbatch: -p cpu -N 1 --ntasks-per-node=9 -c 4 --ntasks-per-core=1 -t 12}
  - {id: 15, at: 13m, user: bob, runtime: 16m, sbatch: -p cpu -n 36 --ntasks-per-node=12 -c 2 -t 24}
  - {id: 16, at: 14m, user: bob, runtime: 14m, sbatch: -c 16 -x g2 -t 21 -q high}
events:
  - {at: 0m, command: 'scontrol create reservation ReservationName=class StartTime=2024-04-01T00:17:00 Duration=23 Users=alice,bob Nodes=g2 Flags=FLEX'}
  - {at: 11m, command: scancel 7}
  - {at: 14m, command: scontrol update NodeName=g1 State=DOWN Reason=repair}
  - {at: 19m, command: scontrol update NodeName=c1 State=DOWN Reason=repair}
  - {at: 19m, user: carol, command: scancel 13}
  - {at: 20m, command: scontrol delete ReservationName=class}
  - {at: 37m, command: scontrol update NodeName=g1 State=RESUME}
