slurm: '26.05'
start: '2024-04-01T00:00:17'
config:
  SelectTypeParameters: CR_Core
  DefMemPerCPU: 2000
  SchedulerParameters: bf_window=23,bf_resolution=120,bf_max_job_part=5,bf_continue,bf_one_resv_per_job,bf_running_job_reserve,bf_licenses,bf_interval=7
  PriorityWeightFairshare: 1000
  PriorityWeightAge: 2000
  PriorityWeightPartition: 10000
  PriorityMaxAge: 1-0
  PriorityDecayHalfLife: 14-0
  PriorityCalcPeriod: 10
  PriorityFlags: ACCRUE_ALWAYS
  EnforcePartLimits: ALL
  Licenses: matlab:4,ansys:5
  OverTimeLimit: 2
nodes:
  g[1-2]: {CPUs: 16, Sockets: 1, CoresPerSocket: 8, ThreadsPerCore: 2, RealMemory: 32000, Gres: gpu:a100:4, Weight: 1}
  c1: {CPUs: 24, Sockets: 2, CoresPerSocket: 6, ThreadsPerCore: 2, RealMemory: 96000, Weight: 50}
  v1: {CPUs: 32, Sockets: 2, CoresPerSocket: 8, ThreadsPerCore: 2, RealMemory: 256000, Gres: gpu:v100:4, Weight: 10}
switches: {}
partitions:
  gpu: {Nodes: 'g1,g2', Default: 'YES', DefMemPerGPU: 4000, TRESBillingWeights: 'CPU=1.0,GRES/gpu=8.0'}
  cpu: {Nodes: c1, OverTimeLimit: 4, TRESBillingWeights: CPU=0.5}
  volta: {Nodes: v1, MaxTime: 1-00:00:00, DefCpuPerGPU: 8, DefMemPerGPU: 32000, TRESBillingWeights: 'CPU=1.0,Mem=0.25G,GRES/gpu=8.0'}
  short: {Nodes: 'g1,g2', DefCpuPerGPU: 4, DefMemPerGPU: 4000, TRESBillingWeights: 'CPU=1.0,Mem=0.25G,GRES/gpu=2.0'}
qos:
  normal: {Priority: 10, GrpTRES: 'mem=78000,cpu=69', GrpJobsAccrue: 4, MaxTRESMinsPerJob: 'cpu=756,gres/gpu=220', MinTRESPerJob: node=1}
  high: {Priority: 100, GrpTRES: 'gres/gpu=8,billing=44', MaxTRESMinsPerJob: billing=4032, MaxTRESPerUser: 'gres/gpu=3,billing=16', MinTRESPerJob: gres/gpu=1}
  low: {Priority: 0, GrpTRES: 'billing=63,mem=102000', GrpJobsAccrue: 1}
accounts:
  science: {Fairshare: 1}
  physics: {Parent: science, GrpTRES: mem=16000, Fairshare: 1}
  biology: {Fairshare: 30}
  chemistry: {Parent: science, MaxTRESMinsPerJob: 'billing=783,cpu=1554', Fairshare: 1}
users:
  alice: {Account: biology, QOS: 'normal,high,low', DefaultQOS: normal, GrpTRES: 'cpu=34,gres/gpu=10', Fairshare: 1}
  bob: {Account: physics, QOS: 'normal,high,low', DefaultQOS: low, Fairshare: 2}
  carol: {Account: chemistry, QOS: 'normal,high,low', DefaultQOS: low, GrpJobsAccrue: 3, Fairshare: 10}
  dave: {Account: biology, QOS: 'normal,high,low', DefaultQOS: normal, Fairshare: 2}
  erin: {Account: biology, QOS: 'normal,high,low', DefaultQOS: normal, GrpJobsAccrue: 2, MaxTRESMinsPerJob: 'billing=1216,gres/gpu:a100=168', Fairshare: 30}
  frank: {Account: physics, QOS: 'normal,high,low', DefaultQOS: normal, GrpTRES: node=2, Fairshare: 30}
jobs:
  - {id: 1, at: 3m, user: alice, runtime: 620s, sbatch: -p volta -n 4 --gpus-per-task=v100:1 -c 4 --mem=125G --hint=nomultithread -t 22 -q low}
  - {id: 2, at: 260s, user: erin, runtime: 340s, sbatch: --gres=gpu:1 --mem-per-cpu=2000 -w g1 -t 8}
  - {id: 3, at: 280s, user: bob, runtime: 920s, sbatch: '-N 1 --ntasks-per-node=8 -c 2 --mem=16G -t 24 --time-min=12 -L matlab:1,ansys:2'}
  - {id: 4, at: 340s, user: alice, runtime: 140s, sbatch: -p short -N 2 --ntasks-per-node=1 -c 1 --gpus-per-node=1 -w g2 --threads-per-core=1 -t 4 -L matlab:2}
  - {id: 5, at: 340s, user: alice, runtime: 3m, sbatch: -p short -N 2 --ntasks-per-node=1 -c 1 --gpus-per-node=1 -w g2 --threads-per-core=1 -t 4 -L matlab:2}
  - {id: 6, at: 440s, user: carol, runtime: 140s, sbatch: -p volta -n 1 -c 8 --mem=125G --ntasks-per-core=1 -t 5 -L ansys:3 --requeue}
  - {id: 7, at: 440s, user: carol, runtime: 280s, sbatch: -p volta -n 1 -c 8 --mem=125G --ntasks-per-core=1 -t 5 -L ansys:3 --requeue}
  - {id: 8, at: 500s, user: alice, runtime: 500s, sbatch: -n 3 -c 4 -t 11 --time-min=4 -q normal --no-requeue --reservation=class}
  - {id: 9, at: 620s, user: alice, runtime: 5m, sbatch: -p volta --gres=gpu:1 -c 4 --mem-per-cpu=8000 -t 8 --time-min=4 -q high}
  - {id: 10, at: 620s, user: alice, runtime: 380s, sbatch: -p volta --gres=gpu:1 -c 4 --mem-per-cpu=8000 -t 8 --time-min=4 -q high}
  - {id: 11, at: 640s, user: erin, runtime: 440s, sbatch: -p cpu -N 1 -n 12 --mem-per-cpu=2000 -t 16 -L matlab}
  - {id: 12, at: 11m, user: bob, runtime: 37m, sbatch: -p cpu -N 1 -n 6 --mem=6G -w c1 -t 56 --time-min=19 -q low -L matlab}
  - {id: 13, at: 680s, user: carol, runtime: 10m, sbatch: '-p cpu -n 1 -c 18 -t 20 --time-min=10 -q low -L matlab:1,ansys:2 --requeue', exit_code: 1}
  - {id: 14, at: 820s, user: alice, runtime: 1300s, sbatch: -n 8 -c 4 --gres=gpu:a100:4 --mem=27G --ntasks-per-core=1 -t 66 -q low, exit_code: 1}
  - {id: 15, at: 17m, user: dave, runtime: 160s, sbatch: -p short -N 1 -n 4 -c 4 --gres=gpu:4 --mem-per-cpu=500 --hint=nomultithread -t 4 -q normal}
  - {id: 16, at: 1100s, user: alice, runtime: 1700s, sbatch: -p volta -N 1 --ntasks-per-node=3 -c 4 --gpus-per-node=3 --mem-per-cpu=2000 -w v1 -t 87 -q low}
events:
  - {at: 320s, command: scontrol update NodeName=g2 State=DRAIN Reason=repair}
  - {at: 440s, command: 'scontrol create reservation ReservationName=class StartTime=2024-04-01T00:20:00 Duration=20 Users=alice,bob Nodes=g2 Flags=IGNORE_JOBS,FLEX,MAGNETIC'}
  - {at: 740s, command: scontrol update NodeName=g2 State=RESUME}
  - {at: 15m, command: scontrol update NodeName=g1 State=DOWN Reason=repair}
  - {at: 34m, command: scontrol update NodeName=g1 State=RESUME}
  - {at: 2840s, command: 'sacctmgr modify qos low set GrpTRES=node=2,cpu=36'}
