# On Slurm 24.11 a job that is requeued after it has ended does not count as submitted, so alice has three jobs at once.
extends: clusters/small.yaml
qos:
  normal: {MaxSubmitJobsPerUser: 2}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 10"}
  - {at: 0, user: alice, runtime: 7m, sbatch: "-t 10"}
  - {at: 3m, user: alice, runtime: 2m, sbatch: "-t 10"}
  - {at: 3m, user: alice, runtime: 2m, sbatch: "-t 10"}
events:
  - {at: 2m, command: "scontrol requeue 1"}
