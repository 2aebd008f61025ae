# A job that is short of licences shows Resources instead if a node that it names has no memory for it.
extends: clusters/small.yaml
config: {Licenses: "matlab:1"}
jobs:
  - {at: 0, user: alice, runtime: 3m, sbatch: "-L matlab --mem=40G -t 5"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-L matlab -w n1 --mem=40G -t 5"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-L matlab -w n2 --mem=40G -t 5"}
  - {at: 8m, user: alice, runtime: 3m, sbatch: "-L matlab -N 2 -c 16 -t 5"}
  - {at: 9m, user: bob, runtime: 1m, sbatch: "-L matlab -w n1 -t 5"}
  - {at: 9m, user: bob, runtime: 1m, sbatch: "-L matlab -w n2 --exclusive -t 5"}
