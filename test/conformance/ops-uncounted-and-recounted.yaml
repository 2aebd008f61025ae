# A job on InvalidQOS no longer counts as submitted, so job 3 is accepted. On 24.11 a release counts the tasks of job 4
# again, from its two listed nodes, and it then needs no third.
extends: clusters/small.yaml
config: {AccountingStorageEnforce: "limits,qos"}
qos:
  normal: {}
  high: {}
users:
  bob: {Account: physics, QOS: "normal,high", DefaultQOS: normal, MaxSubmitJobs: 1}
jobs:
  - {at: 0, user: alice, runtime: 3m, sbatch: "-N 4 --exclusive -t 4"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-q high -t 2"}
  - {at: 2m, user: bob, runtime: 1m, sbatch: "-t 2"}
  - {at: 2m, user: carol, runtime: 1m, sbatch: "-n 12 --ntasks-per-node=4 -w n1,n2 -H -t 2"}
events:
  - {at: 1m, command: "sacctmgr modify user bob set QOS-=high"}
  - {at: 3m, user: carol, command: "scontrol release 4"}
