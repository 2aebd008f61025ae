# Stopped at 12m to record what Slurm's clients print. record.sh makes the recordings.
start: 2025-03-03T09:00
config:
  PriorityWeightFairshare: 10000
  PriorityWeightAge: 1000
  SelectTypeParameters: CR_Core_Memory
  DefMemPerCPU: 1000
  Licenses: matlab:4
  MessageTimeout: 100
nodes:
  g[1-2]: {Sockets: 2, CoresPerSocket: 4, ThreadsPerCore: 2, RealMemory: 64000, Gres: "gpu:a100:2,gpu:v100:2", Features: ib, GpuCores: [0-3, 0-3, 4-7, 4-7]}
  c[1-2]: {CPUs: 8, RealMemory: 32000}
partitions:
  gpu: {Nodes: "g[1-2]", MaxTime: 1-00:00:00, QOS: gpus, TRESBillingWeights: "cpu=1,gres/gpu=8"}
  cpu: {Nodes: "c[1-2]", Default: YES, DefaultTime: 2:00:00}
qos:
  gpus: {MaxTRESPerUser: gres/gpu=4, Flags: DenyOnLimit}
  biology-long: {MaxJobsPerUser: 1, GrpTRESMins: cpu=100000}
accounts:
  science: {Fairshare: 10, GrpTRES: gres/gpu=7}
  optics: {Parent: science, Fairshare: 3, MaxWall: 20:00:00}
  biology: {Parent: science, Fairshare: 2, QOS: "normal,biology-long", DefaultQOS: normal}
users:
  alice: {Account: optics}
  bob: {Account: biology}
  carol: {Account: biology, MaxJobs: 3}
jobs:
  - {at: 0, user: bob, runtime: 2m, exit_code: 1, sbatch: "-p gpu --gres=gpu:1 -t 10"}
  - {at: 0, user: alice, runtime: 2h, sbatch: "-p gpu --gres=gpu:a100:2 -c 4 -t 3:00:00 -J 'train a=b'"}
  - {at: 1m, user: alice, runtime: 1h, sbatch: "-p gpu -N 2 -n 2 --gpus-per-task=1 --mem-per-gpu=2G -t 90"}
  - {at: 1m, user: alice, runtime: 30m, sbatch: "-p gpu --gpus=1 --cpus-per-gpu=2 -t 60"}
  - {at: 1m, user: bob, runtime: 1h, sbatch: "-d afterok:1 -J secret --comment='/home/bob/plans'"}
  - {at: 3m, user: carol, runtime: 20m, sbatch: "-H -N 1 --exclusive -t 30"}
  - {at: 3m, user: carol, runtime: 20m, sbatch: "-q biology-long --begin=now+1hour -n 3 -t 30"}
  - at: 4m
    user: bob
    runtime: 10m
    sbatch: "-p gpu -t 20 --gres=gpu:4 -J 'x|\"y\"\n\nJobId=2 JobName=forged\n   UserId=alice(2000) GroupId=alice(2000)\n   JobState=PENDING'"
  - {at: 5m, user: bob, runtime: 25m, sbatch: "--array=1-5%2 -n 2 -L matlab:1 -t 70 --mem=3G"}
events:
  - {at: 1m, command: "scontrol create reservation ReservationName=carol_1 StartTime=2025-03-03T14:00:00 Duration=60 Nodes=c1 Users=carol"}
  - {at: 4m, command: "scontrol update NodeName=c2 State=DRAIN Reason='ask bob'"}
