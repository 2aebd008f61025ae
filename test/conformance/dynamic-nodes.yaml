# A dynamic node joins the partitions that have Nodes=ALL. It cannot be deleted while it has a job, and a node of
# slurm.conf never. The recorder cannot run a slurmd for a dynamic node, so none finishes its boot here.
#> 3m sinfo -N -o "%N %P %T %c"
#> 6m sinfo -N -o "%N %P %T %c"
start: 2024-04-01T00:00
config: {DefMemPerCPU: 500, SchedulerParameters: bf_interval=60, MaxNodeCount: 4, SuspendTime: 1199, ResumeTimeout: 1799, BootDuration: 20m}
nodes:
  s1: {CPUs: 4, RealMemory: 8000}
partitions:
  main: {Nodes: ALL, Default: YES}
jobs:
  - {at: 0, user: ana, runtime: 7m, sbatch: "-c 4 -t 20"}
  - {at: 1m, user: ben, runtime: 3m, sbatch: "-c 4 -t 5"}
  - {at: 1m, user: ben, runtime: 1m, sbatch: "-c 8 -t 5"}
  - {at: 3m, user: ben, runtime: 1m, sbatch: "-c 4 -t 5"}
  - {at: 6m, user: ben, runtime: 1m, sbatch: "-c 4 -t 5"}
events:
  - {at: 2m, command: "scontrol create NodeName=d[1-2] CPUs=8 RealMemory=8000 State=CLOUD NodeAddr=127.0.0.1,127.0.0.1"}
  - {at: 4m, command: scontrol delete NodeName=d1}
  - {at: 4m, command: scontrol delete NodeName=s1}
  - {at: 5m, command: scontrol delete NodeName=d2}
