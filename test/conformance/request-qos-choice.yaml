# A choice of QOSs is tried in order of Priority. Only the first counts the job as submitted.
start: 2024-04-01T00:00
config: {SelectTypeParameters: CR_Core, PriorityWeightQOS: 1000, SchedulerParameters: bf_interval=60}
nodes:
  n1: {CPUs: 4}
partitions:
  main: {Nodes: n1, Default: YES}
  other: {Nodes: n1, AllowQos: low}
qos:
  high: {Priority: 100, MaxJobsPerUser: 1}
  mid: {Priority: 50}
  low: {Priority: 10, MaxSubmitJobsPerUser: 1, MaxJobsPerUser: 2}
  closed: {Priority: 1}
accounts:
  root: {QOS: "normal,high,mid,low"}
jobs:
  - {at: 0, user: alice, runtime: 4m, sbatch: "-q low,high -t 5"}
  - {at: 0, user: alice, runtime: 3m, sbatch: "-q low,high -t 5"}
  - {at: 0, user: alice, runtime: 2m, sbatch: "-q high,low -t 5"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "-q high,low -t 5"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "-q high,closed -t 5"}
  - {at: 1m, user: alice, runtime: 1m, sbatch: "-q high,high -t 5"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-q mid -n 2 -t 5"}
  - {at: 1m, user: bob, runtime: 1m, sbatch: "-q high,low -p other -n 2 -t 5"}
  - {at: 2m, user: alice, runtime: 1m, sbatch: "-q high,low -p main,other -n 2 -t 5"}
