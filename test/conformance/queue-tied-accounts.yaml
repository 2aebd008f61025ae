# Fair Tree visits accounts that are equally served by name: biology's idle user ranks above physics's.
extends: clusters/small.yaml
config: {PriorityWeightFairshare: 10000}
jobs:
  - {at: 0, user: alice, runtime: 7m, sbatch: "-N 2 --exclusive -t 10"}
  - {at: 0, user: carol, runtime: 9m, sbatch: "-N 2 --exclusive -t 10"}
  - {at: 6m, user: bob, runtime: 1m, sbatch: "-N 2 --exclusive -t 2"}
  - {at: 6m, user: dave, runtime: 1m, sbatch: "-N 2 --exclusive -t 2"}
