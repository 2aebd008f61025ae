# Nodes are ordered by leaf switch, and not by name.
start: 2024-04-01T00:00
config: {SelectTypeParameters: CR_Core, TopologyParam: SwitchAsNodeRank}
nodes:
  n[1-9]: {CPUs: 2}
switches:
  s1: {Nodes: "n[3,6,9]"}
  s2: {Nodes: "n[1,4,7]"}
  s3: {Nodes: "n[2,5,8]"}
  top: {Switches: "s[1-3]"}
partitions:
  main: {Nodes: ALL, Default: YES}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-N 4 --exclusive -t 2"}
  - {at: 0, user: alice, runtime: 2m, sbatch: "-N 2 --exclusive -t 2"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "-N 5 --exclusive -t 2"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "-n 1 -t 2"}
