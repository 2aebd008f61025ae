# CRIANN Austral: A100, H200 and MI210 GPUs, MIG slices, and caps that double at weekends.
#
# The regional computing centre of Normandy. Its guide to compiling names the three kinds of GPU, the partitions gpu_all
# and gpu_h200, and the nodes austral-c23gpu2 and austral-c23meso2. The other figures are second-hand, from summaries of
# https://services.criann.fr/services/hpc/cluster-austral/guide/ that we could not check. Our choices say "assumed".
start: 2025-03-24T00:00 # assumed: a Monday, so the weekday caps hold
timezone: Europe/Paris

config:
  SelectTypeParameters: CR_Core_Memory
  DefMemPerCPU: 3750 # given for a core of the A100 nodes; assumed to mean a Slurm CPU, and to hold everywhere
  SchedulerParameters: bf_window=4320 # assumed
  PriorityWeightFairshare: 10000 # assumed, as is the next
  PriorityWeightPartition: 20000

# Assumed: the other node names, the sockets, the GPU types but for the MIG ones, and the CPU nodes' memory.
nodes:
  austral-c23gpu[1-10]: {CPUs: 128, Sockets: 2, CoresPerSocket: 32, ThreadsPerCore: 2, RealMemory: 480000, Gres: "gpu:a100:8"}
  austral-c23gpu11: {CPUs: 128, Sockets: 2, CoresPerSocket: 32, ThreadsPerCore: 2, RealMemory: 480000,
    Gres: "gpu:a100_1g.10gb:10,gpu:a100_2g.20gb:17,gpu:a100_3g.40gb:4"}
  austral-c23meso[1-2]: {CPUs: 96, Sockets: 2, CoresPerSocket: 48, RealMemory: 2000000, Gres: "gpu:h200:8"}
  austral-amd[1-2]: {CPUs: 32, Sockets: 1, CoresPerSocket: 32, RealMemory: 256000, Gres: "gpu:mi210:4"}
  austral-cpu[001-124]: {CPUs: 192, Sockets: 2, CoresPerSocket: 96, RealMemory: 768000}

partitions:
  cpu: {Nodes: "austral-cpu[001-124]", MaxTime: 3-00:00:00, Default: YES} # assumed: stands for the CPU partitions
  gpu: {Nodes: "austral-c23gpu[1-6]", MaxTime: 1-00:00:00, MaxNodes: 2, QOS: a100}
  hpda: {Nodes: "austral-c23gpu[7-10]", MaxTime: 2-00:00:00, MaxNodes: 1, QOS: a100}
  gpu_all: {Nodes: "austral-c23gpu[1-10]", MaxTime: 1-00:00:00, MaxNodes: 1, QOS: a100}
  gpu_debug: {Nodes: "austral-c23gpu[1-10]", MaxTime: "0:30:00", QOS: debug, PriorityJobFactor: 10}
  hpda_mig: {Nodes: austral-c23gpu11, MaxTime: 1-00:00:00}
  gpu_h200: {Nodes: "austral-c23meso[1-2]", MaxTime: 1-00:00:00, QOS: h200}
  amdgpu: {Nodes: "austral-amd[1-2]", MaxTime: 3-00:00:00, MaxNodes: 2}

# A user may hold 16 A100s over three partitions, and 4 H200s. Assumed: each cap is a partition QOS.
qos:
  a100: {MaxTRESPerUser: gres/gpu=16}
  h200: {MaxTRESPerUser: gres/gpu=4, MaxTRESPerJob: "cpu=96,gres/gpu=4"}
  debug: {MaxTRESPerJob: "cpu=16,gres/gpu=1", MaxJobsPerUser: 1}

# Both caps double at weekends. Assumed: a timer does it, at the hours given for the CPU partitions.
events:
  - {cron: "0 17 * * FRI", command: "sacctmgr modify qos a100 set MaxTRESPerUser=gres/gpu=32"}
  - {cron: "0 17 * * FRI", command: "sacctmgr modify qos h200 set MaxTRESPerUser=gres/gpu=8"}
  - {cron: "0 20 * * SUN", command: "sacctmgr modify qos a100 set MaxTRESPerUser=gres/gpu=16"}
  - {cron: "0 20 * * SUN", command: "sacctmgr modify qos h200 set MaxTRESPerUser=gres/gpu=4"}

# What the guide tells its users, on a weekday. `slurmsim test austral` searches for submissions that break it.
assertions:
  a100-user-limit: {scope: user, partitions: "gpu,gpu_all,hpda", max: gres/gpu=16}
  user-gets-16-a100s: {scope: user, partitions: "gpu,gpu_all,hpda", reachable: gres/gpu=16}
  h200-user-limit: {scope: user, partitions: gpu_h200, max: gres/gpu=4}
  gpu-job-limit: {scope: job, partitions: gpu, max: "node=2,time=1-0"}
  hpda-job-limit: {scope: job, partitions: hpda, max: "node=1,time=2-0"}
  debug-job-limit: {scope: job, partitions: gpu_debug, max: "gres/gpu=1,cpu=16,time=30"}
  one-debug-job: {scope: user, partitions: gpu_debug, max: jobs=1}
  a100-build-job: {sbatch: "-p gpu_all --gres=gpu:1 -t 30", expect: started}
  h200-build-job: {sbatch: "-p gpu_h200 --gres=gpu:1 -t 30", expect: started}

# These findings follow from our assumptions, and not from anything that the site has published.
lint: {accept: [never-starts, fair-share-ignores-gpus]}
