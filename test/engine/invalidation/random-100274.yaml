slurm: '26.05'
start: 2024-04-01T00:00
config:
  SelectTypeParameters: CR_Core
  SchedulerParameters: bf_interval=60,bf_window=21,bf_resolution=600,bf_one_resv_per_job
  PriorityWeightFairshare: 2000
  PriorityWeightAge: 1000
  PriorityWeightJobSize: 1000
  PriorityWeightQOS: 10000
  PriorityWeightPartition: 1000
  PriorityDecayHalfLife: 0
  FairShareDampeningFactor: 3
  PriorityFlags: NO_FAIR_TREE
  PreemptType: preempt/partition_prio
  PreemptMode: CANCEL
  MessageTimeout: 100
  ResvOverRun: 5
  PriorityUsageResetPeriod: NONE
nodes:
  g[1-2]: {CPUs: 24, Sockets: 2, CoresPerSocket: 12, ThreadsPerCore: 1, RealMemory: 96000, Gres: gpu:a100:4, Weight: 20}
  c1: {CPUs: 16, Sockets: 2, CoresPerSocket: 8, ThreadsPerCore: 1, RealMemory: 128000, Weight: 20}
  v1: {CPUs: 8, Sockets: 1, CoresPerSocket: 8, ThreadsPerCore: 1, RealMemory: 128000, Gres: gpu:v100:4, Weight: 50}
switches: {}
partitions:
  batch: {Nodes: 'g1,g2,c1,v1', Default: 'YES', MaxTime: 1-00:00:00, MinNodes: 2, PriorityTier: 1, PriorityJobFactor: 1, PreemptMode: CANCEL, GraceTime: 60, TRESBillingWeights: 'CPU=0.5,GRES/gpu=2.0'}
  short: {Nodes: 'g1,g2,c1,v1', Alternate: batch, DefaultTime: 16, PriorityTier: 3, PriorityJobFactor: 20, PreemptMode: 'OFF', GraceTime: 300, TRESBillingWeights: 'CPU=1.0,Mem=0.25G,GRES/gpu=2.0', QOS: shared}
qos:
  normal: {Priority: 10, GrpJobs: 2, MaxTRESPerJob: billing=65, MaxTRESRunMinsPerUser: cpu=516, MaxJobsPerAccount: 5}
  high: {Priority: 100, MaxTRESPerJob: 'billing=48,gres/gpu=4', MaxJobsPerAccount: 3, MaxSubmitJobsPerAccount: 11, Flags: 'NoReserve,PartitionMaxNodes'}
  low: {Priority: 0, GrpJobs: 6, MaxTRESRunMinsPerUser: 'cpu=897,mem=2244000', MaxJobsPerUser: 2, MaxJobsPerAccount: 3, MaxSubmitJobsPerAccount: 12, Flags: NoReserve}
  shared: {MaxTRESRunMinsPerUser: 'gres/gpu=174,billing=837', MaxJobsPerUser: 1, MaxJobsPerAccount: 2, Flags: 'NoReserve,PartitionMaxNodes'}
accounts:
  physics: {GrpTRES: cpu=42, MaxJobs: 1, Fairshare: 5}
users:
  alice: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, MaxJobs: 1, Fairshare: 1}
  bob: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, GrpJobs: 2, Fairshare: parent}
  carol: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 30}
  dave: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, MaxJobs: 4, Fairshare: 10}
jobs:
  - {id: 1, at: 0m, user: dave, runtime: 24m, sbatch: -p short -N 1 -n 4 -c 4 -t 36}
  - {id: 2, at: 1m, user: bob, runtime: 16m, sbatch: -N 1 --gres=gpu:a100:2 --cpus-per-gpu=3 -t 24 -q normal}
  - {id: 3, at: 1m, user: carol, runtime: 17m, sbatch: -p short -c 2 --gres=gpu:1 --exclusive -t 34 -q normal}
  - {id: 4, at: 3m, user: alice, runtime: 34m, sbatch: -N 2 -c 24 --mem-per-cpu=2000 -t 24 -q high}
  - {id: 5, at: 3m, user: alice, runtime: 5m, sbatch: -N 1 --ntasks-per-node=6 -c 4 --mem=80G --exclusive -t 4}
  - {id: 6, at: 3m, user: alice, runtime: 10m, sbatch: -N 1 --ntasks-per-node=6 -c 4 --mem=80G --exclusive -t 4}
  - {id: 7, at: 3m, user: carol, runtime: 8m, sbatch: -N 2 --gres=gpu:a100:2 -c 12 -t 16, exit_code: 1}
  - {id: 8, at: 5m, user: alice, runtime: 6m, sbatch: -p short -N 1 --gres=gpu:1 --cpus-per-gpu=2 --deadline=2024-04-01T00:28:00 -q low --reservation=class}
  - {id: 9, at: 6m, user: carol, runtime: 2m, sbatch: -n 1 -c 4 --mem-per-cpu=16000 -t 2 --deadline=2024-04-01T00:12:00 -q high}
  - {id: 10, at: 9m, user: alice, runtime: 13m, sbatch: -p short --gres=gpu:v100:4 --cpus-per-gpu=1 --mem=63G -t 20 -q normal}
  - {id: 11, at: 9m, user: alice, runtime: 27m, sbatch: -p short -N 1 --ntasks-per-node=3 -c 4 --mem=94G --exclusive -t 33 -H --reservation=class}
  - {id: 12, at: 10m, user: dave, runtime: 15m, sbatch: -p short -N 1 -n 2 -c 4 -t 15}
  - {id: 13, at: 10m, user: carol, runtime: 4m, sbatch: -p short -N 1 --ntasks-per-node=12 --mem=47G -t 8 -q normal --reservation=class}
  - {id: 14, at: 12m, user: alice, runtime: 11m, sbatch: -n 1 -c 2 -t 22 --reservation=class}
  - {id: 15, at: 14m, user: bob, runtime: 3m, sbatch: -p short -N 1 --gres=gpu:1 --cpus-per-gpu=6 --mem-per-cpu=4000 -t 3 --deadline=2024-04-01T00:20:00 --reservation=class}
  - {id: 16, at: 14m, user: bob, runtime: 12m, sbatch: -p short -N 1 --gres=gpu:1 --cpus-per-gpu=6 --mem-per-cpu=4000 -t 3 --deadline=2024-04-01T00:20:00 --reservation=class}
events:
  - {at: 0m, command: scontrol create reservation ReservationName=class StartTime=2024-04-01T00:22:00 Duration=29 Accounts=physics Nodes=g2 Flags=FLEX}
  - {at: 4m, command: scancel 5}
  - {at: 10m, command: 'scontrol create reservation ReservationName=maint StartTime=2024-04-01T00:30:00 Duration=11 Users=root Flags=MAINT,IGNORE_JOBS Nodes=ALL'}
  - {at: 12m, user: carol, command: scontrol uhold 3}
  - {at: 13m, command: scontrol release 11}
  - {at: 15m, user: bob, command: scancel 16}
  - {at: 24m, user: bob, command: scancel 15}
  - {at: 28m, user: carol, command: scontrol release 3}
  - {at: 30m, command: scontrol update PartitionName=batch State=DOWN}
  - {at: 40m, command: scontrol update PartitionName=batch State=UP}
