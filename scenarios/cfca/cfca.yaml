# NAOJ CfCA: 32 A100s on six nodes, with GPU caps by partition and by user.
#
# The GPU cluster (g00) of the Center for Computational Astrophysics, National Astronomical Observatory of Japan, as
# its user guide described it in October 2023. The guide gives the hardware, the partitions and every GPU number, but
# not the Slurm configuration behind them. What we had to choose is marked "assumed".
start: 2024-04-01T00:00 # assumed: any date will do, and all hardware is healthy

config:
  SelectTypeParameters: CR_Core # assumed: jobs share nodes by the core, and memory is not booked
  SchedulerParameters: bf_interval=60,bf_window=10080 # assumed: backfill looks as far as the longest time limit
  # Whoever has run least in the current month goes first. Assumed: no other factor, and no decay within the month.
  PriorityWeightFairshare: 10000
  PriorityDecayHalfLife: 0
  PriorityUsageResetPeriod: MONTHLY

# Assumed: the names of the GPU types, nominal memory, and that NVLink joins cards 0-1 and 2-3 on the ga nodes.
nodes:
  gxa[1-2]: {CPUs: 128, Sockets: 2, CoresPerSocket: 64, RealMemory: 2000000, Gres: "gpu:a100_sxm:8"}
  ga[1001-1002]: {CPUs: 24, Sockets: 1, CoresPerSocket: 24, RealMemory: 512000, Gres: "gpu:a100_40:4",
    GpuLinks: ["-1,1,0,0", "1,-1,0,0", "0,0,-1,1", "0,0,1,-1"]}
  ga[1003-1004]: {CPUs: 28, Sockets: 1, CoresPerSocket: 28, RealMemory: 512000, Gres: "gpu:a100_80:4",
    GpuLinks: ["-1,1,0,0", "1,-1,0,0", "0,0,-1,1", "0,0,1,-1"]}

# The fewer GPUs a partition allows a job, the longer the job may run.
partitions:
  DEFAULT: {TRESBillingWeights: GRES/gpu=1.0} # assumed: fair-share counts GPU time
  dgx-full: {Nodes: "gxa[1-2]", MaxTime: 1-00:00:00, QOS: dgx}
  ga80-4gpu: {Nodes: "ga[1003-1004]", MaxTime: 2-00:00:00, QOS: ga-4gpu}
  ga80-2gpu: {Nodes: "ga[1003-1004]", MaxTime: 4-00:00:00, QOS: ga-2gpu}
  ga80-1gpu: {Nodes: "ga[1003-1004]", MaxTime: 7-00:00:00, QOS: ga-1gpu}
  ga40-4gpu: {Nodes: "ga[1001-1002]", MaxTime: 2-00:00:00, QOS: ga-4gpu}
  ga40-2gpu: {Nodes: "ga[1001-1002]", MaxTime: 4-00:00:00, QOS: ga-2gpu}
  ga40-1gpu: {Nodes: "ga[1001-1002]", MaxTime: 7-00:00:00, QOS: ga-1gpu, Default: YES}

# The numbers are the guide's. Assumed: one QOS serves each ga40 and ga80 pair, which is how they share a cap; the cap
# is each user's (cfca/partition-wide-cap is the other reading); and an oversized job stays pending.
qos:
  dgx: {MaxTRESPerJob: "cpu=128,gres/gpu=8"}
  ga-4gpu: {MaxTRESPerJob: "cpu=28,gres/gpu=4", MaxTRESPerUser: gres/gpu=4}
  ga-2gpu: {MaxTRESPerJob: "cpu=28,gres/gpu=2", MaxTRESPerUser: gres/gpu=2}
  ga-1gpu: {MaxTRESPerJob: "cpu=28,gres/gpu=1", MaxTRESPerUser: gres/gpu=2}

# ga40 allows a job 24 CPUs, which the QOS that it shares with ga80 cannot say. Assumed: a submit filter does.
rules:
  ga40-cpus:
    when: {partition: "ga40-4gpu,ga40-2gpu,ga40-1gpu", cpus: ">24"}
    reject: a job in ga40 may have at most 24 CPUs
  default-partition-cpus:
    when: {missing: partition, cpus: ">24"}
    reject: a job in ga40 may have at most 24 CPUs

# A user holds at most 16 GPUs in all. Assumed: one account with equal shares, and the cap on each user's association.
accounts:
  cfca: {}
users:
  DEFAULT: {Account: cfca, GrpTRES: gres/gpu=16}

# What the guide tells its users. `slurmsim test cfca` searches for submissions that break it.
assertions:
  user-gpu-limit: {scope: user, max: gres/gpu=16}
  user-gets-16-gpus: {scope: user, reachable: gres/gpu=16}
  4gpu-user-limit: {scope: user, partitions: "ga40-4gpu,ga80-4gpu", max: gres/gpu=4}
  2gpu-user-limit: {scope: user, partitions: "ga40-2gpu,ga80-2gpu", max: gres/gpu=2}
  1gpu-user-limit: {scope: user, partitions: "ga40-1gpu,ga80-1gpu", max: gres/gpu=2}
  dgx-job-limit: {scope: job, partitions: dgx-full, max: "cpu=128,gres/gpu=8,time=1-0"}
  4gpu-job-limit: {scope: job, partitions: "ga40-4gpu,ga80-4gpu", max: "cpu=28,gres/gpu=4,time=2-0"}
  2gpu-job-limit: {scope: job, partitions: "ga40-2gpu,ga80-2gpu", max: "cpu=28,gres/gpu=2,time=4-0"}
  1gpu-job-limit: {scope: job, partitions: "ga40-1gpu,ga80-1gpu", max: "cpu=28,gres/gpu=1,time=7-0"}
  ga40-cpu-limit: {sbatch: "-p ga40-4gpu -n 25", expect: rejected}
  full-node-job: {scope: job, partitions: dgx-full, reachable: "gres/gpu=8,cpu=128"}
  one-week-job: {sbatch: "-p ga80-1gpu --gres=gpu:1 -t 7-0", expect: started}
  oversized-job: {sbatch: "-p ga80-1gpu --gres=gpu:2", expect: never}

# These findings follow from our assumptions, and not from anything that the site has published.
lint: {accept: [never-starts]}
