# sacctmgr reads GraceTime=00:01:00 as 0 seconds, so job 1 is requeued at 120 s.
start: 2024-04-01T09:00
config: {PreemptType: preempt/qos, PreemptMode: REQUEUE, SchedulerParameters: bf_interval=60}
nodes:
  n1: {CPUs: 4, RealMemory: 8000}
partitions:
  p: {Nodes: n1, Default: YES}
qos:
  low: {Priority: 1}
  normal: {Priority: 10, Preempt: low}
users:
  DEFAULT: {QOS: "normal,low", DefaultQOS: normal}
jobs:
  - {at: 0, user: ana, runtime: 20m, sbatch: "-q low -c 4 -t 60"}
  - {at: 2m, user: ben, runtime: 2m, sbatch: "-c 4 -t 10"}
events:
  - {at: 0, command: "sacctmgr modify qos low set GraceTime=00:01:00"}
