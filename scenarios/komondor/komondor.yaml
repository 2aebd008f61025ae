# Komondor: Hungary's national supercomputer, with 264 A100s and a budget for each project.
#
# The partitions and their hardware are from https://docs.hpc.dkf.hu/tasks/overview.html, and the account hpcteszt from
# the site's guide to MPI. Neither gives a limit. Our choices say "assumed".
start: 2024-04-01T00:00
timezone: Europe/Budapest

config: # all assumed
  SelectTypeParameters: CR_Core_Memory
  SchedulerParameters: bf_window=10080,bf_resolution=300
  PriorityWeightFairshare: 10000
  # What a project has spent does not fade: its budget is for the year.
  PriorityDecayHalfLife: 0
  PriorityUsageResetPeriod: YEARLY

nodes: # assumed: the names, and nominal memory
  cpu[001-184]: {CPUs: 128, Sockets: 2, CoresPerSocket: 64, RealMemory: 256000}
  gpu[01-58]: {CPUs: 64, Sockets: 1, CoresPerSocket: 64, RealMemory: 256000, Gres: "gpu:a100:4"}
  ai[1-4]: {CPUs: 128, Sockets: 2, CoresPerSocket: 64, RealMemory: 512000, Gres: "gpu:a100:8"}
  bigdata1: {CPUs: 288, Sockets: 16, CoresPerSocket: 18, RealMemory: 12000000}

# Assumed: seven days everywhere, and each core comes with its share of the node's memory.
partitions:
  DEFAULT: {MaxTime: 7-00:00:00}
  cpu: {Nodes: "cpu[001-184]", DefMemPerCPU: 2000, Default: YES}
  gpu: {Nodes: "gpu[01-58]", DefMemPerCPU: 4000}
  ai: {Nodes: "ai[1-4]", DefMemPerCPU: 4000}
  bigdata: {Nodes: bigdata1, DefMemPerCPU: 41666}

# Assumed: an account for each project, with its budget in CPU-minutes and GPU-minutes.
accounts:
  hpcteszt: {GrpTRESMins: "cpu=600000,gres/gpu=2400"} # 10,000 CPU-hours and 40 GPU-hours
  research: {GrpTRESMins: "cpu=6000000000,gres/gpu=120000000"}
users:
  DEFAULT: {Account: research}
  alice: {Account: hpcteszt}

# What the site's pages tell its users. `slurmsim test komondor` checks it.
assertions:
  mpi-example:
    users: alice
    sbatch: -A hpcteszt --partition=ai --time=06:00:00 --nodes=4 --ntasks-per-node=8 --gres=gpu:1
    expect: started
  all-ai-gpus: {scope: job, partitions: ai, reachable: gres/gpu=32}
  three-day-gpu-job: {sbatch: "-p gpu --gres=gpu:3 -c 32 -t 3-0", expect: started}

# These findings follow from our assumptions, and not from anything that the site has published.
lint: {accept: [never-starts, fair-share-ignores-gpus]}
