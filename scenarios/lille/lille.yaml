# University of Lille: K80 and MIC cards, on nodes that short CPU jobs may borrow.
#
# After a user guide that very likely is Lille's, though it does not name its site. It gives the kinds of card, the
# node names tesla-07-xx, and one rule: accelerator nodes are for accelerator work, except that a job of an hour or
# less may use a GPU node. Every count, size, partition and QOS here is assumed.
start: 2024-04-01T00:00
timezone: Europe/Paris

config:
  SelectTypeParameters: CR_Core_Memory
  DefMemPerCPU: 4000
  SchedulerParameters: bf_window=4320

# Slurm fills the lightest nodes first, so a CPU job borrows a GPU node only when it must.
nodes:
  cpu-[01-08]: {CPUs: 16, Sockets: 2, CoresPerSocket: 8, RealMemory: 64000, Weight: 1}
  tesla-07-[01-02]: {CPUs: 16, Sockets: 2, CoresPerSocket: 8, RealMemory: 128000, Weight: 10, Gres: "gpu:K80:4"}
  phi-01: {CPUs: 16, Sockets: 2, CoresPerSocket: 8, RealMemory: 128000, Weight: 10, Gres: "mic:2"}

# The rule, as partitions. The site itself probably routes jobs with a submit filter.
partitions:
  short: {Nodes: "cpu-[01-08],tesla-07-[01-02]", MaxTime: "1:00:00", Default: YES}
  long: {Nodes: "cpu-[01-08]", MaxTime: 3-00:00:00}
  gpu: {Nodes: "tesla-07-[01-02]", MaxTime: 3-00:00:00, QOS: needs-gpu}
  mic: {Nodes: phi-01, MaxTime: 3-00:00:00, QOS: needs-mic}

qos:
  needs-gpu: {MinTRESPerJob: gres/gpu=1}
  needs-mic: {MinTRESPerJob: gres/mic=1}

# What the guide tells its users. `slurmsim test lille` searches for submissions that break it.
assertions:
  borrowed-for-an-hour: {scope: job, partitions: short, max: time=60}
  short-cpu-job-on-gpu-node: {sbatch: "-w tesla-07-01 -t 1:00:00", expect: started}
  long-cpu-job-on-gpu-node: {sbatch: "-p gpu -t 2:00:00", expect: never}
  one-k80: {sbatch: "--nodes=1 --ntasks-per-node=1 --time=00:05:00 --mem=1G --gres=gpu:K80:1", expect: started}

# These findings follow from our assumptions, and not from anything that the site has published.
lint: {accept: [never-starts]}
