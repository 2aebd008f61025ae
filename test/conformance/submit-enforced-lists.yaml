# Under EnforcePartLimits=ANY one partition of a list must take the job, but a root-only one spoils the list.
extends: clusters/small.yaml
config: {EnforcePartLimits: ANY}
partitions:
  wide: {Nodes: "n[1-4]", MinNodes: 2}
  narrow: {Nodes: "n[1-4]", MaxNodes: 2, MaxMemPerNode: 32000, MaxTime: 10}
  admin: {Nodes: "n[1-4]", RootOnly: YES}
  closed: {Nodes: "n[1-4]", State: DOWN, MaxTime: 10, MaxNodes: 1}
  lab: {Nodes: "n[1-4]", AllowGroups: lab, AllowAccounts: biology}
users:
  carol: {Account: biology, Groups: lab}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p wide -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p wide -n 1 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p wide -n 4 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p wide -N 1-3 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p gpu,admin -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p admin,gpu -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p closed -t 20"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p closed -N 2 -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p closed -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p lab -t 5"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p narrow --mem=40G -t 5"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p narrow,gpu --mem=40G -t 5"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p narrow -n 8 -t 5"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p narrow -n 6 --ntasks-per-node=2 -t 5"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p narrow,wide -N 1 -t 20"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p narrow -t 20 --time-min=5"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "--prefer=nothing -t 5"}
