# scontrol suspend frees a job's cores, but not its memory. scontrol resume puts it back on them, even beside another job.
#> 3m squeue -o "%i %T %M %L %Q"
#> 3m sinfo -N -o "%N %T %C"
start: 2024-04-01T00:00
config: {DefMemPerCPU: 500, SchedulerParameters: bf_interval=60}
nodes:
  c[1-2]: {CPUs: 4, RealMemory: 8000}
partitions:
  main: {Nodes: "c[1-2]", Default: YES}
jobs:
  - {at: 0, user: ana, runtime: 5m, sbatch: "-c 4 -t 10"}
  - {at: 0, user: ana, runtime: 9m, sbatch: "-c 4 -t 10"}
  - {at: 1m, user: ben, runtime: 4m, sbatch: "-w c1 -c 4 -t 10"}
  - {at: 1m, user: ben, runtime: 1m, sbatch: "-w c2 --mem 7000 -t 2"}
  - {at: 4m, user: ben, runtime: 1m, sbatch: "-w c2 --exclusive -t 1"}
events:
  - {at: 2m, command: scontrol suspend 1}
  - {at: 2m, command: scontrol suspend 4}
  - {at: 3m, command: scontrol suspend 2}
  - {at: 3m, command: scontrol resume 3}
  - {at: 4m, command: scontrol resume 1}
  - {at: 7m, command: scancel 2}
