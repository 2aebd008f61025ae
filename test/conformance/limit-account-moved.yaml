# An account takes its running jobs and its past usage to its new parent.
extends: clusters/small.yaml
config: {PriorityWeightFairshare: 10000, PriorityCalcPeriod: 1}
accounts:
  physics: {GrpTRES: gres/gpu=4}
  optics: {Parent: physics}
  science: {GrpTRES: gres/gpu=4}
  chemistry: {Parent: science}
users:
  bob: {Account: optics}
  dave: {Account: chemistry}
jobs:
  - {at: 0, user: bob, runtime: 4m, sbatch: "--gres=gpu:4 -c 16 -t 10"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "--gres=gpu:4 -t 10"}
  - {at: 3m, user: dave, runtime: 1m, sbatch: "--gres=gpu:4 -t 10"}
  - {at: 6m, user: carol, runtime: 2m, sbatch: "-N 4 -c 16 -t 10"}
  - {at: 6m, user: dave, runtime: 1m, sbatch: "-N 4 -c 16 -t 10"}
  - {at: 6m, user: alice, runtime: 1m, sbatch: "-N 4 -c 16 -t 10"}
events:
  - {at: 2m, command: sacctmgr modify account optics set Parent=science}
  - {at: 5m, command: sacctmgr modify account science set Parent=optics}
