slurm: '24.11'
start: '2024-03-31T23:40:17'
config:
  SelectTypeParameters: CR_Core
  SchedulerParameters: bf_interval=60
  PriorityWeightAge: 100000
  PriorityWeightJobSize: 10000
  PriorityWeightQOS: 2000
  PriorityWeightPartition: 2000
  PriorityCalcPeriod: 3
  PriorityUsageResetPeriod: QUARTERLY
  AccountingStorageEnforce: limits
nodes:
  g1: {CPUs: 32, Sockets: 2, CoresPerSocket: 16, ThreadsPerCore: 1, RealMemory: 128000, Gres: gpu:a100:4}
  c1: {CPUs: 16, Sockets: 2, CoresPerSocket: 8, ThreadsPerCore: 1, RealMemory: 128000}
  v[1-2]: {CPUs: 24, Sockets: 2, CoresPerSocket: 12, ThreadsPerCore: 1, RealMemory: 96000, Gres: gpu:v100:2}
switches: {}
partitions:
  gpu: {Nodes: g1, Default: 'YES', MaxTime: 240, PriorityTier: 1, QOS: p_gpu}
  cpu: {Nodes: c1, PriorityTier: 1, QOS: shared}
  volta: {Nodes: 'v1,v2', PriorityTier: 2, QOS: p_volta}
  owners: {Nodes: g1, PriorityTier: 2}
qos:
  normal: {Priority: 10, GrpJobs: 6, Flags: NoReserve}
  high: {Priority: 20, GrpJobs: 3, MaxTRESPerJob: node=1, MaxTRESMinsPerJob: gres/gpu=160, Flags: UsageFactorSafe}
  low: {Priority: 0, MaxTRESPerJob: gres/gpu=2, MaxTRESPerUser: cpu=64, Flags: 'DenyOnLimit,NoReserve,UsageFactorSafe'}
  p_gpu: {GrpJobs: 2, Flags: DenyOnLimit}
  shared: {MaxTRESMinsPerJob: node=42, Flags: 'DenyOnLimit,OverPartQOS'}
  p_volta: {MaxTRESMinsPerJob: cpu=1320, Flags: 'DenyOnLimit,OverPartQOS'}
accounts:
  physics: {Fairshare: 30}
users:
  alice: {Account: physics, QOS: 'normal,high,low', DefaultQOS: low, Fairshare: 2}
  bob: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 10}
  carol: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 5}
  dave: {Account: physics, QOS: 'normal,high,low', DefaultQOS: low, Fairshare: 5}
  erin: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 1}
jobs:
  - {id: 1, at: 126s, user: carol, runtime: 259s, sbatch: -p owners -N 1 --ntasks-per-node=4 -c 4 --gres=gpu:4 --mem=63G -t 5 -q low}
  - {id: 2, at: 126s, user: carol, runtime: 154s, sbatch: -p owners -N 1 --ntasks-per-node=4 -c 4 --gres=gpu:4 --mem=63G -t 5 -q low}
  - {id: 3, at: 133s, user: bob, runtime: 378s, sbatch: '-p cpu,volta,gpu -c 4'}
  - {id: 4, at: 133s, user: bob, runtime: 189s, sbatch: '-p cpu,volta,gpu -c 4'}
  - {id: 5, at: 238s, user: dave, runtime: 196s, sbatch: '-p cpu,owners -N 1 -n 1 -c 2 -t 8 -d afternotok:4,afterany:3'}
  - {id: 6, at: 308s, user: dave, runtime: 1491s, sbatch: -p volta --gres=gpu:1 -t 50 -q low}
  - {id: 7, at: 406s, user: alice, runtime: 1862s, sbatch: '-p owners,volta,cpu -N 1 --ntasks-per-node=1 -c 4 --gres=gpu:1 -t 32 -q high -a 1-5%1'}
  - {id: 8, at: 476s, user: alice, runtime: 1218s, sbatch: '-p owners --gres=gpu:3 -t 21 -d after:7,afterany:3'}
  - {id: 9, at: 490s, user: bob, runtime: 1841s, sbatch: -p cpu -N 1 --ntasks-per-node=16 --mem=107G -q low -a 1-5%2}
  - {id: 10, at: 511s, user: bob, runtime: 693s, sbatch: -p volta --gres=gpu:1 -c 3 --mem=6G -q low -d aftercorr:2, exit_code: 1}
  - {id: 11, at: 560s, user: alice, runtime: 511s, sbatch: '-p volta -N 2 --gres=gpu:2 -c 12 -t 14 -q low -a 1,2%2'}
  - {id: 12, at: 560s, user: carol, runtime: 777s, sbatch: '-p owners,gpu --gpus=3 --ntasks-per-gpu=1 -t 26 -d afterany:9,afterok:5', exit_code: 1}
  - {id: 13, at: 560s, user: dave, runtime: 896s, sbatch: -p owners -n 1 -c 4 --mem-per-cpu=4000 -t 30 -q low}
  - {id: 14, at: 574s, user: dave, runtime: 259s, sbatch: '-p gpu,owners,cpu -N 1 --gres=gpu:4 --mem-per-cpu=2000 -t 8 -a 1-7:2'}
  - {id: 15, at: 574s, user: alice, runtime: 231s, sbatch: -p cpu -n 1 -c 8 --mem=32G -t 6 -q high -d afterany:14:8}
  - {id: 16, at: 581s, user: bob, runtime: 336s, sbatch: '-p owners,volta --gres=gpu:1 -c 4 --mem=32G -t 12'}
events:
  - {at: 882s, command: sacctmgr modify user erin set MaxJobsAccrue=2}
  - {at: 917s, command: scontrol update JobId=15 MinMemoryNode=2000}
  - {at: 994s, command: scontrol create reservation ReservationName=class StartTime=2024-04-01T00:04:00 Duration=10 Accounts=physics Nodes=g1 Flags=IGNORE_JOBS}
  - {at: 1337s, command: 'sacctmgr modify qos low set MaxTRESPerJob=gres/gpu:v100=3,mem=30000'}
  - {at: 1610s, command: scontrol update NodeName=c1 State=DOWN Reason=repair}
  - {at: 2184s, command: scontrol update ReservationName=class Duration=32}
  - {at: 2289s, command: scontrol update NodeName=c1 State=RESUME}
  - {at: 2534s, command: scontrol update NodeName=g1 State=DOWN Reason=repair}
  - {at: 2611s, command: 'sacctmgr modify qos low set GrpTRES=cpu=39,gres/gpu=3'}
  - {at: 3269s, command: scontrol update NodeName=g1 State=RESUME}
