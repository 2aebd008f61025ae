# A snapshot of sim, with other people's names replaced.
slurm: 24.11
start: 2025-03-03T09:10:00
config:
  DefMemPerCPU: 1000
  Licenses: license1:4
  MaxJobCount: 10000
  MessageTimeout: 100
  PriorityWeightAge: 1000
  PriorityWeightFairshare: 10000
  SelectTypeParameters: CR_Core_Memory
nodes:
  c[1-2]: {CPUs: 8, Sockets: 8, RealMemory: 32000}
  g[1-2]: {CPUs: 16, Sockets: 2, CoresPerSocket: 4, ThreadsPerCore: 2, RealMemory: 64000, Features: ib, Gres: "gpu:a100:2,gpu:v100:2", GpuCores: [0-3, 0-3, 4-7, 4-7]}
  c2: {State: DRAIN}
partitions:
  gpu: {Nodes: "g[1-2]", MaxTime: 1-00:00:00, QOS: gpus, TRESBillingWeights: "cpu=1,gres/gpu=8"}
  cpu: {Nodes: "c[1-2]", Default: YES, DefaultTime: 02:00:00}
qos:
  gpus: {Flags: DenyOnLimit, MaxTRESPerUser: gres/gpu=4}
  qos1: {GrpTRESMins: cpu=100000, MaxJobsPerUser: 1}
accounts:
  account2: {Fairshare: 10, GrpTRES: gres/gpu=7}
  account1: {Parent: account2, Fairshare: 2, QOS: "qos1,normal", DefaultQOS: normal}
  optics: {Parent: account2, Fairshare: 3, MaxWall: 20:00:00}
users:
  user1: {Account: account1}
  user2: {Account: account1, MaxJobs: 3}
  alice: {Account: optics}
jobs:
  - {id: 1, at: 2025-03-03T09:01:00, user: user1, runtime: unknown, sbatch: -p cpu -A account1}
  - {id: 2, at: 2025-03-03T09:00:00, user: alice, runtime: unknown, sbatch: -p gpu -A optics -q normal -c 4 --gres=gpu:a100:2 -t 03:00:00 -J 'train a=b'}
  - {id: 3, at: 2025-03-03T09:01:00, user: alice, runtime: unknown, sbatch: -p gpu -A optics -q normal -N 2 -n 2 --gpus-per-task=1 --mem-per-gpu=2G -t 01:30:00 -J job.sh}
  - {id: 4, at: 2025-03-03T09:01:00, user: alice, runtime: unknown, sbatch: -p gpu -A optics -q normal --cpus-per-gpu=2 --gpus=1 -t 01:00:00 -J job.sh}
  - {id: 5, at: 2025-03-03T09:01:00, user: user1, runtime: unknown, sbatch: -p cpu -A account1 -q normal -t 02:00:00 -d afterok:1 -J job1}
  - {id: 6, at: 2025-03-03T09:03:00, user: user2, runtime: unknown, sbatch: -p cpu -A account1 -q normal -N 1 --exclusive -t 00:30:00 -J job.sh}
  - {id: 7, at: 2025-03-03T09:03:00, user: user2, runtime: unknown, sbatch: -p cpu -A account1 -q qos1 -n 3 -t 00:30:00 --begin=2025-03-03T10:03:00 -J job.sh}
  - {id: 8, at: 2025-03-03T09:04:00, user: user1, runtime: unknown, sbatch: -p gpu -A account1 -q normal --gres=gpu:4 -t 00:20:00 -J job2}
  - {id: 9, at: 2025-03-03T09:05:00, user: user1, runtime: unknown, sbatch: -p cpu -A account1 -q normal -n 2 --mem=3G -t 01:10:00 -L license1:1 -J job.sh -a 1-5%2}
snapshot:
  format: 1
  at: 2025-03-03T09:12:00
  user: alice
  last_backfill: 2025-03-03T09:10:30
  running:
    - {JobId: 2, Priority: 10000, StartTime: 2025-03-03T09:00:00, Partition: gpu, TimeLimit: 03:00:00, Nodes: [g2 CPU_IDs=0-3 Mem=4000 GPU_IDs=0-1]}
    - {JobId: 3, Priority: 10000, StartTime: 2025-03-03T09:01:00, Partition: gpu, TimeLimit: 01:30:00, Nodes: ["g[1-2] CPU_IDs=8-9 Mem=2048 GPU_IDs=2"]}
    - {JobId: 9, Tasks: 1, Priority: 5000, StartTime: 2025-03-03T09:05:00, Partition: cpu, TimeLimit: 01:10:00, Nodes: [c1 CPU_IDs=0-1 Mem=3072]}
    - {JobId: 9, Tasks: 2, Priority: 5000, StartTime: 2025-03-03T09:05:00, Partition: cpu, TimeLimit: 01:10:00, Nodes: [c1 CPU_IDs=2-3 Mem=3072]}
  pending:
    - {JobId: 4, Priority: 2500, Reason: QOSMaxGRESPerUser, EligibleTime: 2025-03-03T09:01:00, AccrueTime: 2025-03-03T09:01:00}
    - {JobId: 5, Priority: 5000, Reason: DependencyNeverSatisfied}
    - {JobId: 6, Priority: 0, Reason: JobHeldUser}
    - {JobId: 7, Priority: 7500, Reason: BeginTime, EligibleTime: 2025-03-03T10:03:00, ExpectedStart: 2025-03-03T10:03:00}
    - {JobId: 8, Priority: 5000, Reason: AssocGrpGRES, EligibleTime: 2025-03-03T09:04:00, AccrueTime: 2025-03-03T09:04:00, ExpectedStart: 2025-03-03T10:31:00}
    - {JobId: 9, Tasks: 3-5, Priority: 5000, Reason: JobArrayTaskLimit, AccrueTime: 2025-03-03T09:05:00}
  ended:
    - {JobId: 1, State: FAILED}
  reservations:
    reservation1: {StartTime: 2025-03-03T14:00:00, EndTime: 2025-03-03T15:00:00, Nodes: c1, Users: user2, Flags: SPEC_NODES}
  usage:
    - {Account: root, RawUsage: 25187.38}
    - {Account: account2, RawUsage: 25187.38}
    - {Account: account1, RawUsage: 2398.60}
    - {Account: account1, User: user1, RawUsage: 2398.60}
    - {Account: optics, RawUsage: 22788.78}
    - {Account: optics, User: alice, RawUsage: 22788.78}
    - {QOS: normal, RawUsage: 25187.38}
    - {QOS: gpus, RawUsage: 23987.79}
