# With preemption on, backfill gives a NoReserve job that a limit turns away the time limit of the last job that it tried.
# Job 4 asks for an hour, gets job 3's five minutes, and times out.
extends: clusters/small.yaml
config: {PreemptType: preempt/qos, PreemptMode: CANCEL}
qos:
  normal: {MaxJobsPerUser: 1, Flags: NoReserve}
jobs:
  - {at: 0, user: alice, runtime: 4m, sbatch: "-t 10"}
  - {at: 0, user: bob, runtime: 3m, sbatch: "-N 3 --exclusive -t 10"}
  - {at: 1m, user: carol, runtime: 1m, sbatch: "-N 2 -t 5"}
  - {at: 1m, user: alice, runtime: 15m, sbatch: "-t 60"}
