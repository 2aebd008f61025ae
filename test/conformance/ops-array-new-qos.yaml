# A new QOS for a whole array reaches only the first of its records that takes it: tasks that have been split off to
# accrue age keep the old one.
extends: clusters/small.yaml
qos:
  normal: {MaxJobsAccruePerUser: 1}
  tiny: {MaxTRESPerJob: cpu=1}
users:
  bob: {Account: physics, QOS: "normal,tiny", DefaultQOS: normal}
jobs:
  - {at: 0, user: alice, runtime: 2m, sbatch: "-N 4 --exclusive -t 3"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-n 2 -t 2 -a 1-3"}
events:
  - {at: 1m, command: "scontrol update JobId=2 QOS=tiny", user: bob}
