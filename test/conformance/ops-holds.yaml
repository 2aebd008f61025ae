# Who may hold and release what. A held job whose dependency fails passes to the administrator.
extends: clusters/small.yaml
config: {PriorityType: priority/basic}
jobs:
  - {at: 0, user: alice, runtime: 10m, exit_code: 1, sbatch: "-N 4 --exclusive -t 20"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-H -d afterok:1 -t 5"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-N 4 --exclusive -t 5"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-N 4 --exclusive -t 5"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-N 4 --exclusive -t 5"}
  - {at: 0, user: carol, runtime: 1m, sbatch: "-H --gres=gpu:8 -t 5"}
  - {at: 0, user: carol, runtime: 1m, sbatch: "-t 5"}
  - {at: 12m, user: dave, runtime: 5m, sbatch: "-t 10"}
events:
  - {at: 1m, command: "scontrol release 3"}
  - {at: 1m, user: bob, command: "scontrol release 4"}
  - {at: 1m, user: carol, command: "scontrol release 6"}
  - {at: 2m, user: carol, command: "scontrol release 6"}
  - {at: 3m, user: carol, command: "scontrol hold 6"}
  - {at: 2m, command: "scontrol hold 7"}
  - {at: 3m, user: carol, command: "scontrol release 7"}
  - {at: 4m, command: "scontrol uhold 7"}
  - {at: 5m, user: carol, command: "scontrol release 7"}
  - {at: 6m, user: bob, command: "scontrol update JobId=4 Priority=10"}
  - {at: 12m, user: alice, command: "scontrol release 2"}
  - {at: 15m, command: "scontrol hold 8"}
  - {at: 16m, command: "scontrol requeue 8"}
