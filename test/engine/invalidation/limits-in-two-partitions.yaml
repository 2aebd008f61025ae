# One partition overwrites the Reason of a job whose class in another partition was jumped over.
start: 2024-04-01T00:00
nodes:
  n1: {CPUs: 4}
partitions:
  first: {Nodes: n1, Default: 'YES', QOS: one_job}
  second: {Nodes: n1}
qos:
  one_job: {GrpJobs: 1}
accounts:
  physics: {}
users:
  alice: {Account: physics}
  bob: {Account: physics, GrpTRES: cpu=2}
jobs:
  - {id: 1, at: 0m, user: bob, runtime: 5m, sbatch: '-N 1 -n 4 -t 5 -p first,second'}
  - {id: 2, at: 0m, user: alice, runtime: 5m, sbatch: -t 5 --begin=2024-04-01T00:07}
  - {id: 3, at: 0m, user: bob, runtime: 5m, sbatch: '-N 1 -n 4 -t 5 -p first,second'}
