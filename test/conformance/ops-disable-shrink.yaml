# Under disable_job_shrink Slurm rejects the update, so job 1 keeps both nodes and job 2 waits for it.
start: 2024-01-01T00:00
config: {DefMemPerCPU: 100, SchedulerParameters: "disable_job_shrink,bf_interval=60"}
nodes:
  n[1-2]: {CPUs: 4, RealMemory: 8000}
partitions:
  p: {Nodes: ALL, Default: YES}
jobs:
  - {at: 0, user: alice, runtime: 3m, sbatch: "-N 2 -n 8 -t 10"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-t 10"}
events: [{at: 1m, command: "scontrol update jobid=1 NumNodes=1"}]
