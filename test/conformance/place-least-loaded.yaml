# LLN with node lists, GRES and a per-node minimum, and pack_serial_at_end beside it.
extends: clusters/small.yaml
config: {SchedulerParameters: "bf_interval=60,pack_serial_at_end"}
partitions:
  spread: {Nodes: "n[1-4]", LLN: YES}
  capped: {Nodes: "n[1-4]", LLN: YES, MaxCPUsPerNode: 6}
jobs:
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-n 1 -t 2"}
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-n 1 -c 3 -t 2"}
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-p spread -n 1 -t 2"}
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-p spread -N 2 -n 9 -t 2"}
  - {at: 0m, user: alice, runtime: 1m, sbatch: "-p spread -n 1 --gres=gpu:2 -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p capped -N 3 -n 6 -c 2 -w n4,n2 -t 2"}
  - {at: 4m, user: alice, runtime: 1m, sbatch: "-p spread -N 1 -n 1 --gres=gpu:1 --mincpus=6 -t 2"}
  - {at: 6m, user: alice, runtime: 1m, sbatch: "-p spread -n 7 --ntasks-per-node=3 --gres=gpu:2 -t 2"}
  - {at: 6m, user: alice, runtime: 1m, sbatch: "-p spread -N 3 --gpus=3 -t 2"}
