# DisableRootJobs, allow_zero_lic and ignore_prefer_validation change what is accepted.
start: 2024-04-01T00:00
config:
  SelectTypeParameters: CR_Core
  DisableRootJobs: YES
  Licenses: matlab:1
  SchedulerParameters: allow_zero_lic,ignore_prefer_validation,bf_interval=60
nodes:
  n1: {CPUs: 2, Features: fast}
  n2: {CPUs: 2}
partitions:
  main: {Nodes: "n[1-2]", Default: YES}
  admin: {Nodes: n2, DisableRootJobs: NO}
jobs:
  - {at: 0, user: root, runtime: 1m, sbatch: "-t 5"}
  - {at: 0, user: root, runtime: 1m, sbatch: "-p admin -t 5"}
  - {at: 0, user: root, runtime: 1m, sbatch: "-p admin,main -t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-L matlab:2 -t 5"}
  - {at: 0, user: alice, runtime: 3m, sbatch: "--prefer=absent -n 2 -t 5"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "--prefer=absent -n 4 -t 5"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "--prefer=absent -n 2 -t 5"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "--prefer=fast -p admin -t 5"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "-C absent -t 5"}
