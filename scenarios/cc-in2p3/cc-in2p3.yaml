# CC-IN2P3: batch and interactive GPU partitions, limits in QOSs, and a cap for each group.
#
# The computing centre of France's institute for nuclear and particle physics, in Lyon. The CPU partitions and their
# sizes are from an older edition of https://doc.cc.in2p3.fr/en/Computing/slurm/configuration.html. The GPU partitions
# and most limits are second-hand, from summaries of a later edition that we could not check. Our choices say "assumed".
start: 2024-04-01T00:00
timezone: Europe/Paris

config: # all assumed
  SelectTypeParameters: CR_Core_Memory
  SchedulerParameters: bf_window=10080,bf_resolution=300
  PriorityWeightFairshare: 10000

# The counts are the site's. Assumed: the names, and what is in each node.
nodes:
  htc[001-193]: {CPUs: 64, Sockets: 2, CoresPerSocket: 32, RealMemory: 192000}
  highmem1: {CPUs: 64, Sockets: 2, CoresPerSocket: 32, RealMemory: 1500000}
  hpc[1-2]: {CPUs: 64, Sockets: 2, CoresPerSocket: 32, RealMemory: 192000}
  volta[01-17]: {CPUs: 20, Sockets: 2, CoresPerSocket: 10, RealMemory: 192000, Gres: "gpu:v100:4"}
  hopper[1-4]: {CPUs: 48, Sockets: 2, CoresPerSocket: 24, RealMemory: 512000, Gres: "gpu:h100:4"}

# No partition has a time limit: that is left to the QOSs. Assumed: each is its partition's QOS.
partitions:
  htc: {Nodes: "htc[001-190]", QOS: batch, Default: YES}
  htc_interactive: {Nodes: "htc[191-192]", QOS: interactive}
  htc_highmem: {Nodes: highmem1, QOS: batch}
  htc_daemon: {Nodes: htc193, QOS: daemon}
  flash: {Nodes: htc193, QOS: flash}
  hpc: {Nodes: "hpc[1-2]", QOS: batch}
  gpu_v100: {Nodes: "volta[01-16]", MaxNodes: 1, QOS: gpu}
  gpu_v100_interactive: {Nodes: volta17, QOS: interactive}
  gpu_h100: {Nodes: "hopper[1-3]", MaxNodes: 1, QOS: gpu}
  gpu_h100_interactive: {Nodes: hopper4, QOS: interactive}

qos:
  batch: {MaxWall: 7-00:00:00, MaxSubmitJobsPerUser: 5000} # the site calls it normal
  gpu: {MaxWall: 7-00:00:00, MaxJobsPerUser: 100}
  interactive: {MaxJobsPerUser: 4}
  flash: {MaxWall: "1:00:00", MaxJobsPerUser: 10}
  daemon: {MaxWall: 90-00:00:00, MaxJobsPerUser: 10, MaxTRESPerJob: "cpu=1,mem=16G"}

# What the site's submit filter asks of a job. Assumed: the wording, and the CPUs that go with an H100.
rules:
  needs-time: {when: {missing: time}, reject: a job must give its time with -t}
  needs-cpus: {when: {missing: cpus-per-task}, reject: a job must give its CPUs with -c}
  needs-memory: {when: {missing: mem}, reject: a job must give its memory with --mem}
  cpus-per-v100:
    when: {partition: "gpu_v100,gpu_v100_interactive", cpus-per-gpu: ">5"}
    reject: a job may have 5 CPUs for each V100
  cpus-per-h100:
    when: {partition: "gpu_h100,gpu_h100_interactive", cpus-per-gpu: ">12"}
    reject: a job may have 12 CPUs for each H100

# Each group is capped by its yearly request. Assumed: the groups, their sizes, and that the cap is on the account.
accounts:
  collider: {Fairshare: 3, GrpTRES: "cpu=6000,gres/gpu=32"}
  survey: {Fairshare: 2, GrpTRES: "cpu=4000,gres/gpu=24"}
  theory: {Fairshare: 1, GrpTRES: "cpu=1000,gres/gpu=8"}
users:
  DEFAULT: {Account: collider}
  alice: {Account: theory}
  bob: {Account: theory}
  carol: {Account: survey}

# What the site's pages tell its users. `slurmsim test cc-in2p3` searches for submissions that break it.
assertions:
  gpu-job-limit: {scope: job, partitions: "gpu_v100,gpu_h100", max: "node=1,time=7-0"}
  gpu-jobs-per-user: {scope: user, partitions: "gpu_v100,gpu_h100", max: jobs=100}
  interactive-sessions: {scope: user, partitions: "htc_interactive,gpu_v100_interactive,gpu_h100_interactive", max: jobs=4}
  flash-time-limit: {scope: job, partitions: flash, max: time=60}
  daemon-job-limit: {scope: job, partitions: htc_daemon, max: "cpu=1,mem=16G"}
  theory-gpu-limit: {scope: account, accounts: theory, max: gres/gpu=8}
  either-gpu-type: {sbatch: "-t 0-01:00 -c 1 --mem 10G -p gpu_v100,gpu_h100 --gpus 1", expect: started}
  time-is-required: {sbatch: "-c 1 --mem 1G", expect: rejected}

# These findings follow from our assumptions, and not from anything that the site has published.
lint: {accept: [never-starts, fair-share-ignores-gpus]}
