# A snapshot in which job 2 has no time limit, and starts only if the node g5 is resumed or it requests fewer nodes.
slurm: 24.11
start: 2024-04-01T00:06:00
config:
  DefMemPerCPU: 1000
  MaxJobCount: 10000
  PriorityCalcPeriod: 00:02:00
  PriorityDecayHalfLife: 14-00:00:00
  PriorityMaxAge: 00:20:00
  PriorityUsageResetPeriod: DAILY
  PriorityWeightFairshare: 2000
  PriorityWeightQOS: 2000
  ResvOverRun: 2
  SchedulerParameters: bf_interval=60,default_queue_depth=2,bf_resolution=600,bf_running_job_reserve
  SelectTypeParameters: CR_Core_Memory
nodes:
  g[1-5]: {CPUs: 12, Sockets: 1, CoresPerSocket: 6, ThreadsPerCore: 2, RealMemory: 24000, Gres: gpu:4}
  g5: {State: DOWN, Reason: repair}
partitions:
  batch: {Nodes: "g[1-5]", Default: YES}
  long: {Nodes: "g[1-5]", MaxTime: 04:00:00}
qos:
  normal: {Priority: 10, Flags: PartitionMaxNodes}
  high: {Priority: 100, Flags: PartitionMaxNodes, GrpTRES: "cpu=20,gres/gpu=10", MaxTRESPerJob: mem=9000M, MaxJobsPerAccount: 3}
  low: {Flags: PartitionMaxNodes, GrpTRES: gres/gpu=7, MaxTRESPerJob: mem=16500M, MaxTRESPerUser: "gres/gpu=2,mem=18000M"}
accounts:
  biology: {}
  chemistry: {}
  physics: {}
users:
  alice: {Account: biology, QOS: "high,low,normal", DefaultQOS: normal}
  bob: {Account: physics, QOS: "high,low,normal", DefaultQOS: normal}
  carol: {Account: physics, QOS: "high,low,normal", DefaultQOS: normal}
jobs:
  - {id: 1, at: 2024-04-01T00:00:00, user: alice, runtime: unknown, sbatch: "-p long,batch -A biology -q normal -N 1 -n 6 -c 2 -t 00:15:00 --reservation=class --deadline=2024-04-01T00:26:00 -J job.sh"}
  - {id: 2, at: 2024-04-01T00:01:00, user: alice, runtime: unknown, sbatch: -p batch -A biology -q normal -N 5 --ntasks-per-node=2 -c 3 --gres=gpu:2 --spread-job -t UNLIMITED -d afternotok:1 -J job.sh}
  - {id: 3, at: 2024-04-01T00:01:00, user: alice, runtime: unknown, sbatch: -p batch -A biology -q normal -N 4 -c 2 --gres=gpu:2 -t UNLIMITED --reservation=class -J job.sh}
  - {id: 4, at: 2024-04-01T00:01:00, user: alice, runtime: unknown, sbatch: -p long -A biology -q normal -n 9 --mem=9G -t 04:00:00 -J job.sh}
  - {id: 9, at: 2024-04-01T00:04:00, user: alice, runtime: unknown, sbatch: -p long -A biology -q normal -N 4 -c 1 --gres=gpu:1 -t 00:15:00 --reservation=class -J job.sh}
  - {id: 10, at: 2024-04-01T00:05:00, user: alice, runtime: unknown, sbatch: -p batch -A biology -q normal -N 1 --ntasks-per-node=4 -c 1 --gres=gpu:4 -t 00:15:00 -J job.sh}
  - {id: 12, at: 2024-04-01T00:06:00, user: bob, runtime: unknown, sbatch: -p batch -A physics -q normal -c 3 --gres=gpu:1 -t 00:15:00 -J job.sh}
  - {id: 13, at: 2024-04-01T00:07:00, user: bob, runtime: unknown, sbatch: -p long -A physics -q high -n 3 -c 4 --gres=gpu:4 --mem=20G -t 04:00:00 -J job.sh}
  - {id: 14, at: 2024-04-01T00:07:00, user: bob, runtime: unknown, sbatch: -p long -A physics -q high -n 3 -c 4 --gres=gpu:4 --mem=20G -t 04:00:00 -J job.sh}
  - {id: 16, at: 2024-04-01T00:07:00, user: bob, runtime: unknown, sbatch: -p batch -A physics -q normal -N 1 -c 3 --gres=gpu:3 --mem=20G -t 00:15:00 -J check.sh}
snapshot:
  format: 1
  at: 2024-04-01T00:07:00
  user: bob
  real_names: YES
  last_backfill: 2024-04-01T00:07:00
  last_job_end: 2024-04-01T00:07:00
  running:
    - {JobId: 4, Priority: 2200, StartTime: 2024-04-01T00:01:00, Partition: long, TimeLimit: 04:00:00, Nodes: [g3 CPU_IDs=0-9 Mem=9216]}
    - {JobId: 12, Priority: 1700, StartTime: 2024-04-01T00:06:00, Partition: batch, TimeLimit: 00:15:00, Nodes: [g4 CPU_IDs=6-9 Mem=4000 GPU_IDs=2]}
  pending:
    - {JobId: 1, Priority: 700, Reason: Reservation, LastSchedEval: 2024-04-01T00:00:00}
    - {JobId: 2, Priority: 700, Reason: Dependency, LastSchedEval: 2024-04-01T00:01:00}
    - {JobId: 3, Priority: 700, Reason: Reservation, LastSchedEval: 2024-04-01T00:01:00}
    - {JobId: 9, Priority: 700, Reason: Reservation, LastSchedEval: 2024-04-01T00:04:00}
    - {JobId: 10, Priority: 700, Reason: Priority, LastSchedEval: 2024-04-01T00:07:00, EligibleTime: 2024-04-01T00:06:00, AccrueTime: 2024-04-01T00:06:00, ExpectedStart: 2024-04-01T00:20:01}
    - {JobId: 13, Priority: 0, Reason: JobHeldUser, LastSchedEval: 2024-04-01T00:07:00}
    - {JobId: 14, Priority: 0, Reason: JobHeldUser, LastSchedEval: 2024-04-01T00:07:00}
    - {JobId: 16, Priority: 1700, Reason: Resources, LastSchedEval: 2024-04-01T00:07:00, EligibleTime: 2024-04-01T00:07:00, AccrueTime: 2024-04-01T00:07:00}
  reservations:
    class: {StartTime: 2024-04-01T00:10:00, EndTime: 2024-04-01T00:15:00, Nodes: "g[1-2]", Accounts: biology, Flags: "SPEC_NODES,NO_HOLD_JOBS_AFTER_END"}
  usage:
    - {Account: root, RawUsage: 7199.12}
    - {Account: biology, RawUsage: 6119.19}
    - {Account: biology, User: alice, RawUsage: 6119.19}
    - {Account: physics, RawUsage: 1079.93}
    - {Account: physics, User: carol, RawUsage: 1079.93}
    - {QOS: normal, RawUsage: 6839.16}
    - {QOS: low, RawUsage: 359.95}
