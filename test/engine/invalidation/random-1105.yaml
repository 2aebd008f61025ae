slurm: '24.11'
start: 2024-04-01T00:00
config:
  SelectTypeParameters: CR_Core_Memory,CR_CORE_DEFAULT_DIST_BLOCK
  DefMemPerNode: 4000
  SchedulerParameters: bf_window=114,bf_min_age_reserve=600,bf_window_linear=300,bf_running_job_reserve,bf_interval=45,bf_resolution=1
  PriorityWeightFairshare: 2000
  PriorityWeightAge: 100000
  PriorityWeightAssoc: 1000
  PriorityWeightTRES: CPU=1000,Mem=500,GRES/gpu=4000
  PriorityMaxAge: 1-0
  PriorityDecayHalfLife: '2:00:00'
  PriorityFlags: NO_FAIR_TREE
nodes:
  g[1-3]: {CPUs: 32, Sockets: 2, CoresPerSocket: 8, ThreadsPerCore: 2, RealMemory: 256000, Gres: 'gpu:a100:1,gpu:t4:1', GpuCores: [0-7, 8-15], Features: 'milan,ib', MemSpecLimit: 4000}
  c[1-3]: {CPUs: 48, Sockets: 2, CoresPerSocket: 12, ThreadsPerCore: 2, RealMemory: 96000, Features: 'skylake,ib', MemSpecLimit: 4000}
switches: {}
partitions:
  batch: {Nodes: 'g1,g2,g3,c1,c2,c3', Default: 'YES', MaxTime: 240, MaxNodes: 1, MaxCPUsPerNode: 16, PriorityTier: 3, PriorityJobFactor: 20}
qos:
  normal: {Priority: 10}
  high: {Priority: 20, GrpTRESRunMins: 'cpu=3312,mem=6912000'}
  low: {Priority: 0, GrpTRESRunMins: 'node=70,cpu=2232'}
accounts:
  science: {GrpTRESRunMins: cpu=3072, Fairshare: 2, Priority: 10}
  physics: {GrpTRESRunMins: 'node=136,mem=4020000', Fairshare: 2, Priority: 9}
  biology: {Parent: science, Fairshare: 30}
  chemistry: {Parent: science, Fairshare: 5}
users:
  alice: {Account: chemistry, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 2, Priority: 2, Groups: lab}
  bob: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, GrpTRESRunMins: cpu=2688, Fairshare: 2, Priority: 2}
  carol: {Account: biology, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 1, Groups: lab}
jobs:
  - {id: 1, at: 0m, user: bob, runtime: 4m, sbatch: -c 12 -t 3 -q high}
  - {id: 2, at: 1m, user: bob, runtime: 6m, sbatch: -c 8 --mem=63G --exclusive -C 'milan|milan' -t 9 -q normal -a 0-3%1}
  - {id: 3, at: 2m, user: alice, runtime: 2m, sbatch: -n 6 --mem-per-cpu=500 --exclusive -x g2 -C 'skylake|milan' -t 6}
  - {id: 4, at: 2m, user: carol, runtime: 15m, sbatch: --gres=gpu:t4:1 -c 8 --mem=63G -C 'milan' -t 23}
  - {id: 5, at: 2m, user: carol, runtime: 10m, sbatch: --gres=gpu:t4:1 -c 8 --mem=63G -C 'milan' -t 23}
  - {id: 6, at: 3m, user: carol, runtime: 5m, sbatch: -N 1 --ntasks-per-node=48 --mem=0 -C 'skylake' -t 4 -q low}
  - {id: 7, at: 3m, user: alice, runtime: 34m, sbatch: -N 3 --gres=gpu:1 --exclusive -t 34}
  - {id: 8, at: 3m, user: alice, runtime: 18m, sbatch: -N 3 --gres=gpu:1 --exclusive -t 34}
  - {id: 9, at: 4m, user: alice, runtime: 9m, sbatch: -n 32 --ntasks-per-node=16 --contiguous -t 18 -a 1-3}
  - {id: 10, at: 4m, user: alice, runtime: 7m, sbatch: -n 32 --ntasks-per-node=16 --contiguous -t 18 -a 1-3}
  - {id: 11, at: 6m, user: bob, runtime: 6m, sbatch: -c 48 --exclusive -t 8 -q low}
  - {id: 12, at: 9m, user: alice, runtime: 7m, sbatch: -c 48 -x g3 -q normal}
  - {id: 13, at: 9m, user: bob, runtime: 10m, sbatch: -c 12 -t 15}
  - {id: 14, at: 9m, user: alice, runtime: 14m, sbatch: '-n 72 --mem-per-cpu=500 -x c2 -C ''[skylake|milan]'' -q low -a 0-3%2'}
  - {id: 15, at: 11m, user: alice, runtime: 13m, sbatch: --gpus=1 -n 1 -c 16 --mem=0 -C 'milan|milan' --gres-flags=enforce-binding -t 20}
  - {id: 16, at: 11m, user: alice, runtime: 11m, sbatch: -N 3 --gres=gpu:2 --mem=125G -C 'milan' -t 22}
events:
  - {at: 12m, command: scontrol update JobId=10 Partition=batch}
