# Slurm still obeys preempt_youngest_first in SchedulerParameters: job 3 requeues job 2, the younger, and not job 1.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 500, PreemptType: preempt/partition_prio, PreemptMode: REQUEUE, SchedulerParameters: preempt_youngest_first}
nodes:
  g[1-2]: {CPUs: 8, RealMemory: 64000, Gres: "gpu:1"}
partitions:
  low: {Nodes: "g[1-2]", Default: YES}
  high: {Nodes: "g[1-2]", PriorityTier: 5}
jobs:
  - {at: 0, user: ana, runtime: 1h, sbatch: "--gres=gpu:1 -t 90"}
  - {at: 10m, user: ana, runtime: 1h, sbatch: "--gres=gpu:1 -t 90"}
  - {at: 20m, user: ben, runtime: 10m, sbatch: "-p high --gres=gpu:1 -t 20"}
