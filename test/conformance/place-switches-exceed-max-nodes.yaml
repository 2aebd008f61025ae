# On 24.11 the choice takes the lightest node and then goes on along its leaf, past -N 2. slurmctld discards that choice.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100, SchedulerParameters: bf_interval=60}
nodes:
  n1: {CPUs: 2, RealMemory: 8000, Weight: 1}
  n2: {CPUs: 2, RealMemory: 8000, Weight: 2}
  n3: {CPUs: 8, RealMemory: 8000, Weight: 2}
  n4: {CPUs: 8, RealMemory: 8000, Weight: 2}
switches:
  leaf1: {Nodes: "n[1-3]"}
  leaf2: {Nodes: n4}
  spine: {Switches: "leaf[1-2]"}
partitions:
  p: {Nodes: ALL, Default: YES}
jobs:
  - {at: 0, user: ana, runtime: 1m, sbatch: "-N 2 -n 10 -t 10"}
  - {at: 1m, user: ben, runtime: 1m, sbatch: "-w n1 -c 2 -t 10"}
