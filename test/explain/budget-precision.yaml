# A snapshot in which the running jobs will exhaust GrpTRESMins before job 61 can start.
slurm: 24.11
start: 2024-04-01T08:15:00
config:
  AccountingStorageTRES: gres/gpu,gres/gpu:a100,gres/gpu:t4,gres/gpu:v100
  DefMemPerCPU: 500
  MaxJobCount: 10000
  OverTimeLimit: 4
  PriorityFavorSmall: YES
  PriorityFlags: NO_NORMAL_ALL
  PriorityMaxAge: 1-00:00:00
  PriorityUsageResetPeriod: MONTHLY
  PriorityWeightFairshare: 10000
  SchedulerParameters: bf_interval=120,bf_max_job_user_part=3,bf_busy_nodes
  SelectTypeParameters: CR_CPU_Memory
nodes:
  c[1-2]: {CPUs: 16, Sockets: 2, CoresPerSocket: 8, RealMemory: 256000}
  g1: {CPUs: 8, Sockets: 2, CoresPerSocket: 4, RealMemory: 128000, Gres: gpu:a100:8}
  v[1-2]: {CPUs: 16, Sockets: 2, CoresPerSocket: 8, RealMemory: 64000, Gres: "gpu:v100:2,gpu:t4:2"}
partitions:
  batch: {Nodes: "c[1-2],g1,v[1-2]", Default: YES, MaxTime: 04:00:00, OverTimeLimit: 1}
  short: {Nodes: "v[1-2]", MaxTime: 1-00:00:00}
  debug: {Nodes: "c[1-2],g1,v[1-2]", MaxTime: 1-00:00:00}
qos:
  normal: {Priority: 10, GrpTRES: mem=44000M, GrpTRESMins: cpu=1300, MaxWall: 00:39:00}
accounts:
  science: {}
  biology: {Parent: science, GrpTRES: gres/gpu=11, GrpTRESMins: "cpu=868,gres/gpu=100"}
  physics: {Parent: science, MaxWall: 00:23:00}
users:
  dave: {Account: biology, GrpTRES: "gres/gpu:v100=7,gres/gpu=9"}
  erin: {Account: biology, GrpTRES: cpu=22, MaxWall: 00:36:00}
  frank: {Account: biology, GrpTRES: "cpu=20,gres/gpu=15", MaxWall: 00:31:00}
  alice: {Account: physics}
  bob: {Account: physics, GrpTRESMins: "mem=864000M,node=93", MaxWall: 00:17:00}
  carol: {Account: physics, GrpTRESMins: cpu=240}
jobs:
  - {id: 60, at: 2024-04-01T08:00:00, user: alice, runtime: unknown, sbatch: -p short -A physics -q normal -N 2 --gres=gpu:1 --mem-per-cpu=8000M -t 00:14:00 -J job.sh}
  - {id: 61, at: 2024-04-01T08:00:00, user: bob, runtime: unknown, sbatch: "-p debug,batch -A physics -q normal -N 1 --cpus-per-gpu=1 --gres=gpu:6 -t 00:02:00 -J job.sh"}
  - {id: 62, at: 2024-04-01T08:01:00, user: alice, runtime: unknown, sbatch: -p short -A physics -q normal --cpus-per-gpu=2 --gres=gpu:3 --mem=12G -t 00:03:00 -J job.sh}
  - {id: 63, at: 2024-04-01T08:01:00, user: bob, runtime: unknown, sbatch: "-p batch,debug -A physics -q normal -N 1 --ntasks-per-node=12 --mem=188G -t 00:08:00 -J job.sh"}
  - {id: 64, at: 2024-04-01T08:01:00, user: frank, runtime: unknown, sbatch: -p debug -A biology -q normal -c 12 --mem=213G --exclusive -t 00:12:00 -J job.sh}
  - {id: 65, at: 2024-04-01T08:02:00, user: bob, runtime: unknown, sbatch: -p short -A physics -q normal -c 16 -t 00:08:00 -J job.sh}
  - {id: 66, at: 2024-04-01T08:02:00, user: alice, runtime: unknown, sbatch: "-p short,batch,debug -A physics -q normal -N 1 --gres=gpu:1 --mem=4G -t 00:17:00 -J job.sh"}
  - {id: 67, at: 2024-04-01T08:02:00, user: alice, runtime: unknown, sbatch: "-p short,batch,debug -A physics -q normal -N 1 --gres=gpu:1 --mem=4G -t 00:17:00 -J job.sh"}
  - {id: 68, at: 2024-04-01T08:02:00, user: frank, runtime: unknown, sbatch: -p debug -A biology -q normal -n 16 --mem=213G -t 00:05:00 -J job.sh}
  - {id: 69, at: 2024-04-01T08:03:00, user: bob, runtime: unknown, sbatch: -p debug -A physics -q normal -N 2 -n 8 -c 2 --gpus-per-task=1 --mem=32G --exclusive -t 00:09:00 -J job.sh}
  - {id: 70, at: 2024-04-01T08:03:00, user: alice, runtime: unknown, sbatch: -p short -A physics -q normal --gres=gpu:4 --mem=32G -t 00:02:00 -J job.sh}
  - {id: 71, at: 2024-04-01T08:03:00, user: dave, runtime: unknown, sbatch: -p debug -A biology -q normal -c 6 -t 00:04:00 -J job.sh}
  - {id: 72, at: 2024-04-01T08:05:00, user: alice, runtime: unknown, sbatch: -p short -A physics -q normal -c 8 --mem=54G --exclusive -t 00:11:00 -J job.sh}
  - {id: 73, at: 2024-04-01T08:05:00, user: alice, runtime: unknown, sbatch: -p short -A physics -q normal -c 8 --mem=54G --exclusive -t 00:11:00 -J job.sh}
  - {id: 74, at: 2024-04-01T08:05:00, user: alice, runtime: unknown, sbatch: -p short -A physics -q normal -c 8 --mem=54G --exclusive -t 00:11:00 -J job.sh}
  - {id: 75, at: 2024-04-01T08:05:00, user: alice, runtime: unknown, sbatch: "-p batch,short -A physics -q normal -N 2 -n 2 -c 2 --gpus-per-task=1 --mem=4G -t 00:08:00 -J job.sh"}
  - {id: 76, at: 2024-04-01T08:05:00, user: alice, runtime: unknown, sbatch: "-p debug,batch -A physics -q normal -n 1 -c 4 --gpus-per-task=1 --mem=8G -t 00:12:00 -J job.sh"}
  - {id: 77, at: 2024-04-01T08:05:00, user: alice, runtime: unknown, sbatch: "-p debug,batch -A physics -q normal -n 1 -c 4 --gpus-per-task=1 --mem=8G -t 00:12:00 -J job.sh"}
  - {id: 78, at: 2024-04-01T08:08:00, user: bob, runtime: unknown, sbatch: -p batch -A physics -q normal -n 8 -c 2 --gpus-per-task=1 --exclusive -t 00:05:00 -J job.sh}
  - {id: 79, at: 2024-04-01T08:08:00, user: bob, runtime: unknown, sbatch: -p batch -A physics -q normal -n 8 -c 2 --gpus-per-task=1 --exclusive -t 00:05:00 -J job.sh}
  - {id: 80, at: 2024-04-01T08:10:00, user: bob, runtime: unknown, sbatch: -p batch -A physics -q normal -N 2 --cpus-per-gpu=2 --gres=gpu:4 -t 00:30:00 -J job.sh}
  - {id: 82, at: 2024-04-01T08:10:00, user: alice, runtime: unknown, sbatch: -p batch -A physics -q normal -N 1 -n 16 -t 00:16:00 -J check.sh}
snapshot:
  format: 1
  at: 2024-04-01T08:17:00
  user: alice
  real_names: YES
  last_backfill: 2024-04-01T08:17:00
  running:
    - {JobId: 62, Priority: 1428, StartTime: 2024-04-01T08:17:00, Partition: short, TimeLimit: 00:03:00, Nodes: ["v2 CPU_IDs=0-2,8-10 Mem=12288 GPU_IDs=0-2"]}
    - {JobId: 65, Priority: 2857, StartTime: 2024-04-01T08:17:00, Partition: short, TimeLimit: 00:08:00, Nodes: [v1 CPU_IDs=0-15 Mem=8000]}
    - {JobId: 71, Priority: 8571, StartTime: 2024-04-01T08:17:00, Partition: debug, TimeLimit: 00:04:00, Nodes: [g1 CPU_IDs=0-5 Mem=3000]}
  pending:
    - {JobId: 60, Priority: 1428, Reason: None, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:00:00, AccrueTime: 2024-04-01T08:00:00, ExpectedStart: 2024-04-01T08:30:00}
    - {JobId: 61, Priority: 2857, Reason: "Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions", LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:00:00, AccrueTime: 2024-04-01T08:00:00, ExpectedStart: 2024-04-01T08:21:00}
    - {JobId: 63, Priority: 2857, Reason: QOSGrpMemLimit, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:01:00, AccrueTime: 2024-04-01T08:01:00}
    - {JobId: 64, Priority: 5714, Reason: QOSGrpMemLimit, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:01:00, AccrueTime: 2024-04-01T08:01:00}
    - {JobId: 66, Priority: 1428, Reason: None, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:02:00, AccrueTime: 2024-04-01T08:02:00, ExpectedStart: 2024-04-01T08:25:00}
    - {JobId: 67, Priority: 1428, Reason: None, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:02:00, AccrueTime: 2024-04-01T08:02:00, ExpectedStart: 2024-04-01T08:44:00}
    - {JobId: 68, Priority: 5714, Reason: QOSGrpMemLimit, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:02:00, AccrueTime: 2024-04-01T08:02:00}
    - {JobId: 69, Priority: 2857, Reason: QOSGrpMemLimit, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:03:00, AccrueTime: 2024-04-01T08:03:00, ExpectedStart: 2024-04-01T08:25:00}
    - {JobId: 70, Priority: 1428, Reason: None, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:03:00, AccrueTime: 2024-04-01T08:03:00}
    - {JobId: 72, Priority: 1428, Reason: None, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:05:00, AccrueTime: 2024-04-01T08:05:00}
    - {JobId: 73, Priority: 1428, Reason: None, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:05:00, AccrueTime: 2024-04-01T08:05:00}
    - {JobId: 74, Priority: 1428, Reason: None, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:05:00, AccrueTime: 2024-04-01T08:05:00}
    - {JobId: 75, Priority: 1428, Reason: None, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:05:00, AccrueTime: 2024-04-01T08:05:00, ExpectedStart: 2024-04-01T09:01:00}
    - {JobId: 76, Priority: 1428, Reason: None, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:05:00, AccrueTime: 2024-04-01T08:05:00, ExpectedStart: 2024-04-01T09:09:00}
    - {JobId: 77, Priority: 1428, Reason: None, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:05:00, AccrueTime: 2024-04-01T08:05:00}
    - {JobId: 78, Priority: 2857, Reason: None, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:08:00, AccrueTime: 2024-04-01T08:08:00, ExpectedStart: 2024-04-01T08:25:00}
    - {JobId: 79, Priority: 2857, Reason: None, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:08:00, AccrueTime: 2024-04-01T08:08:00}
    - {JobId: 80, Priority: 2857, Reason: None, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:10:00, AccrueTime: 2024-04-01T08:10:00}
    - {JobId: 82, Priority: 1428, Reason: None, LastSchedEval: 2024-04-01T08:17:00, EligibleTime: 2024-04-01T08:10:00, AccrueTime: 2024-04-01T08:10:00}
  usage:
    - {Account: root, RawUsage: 73850.10}
    - {Account: science, RawUsage: 73850.10}
    - {Account: biology, RawUsage: 31003.03, GrpTRESMins: "cpu=516,gres/gpu=108"}
    - {Account: biology, User: dave, RawUsage: 5719.98}
    - {Account: biology, User: erin, RawUsage: 10634.89}
    - {Account: biology, User: frank, RawUsage: 14648.16}
    - {Account: physics, RawUsage: 42847.07}
    - {Account: physics, User: alice, RawUsage: 31139.02}
    - {Account: physics, User: bob, RawUsage: 6239.65, GrpTRESMins: "mem=73659,node=35"}
    - {Account: physics, User: carol, RawUsage: 5468.41, GrpTRESMins: cpu=91}
    - {QOS: normal, RawUsage: 73850.10, GrpTRESMins: cpu=1230}
