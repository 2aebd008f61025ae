# A job that exits during its grace time is requeued all the same.
extends: clusters/small.yaml
config: {PreemptType: preempt/qos, PreemptMode: REQUEUE}
qos:
  scavenger: {GraceTime: 300}
  normal: {Preempt: scavenger}
users:
  DEFAULT: {QOS: "normal,scavenger", DefaultQOS: normal}
jobs:
  - {at: 0, user: alice, runtime: 3m, sbatch: "-q scavenger -N 4 --gres=gpu:4 -t 60"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "--gres=gpu:1 -t 10"}
