# scontrol changes each of the ways in which a pending job asks for GPUs.
extends: clusters/small.yaml
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-H --gpus=8 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-H -n 2 --gpus-per-task=2 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-H --gpus=2 --cpus-per-gpu=4 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-H --gres=gpu:2 --mem-per-gpu=4000 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-H --gpus-per-node=4 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-H --gpus=1 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-H --gpus-per-node=4 -t 5"}
events:
  - {at: 1m, user: alice, command: "scontrol update JobId=1 TresPerJob=gres/gpu:2"}
  - {at: 1m, user: alice, command: "scontrol update JobId=2 TresPerTask=gres/gpu:1"}
  - {at: 1m, user: alice, command: "scontrol update JobId=3 CpusPerTres=gres/gpu:2"}
  - {at: 1m, user: alice, command: "scontrol update JobId=4 MemPerTres=gres/gpu:8000"}
  - {at: 1m, user: alice, command: "scontrol update JobId=5 TresPerNode=gres/gpu:1"}
  - {at: 1m, user: alice, command: "scontrol update JobId=6 TresPerJob=gres/gpu:a100:6"}
  - {at: 1m, user: alice, command: "scontrol update JobId=7 Gres=gpu:2"}
  - {at: 2m, command: "scontrol release 1"}
  - {at: 2m, command: "scontrol release 2"}
  - {at: 2m, command: "scontrol release 3"}
  - {at: 2m, command: "scontrol release 4"}
  - {at: 2m, command: "scontrol release 5"}
  - {at: 2m, command: "scontrol release 6"}
  - {at: 2m, command: "scontrol release 7"}
