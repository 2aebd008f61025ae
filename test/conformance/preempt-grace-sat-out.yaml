# On 24.11, a job that has sat out its grace time is requeued once more as its next run ends.
extends: clusters/small.yaml
config: {PreemptType: preempt/qos, PreemptMode: REQUEUE}
qos:
  scavenger: {GraceTime: 60}
  normal: {Preempt: scavenger}
users:
  DEFAULT: {QOS: "normal,scavenger", DefaultQOS: normal}
jobs:
  - {at: 0, user: alice, runtime: 4m, sbatch: "-q scavenger -N 3 --gres=gpu:4 -t 60"}
  - {at: 0, user: alice, runtime: 4m, sbatch: "-q scavenger --gres=gpu:4 -t 60"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-N 4 --gres=gpu:1 -t 10"}
