# Tasks of one array wait as several jobs after a preemption, and copy each other's Reason.
slurm: '26.05'
config:
  SelectTypeParameters: CR_Core
  PreemptType: preempt/qos
  PreemptMode: REQUEUE
  SchedulerParameters: bf_interval=200,bf_max_job_test=3
  DefCpuPerGPU: 2
nodes:
  a[1-2]: {Sockets: 2, CoresPerSocket: 8, RealMemory: 32000, Gres: gpu:a100:4}
  b1: {Sockets: 2, CoresPerSocket: 8, RealMemory: 32000, Gres: 'gpu:v100:2,gpu:a100:2'}
partitions:
  main: {Nodes: ALL, Default: 'YES'}
qos:
  normal: {GrpJobs: 3}
  high: {Preempt: 'normal,low'}
  low: {}
accounts:
  science: {GrpTRESRunMins: cpu=447}
  physics: {Parent: science}
  arts: {GrpWall: 44, GrpJobsAccrue: 3}
users:
  ann: {Account: physics}
  ben: {Account: physics}
  dan: {Account: arts, QOS: 'normal,high,low'}
jobs:
  - {at: 601s, user: ben, runtime: 2074s, sbatch: -N 2 --gres=gpu:1 -t 76, id: 1}
  - {at: 707s, user: ann, runtime: 2061s, sbatch: --gpus=1 -t 82, id: 5}
  - {at: 911s, user: dan, runtime: 1932s, sbatch: -N 1-3 --gres=gpu:2, id: 6}
  - {at: 911s, user: dan, runtime: 2806s, id: 7}
  - {at: 1031s, user: dan, runtime: 2580s, sbatch: --qos=high, id: 8}
  - {at: 1271s, user: ann, runtime: 1860s, sbatch: --gpus=6, id: 9}
  - {at: 1971s, user: ben, runtime: 480s, sbatch: --gpus-per-node=4 --time-min=10 --array=1-2%2, id: 13}
  - {at: 1971s, user: dan, runtime: 2160s, sbatch: --gres=gpu:3 --qos=high, id: 14}
  - {at: 2091s, user: dan, runtime: 2448s, sbatch: --array=1-5%2, id: 16}
