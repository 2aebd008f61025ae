# Each partition selects nodes by its own topology: the default tree, another tree, or none.
slurm: "26.05"
start: 2024-04-01T00:00
config: {SelectTypeParameters: CR_Core}
nodes:
  n[1-6]: {CPUs: 2}
switches:
  s1: {Nodes: "n[1,3,5]"}
  s2: {Nodes: "n[2,4,6]"}
  top: {Switches: "s[1-2]"}
topologies:
  pairs: {switches: {p1: {Nodes: "n[1,6]"}, p2: {Nodes: "n[2-5]"}, spine: {Switches: "p[1-2]"}}}
  plain: {}
partitions:
  main: {Nodes: ALL, Default: YES}
  paired: {Nodes: ALL, Topology: pairs}
  flat: {Nodes: ALL, Topology: plain}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-N 2 --exclusive -t 2"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-p paired -N 2 --exclusive -t 2"}
  - {at: 4m, user: alice, runtime: 1m, sbatch: "-p flat -N 2 --exclusive -t 2"}
