# When a limit changes, pending jobs are tested as at submission, but for no user: MaxSubmitJobsPerUser passes them.
extends: clusters/small.yaml
config: {SchedulerParameters: "bf_interval=600"}
qos:
  normal: {MaxSubmitJobsPerUser: 3}
jobs:
  - {at: 0, user: alice, runtime: 5m, sbatch: "-N 4 --exclusive -t 6"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 2"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 2"}
events:
  - {at: 2m, command: sacctmgr modify user alice set GrpTRES=cpu=100}
