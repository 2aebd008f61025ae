# Incident: gxa2 is out for a week, and dgx-full is down to eight GPUs.
#
# From 6 to 13 September 2023; the hours and the jobs are ours. bob's job is on gxa2 when it fails, and starts afresh
# on gxa1 once alice has finished. carol needs both nodes, and waits the whole week.
extends: cfca
start: 2023-09-06T00:00
events:
  - {at: 30m, command: "scontrol update NodeName=gxa2 State=DOWN Reason=repair"}
  - {at: 7d, command: "scontrol update NodeName=gxa2 State=RESUME"}
jobs:
  - {at: 0, user: alice, runtime: 3h, sbatch: "-p dgx-full --gres=gpu:8 -t 4:00:00"}
  - {at: 0, user: bob, runtime: 2h, sbatch: "-p dgx-full --gres=gpu:8 -t 4:00:00"}
  - {at: 4h, user: carol, runtime: 1h, sbatch: "-p dgx-full -N 2 --gres=gpu:4 -t 2:00:00"}
